"""Finds a CUDA or ROCm toolkit to compile with, or plans to install one beside the host's toolkits."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from labrig.catalogue import Row
from labrig.component.choices import ToolkitChoice
from labrig.component.context import Context
from labrig.component.jobs import job
from labrig.errors import Refusal, Unsuitable
from labrig.prerequisites import windows_toolkits
from labrig.prerequisites.repositories import add_repository, repository
from labrig.shared.paths import TOOLKIT
from labrig.shared.requests import InstallToolkit
from labrig.shared.specs import Index, Toolkit
from labrig.versions import matches, minor, numbers, within
from labrig.work.steps import Step

_WHY = "the host has no toolkit that suits its GPUs"


def cuda_toolkit(context: Context, like: str | None = None, *, same_major: bool = False) -> ToolkitChoice:
    """Return the CUDA toolkit to compile with. `like` is the release to prefer, so that components share a toolkit."""
    major = like.partition(".")[0] if like and same_major else None

    def toolkit_error(toolkit: Toolkit) -> str | None:
        if not matches(toolkit.version, major):
            return f"has a different major version from torch's CUDA {like}"
        return _cuda_error(context, toolkit)

    installable = [choice for choice in _installable_cuda(context) if choice and matches(choice.toolkit.version, major)]
    candidates = [*_installed(context, "cuda"), *installable]
    return _best(context, f"CUDA {major}" if major else "CUDA", candidates, toolkit_error, like)


def _installable_cuda(context: Context) -> Iterator[ToolkitChoice | None]:
    if context.machine.windows:  # NVIDIA's wheels for it lack cublas.lib
        yield from windows_toolkits.cuda_installers(context)
        return
    for row in context.catalogue.rows("cuda"):
        version = row["version"]
        if "wheels" in row:
            yield _from_wheels(context, Toolkit("cuda", "", version, "bin/nvcc"), version, row["wheels"])
        elif context.system.is_among(row.get("systems", ())):
            toolkit = Toolkit("cuda", f"/usr/local/cuda-{version}", version, f"/usr/local/cuda-{version}/bin/nvcc")
            yield _from_packages(context, "nvidia", toolkit, [f"cuda-toolkit-{version.replace('.', '-')}"])


def _cuda_error(context: Context, toolkit: Toolkit) -> str | None:
    wanted, row = context.settings.pinned("cuda_version"), context.catalogue.row("cuda", version=toolkit.version)
    if wanted and not matches(toolkit.version, minor(wanted)):
        return f"is not cuda_version {wanted}"
    if not row:
        return (
            None
            if context.settings.pinned("toolkit_path")
            else "is not in the catalogue (set toolkit_path to use it anyway)"
        )
    oldest, newest = map(numbers, row["targets"])
    if unsupported := [target for target in context.targets if not oldest <= numbers(target) <= newest]:
        return f"cannot compile for {unsupported[0]}"
    # The toolkit in use has compiled the live build, whatever has been upgraded around it since.
    if not _is_in_use(context, toolkit) and not context.machine.windows:
        gcc = context.machine.versions.get("g++") or (context.system.row or {}).get("gcc")
        if not within(context.machine.libc, row["libc"]):
            return f"does not compile against glibc {context.machine.libc}"
        if gcc and not within(gcc, row["gcc"]):
            return f"does not accept GCC {gcc}"
    return driver_error(context, toolkit.version)


def driver_error(context: Context, cuda: str) -> str | None:
    """Return the reason that the host's driver cannot run programs of this CUDA release, or None."""
    row = context.catalogue.row("cuda_drivers", cuda=cuda.partition(".")[0])
    oldest = row and row.get(context.system.kind, row["oldest"])
    return context.driver.too_old_for(oldest) if oldest else None


def rocm_toolkit(context: Context, oldest_hip: str, exactly: str | None = None) -> ToolkitChoice:
    """Return the ROCm toolkit to compile with. `exactly` is torch's HIP release, for code that loads beside torch."""
    wanted = context.settings.pinned("rocm_version")
    rows = [row for row in context.catalogue.rows("rocm") if matches(row["version"], wanted)]
    hip_versions = {row["hip"] for row in rows}

    def toolkit_error(toolkit: Toolkit) -> str | None:
        if exactly and toolkit.version != exactly:
            return f"is not torch's HIP {exactly}"
        if numbers(toolkit.version) < numbers(oldest_hip):
            return f"is older than the {oldest_hip} that this source needs"
        if wanted and not matches(toolkit.version, minor(wanted)) and toolkit.version not in hip_versions:
            return f"is not rocm_version {wanted}"
        return None

    installed = _installed(context, "rocm") if context.settings["rocm_install"] != "pip" else []
    if context.machine.processor != "x86_64":
        if not installed:
            message = f"AMD publishes ROCm only for x86_64, and this host is {context.machine.processor}"
            raise Refusal("no-toolkit", message, "use llama.cpp on Vulkan, or set toolkit_path to your own ROCm")
        rows = []
    candidates = [*installed, *(_installable_rocm(context, row) for row in rows)]
    if context.machine.windows and context.settings["rocm_install"] != "pip":
        candidates += windows_toolkits.hip_installers(context)
    return _best(context, "ROCm", candidates, toolkit_error, exactly)


