"""Parses the manual's Markdown into code blocks, code spans, links and anchors."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from tests.sites import REPOSITORY

_FENCED = re.compile(r"^(?P<indent> *)```(?P<language>\w*)\n(?P<text>.*?)^ *```$", re.MULTILINE | re.DOTALL)
_INDENTED = re.compile(r"(?<=\n\n)(?: {4}.*\n)+")
_SPAN = re.compile(r"`((?:[^`\n]|\n(?!\n))+)`")
_LINK = re.compile(r"\]\(([^)\s]+)\)")


@dataclass(frozen=True)
class Excerpt:
    """A code block, code span or link on a page. `language` is a fence's language, `indented`, `span` or `link`."""

    page: Path
    line: int
    language: str
    text: str = field(repr=False)

    def __str__(self):
        return f"{self.page.relative_to(REPOSITORY).as_posix()}:{self.line}"


def pages():
    return [
        path
        for pattern in ("README.md", "docs/**/*.md", "examples/**/README.md")
        for path in sorted(REPOSITORY.glob(pattern))
    ]


def excerpts(page, text=None):
    found = []
    rest = page.read_text("utf-8") if text is None else text

    def extract(pattern, read):
        def collect(match):
            found.append(Excerpt(page, rest.count("\n", 0, match.start()) + 1, *read(match)))
            return "\n" * match[0].count("\n")

        return pattern.sub(collect, rest)

    rest = extract(_FENCED, lambda match: (match["language"], re.sub(f"(?m)^{match['indent']}", "", match["text"])))
    rest = extract(_INDENTED, lambda match: ("indented", match[0]))
    rest = extract(_SPAN, lambda match: ("span", " ".join(match[1].split())))
    extract(_LINK, lambda match: ("link", match[1]))
    return found


def anchors(page):
    """Return the anchors that GitHub generates for the page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)$", _FENCED.sub("", page.read_text("utf-8")))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
