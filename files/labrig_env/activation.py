"""The variables that put a stack or a personal environment in use: for a program, or as a script for a shell."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from labrig.shared.paths import IN_USE_LOCK
from labrig_env.errors import BadInput
from labrig_env.personal import Personal
from labrig_env.stack import Generation
from worker import system
from worker.generations import leases
from worker.generations.shells import Cmd, PowerShell
from worker.resources import template

Changes = Mapping[str, "str | None"]
"""New values of variables. None unsets a variable."""

SHELLS = ("sh", "cmd", "powershell")
_SET, _OLD = "LABRIG_SET", "LABRIG_OLD_"


class Activation:
    """The changes to the variables. They start by undoing any earlier activation, so activations never pile up."""

    def __init__(self, live: Sequence[Generation], personal: Personal | None = None) -> None:
        if personal:
            live = [*(gen for gen in live if not gen.record["has_python"]), personal.generation()]
        self._generations = [gen for gen in live if set(gen.record["cpu_flags"]) <= system.cpu_flags()]
        for generation in live:
            if generation not in self._generations:
                print(
                    f"labrig-env: {generation.name} is left out, because it was built for another CPU", file=sys.stderr
                )
        former = _undo_changes(os.environ)
        before = _applied(os.environ, former)
        added = self._variables(before, personal)
        added |= {_OLD + name: before[name] for name in added if name in before} | {_SET: " ".join(added)}
        self._changes: Changes = {**former, **added}
        self._undo = _undo_changes(added)

    def _variables(self, before: Mapping[str, str], personal: Personal | None) -> dict[str, str]:
        variables: dict[str, str] = {}
        folders = [before["PATH"]] if before.get("PATH") else []
        for generation in self._generations:
            variables |= {name: value for name, value in generation.record["env"].items() if name not in before}
            folders = [str(generation.programs), *reversed(generation.record.get("search_path", ())), *folders]
            if generation.record["has_python"]:
                variables["VIRTUAL_ENV"] = str(generation.folder)
        if personal:
            folders.insert(0, str(personal.python.parent))
            variables["VIRTUAL_ENV"] = str(personal.folder)
            # pip reads the constraints from its config file, unless PIP_CONSTRAINT overrides that.
            for name in ("UV_CONSTRAINT", *({"PIP_CONSTRAINT"} & before.keys())):
                variables[name] = f"{personal.constraints} {before.get(name, '')}".strip()
        return variables | {"PATH": os.pathsep.join(folders)}

    def script(self, shell: str) -> str:
        if shell == "sh":
            return _for_sh(self._changes, self._undo, [gen.folder / IN_USE_LOCK for gen in self._generations])
        for generation in self._generations if os.name == "nt" else ():
            leases.note_shell(generation.folder.parents[2], generation.name)
        return _for_cmd(self._changes) if shell == "cmd" else _for_powershell(self._changes, self._undo)

    def run(self, command: Sequence[str]) -> int:
        """Run `command` with the activation applied. The generations are not pruned while it runs."""
        env = _applied(os.environ, self._changes)
        if not (program := shutil.which(command[0], path=env["PATH"])):
            raise BadInput(f"{command[0]}: command not found")
        handles = [os.open(generation.folder / IN_USE_LOCK, os.O_RDONLY) for generation in self._generations]
        sys.stdout.flush()
        if sys.platform == "win32":
            signal.signal(signal.SIGINT, lambda *_: None)  # the program handles Ctrl-C
            return subprocess.call([program, *command[1:]], env=env, close_fds=False)
        import fcntl

        for handle in handles:
            with suppress(BlockingIOError):  # another user's lock prevents pruning just as well
                fcntl.flock(handle, fcntl.LOCK_SH | fcntl.LOCK_NB)
            os.set_inheritable(handle, True)
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        return os.execve(program, [program, *command[1:]], env)


def usual_shell() -> str:
    if os.name != "nt":
        return "sh"
    # PowerShell adds a folder in the profile to this variable, and cmd does not.
    return "powershell" if str(Path.home()).lower() in os.environ.get("PSMODULEPATH", "").lower() else "cmd"


def subshell(shell: str) -> list[str]:
    if shell == "powershell":
        return ["pwsh" if shutil.which("pwsh") else "powershell", "-NoLogo"]
    return [os.environ.get("COMSPEC", "cmd") if shell == "cmd" else os.environ.get("SHELL", "sh")]


def _undo_changes(env: Mapping[str, str]) -> Changes:
    names = env.get(_SET, "").split()
    return {name: env.get(_OLD + name) for name in names} | dict.fromkeys(
        name for name in env if name == _SET or name.startswith(_OLD)
    )


def _applied(env: Mapping[str, str], changes: Changes) -> dict[str, str]:
    return {name: value for name, value in {**env, **changes}.items() if value is not None}


def _for_sh(changes: Changes, undo: Changes, locks: Sequence[Path]) -> str:
    def lines(variables: Changes) -> str:
        words = (
            ["unset", name] if value is None else ["export", f"{name}={value}"] for name, value in variables.items()
        )
        return "".join(f"{shlex.join(command)}; " for command in words)

    leave = "if command -v deactivate >/dev/null 2>&1; then deactivate; fi; "
    acquire = " ".join([*template("hold.sh").split(), *(f"_labrig_hold {shlex.quote(str(file))};" for file in locks)])
    release = 'eval "$_labrig_release"; unset _labrig_release; unset -f deactivate;'
    return f"{leave}{acquire} unset -f _labrig_hold; {lines(changes)}deactivate() {{ {lines(undo)}{release} }}\n"


def _for_powershell(changes: Changes, undo: Changes) -> str:
    """Return the script as one line of ASCII, which survives a pipe in any code page."""

    def text(value: str) -> str:
        if value.isascii() and value.isprintable():
            return PowerShell().quote(value)
        return f"([Text.Encoding]::UTF8.GetString([byte[]] ({','.join(map(str, value.encode()))})))"

    def lines(variables: Changes) -> str:
        return "".join(
            f"Remove-Item -LiteralPath {text(f'Env:{name}')} -ErrorAction Ignore; "
            if value is None
            else f"[Environment]::SetEnvironmentVariable({text(name)}, {text(value)}); "
            for name, value in variables.items()
        )

    leave = "if (Test-Path Function:deactivate) { deactivate }; "
    return f"{leave}{lines(changes)}function global:deactivate {{ {lines(undo)}Remove-Item Function:deactivate }}\n"


def _for_cmd(changes: Changes) -> str:
    cmd = Cmd()
    lines = (f"@set {cmd.quote(name)}={cmd.quote(value or '')}\n" for name, value in changes.items())
    return cmd.finish(cmd.in_any_code_page("".join(lines)) + "@exit /b 0\n")
