"""The package manager of Debian and Ubuntu."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import count

from labrig.errors import HostError
from labrig.shared.logins import login_of, without_login
from labrig.systems.base import PackageManager, Repository, announce_kernel_upgrade
from labrig.systems.linux import operations, record, shell, trust_key, write_file
from labrig.systems.recording import forget, plain_name, recording
from labrig.work.steps import Remote

# At boot, unattended upgrades often hold the locks for some minutes.
_TIMEOUT_SECONDS, _PAUSE_SECONDS = 600, 5
# Matches the lock's path, which is the same in every language. A lock that cannot be opened is not worth waiting for.
_LOCKED = re.compile(
    r"^(?!.*open lock).*(/var/(lib|cache)/(apt|dpkg)/\S*lock|locked by another process).*", re.MULTILINE
)
_KERNEL_METAPACKAGE = re.compile(r"linux-image-(?!unsigned|extra)([a-z].*)")
_QUIET = ("env", "LC_ALL=C", "DEBIAN_FRONTEND=noninteractive")
_APT_GET = (*_QUIET, "apt-get", "--yes", "-oDpkg::Options::=--force-confold")
_NON_FREE = "/etc/apt/sources.list.d/labrig-non-free.sources"


class Apt(PackageManager):
    name = "apt"

    def install(self, remote: Remote, packages: Sequence[str]) -> None:
        with self._installing(remote, packages), _ignoring_other_broken_packages(remote, packages):
            install = partial(remote.operation, operations().apt.packages, packages=list(packages), no_recommends=True)
            _retry_while_locked(remote, install)

    def add(self, remote: Remote, names: Sequence[str]) -> None:
        with _ignoring_other_broken_packages(remote, names):
            _apt_get(remote, "install", "--no-install-recommends", "--no-remove", *names)

    def remove(self, remote: Remote, packages: Sequence[str]) -> None:
        _retry_while_locked(remote, partial(super().remove, remote, packages))

    def swap_in(self, remote: Remote, packages: Sequence[str]) -> None:
        with self._installing(remote, packages):
            _apt_get(remote, "install", "--no-install-recommends", "--allow-downgrades", *packages)

    def install_beside(self, remote: Remote, packages: Sequence[str], replacing: Sequence[str]) -> None:
        removed = remote.script("linux/packages.sh", "losses", *packages).split()
        if others := [name for name in removed if name not in replacing]:
            raise HostError(f"installing {', '.join(packages)} would remove {', '.join(others)}")
        self.swap_in(remote, packages)

    def finish(self, remote: Remote) -> None:
        with recording(remote, (), ()):
            _repair(remote)

    def hold(self, remote: Remote, packages: Sequence[str]) -> None:
        _retry_while_locked(remote, partial(shell, remote, *_QUIET, "apt-mark", "hold", *packages))
        record(remote, "hold", *packages)

    def release(self, remote: Remote, packages: Sequence[str]) -> None:
        _retry_while_locked(remote, partial(shell, remote, *_QUIET, "apt-mark", "unhold", *packages))
        forget(remote, "hold", *packages)

    def repository_path(self, repository: Repository) -> str:
        return f"/etc/apt/sources.list.d/labrig-{repository.name}.sources"

    def add_repository(self, remote: Remote, repository: Repository, *, preferred: bool) -> None:
        key = f"/etc/apt/keyrings/labrig-{repository.name}.asc"
        trust_key(remote, repository, key)
        suite = f"Suites: {repository.suite}\nComponents: main" if repository.suite else "Suites: /"
        path = self.repository_path(repository)
        if login := login_of(repository.urls[0]):
            server = "/".join(without_login(repository.urls[0]).split("/")[:3])
            credentials = f"machine {server} login {login[0]} password {login[1]}\n"
            write_file(remote, f"/etc/apt/auth.conf.d/labrig-{repository.name}.conf", credentials, mode="600")
        urls = " ".join(map(without_login, repository.urls))
        write_file(remote, path, f"Types: deb\nURIs: {urls}\n{suite}\nSigned-By: {key}\n")
        # Below 100, a repository supplies only what is neither installed nor available elsewhere.
        pin = f"Package: *\nPin: release o={repository.origin}\nPin-Priority: {600 if preferred else 50}\n"
        if repository.origin:
            write_file(remote, f"/etc/apt/preferences.d/labrig-{repository.name}", pin)
        try:
            only_this_list = (f"-oDir::Etc::SourceList={path}", "-oDir::Etc::SourceParts=-", "--no-list-cleanup")
            _apt_get(remote, "update", "--error-on=any", *only_this_list)
        except HostError:
            remote.operation(operations().files.file, path=path, present=False)  # it would fail every later update
            raise

    def prepare(self, remote: Remote, preparation: str) -> None:
        if preparation == "non-free":
            self.refresh(remote)
            record(remote, "file", _NON_FREE)
            remote.script("linux/enable_non_free.sh", _NON_FREE)
            return
        # Two of NVIDIA's pinning packages would pin two branches at once.
        others = [name for name in self.machine.drivers.packages if "driver-pinning-" in name and name != preparation]
        with self._installing(remote, [preparation]), _ignoring_other_broken_packages(remote, [preparation]):
            _apt_get(remote, "install", "--purge", preparation, *(f"{name}-" for name in others))

    def at_version(self, package: str, pattern: str) -> str:
        return f"{package}={pattern}"

    def install_headers(self, remote: Remote, kernel: str, *, may_upgrade: bool) -> bool:
        self.refresh(remote)
        headers, flavours = f"linux-headers-{kernel}", self.kernel_flavours()
        metapackages = [f"linux-headers-{name}" for name in flavours]
        offered = self.offered(remote, headers, *metapackages)
        if headers in offered or remote.script("linux/packages.sh", "resolves", headers).strip():
            self.install(remote, list(dict.fromkeys([headers, *offered])))
            return True
        announce_kernel_upgrade(remote, kernel, is_possible=may_upgrade and bool(offered))
        self.swap_in(remote, [*offered, *(name.replace("headers", "image") for name in offered)])
        return False

    def kernel_flavours(self) -> list[str]:
        """Return the flavours of the kernel metapackages, such as linux-image-generic-hwe-24.04."""
        return [match[1] for match in map(_KERNEL_METAPACKAGE.fullmatch, self.machine.drivers.packages) if match]

    def _installing(self, remote: Remote, packages: Sequence[str]) -> AbstractContextManager[None]:
        """Refresh the lists and complete any earlier install. Return a context that records what is installed next."""
        self.make_ready(remote)
        forecast = remote.script("linux/packages.sh", "forecast", *packages).split()
        return recording(remote, packages, set(map(plain_name, [*packages, *forecast])))

    def make_ready(self, remote: Remote) -> None:
        self.refresh(remote)
        try:
            _repair(remote)
        except HostError as error:
            # What is about to be installed may replace the very package that is broken.
            remote.report(f"an earlier install could not be completed: {' '.join(error.evidence[-1:])}")

    def refresh(self, remote: Remote) -> None:
        try:
            _retry_while_locked(remote, partial(remote.operation, operations().apt.update))
        except HostError as error:
            # One dead third-party repository fails the update, and rarely matters to the install.
            remote.report(f"apt-get update failed; using the existing package lists: {' '.join(error.evidence[-1:])}")


def _repair(remote: Remote) -> None:
    _retry_while_locked(remote, partial(remote.script, "linux/packages.sh", "mend"))


def _apt_get(remote: Remote, *words: str) -> None:
    _retry_while_locked(remote, partial(shell, remote, *_APT_GET, *words))


def _retry_while_locked(remote: Remote, action: Callable[[], object]) -> None:
    """Retry `action` while apt is locked. apt can wait for dpkg's lock, but not for its list and download locks."""
    for waited in count(step=_PAUSE_SECONDS):
        try:
            action()
            return
        except HostError as error:
            if not (locked := _LOCKED.search("\n".join(error.evidence))) or waited >= _TIMEOUT_SECONDS:
                raise
            remote.report(f"waiting for apt: {locked[0]}")
            shell(remote, "sleep", str(_PAUSE_SECONDS))


@contextmanager
def _ignoring_other_broken_packages(remote: Remote, packages: Sequence[str]) -> Iterator[None]:
    """Ignore a failure if these packages were installed. apt fails while any is broken, such as an old driver."""
    try:
        yield
    except HostError:
        if not set(packages) <= set(remote.script("linux/packages.sh", "ready").split()):
            raise
