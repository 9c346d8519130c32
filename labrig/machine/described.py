"""A machine described in a file: a freshly installed system that labrig may administer."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from labrig.catalogue import Catalogue
from labrig.errors import InputError, Origin
from labrig.inputs import schema
from labrig.inputs.reading import label, mapping, read_yaml
from labrig.inputs.spelling import folded
from labrig.inputs.values import Variables, is_null, variables_of
from labrig.machine import releases
from labrig.machine.arm import has_grace_gpu
from labrig.machine.drivers import Boot, DriverState, Package
from labrig.machine.fabric import NVSWITCH, described_fabric
from labrig.machine.model import Account, Card, Machine, NvidiaDriver, Release
from labrig.machine.windows import Display, WindowsState

# Every CPU that is sold with a supported GPU has these flags.
_CPU_FLAGS = {
    "x86_64": frozenset({"sse4_2", "avx", "avx2", "bmi2", "fma", "f16c"}),
    "aarch64": frozenset({"fp", "asimd", "atomics", "fphp", "asimdhp", "asimddp"}),
}
_RULES = {"os": {"type": "string", "x-expected": "a system such as ubuntu-24.04"}, **schema.load_rules("described.yml")}
_DEFAULTS: dict[str, Any] = {"pci": [], "driver": None, "cpus": 8, "ram_gb": 32, "secure_boot": False, "board": ""}
_OS = re.compile(r"(?P<wsl>wsl-)?(?P<id>[a-z][a-z0-9_]*(-[a-z][a-z0-9_]*)*)(-(?P<version>[0-9][\w.-]*))?")
# The planner refuses these by name, as it does the real hosts.
_WITHOUT_GLIBC = ("macos", "alpine", "freebsd")


def read_described(path: Path, catalogue: Catalogue, warn: Callable[[str], None]) -> tuple[Machine, Variables]:
    fields = variables_of(read_yaml(path, warn))
    vars_section = fields.pop("vars", None)
    values = {}
    for name, variable in fields.items():
        if name not in _RULES:
            known = [*_RULES, "vars"]
            raise InputError(f"{variable.origin}: {name}: expected {', '.join(known)}{schema.suggestion(name, known)}")
        if not is_null(variable.raw):
            values[name] = schema.convert(name, variable.raw, _RULES[name], variable.origin)
    values["os"] = _usual_spelling(values.get("os", ""), catalogue)
    if not _is_known(values["os"], catalogue, has_libc="libc" in values):
        origin = fields["os"].origin if "os" in fields else Origin(label(path), 1)
        raise InputError(f"{origin}: os: {_os_error(values['os'], catalogue)}")
    if values.get("arch") == "x86_64" and has_grace_gpu(map(str.lower, values.get("pci", ())), catalogue):
        raise InputError(f"{fields['arch'].origin}: arch: expected aarch64, because this GPU is built with an Arm CPU")
    variables = variables_of(mapping(vars_section.raw, vars_section.origin, "vars")) if vars_section else {}
    return described_machine(values, catalogue), variables


def _windows_names(catalogue: Catalogue) -> list[str]:
    return [row["names"][0] for row in catalogue.rows("windows_systems")]


def _names(catalogue: Catalogue) -> list[str]:
    linux = releases.known_names(catalogue)
    return [*linux, *(f"wsl-{name}" for name in linux), *_windows_names(catalogue), *_WITHOUT_GLIBC]


def _usual_spelling(name: str, catalogue: Catalogue) -> str:
    known = (each for each in _names(catalogue) if folded(each) == folded(name))
    return next(known, "-".join(name.lower().split()))


def _is_known(name: str, catalogue: Catalogue, *, has_libc: bool) -> bool:
    if not (parts := _OS.fullmatch(name)) or parts["id"] == "windows":
        return name in _windows_names(catalogue)
    release = Release(parts["id"], parts["version"] or "")
    row = releases.system_row(release, catalogue) or releases.other_system_row(release, catalogue)
    return bool(row) or has_libc or release.id in _WITHOUT_GLIBC


def _os_error(name: str, catalogue: Catalogue) -> str:
    expected = "expected ID-VERSION_ID from /etc/os-release, such as ubuntu-24.04, linuxmint-22.2 or arch"
    expected += f", with or without wsl- before it, or {' or '.join(_windows_names(catalogue))}"
    if not name:
        return expected
    hint = schema.suggestion(name, _names(catalogue))
    return f"{expected}. For a distribution that is not in the catalogue, also set `libc`. Found {name!r}{hint}"


def described_machine(description: dict[str, Any], catalogue: Catalogue) -> Machine:
    values, name = _DEFAULTS | description, _OS.fullmatch(description["os"])
    assert name
    devices = [pci.lower() for pci in values["pci"]]
    cards = [Card(f"0000:{bus:02x}:00.0", pci) for bus, pci in enumerate(devices, 1) if not NVSWITCH.fullmatch(pci)]
    # AMD's versions begin with the year. amdgpu comes with the kernel, so on Linux it always works.
    driver, is_windows = values["driver"], name["id"] == "windows"
    drivers = {"amd" if is_windows and int(driver.partition(".")[0]) < 100 else "nvidia": driver} if driver else {}
    for vendor in drivers if is_windows else ("amd", *drivers):
        indexes = [index for index, card in enumerate(cards) if card.vendor == vendor]
        for ordinal, index in enumerate(indexes):
            cards[index] = replace(cards[index], selector=str(ordinal))
    is_arm = values["board"] or has_grace_gpu(devices, catalogue)
    processor = values.get("arch", "aarch64" if is_arm else "x86_64")
    machine = Machine(
        release=Release(name["id"], name["version"] or ""),
        account=Account("/root", is_root=True, administrator=True, path="/usr/local/bin:/usr/bin:/bin"),
        cpus=values["cpus"],
        ram_mb=int(values["ram_gb"] * 1024),
        cpu_flags=_CPU_FLAGS[processor],
        libc="",
        processor=processor,
        board=values["board"],
        wsl=bool(name["wsl"]),
        cards=tuple(cards),
        nvidia=NvidiaDriver(drivers.get("nvidia")),
        described=True,
    )
    if is_windows:
        displays = {card.address: Display(True, 0, driver) if card.selector else Display() for card in cards}
        account = replace(machine.account, home="C:\\Users\\Administrator", path="C:\\Windows\\System32")
        return replace(machine, account=account, windows=WindowsState(displays=displays))
    targets = [card[0] for card in map(catalogue.card, devices) if card]
    fabric = None if machine.wsl else described_fabric(devices, targets)
    state = DriverState(Boot(secure=values["secure_boot"]), _kernel_packages(machine, catalogue), fabric=fabric)
    return _with_distribution(replace(machine, drivers=state), values.get("libc"), catalogue)


def _kernel_packages(machine: Machine, catalogue: Catalogue) -> dict[str, Package]:
    """Return the kernel that the machine is sold with, or else the kernel of a fresh install, if that matters."""
    release = machine.release
    rows = [row for row in catalogue.rows("grace_gpus") if any(card.pci in row["pci"] for card in machine.cards)]
    names = [
        *(row.get("kernels", {}).get(str(release)) for row in rows),
        releases.derivative_row(release, catalogue).get("kernels", {}).get(release.version),
        (releases.system_row(release, catalogue) or {}).get("kernel"),
    ]
    return {name: Package("") for name in list(filter(None, names))[:1]}


def _with_distribution(machine: Machine, libc: str | None, catalogue: Catalogue) -> Machine:
    """Return the machine with what a probe would find out about its distribution."""
    other = releases.other_system_row(machine.release, catalogue) or {}
    row = releases.system_row(machine.release, catalogue) or other
    like = other.get("like") or releases.derivative_row(machine.release, catalogue).get("like", ())
    machine = replace(machine, release=replace(machine.release, like=tuple(like)), libc=libc or row.get("libc", ""))
    if row is other and "gcc" in other:
        machine = replace(machine, versions={"g++": other["gcc"]})
    if releases.package_manager(machine.release):
        return machine
    # Here the administrator installs the tools, and a plan without them would show little of the stack.
    tools = catalogue.rows("tools")
    commands = {name: f"/usr/bin/{name}" for tool in tools for name in tool.get("commands", ())}
    return replace(
        machine, commands=commands, files=frozenset(path for tool in tools for path in tool.get("files", ()))
    )