def vulkan_sdk(context: Context) -> ToolkitChoice:
    """Return the Vulkan SDK of a Windows host. A Linux distribution has its parts as packages."""
    candidates = [*_installed(context, "vulkan"), *windows_toolkits.vulkan_installers(context)]
    if not candidates:
        message = f"the host has no Vulkan SDK, and {context.cannot_install}"
        raise Unsuitable("missing-tools", message, "install the SDK, or set vulkan_sdk_installer to its installer")
    return candidates[0]


def _installable_rocm(context: Context, row: Row) -> ToolkitChoice | None:
    release, targets, compiler = minor(row["version"]), context.code_targets, "lib/llvm/bin/clang++"
    compiler += context.system.program_suffix
    if context.settings["rocm_install"] == "system":
        path = f"/opt/rocm/core-{release}"
        packages = [row["package"].format(minor=release, target=target) for target in targets]
        return _from_packages(context, "rocm", Toolkit("rocm", path, row["hip"], f"{path}/{compiler}"), packages)
    extras = ",".join(["libraries", "devel", *(f"device-{target}" for target in targets)])
    name, requirement = "-".join([row["version"], *targets]), f"rocm[{extras}]=={row['version']}"
    return _from_wheels(context, Toolkit("rocm", "", row["hip"], compiler), name, requirement, row["index"])


def _is_in_use(context: Context, toolkit: Toolkit) -> bool:
    return toolkit.path == context.live_pin.get("toolkit_path")


def _best(
    context: Context,
    name: str,
    choices: Iterable[ToolkitChoice | None],
    toolkit_error: Callable[[Toolkit], str | None],
    like: str | None,
) -> ToolkitChoice:
    """Return the best toolkit: the one in use, so that a newer one changes nothing, then any that needs no download."""
    candidates = list(filter(None, choices))
    if path := context.settings.pinned("toolkit_path"):
        candidates = [choice for choice in candidates if choice.toolkit.path == context.machine.expand(path)]
    locked = [pin.get("toolkit") for pin in context.pins]
    candidates.sort(
        key=lambda choice: (
            not _is_in_use(context, choice.toolkit),
            bool(choice.steps),
            choice.toolkit.version not in locked,
            choice.toolkit.version != like,
            not matches(choice.toolkit.version, like and like.partition(".")[0]),
        )
    )
    if best := next((choice for choice in candidates if not toolkit_error(choice.toolkit)), None):
        return best
    candidates.sort(key=lambda choice: choice.toolkit.version != like)
    errors = list(dict.fromkeys(f"{choice} {toolkit_error(choice.toolkit)}" for choice in candidates))
    raise Refusal(
        "no-toolkit",
        f"no {name} toolkit is suitable: "
        f"{'; '.join(errors[:2]) or 'none is installed, and none can be installed here'}",
        f"install a {name} toolkit that suits the GPU, and set toolkit_path to its folder",
    )


def _installed(context: Context, kind: str) -> list[ToolkitChoice]:
    found = [ToolkitChoice(toolkit, toolkit.path) for toolkit in context.machine.toolkits if toolkit.kind == kind]
    return sorted(found, key=lambda choice: numbers(choice.toolkit.version), reverse=True)


def _from_wheels(
    context: Context, toolkit: Toolkit, name: str, requirement: str, index: str | None = None
) -> ToolkitChoice | None:
    """Return a toolkit that is installed from wheels under the install root, which needs no administrator.

    The compiler of `toolkit` is relative to the toolkit's top folder.
    """
    folder = f"{toolkit.kind}-{name}"
    # On Linux, `root` is a symbolic link, which Windows lets few accounts make.
    top = "venv/Lib/site-packages/_rocm_sdk_devel" if context.machine.windows else "root"
    path = context.path("toolkits", folder, top)
    steps: tuple[Step, ...] = ()
    damage = context.installation.state_file(TOOLKIT + folder).damage()
    if damage or f"toolkits/{folder}/ready" not in context.installation.files:
        if context.settings["offline"] and not context.wheelhouse:
            return None
        source = Index("the vendor's index" if index else "the default index", (requirement,), index)
        request = InstallToolkit(toolkit.kind, folder, top, source)
        work = job(context, folder, request, downloads=True)
        steps = (Step(folder, f"Install {requirement}", next(iter(damage), _WHY), work, installs="toolkit"),)
    placed = Toolkit(toolkit.kind, path, toolkit.version, context.system.path(path, toolkit.compiler))
    return ToolkitChoice(placed, "the vendor's wheels", steps)


def _from_packages(context: Context, vendor: str, toolkit: Toolkit, packages: list[str]) -> ToolkitChoice | None:
    if context.cannot_install or not (source := repository(context, vendor)):
        return None
    run = partial(context.packages.install, packages=packages)
    install = Step(packages[0], f"Install {', '.join(packages)}", _WHY, run, replan=True, installs="toolkit")
    steps = (*add_repository(context, source, preferred=False), install)
    return ToolkitChoice(toolkit, "the vendor's repository", steps)
