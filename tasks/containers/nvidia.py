"""NVIDIA's container toolkit, and the CDI file that tells a runtime which devices and libraries a GPU needs."""

from collections.abc import Iterator, Sequence
from functools import partial

from labrig.api import (
    Context,
    Deferred,
    Problem,
    Remote,
    Repository,
    Step,
    Unsuitable,
    add_repository,
    first_few,
    linux,
    numbers,
)

from .runtimes import DOCKER, Runtime, has, has_systemd, version_of

CDI_FILE = "/var/run/cdi/nvidia.yaml"
_SERVICE, _WATCH = "labrig-nvidia-cdi.service", "labrig-nvidia-cdi.path"
_SERVICE_FILE, _WATCH_FILE = f"/etc/systemd/system/{_SERVICE}", f"/etc/systemd/system/{_WATCH}"
_DROP_IN = "/etc/systemd/system/nvidia-cdi-refresh.service.d/labrig.conf"
FILES = (_SERVICE_FILE, _WATCH_FILE, _DROP_IN)

# The toolkit has a unit for this from 1.18 on, but that unit knows only two names for the kernel module, and misses
# a change of the libraries alone. Both units write the same file from the same settings, in either order.
_SERVICE_TEXT = """[Unit]
Description=Write the CDI file for NVIDIA's GPUs
After=nvidia-persistenced.service nvidia-fabricmanager.service
Before=docker.service podman-restart.service
StartLimitIntervalSec=0

[Service]
Type=oneshot
TimeoutStartSec=120
{flags}EnvironmentFile=-/etc/nvidia-container-toolkit/nvidia-cdi-refresh.env
ExecCondition=/bin/sh -c 'command -v nvidia-ctk && (nvidia-smi -L || /usr/lib/wsl/lib/nvidia-smi -L) || exit 1'
ExecStart=-/bin/sh -c 'nvidia-modprobe -u -c 0 || nvidia-ctk system create-device-nodes --control-devices'
ExecStart=/usr/bin/env nvidia-ctk cdi generate --output={output}

[Install]
WantedBy=multi-user.target
"""
# The CDI file names each of the driver's libraries with its version, and ldconfig runs whenever one comes or goes.
_WATCH_TEXT = """[Unit]
Description=Write the CDI file again when the driver's libraries change

[Path]
PathChanged=/etc/ld.so.cache

[Install]
WantedBy=multi-user.target
"""
# From 1.19.1 on, the toolkit writes a field for which older runtimes reject the whole file.
_OLD_SCHEMA = "Environment=NVIDIA_CTK_CDI_GENERATE_FEATURE_FLAGS=no-additional-gids-for-device-nodes\n"
_FIRST_WITH_NEW_SCHEMA = {"podman": (5, 1), "docker": (26, 1)}

_UNIT_STATES = f"systemctl is-enabled {_SERVICE} {_WATCH}; systemctl is-active {_WATCH}"
# Prints each of NVIDIA's CDI files, followed by the first path in it that the host no longer has.
_CDI_FILES = (
    "for file in $(grep -slE 'kind.?: .?nvidia.com/gpu' /etc/cdi/*.yaml /etc/cdi/*.json /var/run/cdi/*.yaml); do "
    'echo "$file" $(grep -oE \'hostPath"?: ?"?/[^", ]+\' "$file" | grep -o \'/.*\' | '
    'while read -r path; do [ -e "$path" ] || echo "$path"; done | head -n 1); done'
)
COMMANDS = (_UNIT_STATES, _CDI_FILES)


def missing_packages(context: Context, runtime: Runtime) -> list[str]:
    programs = ["nvidia-ctk", *(["nvidia-container-runtime-hook"] if runtime.name == DOCKER else [])]
    if all(has(context, program) for program in programs):
        return []
    return [context.catalogue.rows("container_toolkit")[0]["packages"][runtime.name]]


