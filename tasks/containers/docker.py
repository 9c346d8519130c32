"""Starts Docker's daemon, and restarts it only while no container runs. Docker's own settings are never changed."""

from collections.abc import Iterator

from labrig.api import Context, Deferred, Remote, Step, Unsuitable, first_few, linux

from .runtimes import Runtime

# A user's rootless daemon does not count.
_STATE = (
    "systemctl is-active docker.service docker.socket; "
    "for name in $(grep -slx dockerd /proc/[0-9]*/comm); do stat -c 'dockerd-of-%u' ${name%/*}; done"
)
_AT_BOOT = "systemctl is-enabled docker.service docker.socket"
COMMANDS = (_STATE, _AT_BOOT)


def start_steps(context: Context, runtime: Runtime, *, is_ours: bool) -> Iterator[Step]:
    if runtime.row or {"active", "dockerd-of-0"} & set(context.output_of(_STATE).split()):
        return
    at_boot = set(context.output_of(_AT_BOOT).split())
    if not is_ours and at_boot & {"disabled", "masked"} and "enabled" not in at_boot:
        remedy = "run `systemctl enable --now docker`, or set container_runtime: podman"
        raise Unsuitable("docker-disabled", "Docker's daemon is turned off, and labrig does not turn it on", remedy)
    action = ("enable", "--now") if is_ours else ("start",)  # Fedora does not enable a service that it installs
    yield Step(
        "containers-start",
        "Start Docker",
        "Docker is not running",
        lambda remote: linux.shell(remote, "systemctl", *action, "docker.service"),
    )


def restart(remote: Remote) -> None:
    """Restart the daemon, which looks for NVIDIA's toolkit only when it starts."""
    if running := remote.script("linux/containers/restart_docker.sh").split():
        raise Deferred(
            "Docker must be restarted to find NVIDIA's container toolkit, and labrig does not stop containers",
            [
                f"running: {first_few(running, 5)}",
                "deploy again when these containers have stopped, or restart Docker yourself",
            ],
        )
    remote.report("restarted Docker, which had no running containers")
