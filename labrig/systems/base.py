"""The interfaces of an operating system and of its package manager."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from labrig.catalogue import Catalogue, Row
from labrig.errors import HostError, Problem
from labrig.inputs.settings import Settings
from labrig.machine.model import Machine
from labrig.machine.releases import derivative_row
from labrig.shared.digest import key_of
from labrig.shared.specs import Toolkit, Toolset
from labrig.work.steps import Remote, Step


class VersionedTool(str):
    """The name of a tool that must be in a range of `versions`, such as the MSVC that a CUDA toolkit accepts."""

    versions: str

    def __new__(cls, name: str, versions: str) -> VersionedTool:
        tool = super().__new__(cls, f"{name} {versions}")
        tool.versions = versions
        return tool


@dataclass(frozen=True)
class Repository:
    """A package repository. `origin` and `suite` are for apt. Without a suite, the repository is flat.

    A key file with the hash `key_sha256` is accepted whatever its fingerprint. With `signs_metadata`, dnf checks the
    signature of the list of packages, as apt always does, and not each package's signature.
    """

    name: str
    urls: tuple[str, ...]
    key_url: str
    fingerprint: str
    origin: str = ""
    suite: str = ""
    key_sha256: str = ""
    signs_metadata: bool = False

    @property
    def identity(self) -> str:
        """The name and key that hosts record. A change to these fields makes each host add the repository again."""
        fields = (self.name, self.urls, self.key_url, self.fingerprint, self.origin, self.suite)
        return f"{self.name} {key_of(fields)}"


class System(ABC):
    kind: str
    """The name of the detected group that such hosts join."""
    processors: tuple[str, ...] = ("x86_64",)
    shared_root: str
    personal_root: str
    packages: PackageManager | None = None
    """The distribution's package manager, if labrig knows it. Otherwise labrig uses only what is installed."""
    table_prefix = ""
    program_suffix = ""
    launcher_suffix = ""
    script_suffix = "sh"

    def __init__(self, machine: Machine, catalogue: Catalogue, row: Row | None) -> None:
        """Describe a machine's system. `row` is the catalogue's row for its release, if there is one."""
        self.machine, self.catalogue, self.row = machine, catalogue, row
        self._derivative = derivative_row(machine.release, catalogue)

    @property
    def base(self) -> str:
        """The catalogue's name for the release, or for the release that it is built on, whatever the processor."""
        return str(self.row["names"][0] if self.row else self.machine.release)

    @property
    def name(self) -> str:
        """The system's name, which is the same for all hosts that can run each other's builds: `debian-13-aarch64`."""
        return self.with_processor(str(self.machine.release) if self._derivative.get("own_name") else self.base)

    @property
    def platform(self) -> str:
        """The name that all hosts with the same choice of wheels have: `linux`, `linux-aarch64` or `windows`."""
        return self.with_processor(self.kind)

    @property
    def has_own_kernel(self) -> bool:
        """Whether this is a derivative for whose kernel the modules of the `base` release are not made."""
        return bool(self._derivative.get("own_kernel"))

    def with_processor(self, name: str) -> str:
        """Return a system's name for this host's processor. A name that has no processor stands for x86_64."""
        return name if self.machine.processor == "x86_64" else f"{name}-{self.machine.processor}"

    def is_among(self, systems: Container[str]) -> bool:
        """Return whether a row's `systems` has this system, with this processor."""
        return self.with_processor(self.base) in systems or self.name in systems

    @property
    def per_machine_root(self) -> str:
        """The personal root for a machine whose home folder already has another machine's root."""
        return f"{self.machine.expand(self.personal_root)}-{self.machine.identity}"

    def root_for(self, settings: Settings) -> str:
        machine = self.machine
        if root := settings.pinned("install_root") or (machine.account.administrator and self.shared_root):
            return machine.expand(root)
        usual, per_machine = machine.expand(self.personal_root), self.per_machine_root
        is_home_shared = machine.installation_at(per_machine).owner or machine.shares_with_another(usual)
        return per_machine if is_home_shared else usual

    @property
    def manager_name(self) -> str | None:
        """The command that installs tools, and the key under which the catalogue lists its packages."""
        return self.packages.name if self.packages else None

    def rows(self, table: str, **wanted: str) -> list[Row]:
        """Return rows from this system's variant of a catalogue table."""
        return self.catalogue.rows(self.table_prefix + table, **wanted)

    def script(self, name: str) -> str:
        """Return the path in `files/` of this system's variant of a script."""
        return f"{self.kind}/{name}.{self.script_suffix}"

    def download_python(self, remote: Remote, uv: str, version: str, folder: str) -> None:
        remote.script(self.script("get_python"), uv, version, folder)

    def lacks(self, tools: Iterable[str]) -> list[str]:
        """Return which of the catalogue's `tools` are not on the host."""
        return [
            row["name"]
            for row in self._tool_rows(tools)
            if self.machine.commands.keys().isdisjoint(row.get("commands", ()))
            and not any(path in self.machine.files and self._is_native(path) for path in row.get("files", ()))
        ]

    def _is_native(self, path: str) -> bool:
        """Return False for another processor's library, which Debian can install beside the host's own."""
        return "-linux-gnu/" not in path or f"/{self.machine.processor}-linux-gnu/" in path

    @property
    def uv(self) -> Row:
        """The catalogue's row of uv for this processor. A wheel's platform ends in the processor's name."""
        is_for_arm = self.machine.processor == "aarch64"
        return next(row for row in self.rows("uv") if row["platform"].endswith("aarch64") == is_for_arm)

    def packages_for(self, tools: Iterable[str]) -> list[str]:
        manager = self.manager_name
        return list(dict.fromkeys(name for row in self._tool_rows(tools) if manager for name in row[manager]))

    def _tool_rows(self, tools: Iterable[str]) -> list[Row]:
        names = set(tools)
        return [row for row in self.rows("tools") if row["name"] in names]

    def lacks_room_for(self, tools: Iterable[str]) -> str | None:
        """Return why these tools would not fit on the disk, if that is known."""
        return None

    def compilers(self, toolkit: Toolkit | None) -> tuple[str, ...]:
        """Return the tools that compile the CPU side of a build with this toolkit."""
        return "C compiler", "C++ compiler"

    def toolset(self, toolkit: Toolkit | None) -> Toolset | None:
        """Return the compiler that a build must be set up for, or None to use the compiler on PATH."""
        return None

    def reboot_reason(self) -> str | None:
        """Return why the host needs a reboot, other than for a driver."""
        return None

    def notes(self) -> Iterator[Problem]:
        """Yield what the user should know about the system, whatever the stack."""
        return iter(())

    @abstractmethod
    def add_service_account(self, remote: Remote, service: str) -> None: ...

    @abstractmethod
    def setup_steps(self, root: str) -> Iterator[Step]:
        """Yield the steps that must run once, before anything is installed in `root`."""

    @abstractmethod
    def toolkit_variables(self, toolkit: Toolkit) -> dict[str, str]:
        """Return the environment variables that tell a build where its toolkit is."""

    @abstractmethod
    def cmake_compilers(self, toolkit: Toolkit) -> dict[str, str]:
        """Return the options that make CMake compile with this toolkit."""

    @abstractmethod
    def is_absolute(self, path: str) -> bool: ...

    @abstractmethod
    def path(self, *parts: str) -> str: ...

    @abstractmethod
    def command(self, *words: str) -> str:
        """Return a command line in which each word is quoted as one argument."""

    @staticmethod
    @abstractmethod
    def script_call(script: str, arguments: Sequence[str], env: Mapping[str, str]) -> tuple[str, str]:
        """Return the command that runs a script, and its standard input, which carries any secret values."""

    @abstractmethod
    def make_parent_command(self, path: str) -> str:
        """Return the command that makes the folders above `path`, readable by all."""

    @abstractmethod
    def rename_command(self, old: str, new: str) -> str: ...

    @abstractmethod
    def are_runnable_command(self, paths: Sequence[str]) -> str:
        """Return the command that succeeds if this account may run all of these files."""

    @abstractmethod
    def reboot_command(self) -> str: ...

    @abstractmethod
    def boot_id_command(self) -> str: ...


