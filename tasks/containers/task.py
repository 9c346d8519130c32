"""Sets up Podman or Docker, so that users' containers can use the GPUs."""

from functools import partial

from labrig.api import Context, Evidence, Probe, Remote, Settings, Setup, Step, SystemComponent, Unsuitable
from labrig.shared.records import Check

from . import docker, nvidia, proof, runtimes, users
from .runtimes import DOCKER, PODMAN, Runtime


class Containers(SystemComponent):
    name = "containers"
    used_by = ("conmon", "containerd-shim")
    elsewhere = "add the host's WSL2 distribution to the inventory, and list containers in group_vars/linux.yml only"

    def probe(self, settings: Settings) -> Probe:
        commands = (*runtimes.COMMANDS, *nvidia.COMMANDS, *docker.COMMANDS, *proof.COMMANDS, *users.commands(settings))
        return Probe(nvidia.FILES, commands)

    def set_up(self, context: Context) -> Setup:
        if context.machine.wsl and context.vendor not in ("nvidia", "cpu"):
            message = "under WSL2, labrig can give containers only an NVIDIA GPU"
            raise Unsuitable("wsl-containers", message, "put containers in stack_exclude for this host")
        runtime, record, is_nvidia = self._runtime(context), self.record(context), context.vendor == "nvidia"
        installed = " ".join(record.values("installed"))
        toolkit = nvidia.missing_packages(context, runtime) if is_nvidia else []
        steps: list[Step] = [*users.leaving_steps(context, record.values(users.MEMBER))]
        install = runtimes.install_steps(context, runtime, toolkit)
        steps += [*(nvidia.repository_steps(context) if toolkit else ()), *install]
        if is_nvidia:
            steps += nvidia.cdi_steps(context, runtime, owns_toolkit="nvidia-container-toolkit" in installed)
        if runtime.name == PODMAN:
            steps += users.rootless_steps(context)
        else:
            steps += docker.start_steps(context, runtime, is_ours="docker" in installed or "moby" in installed)
            steps += users.joining_steps(context)
        notes = users.rootless_notes(context) if runtime.name == PODMAN else users.docker_notes(context)
        gpus = [(gpu.address, gpu.selector) for gpu in context.gpus]
        return Setup(
            _why(context, runtime),
            runtime.version,
            runtime.name,
            _evidence(context, runtime),
            steps,
            [*notes, *(nvidia.notes(context) if is_nvidia else ())],
            inputs=[gpus, context.machine.nvidia.version, runtimes.version_of(context, "toolkit")],
            before_proof=partial(_show_docker_the_toolkit, context) if is_nvidia and runtime.name == DOCKER else None,
        )

    def prove(self, context: Context, remote: Remote) -> list[Check]:
        return proof.prove(context, self._runtime(context).name, remote)

    def _runtime(self, context: Context) -> Runtime:
        return runtimes.choose_runtime(context, self.record(context).variant)


def _evidence(context: Context, runtime: Runtime) -> Evidence:
    """Return `run` only for what has run on real things, which leaves out every GPU and aarch64."""
    has_run = runtime.row and runtime.row["evidence"] == "run" and context.machine.processor == "x86_64"
    return "run" if has_run and not context.gpus else "documented"


def _why(context: Context, runtime: Runtime) -> str:
    title = "rootless Podman" if runtime.name == PODMAN else "Docker"
    if not (options := proof.gpu_options(context, runtime.name)):
        return f"{title}, without a GPU"
    return f"{title}; `{runtime.name} run {' '.join(options)}` gives a container the GPUs"


def _show_docker_the_toolkit(context: Context, remote: Remote) -> None:
    if proof.docker_lacks_the_toolkit(context, remote):
        docker.restart(remote)
