"""How a script gets to a Windows host's PowerShell, and its answer back. `files/windows/receive.ps1` is the far end."""

import base64
import re
from dataclasses import dataclass
from functools import cache

from pyinfra.connectors.util import CommandOutput, OutputLine

from labrig.resources import FILES

DEFAULT_EXECUTABLE = "powershell.exe"
_ANSWER = re.compile(rb"@@labrig-(stdout|stderr|status) ([A-Za-z0-9+/=]*)")


@dataclass
class Answer(CommandOutput):
    """`status` is whole, where that of an SSH command may be cut to 8 bits or, by an outer PowerShell, to one."""

    status: int


@cache
def _code(name: str) -> str:
    return (FILES / "windows" / name).read_text(encoding="utf-8")


@cache
def arguments(script: str | None = None) -> tuple[str, ...]:
    """With nothing in them that means anything to cmd or to PowerShell. They run the receiver, or a short script."""
    # cmd takes 8191 characters, and each one here becomes nearly three.
    code = re.sub(r"(?m)^\s*(#.*\n)?", "", script or _code("receive.ps1"))
    encoded = base64.b64encode(code.encode("utf-16-le")).decode()
    return "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-EncodedCommand", encoded


def command_line(executable: str, script: str | None = None) -> str:
    """For either default shell. PowerShell would take a path in quotes for a string, and so gets it through cmd."""
    program = executable if re.fullmatch(r"[\w.:\\-]+", executable) else f'cmd /d /c call "{executable}"'
    return " ".join([program, *arguments(script)])


def envelope(script: str, stdin: str) -> bytes:
    """The script finds what would be its standard input in `$Stdin`.

    That can hold a password, so it is no part of the script, which PowerShell may copy to the event log.
    """
    code = "\n".join([_code("common.ps1"), _code("changes.ps1"), script])
    return b"<%b,%b>\r\n" % (base64.b64encode(code.encode()), base64.b64encode(stdin.encode()))


def read_answer(printed: bytes, process_status: int, executable: str) -> Answer:
    """Whatever else was printed, as by a banner or a profile, counts only if the script never ended."""
    said = [(kind.decode(), _decoded(text)) for kind, text in _ANSWER.findall(printed)]
    lines = [OutputLine(kind, line) for kind, text in said if kind != "status" for line in re.split(r"\r?\n", text)]
    if said and said[-1][0] == "status":
        return Answer(lines, int(said[-1][1] or process_status))
    complaints = _ANSWER.sub(b"", printed).decode("utf-8", "replace").strip().splitlines()[-3:]
    outcome = "did not finish the script" if said else "ran nothing"
    complaints.append(f"Error: {executable} {outcome}, and ended with status {process_status}")
    return Answer([*lines, *(OutputLine("stderr", line) for line in complaints)], process_status or 1)


def _decoded(text: bytes) -> str:
    """A lost connection can cut a line anywhere."""
    return base64.b64decode(text[: len(text) // 4 * 4]).decode("utf-8", "replace")
