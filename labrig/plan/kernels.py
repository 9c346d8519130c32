"""Decides which environments are Jupyter kernels, and where the kernels go."""

import json
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace

from packaging.utils import canonicalize_name

from labrig.component.choices import Packages
from labrig.component.context import Context
from labrig.component.recipes import WheelBuild
from labrig.inputs.settings import Settings
from labrig.inputs.wanted import wanted_packages
from labrig.machine.publishing import JUPYTER_COMMANDS, LITTLEST_JUPYTERHUB, published_in
from labrig.plan.packages.environment import SLOT
from labrig.plan.stack import Stack
from labrig.shared.checkouts import Checkout
from labrig.shared.publishing import KERNEL_MARK, PublishedRecord, kernel_spec, mark_of

IPYKERNEL = "ipykernel"
# These bring ipykernel with them. Adding ipykernel would make a new generation with the same packages.
_WITH_IPYKERNEL = {IPYKERNEL, "jupyter", "jupyterlab", "notebook"}
_JUPYTER_PACKAGES = {"jupyter", "jupyterlab", "notebook", "jupyterhub"}


def with_ipykernel(
    environments: Mapping[str, Settings],
    context: Context,
    applications: Container[str],
    choose: Callable[[str, Context], Stack],
) -> dict[str, Settings]:
    """Return the environments' settings, with ipykernel among the packages of each environment that is to get it.

    `choose` returns an environment's stack, which alone shows whether the components are Python packages.
    """
    adds_by_itself = has_jupyter(context, environments.values()) and not context.settings["offline"]

    def gets_ipykernel(name: str, settings: Settings) -> bool:
        if settings["jupyter_kernel"] is False or _asks_for(settings, _WITH_IPYKERNEL):
            return False
        is_forced = settings["jupyter_kernel"] is True
        # `auto` never drops what is live, not even on a host that has gone offline or lost its Jupyter.
        if not is_forced and (name in applications or not (adds_by_itself or _has_added_ipykernel(context, name))):
            return False
        stack = choose(name, replace(context, settings=settings))
        return not stack.context.adopted and (is_forced or has_python_packages(stack))

    return {
        name: settings.with_values({"python_packages_extra": [*settings["python_packages_extra"], IPYKERNEL]})
        if gets_ipykernel(name, settings)
        else settings
        for name, settings in environments.items()
    }


def has_jupyter(context: Context, environments: Iterable[Settings]) -> bool:
    machine = context.machine
    is_installed = LITTLEST_JUPYTERHUB in machine.files or not machine.commands.keys().isdisjoint(JUPYTER_COMMANDS)
    return is_installed or any(_asks_for(settings, _JUPYTER_PACKAGES) for settings in environments)


def has_python_packages(stack: Stack) -> bool:
    installs = (choice.install for choice in stack.chosen.values() if not choice.runtime)
    has_component = any(isinstance(install, (Packages, WheelBuild, Checkout)) for install in installs)
    return has_component or bool(wanted_packages(stack.context.settings).lines)


def adds_ipykernel(stack: Stack, host: Context) -> bool:
    """Return whether `with_ipykernel` has added ipykernel to this environment."""
    written = host.settings.environments().get(stack.name, host.settings)
    return _asks_for(stack.context.settings, _WITH_IPYKERNEL) and not _asks_for(written, _WITH_IPYKERNEL)


def is_kernel(stack: Stack, host: Context, *, host_has_jupyter: bool) -> bool:
    settings = stack.context.settings
    if settings["jupyter_kernel"] is False or not has_python_packages(stack):
        return False
    live = host.installation.live.get((stack.name, SLOT))
    has_ipykernel = _asks_for(settings, _WITH_IPYKERNEL) or bool(live and IPYKERNEL in live.record.get("packages", ()))
    return has_ipykernel and (settings["jupyter_kernel"] is True or host_has_jupyter or adds_ipykernel(stack, host))


def data_folder(context: Context) -> str:
    """Return the folder in which Jupyter is to find `kernels`."""
    account, path = context.machine.account, context.system.path
    if not account.administrator:
        return path(account.home, "AppData/Roaming/jupyter" if context.machine.windows else ".local/share/jupyter")
    if context.machine.windows:
        # Any user can write to ProgramData, so jupyter_core 5.8 and later search no folder for all users.
        return path(context.windows.program_files, "labrig", "jupyter")
    return "/usr/local/share/jupyter"


def kernel_files(context: Context, environment: str) -> dict[str, str]:
    """Return the text of an environment's kernel.json, by its path. Jupyter's names of kernels are in lower case."""
    labrig_env = context.path("path", f"labrig-env{context.system.launcher_suffix}")
    spec = kernel_spec(labrig_env, ["--environment", environment], environment, {KERNEL_MARK: mark_of(context.root)})
    path = context.system.path(data_folder(context), "kernels", f"labrig-{environment.lower()}", "kernel.json")
    return {path: json.dumps(spec, indent=1) + "\n"}


def _asks_for(settings: Settings, packages: set[str]) -> bool:
    return not packages.isdisjoint(map(canonicalize_name, wanted_packages(settings).names))


def _has_added_ipykernel(context: Context, environment: str) -> bool:
    state = published_in(context.installation).get(environment)
    return bool(state and state.read_as(PublishedRecord).get("adds_ipykernel"))
