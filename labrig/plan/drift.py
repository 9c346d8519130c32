"""Finds how a host differs from what was proved on it, and from what its settings ask for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from labrig.component.gpus import Gpu, visible_devices_env
from labrig.errors import Problem
from labrig.listing import first_few
from labrig.machine.installation import Generation, Installation
from labrig.plan import system_packages
from labrig.plan.model import HELD, HostPlan
from labrig.work.steps import REBOOT

_DIST_INFO = re.compile(r"[/\\](?P<name>[\w.]+)-(?P<version>[^-/\\]+)\.dist-info$")
_REBUILD = "deploy to install and prove a new generation"
_SHOWN = 3


def drift_of(plan: HostPlan, installation: Installation) -> list[Problem]:
    """Return a host's drift. Pending steps are listed only if no more specific drift explains them."""
    used = [gpu for gpu in plan.gpus if gpu.used]
    generations = installation.live.values()
    drift = list(dict.fromkeys(problem for live in generations for problem in _generation_drift(live, used)))
    if plan.status == HELD:
        drift = [
            replace(problem, remedy=f"run `labrig rollback --release`, then {problem.remedy}") for problem in drift
        ]
    steps = plan.driver.steps if drift else [step for step in plan.steps if step.key != system_packages.INSTALL_STEP]
    for change in plan.changes:
        if change.kind == system_packages.CHANGE_KIND and change.after:
            message = f"the system package {change.name} is not installed"
            drift.append(Problem("system-package-missing", message, "deploy to install the package"))
    for step in steps:
        if step.key == REBOOT:
            drift.append(Problem("reboot-pending", f"a reboot is pending: {step.why}", "deploy to reboot the host"))
        else:
            drift.append(Problem("behind", step.description, "deploy to run the pending steps"))
    return drift + [problem for problem in plan.problems if problem.code == "reboot-pending"]


def _generation_drift(live: Generation, used: Sequence[Gpu]) -> Iterator[Problem]:
    if not live.record:
        yield Problem("files-changed", f"{live.name} has lost its record", _REBUILD)
        return
    if cards := _card_change(live, used):
        yield Problem("card-changed", cards, _REBUILD)
    packages = list(_package_changes(live))
    for change in packages:
        yield Problem("package-changed", f"{live.name}: {change}", _REBUILD)
    if live.unpatched:
        yield Problem(
            "patch-lost", f"{live.name}: the patch is gone from {first_few(live.unpatched, _SHOWN)}", _REBUILD
        )
    if not packages and not live.unpatched and (damage := live.damage()):
        yield Problem("files-changed", f"{live.name}: {first_few(damage, _SHOWN)}", _REBUILD)


def _card_change(live: Generation, used: Sequence[Gpu]) -> str | None:
    parts = live.parts.values()
    runs = {run["gpu"]: run for part in parts if part["proof"] for run in part["proof"]["runs"] if run["gpu"]}
    now = ", ".join(f"{gpu} at {gpu.address}" for gpu in used) or "no GPU in use"
    if not runs:
        made_without = any((part["asked"] or {}).get("targets") == ["cpu"] for part in parts)
        # Python and torch are the same with a card that has only Vulkan as they are without a card.
        is_outdated = made_without and any(not gpu.vulkan_only for gpu in used)
        return f"the stack was proved without a GPU, but the host has {now}" if is_outdated else None
    if {address: run["arch"] for address, run in runs.items()} != {gpu.address: gpu.arch for gpu in used}:
        before = ", ".join(f"{run['arch']} at {address}" for address, run in runs.items())
        return f"the stack was proved on {before}, but the host has {now}"
    # A card's own id is known only while its driver runs.
    swapped = [gpu for gpu in used if gpu.selector and runs[gpu.address]["env"] != visible_devices_env([gpu])]
    return f"{swapped[0]} at {swapped[0].address} is not the GPU that the stack was proved on" if swapped else None


def _package_changes(live: Generation) -> Iterator[str]:
    proved, present = _packages(live.record["files"]), _packages(live.files)
    for name in sorted(proved.keys() | present.keys()):
        if name not in present:
            yield f"{name} {proved[name]} was removed"
        elif name not in proved:
            yield f"{name} {present[name]} was added"
        elif proved[name] != present[name]:
            yield f"{name} {proved[name]} was replaced by {present[name]}"


def _packages(paths: Iterable[str]) -> dict[str, str]:
    return {match["name"]: match["version"] for match in map(_DIST_INFO.search, paths) if match}
