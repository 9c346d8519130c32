"""Says which command failed on a host, and picks the lines of its output that say why."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

_EVIDENCE_LINES = 8
_LONGEST_COMMAND, _LONGEST_CAUSE = 100, 240
_ALARM = re.compile(r"E: |Error|ERROR|error: |dpkg: (?!warning)|\s*Problem|No match|Failed to |.* Depends: ")
_HEADING = re.compile(r"\S+|Failed to resolve the transaction:")
# A variable, or an option, which in apt's case can have its value as the next word.
_DETAIL = re.compile(r"(?:^| )(?:env|[A-Z_]+=\S*|-o \S+|--?[A-Za-z]\S*)(?= |$)")


def action_of(operation: str, arguments: Mapping[str, Any], output: Sequence[str]) -> str:
    """What a pyinfra operation was doing when it failed. `output` has each of its commands after a `$`."""
    if operation == "files.put":
        return f"writing {arguments['dest']}"
    commands = [line[2:] for line in output if line.startswith("$ ")]
    if not commands:
        return f"pyinfra's {operation}"
    words = _DETAIL.sub("", commands[-1]).replace("'", "").split()
    return f"`{_shortened(' '.join(words), _LONGEST_COMMAND)}`"


def with_cause(message: str, output: Sequence[str]) -> str:
    """The first error is the cause, and later errors follow from it. Without any, the last line says most."""
    lines = _printed(output)
    # dnf prints a heading, such as `Error:` or `Failed to resolve the transaction:`, on a line of its own.
    alarms = [line for line in lines if _ALARM.match(line) and not _HEADING.fullmatch(line.strip())]
    causes = alarms[:1] or lines[-1:]
    return f"{message}: {_shortened(causes[0].strip(), _LONGEST_CAUSE)}" if causes else message


def evidence_in(output: Sequence[str]) -> list[str]:
    lines = [line for line in output if line.strip()]
    return ([line for line in lines if _ALARM.match(line)] or lines)[-_EVIDENCE_LINES:]


def _printed(output: Sequence[str]) -> list[str]:
    """What the last command printed."""
    start = max((index + 1 for index, line in enumerate(output) if line.startswith("$ ")), default=0)
    return [line for line in output[start:] if line.strip()]


def _shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}..."
