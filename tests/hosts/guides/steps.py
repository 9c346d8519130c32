"""Reads a page of the manual as the steps that its reader takes. docs/contributing/development.md has the rules."""

import re
from dataclasses import dataclass

from tests.unit.pages import excerpts

_NOTE = re.compile(r"<!-- (.*) -->")
_INSTRUCTION = re.compile(r"(?P<skip>not run)|exits with (?P<status>\d+)|as (?P<user>\w+) on (?P<host>[\w.-]+)")
_FILE = re.compile(r"# (?P<append>Add to )?(?P<path>[\w~./-]*[./][\w.-]+)\n")
# Times, sizes, versions and hashes differ from run to run.
_NUMBER = r"\d+(?:[.,]\d+)*(?: (?:[kKMG]B|s|min)\b)?"
_VARYING = re.compile(rf"(\.\.\.|\b(?=[a-f]*\d)[0-9a-f]{{7,}}\b|{_NUMBER})")


@dataclass(frozen=True)
class Command:
    where: str
    login: tuple[str, str] | None
    line: str
    output: str
    status: int


@dataclass(frozen=True)
class File:
    where: str
    login: tuple[str, str] | None
    path: str
    text: str
    append: bool


def steps(page, text=None):
    """Yield the page's commands and files. `exits with N` applies to the last command of its block."""
    text = page.read_text("utf-8") if text is None else text
    for block in excerpts(page, text):
        if block.language in ("span", "link", "indented"):
            continue
        said = _instructions(block, text)
        login = (said["user"], said["host"]) if "user" in said else None
        if "skip" in said:
            continue
        if block.language == "console":
            commands = re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block.text)
            for number, (line, output) in enumerate(commands, 1):
                status = int(said.get("status", 0)) if number == len(commands) else 0
                yield Command(str(block), login, line.replace("\\\n", ""), output, status)
        elif named := _FILE.match(block.text):
            yield File(str(block), login, named["path"], block.text[named.end() :], bool(named["append"]))


def _instructions(block, text):
    before = "\n".join(text.splitlines()[: block.line - 1]).rstrip().rpartition("\n")[2]
    note, said = _NOTE.fullmatch(before.strip()), {}
    for words in note[1].split(", ") if note else []:
        instruction = _INSTRUCTION.fullmatch(words)
        assert instruction, f"{block}: {words!r} is no instruction for the block"
        said |= {name: value for name, value in instruction.groupdict().items() if value}
    return said


def first_missing_line(shown, printed):
    """Return the first line of `shown` that is not in `printed`, after the lines before it. Spacing is ignored."""
    rest = " ".join(printed.split())
    for line in shown.splitlines():
        parts = _VARYING.split(" ".join(line.split()))
        pattern = "".join(_any_like(part) if index % 2 else re.escape(part) for index, part in enumerate(parts))
        if not (found := re.search(pattern.replace(r"\ .*?\ ", r"\ .*?"), rest)):
            return line
        rest = rest[found.end() :]
    return None


def _any_like(part):
    return ".*?" if part == "..." else rf"(?:[0-9a-f]{{7,}}|{_NUMBER})"
