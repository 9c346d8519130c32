"""Finds the first error in an application's log."""

import re

_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_LEVEL = re.compile(r"\[(DEBUG|INFO|WARNING|ERROR|CRITICAL)\]")
_TRACEBACK = re.compile(r"\s*Traceback \(most recent call last\)")
# The last line before a traceback that is no new error. xformers warns where there is no Triton, and does without.
_HARMLESS_LEAD = re.compile("WARNING|matching Triton is not available|[Tt]he above exception")


def from_first_error(log: str, errors: str, harmless: str = "$^") -> list[str]:
    """Return the log's lines from the first error on.

    An error is a line that matches `errors`, a failure of labrig's launcher, or a traceback that belongs to no warning.
    Plug-ins warn with a traceback of each optional part that they cannot load.
    A line that matches `harmless` is never an error.
    """
    lines = _COLOURS.sub("", log).splitlines()
    level = lead = ""
    for number, line in enumerate(lines):
        level = found[1] if (found := _LEVEL.match(line)) else level
        is_crash = _TRACEBACK.match(line) and level != "WARNING" and not _HARMLESS_LEAD.search(lead)
        if (
            is_crash or line.startswith(("Exception in thread", "labrig-env: ")) or re.search(errors, line)
        ) and not re.search(harmless, line):
            return lines[number:]
        lead = line.strip() or lead
    return []
