"""Linux's paths, commands and setup steps, and the helpers that its package managers share."""

import importlib
import io
import posixpath
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from labrig.errors import HostError, Problem
from labrig.shared.specs import Toolkit
from labrig.systems.base import PackageManager, Repository, System
from labrig.work.steps import Remote, Step

BUILD_ACCOUNT = "labrig"
UNFINISHED_INSTALL = "/var/lib/labrig/installing"

_HEADING = "# Written by labrig.\n"


class Linux(System):
    kind = "linux"
    processors = ("x86_64", "aarch64")
    shared_root = "/opt/labrig"
    personal_root = "~/.local/share/labrig"

    def path(self, *parts: str) -> str:
        return posixpath.join(*parts)

    def is_absolute(self, path: str) -> bool:
        return posixpath.isabs(path)

    def command(self, *words: str) -> str:
        return shlex.join(words)

    @staticmethod
    def script_call(script: str, arguments: Sequence[str], env: Mapping[str, str]) -> tuple[str, str]:
        return "sh -s", f"{shlex.join(['set', '--', *arguments])}\n{exports(env)}{script}"

    def make_parent_command(self, path: str) -> str:
        return f"umask 022 && {self.command('mkdir', '-p', posixpath.dirname(path))}"

    def rename_command(self, old: str, new: str) -> str:
        return self.command("mv", "-f", old, new)

    def are_runnable_command(self, paths: Sequence[str]) -> str:
        return " && ".join(self.command("test", "-x", path) for path in paths)

    def reboot_command(self) -> str:
        return "systemctl reboot --no-block"

    def boot_id_command(self) -> str:
        return "cat /proc/sys/kernel/random/boot_id"

    def setup_steps(self, root: str) -> Iterator[Step]:
        if installation := self.machine.installations.get(root):
            installation.check_protected(root)
        if self.machine.account.administrator and self.packages and UNFINISHED_INSTALL in self.machine.files:
            why = "an earlier run was interrupted while it installed packages"
            yield Step("finish-packages", "Finish installing system packages", why, self.packages.finish, replan=True)
        if self.machine.account.administrator and not self.machine.has_build_account:
            why = "so that builds and proofs run without administrator rights"
            add_account = partial(_add_account, name=BUILD_ACCOUNT, comment="labrig builds")
            yield Step("account", "Add the build account", why, add_account, replan=True)

    def notes(self) -> Iterator[Problem]:
        machine = self.machine
        if not machine.described:
            return
        if machine.processor == "aarch64" and not machine.cards and not machine.board:
            message = "this plan assumes an Arm server without a GPU; if the host is a Jetson, labrig will refuse it"
            remedy = "for a Jetson or another board, set `board` to the text of /proc/device-tree/model"
            yield Problem("assumed-server", message, remedy, needs_action=False)
        if not self.packages:
            message = (
                f"labrig installs no packages on {machine.release}, "
                "so this plan assumes that the build tools are installed"
            )
            remedy = "install a C and C++ compiler, CMake, Ninja and git; a plan of the real host lists what is missing"
            yield Problem("assumed-tools", message, remedy, needs_action=False)

    def add_service_account(self, remote: Remote, service: str) -> None:
        _add_account(remote, f"labrig-{service}", "labrig service")

    def toolkit_variables(self, toolkit: Toolkit) -> dict[str, str]:
        if toolkit.kind != "cuda":
            return {} if toolkit.path == "/usr" else dict.fromkeys(("ROCM_HOME", "ROCM_PATH", "HIP_PATH"), toolkit.path)
        # Where the linker finds libcuda, if the driver has not put it with the system's libraries.
        stubs = self.path(toolkit.path, "lib64", "stubs")
        return {"CUDA_HOME": toolkit.path, "LIBRARY_PATH": f"{stubs}:/usr/lib/wsl/lib" if self.machine.wsl else stubs}

    def cmake_compilers(self, toolkit: Toolkit) -> dict[str, str]:
        return {"CMAKE_CUDA_COMPILER" if toolkit.kind == "cuda" else "CMAKE_HIP_COMPILER": toolkit.compiler}


def operations() -> Any:
    """Return `pyinfra.operations`. Only a step that runs imports pyinfra, so that planning stays quick and pure."""
    return importlib.import_module("pyinfra.operations")


def _add_account(remote: Remote, name: str, comment: str) -> None:
    account = {"shell": "/usr/sbin/nologin", "home": "/nonexistent", "comment": comment}
    remote.operation(operations().server.user, user=name, system=True, ensure_home=False, **account)
    record(remote, "account", name)


def hash_command(path: str) -> str:
    """Return the command that prints a file's SHA-256. Only a file that the account cannot read needs sudo."""
    file = shlex.quote(path)
    return f"{{ sha256sum <{file} || {{ [ -e {file} ] && sudo -n sha256sum -- {file}; }}; }} 2>/dev/null | cut -c 1-64"


def exports(env: Mapping[str, str]) -> str:
    return "".join(f"export {name}={shlex.quote(value)}\n" for name, value in env.items())


def record(remote: Remote, kind: str, *names: str) -> None:
    remote.script("linux/record.sh", kind, *names)


def shell(remote: Remote, *words: str) -> None:
    remote.operation(operations().server.shell, commands=[shlex.join(words)])


def write_file(remote: Remote, path: str, text: str, mode: str = "644", heading: str = _HEADING) -> None:
    if mode != "644":  # or anyone could open it before it gets its mode
        shell(remote, "install", "-D", "-m", mode, "/dev/null", path)
    remote.operation(operations().files.put, src=io.StringIO(heading + text), dest=path, mode=mode)
    record(remote, "file", path)


def trust_key(remote: Remote, repository: Repository, path: str) -> None:
    try:
        remote.script("linux/trust_key.sh", repository.key_url, repository.fingerprint, path, repository.key_sha256)
    except HostError as error:
        hint = f"{repository.name}_repository_url can be set to a mirror"
        raise HostError(f"the repository's key was not accepted; {hint}", error.evidence, error.log) from None
    record(remote, "file", path)


def build_modules(remote: Remote, kernel: str) -> None:
    remote.script("linux/build_modules.sh", kernel)


def refresh_initramfs(remote: Remote) -> None:
    remote.script("linux/refresh_initramfs.sh")


@contextmanager
def released(manager: PackageManager, remote: Remote, packages: Sequence[str]) -> Iterator[None]:
    """Lift the holds on these packages for an install, and put the holds back if the install fails."""
    held = [name for name in packages if manager.machine.drivers.packages[name].held]
    if held:
        manager.release(remote, held)
    try:
        yield
    except HostError:
        if held:
            with suppress(HostError):
                manager.hold(remote, held)
        raise


@contextmanager
def explaining_module_failures(remote: Remote, kernel: str) -> Iterator[None]:
    """Add a kernel module's build errors to a failure, since a package manager says only that a script failed."""
    start = remote.script("linux/module_log.sh", "now").split()[-1]
    try:
        yield
    except HostError as error:
        log, *errors = remote.script("linux/module_log.sh", start).splitlines() or [""]
        if not errors:
            raise
        message = (
            f"the driver's module does not compile for kernel {kernel}, so the host was not rebooted; "
            "choose another driver with driver_source or driver_version, or boot a kernel that this driver supports"
        )
        raise HostError(message, errors, log) from error
