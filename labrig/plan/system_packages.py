"""Plans `system_packages`: installs the missing packages, and removes the packages that have left the list."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from labrig.component.choices import DriverChoice
from labrig.component.context import Context
from labrig.errors import Refusal
from labrig.inputs.settings import Settings
from labrig.plan.model import Change, HostPlan
from labrig.prerequisites import reboots
from labrig.prerequisites.tools import install_with_chocolatey
from labrig.shared.digest import key_of
from labrig.shared.paths import DEFAULT_ENVIRONMENT
from labrig.systems.package_list import PackageList
from labrig.work.steps import Remote, Step

CHANGE_KIND = "system-package"
INSTALL_STEP = "install-system-packages"

_SETTING_KEYS = {"choco": "chocolatey"}
# Chocolatey reads these as every package of its source, and as files.
_CHOCOLATEY_ALL, _CHOCOLATEY_FILES = "all", (".config", ".nupkg", ".nuspec")


def names_in(settings: Settings, manager: str | None) -> list[str]:
    """Return the names that an environment's `system_packages` has for this package manager."""
    listed = settings["system_packages"]
    names = listed.get(_SETTING_KEYS.get(manager or "", manager)) or () if isinstance(listed, Mapping) else listed
    return [name.lower() if manager == "choco" else name for name in names]  # Chocolatey ignores case


def plan_system_packages(plan: HostPlan, context: Context) -> None:
    manager = context.system.manager_name
    names = dict.fromkeys(name for stack in plan.stacks for name in names_in(stack.context.settings, manager))
    packages = PackageList(context.system, context.root, list(names))
    if names:
        _plan_reboot(plan, context)
    if missing := packages.missing:
        _check_installable(context, missing)
        if context.machine.windows:  # the root gets its owner's record even with `stack: []`, so it must be protected
            plan.steps += (step for step in context.system.setup_steps(context.root) if step.key == "make_root")
        title, why = f"Install {', '.join(missing)}", "listed in system_packages, but not installed"
        plan.steps.append(Step(INSTALL_STEP, title, why, partial(_install, context, packages), replan=True))
        plan.changes += _changes(missing, None, "installed")
    if not context.machine.account.administrator or not manager:
        return
    if unrecorded := packages.unrecorded:
        title = f"Record that system_packages lists {', '.join(unrecorded)}"
        why = "so that labrig does not uninstall these packages when nothing else needs them"
        record = partial(packages.record_names, names=unrecorded)
        plan.steps.append(Step(f"record-system-packages-{key_of(unrecorded)}", title, why, record))
    if packages.dropped:
        _plan_removal(plan, packages)


def _plan_removal(plan: HostPlan, packages: PackageList) -> None:
    """Add the removal as the last step, since the live generations may need the packages until they are replaced."""
    going = list(filter(packages.may_remove, packages.dropped))
    title = f"Remove {', '.join(going)}" if going else f"Stop keeping {', '.join(packages.dropped)} installed"
    why = "no longer in system_packages; a package that something else needs stays"
    run = packages.remove_unneeded
    plan.steps.append(Step("remove-system-packages", title, why, run, removes=True, runs_last=True))
    plan.changes += _changes(going, "installed", None)


def _plan_reboot(plan: HostPlan, context: Context) -> None:
    """Plan the reboot that a Windows installer has asked for. With `stack: []`, no task does."""
    if reason := context.system.reboot_reason():
        reboot = reboots.with_reboot(context, DriverChoice("none", ""), reason, works_now=True)
        plan.steps += reboot.steps
        plan.problems += [note for note in reboot.notes if note not in plan.problems]


def _check_installable(context: Context, missing: Sequence[str]) -> None:
    manager, names = context.system.manager_name, ", ".join(missing)
    reserved = [name for name in missing if name == _CHOCOLATEY_ALL or name.endswith(_CHOCOLATEY_FILES)]
    if manager == "choco" and reserved:
        message = f"Chocolatey does not accept {reserved[0]} as a package name"
        raise Refusal("system-package-name", message, "correct system_packages")
    if not manager:
        message = f"system_packages lists {names}, and labrig does not know the package manager of "
        remedy = "install the packages by hand, and list system_packages under the keys apt, dnf and chocolatey"
        raise Refusal("missing-system-packages", f"{message}{context.machine.release}", remedy)
    if reason := context.cannot_install:
        remedy = f"have an administrator run `{manager} install {' '.join(missing)}`"
        raise Refusal(
            "missing-system-packages", f"system_packages lists {names}, which the host lacks, but {reason}", remedy
        )


def _install(context: Context, packages: PackageList, remote: Remote) -> None:
    if context.machine.windows:
        install_with_chocolatey(context, remote, packages.missing, listed_by=context.root)
    else:
        packages.install_on_linux(remote)


def _changes(names: Iterable[str], before: str | None, after: str | None) -> list[Change]:
    return [Change(DEFAULT_ENVIRONMENT, CHANGE_KIND, name, before, after) for name in names]
