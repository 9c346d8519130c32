"""Reads a job's progress, and the reason for a failure, from its log."""

import re

from labrig.shared.redaction import redact_urls

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_COMPILER_ERROR = re.compile(
    r"^(\S+|.+\(\d+(,\d+)?\)|.+\.obj ?|LINK ): (fatal |catastrophic )?error|^nvcc fatal|^ptxas (fatal|error)"
)
# Tools print harmless errors too, as git does outside a repository, so the most reliable patterns come first.
_ERRORS = (
    re.compile(rf"^CMake Error|{_COMPILER_ERROR.pattern}|undefined reference|Killed|No space left"),
    re.compile(r"\berror\b|Error\b|^FAILED|FAIL\b|^\s*\u00d7|^fatal:"),
)
REDACTIONS: list[tuple[str, str]] = []
"""The secrets in this job's request, each with the text to print instead."""
_MEGABYTES = {"KiB": 1 / 1024, "MiB": 1, "GiB": 1024}


def lines_of(output: bytes) -> list[str]:
    text = _COLOUR.sub("", output.decode("utf-8", "replace"))
    return [line.rstrip() for line in text.splitlines() if line.strip()]


def redact(text: str) -> str:
    return redact_urls(text, REDACTIONS)


def progress(lines: list[str], seconds: float, jobs: int) -> str:
    """Describe how far the work is. Printing `lines` took `seconds`, with `jobs` parallel jobs."""
    for line in reversed(lines):
        if counted := re.match(r"\[(\d+)/([1-9]\d*)\] ", line):
            done, total = int(counted[1]), int(counted[2])
            under_way = min(jobs - 1, total - done)  # these are half done, on average
            return f"{done} of {total} objects{_time_left((done + under_way / 2) / total, seconds)}"
        if percent := re.match(r"\[ *(\d+)%\] ", line):
            return f"{percent[1]}%{_time_left(int(percent[1]) / 100, seconds)}"
        if re.match(r"(Prepared|Installed) \d+ packages?|received \d+ MB", line):
            return line
        if re.match(r" ?Download(ing|ed) ", line):
            return _downloads("\n".join(lines))
    return ""


def _time_left(share_done: float, seconds: float) -> str:
    if not 0 < share_done < 1:
        return ""
    minutes = seconds * (1 / share_done - 1) / 60
    return f", about {minutes / 60:.1f} hours left" if minutes > 100 else f", about {max(1, round(minutes))} min left"


def _downloads(output: str) -> str:
    started = re.findall(r"^Downloading (\S+) \(([\d.]+)(\wiB)\)", output, re.MULTILINE)
    sizes = {name: float(size) * _MEGABYTES[unit] for name, size, unit in started}
    done = set(re.findall(r"^ Downloaded (\S+)$", output, re.MULTILINE)) & sizes.keys()
    received = sum(sizes[name] for name in done)
    return f"{len(done)} of {len(sizes)} large downloads, {received:.0f} of {sum(sizes.values()):.0f} MB"


def error_excerpt(lines: list[str], count: int = 10) -> list[str]:
    """Return the lines that explain a failure: from the first error, which mostly causes the rest, or else the end."""
    # A wheel's build ends in a traceback that says only that the compiler failed.
    if any(line.startswith("Traceback") for line in lines) and not any(map(_COMPILER_ERROR.search, lines)):
        chosen = lines[-count // 2 :]
    else:
        first = next((index for pattern in _ERRORS for index, line in enumerate(lines) if pattern.search(line)), None)
        chosen = lines[-count:] if first is None else lines[first : first + count]
    return [redact(line)[:240] for line in chosen]
