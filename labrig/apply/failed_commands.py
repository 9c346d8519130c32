"""Names the command that failed on a host, and picks the lines of its output that say why."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

_EVIDENCE_LINES = 8
_MAX_COMMAND_LENGTH, _MAX_CAUSE_LENGTH = 100, 240
_ERROR_LINE = re.compile(r"E: |Error|ERROR|error: |dpkg: (?!warning)|\s*Problem|No match|Failed to |.* Depends: ")
_HEADING = re.compile(r"\S+|Failed to resolve the transaction:")
# apt's option -o has its value as the next word.
_VARIABLE_OR_OPTION = re.compile(r"(?:^| )(?:env|[A-Z_]+=\S*|-o \S+|--?[A-Za-z]\S*)(?= |$)")


def action_of(operation: str, arguments: Mapping[str, Any], output: Sequence[str]) -> str:
    """Describe what a pyinfra operation was doing when it failed. In `output`, commands start with `$`."""
    if operation == "files.put":
        return f"writing {arguments['dest']}"
    commands = [line[2:] for line in output if line.startswith("$ ")]
    if not commands:
        return f"pyinfra's {operation}"
    words = _VARIABLE_OR_OPTION.sub("", commands[-1]).replace("'", "").split()
    return f"`{_truncate(' '.join(words), _MAX_COMMAND_LENGTH)}`"


def with_cause(message: str, output: Sequence[str]) -> str:
    """Append the first error line, which later errors follow from, or else the last line of output."""
    lines = _last_command_output(output)
    # dnf prints a heading, such as `Error:` or `Failed to resolve the transaction:`, on a line of its own.
    errors = [line for line in lines if _ERROR_LINE.match(line) and not _HEADING.fullmatch(line.strip())]
    causes = errors[:1] or lines[-1:]
    return f"{message}: {_truncate(causes[0].strip(), _MAX_CAUSE_LENGTH)}" if causes else message


def evidence_in(output: Sequence[str]) -> list[str]:
    lines = [line for line in output if line.strip()]
    return ([line for line in lines if _ERROR_LINE.match(line)] or lines)[-_EVIDENCE_LINES:]


def _last_command_output(output: Sequence[str]) -> list[str]:
    start = max((index + 1 for index, line in enumerate(output) if line.startswith("$ ")), default=0)
    return [line for line in output[start:] if line.strip()]


def _truncate(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}..."
