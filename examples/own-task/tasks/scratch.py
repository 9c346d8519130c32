"""Makes /scratch at each boot: a task that ensures a file and a systemd unit."""

from io import StringIO

from pyinfra.operations import files, systemd

from labrig.api import Choice, Component, Context, Probe, Remote, Settings, Step, linux

NAME, PATH = "scratch.service", "/etc/systemd/system/scratch.service"
UNIT = """[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/usr/bin/install -d -m 1777 /scratch
[Install]
WantedBy=multi-user.target
"""
STATE = f"systemctl is-enabled {NAME}; systemctl is-active {NAME}"


def install(remote: Remote) -> None:
    linux.record(remote, "file", PATH)  # `labrig remove` undoes what is recorded
    linux.record(remote, "unit", NAME)
    remote.operation(files.put, src=StringIO(UNIT), dest=PATH, mode="644")
    remote.operation(systemd.service, service=NAME, enabled=True, restarted=True, daemon_reload=True)


class Scratch(Component):
    name = "scratch"
    auto = False

    def probe(self, settings: Settings) -> Probe:
        return Probe(files=(PATH,), commands=(STATE,))

    def choose(self, context: Context) -> Choice:
        if context.has_file(PATH, UNIT) and context.output_of(STATE).split() == ["enabled", "active"]:
            return Choice("keep", f"{NAME} is active")
        step = Step("scratch", f"Install {NAME}", "the unit is missing, changed or stopped", install)
        return Choice("install", "users need a folder for temporary data", afterwards=(step,))