def repository_steps(context: Context) -> Sequence[Step]:
    row, settings, manager = context.catalogue.rows("container_toolkit")[0], context.settings, context.packages.name
    base = str(settings["container_toolkit_repository_url"] or row["url"]).rstrip("/")
    # apt stops if one repository is listed with two key files, however its address is spelt.
    if any(url.startswith(f"{base}/stable/") for url in context.machine.drivers.other_repositories):
        return ()
    fingerprint = (settings["container_toolkit_repository_fingerprint"] or row["fingerprint"]).replace(" ", "").upper()
    urls, key_url = (f"{base}/{row['paths'][manager]}",), f"{base}/{row['key']}"
    source = Repository("container_toolkit", urls, key_url, fingerprint, signs_metadata=True)
    return add_repository(context, source, preferred=False)


def cdi_steps(context: Context, runtime: Runtime, *, owns_toolkit: bool) -> list[Step]:
    """Return the step that installs the units, or else the step that renews a stale CDI file."""
    if not has_systemd(context):
        remedy = "set systemd=true under [boot] in /etc/wsl.conf" if context.machine.wsl else "boot with systemd"
        raise Unsuitable("needs-systemd", "the CDI file is written at each boot, which needs systemd", remedy)
    files = _unit_files(runtime)
    is_installed = all(context.has_file(path, text) for path, text in files.items())
    if not is_installed or context.output_of(_UNIT_STATES).split() != ["enabled", "enabled", "active"]:
        why = (
            "the service writes the CDI file, which describes the GPUs to containers, at boot and after driver changes"
        )
        if version_of(context, "toolkit") and CDI_FILE in _cdi_files(context):
            why = "the systemd units are missing, changed or stopped, so the CDI file would miss driver changes"
        install = partial(_install_units, files, owns_file=owns_toolkit or CDI_FILE not in _cdi_files(context))
        return [Step("containers-cdi-units", f"Install {_SERVICE}", why, install)]
    if (gone := _cdi_files(context).get(CDI_FILE)) == "":
        return []
    why = f"the file refers to {gone}, which no longer exists" if gone else "the file is missing"
    return [Step("containers-cdi-file", f"Write {CDI_FILE}", why, _write_cdi_file)]


def notes(context: Context) -> Iterator[Problem]:
    """Report the stale CDI files that labrig did not write. For a name that both have, /var/run/cdi wins."""
    for path, gone in _cdi_files(context).items():
        if gone and path != CDI_FILE:
            message = (
                f"{path} refers to {gone}, which no longer exists, so a container that uses this file will not start"
            )
            yield Problem("stale-cdi-file", message, f"delete {path}; {CDI_FILE} replaces it", needs_action=False)


def _cdi_files(context: Context) -> dict[str, str]:
    return dict(line.partition(" ")[::2] for line in context.output_of(_CDI_FILES).splitlines())


def _unit_files(runtime: Runtime) -> dict[str, str]:
    is_old = bool(runtime.version and numbers(runtime.version) < _FIRST_WITH_NEW_SCHEMA[runtime.name])
    service = _SERVICE_TEXT.format(flags=_OLD_SCHEMA if is_old else "", output=CDI_FILE)
    files = {_SERVICE_FILE: service, _WATCH_FILE: _WATCH_TEXT}
    return files | ({_DROP_IN: f"[Service]\n{_OLD_SCHEMA}"} if is_old else {})


def _install_units(files: dict[str, str], remote: Remote, *, owns_file: bool) -> None:
    if owns_file:
        linux.record(remote, "file", CDI_FILE)
    linux.record(remote, "unit", _WATCH, _SERVICE)
    for path, text in files.items():
        linux.write_file(remote, path, text, heading="")
    _write_cdi_file(remote)


def _write_cdi_file(remote: Remote) -> None:
    if running := remote.script("linux/containers/write_cdi_file.sh", _SERVICE, _WATCH).split():
        message = "systemd must be reloaded, which can take the GPUs from Docker's running containers"
        raise Deferred(
            message, [f"running: {first_few(running, 5)}", "deploy again when these containers have stopped"]
        )
