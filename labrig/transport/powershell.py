"""Encodes a script for a Windows host's PowerShell, and decodes the answer of `files/windows/receive.ps1`."""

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
    """A script's output and full `status`. SSH may cut an exit status to 8 bits, and an outer PowerShell to 1 bit."""

    status: int


@cache
def _read_script(name: str) -> str:
    return (FILES / "windows" / name).read_text(encoding="utf-8")


@cache
def arguments(script: str | None = None) -> tuple[str, ...]:
    """Return arguments that run the receiver or a short script, with no character special to cmd or PowerShell."""
    # cmd takes 8191 characters, and encoding turns each character into nearly three.
    code = re.sub(r"(?m)^\s*(#.*\n)?", "", script or _read_script("receive.ps1"))
    encoded = base64.b64encode(code.encode("utf-16-le")).decode()
    return "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-EncodedCommand", encoded


def command_line(executable: str, script: str | None = None) -> str:
    """Return a command for either default shell. A quoted path goes through cmd: to PowerShell it is a string."""
    program = executable if re.fullmatch(r"[\w.:\\-]+", executable) else f'cmd /d /c call "{executable}"'
    return " ".join([program, *arguments(script)])


def envelope(script: str, stdin: str) -> bytes:
    """Encode a script and its standard input, which the script finds in `$Stdin`.

    The input can contain a password, so it stays out of the script, which PowerShell may copy to the event log.
    """
    code = "\n".join([_read_script("common.ps1"), _read_script("changes.ps1"), script])
    return b"<%b,%b>\r\n" % (base64.b64encode(code.encode()), base64.b64encode(stdin.encode()))


def read_answer(printed: bytes, process_status: int, executable: str) -> Answer:
    """Decode the receiver's output. Other text, such as a banner, counts only if the script never ended."""
    messages = [(kind.decode(), _decoded(text)) for kind, text in _ANSWER.findall(printed)]
    lines = [OutputLine(kind, line) for kind, text in messages if kind != "status" for line in re.split(r"\r?\n", text)]
    if messages and messages[-1][0] == "status":
        return Answer(lines, int(messages[-1][1] or process_status))
    errors = _ANSWER.sub(b"", printed).decode("utf-8", "replace").strip().splitlines()[-3:]
    outcome = "did not finish the script" if messages else "ran nothing"
    errors.append(f"Error: {executable} {outcome}, and ended with status {process_status}")
    return Answer([*lines, *(OutputLine("stderr", line) for line in errors)], process_status or 1)


def _decoded(text: bytes) -> str:
    """Decode base64 that a lost connection may have cut anywhere."""
    return base64.b64decode(text[: len(text) // 4 * 4]).decode("utf-8", "replace")