class PackageManager(ABC):
    """A distribution's package manager. Whatever it adds to a host, it also records on that host."""

    name: str
    """The key under which the catalogue lists its package names."""

    def __init__(self, machine: Machine, catalogue: Catalogue) -> None:
        self.machine, self.catalogue = machine, catalogue

    def offered(self, remote: Remote, *packages: str) -> dict[str, list[str]]:
        """Return the installed and available versions of these packages. A package with none is left out."""
        versions: dict[str, list[str]] = {}
        for line in remote.script("linux/packages.sh", "offered", *packages).splitlines():
            if len(words := line.split()) == 2:
                versions.setdefault(words[0], []).append(words[1])
        return versions

    def make_ready(self, remote: Remote) -> None:  # noqa: B027
        """Refresh the lists of packages and complete any earlier install, where the package manager needs that."""

    def refresh(self, remote: Remote) -> None:  # noqa: B027
        """Bring the lists of packages up to date, where the package manager does not do so by itself."""

    @abstractmethod
    def install(self, remote: Remote, packages: Sequence[str]) -> None: ...

    def preview(self, remote: Remote, names: Sequence[str]) -> tuple[list[str], list[str]]:
        """Return the packages that `add` would install, if the package manager says, and those that are in its way."""
        lines = [line.partition(" ") for line in remote.script("linux/packages.sh", "preview", *names).splitlines()]
        added, lost = (sorted(name for of, _, name in lines if of == kind) for kind in ("added", "lost"))
        return added, lost

    @abstractmethod
    def add(self, remote: Remote, names: Sequence[str]) -> None:
        """Install packages without their optional dependencies. The caller records what was added."""

    def remove(self, remote: Remote, packages: Sequence[str]) -> None:
        """Remove exactly these packages, and leave their configuration and data."""
        remote.script("linux/packages.sh", "remove", *packages)

    @abstractmethod
    def swap_in(self, remote: Remote, packages: Sequence[str]) -> None:
        """Install packages in place of whatever conflicts, in one transaction that downloads before it removes."""

    @abstractmethod
    def install_beside(self, remote: Remote, packages: Sequence[str], replacing: Sequence[str]) -> None:
        """Install packages, or change their versions. Fail if that would remove more than `replacing`."""

    @abstractmethod
    def finish(self, remote: Remote) -> None:
        """Complete an install that was interrupted."""

    @abstractmethod
    def hold(self, remote: Remote, packages: Sequence[str]) -> None: ...

    @abstractmethod
    def release(self, remote: Remote, packages: Sequence[str]) -> None: ...

    @abstractmethod
    def repository_path(self, repository: Repository) -> str: ...

    @abstractmethod
    def add_repository(self, remote: Remote, repository: Repository, *, preferred: bool) -> None: ...

    @abstractmethod
    def prepare(self, remote: Remote, preparation: str) -> None:
        """Apply one of a catalogue row's `before` entries, which its packages need before they can be installed."""

    @abstractmethod
    def at_version(self, package: str, pattern: str) -> str:
        """Return the argument that asks for a package in a version that matches a glob."""

    @abstractmethod
    def install_headers(self, remote: Remote, kernel: str, *, may_upgrade: bool) -> bool:
        """Install what is needed to build modules, for this kernel and for later kernels.

        Distributions withdraw the headers of old kernels. With `may_upgrade`, the current kernel and its headers are
        then installed instead, and the result is False.
        """

    def kernel_flavours(self) -> list[str]:
        """Return the kernel flavours that the host follows, where prebuilt modules are named after them."""
        return []


def announce_kernel_upgrade(remote: Remote, kernel: str, *, is_possible: bool) -> None:
    """Report that a kernel without headers will be replaced, or fail if it cannot be."""
    reason = f"no repository has the headers of kernel {kernel}"
    if not is_possible:
        raise HostError(
            f"{reason}, so the driver's module cannot be built; "
            "install the distribution's current kernel, make it the boot loader's default, and deploy again"
        )
    remote.report(f"{reason}; installing the current kernel and its headers")
