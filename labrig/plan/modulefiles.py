"""The Lmod modules of a host's environments."""

import re
from collections.abc import Mapping

from labrig.component.context import Context
from labrig.shared.paths import DEFAULT_ENVIRONMENT
from labrig.shared.publishing import mark_of

# The launchers set all other variables. The choice of GPUs must not be here, since Slurm makes it for each job.
_TOOLKIT_VARIABLES = ("CUDA_HOME", "ROCM_PATH", "ROCM_HOME", "HIP_PATH")


def modules_folder(context: Context) -> str | None:
    """Return the folder on Lmod's search path that gets the modules, or None if the host gets no modules."""
    machine, setting = context.machine, context.settings["modulefiles_path"]
    if machine.windows or not setting:
        return None
    if setting != "auto":
        return machine.expand(setting)
    return machine.lmod.folder if machine.lmod and machine.lmod.folder and machine.account.administrator else None


def module_files(context: Context, environment: str, env: Mapping[str, str]) -> dict[str, str]:
    """Return the text of each file of an environment's module, by path. `env` has the environment's variables."""
    if not (folder := modules_folder(context)):
        return {}
    is_default, heading = environment == DEFAULT_ENVIRONMENT, f"-- {mark_of(context.root)}.\n"
    launchers = context.path("bin") if is_default else context.path("envs", environment, "bin")
    calls = [
        ("whatis", f"The {environment} environment of the AI stack in {context.root}"),
        ("family", "labrig"),
        ("prepend_path", "PATH", launchers),
        *(("pushenv", name, env[name]) for name in _TOOLKIT_VARIABLES if name in env),
    ]
    texts = {f"{environment}.lua": "".join(_call(*call) for call in calls)}
    if is_default:  # or `module load labrig` would take the environment whose name sorts last
        texts[".modulerc.lua"] = _call("module_version", f"labrig/{environment}", "default")
    return {context.system.path(folder, "labrig", name): heading + text for name, text in texts.items()}


def _call(function: str, *arguments: str) -> str:
    return f"{function}({', '.join(map(_quote, arguments))})\n"


def _quote(text: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda match: f"\\{ord(match[0]):03}", text) + '"'
