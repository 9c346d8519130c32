"""Gathers the questions of each row, and finds the addresses that no question covers."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from labrig.catalogue import Catalogue, Row
from labrig.component.loader import Tasks
from labrig.component.options import prefix_of
from labrig.errors import InputError
from labrig.upstream.answers import Question
from labrig.upstream.git import Commit, Tag
from labrig.upstream.tables import ASKERS, NOT_ASKED
from labrig.upstream.web import File

# A URL under these keys is for people to read, or is sent as a request header.
_IGNORED_KEYS = ("source", "unconfirmed", "referer")
_URL = re.compile(r"\w+://\S+")
_DIGEST = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
# These components are built from the tag that has the name of their version.
_TAGGED_BY_VERSION = ("bitsandbytes",)


@dataclass(frozen=True)
class RowQuestions:
    """The questions of one row. `unchecked` are the row's URLs, commits and hashes that no question covers."""

    table: str
    name: str
    questions: list[Question]
    unchecked: list[str]


def questions_of(table: str, row: Row, catalogue: Catalogue, tasks: Tasks) -> RowQuestions:
    name = _name_of(row, catalogue.rows(table))
    if table in NOT_ASKED:
        return RowQuestions(table, name, [], [])
    try:
        questions = [question for asker in ASKERS.get(table, ()) for question in asker(row, catalogue)]
        questions += _generic_questions(table, row, tasks)
        questions = list(dict.fromkeys(questions))
    except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
        raise InputError(f"the catalogue's {table}, {name}: the row cannot be read: {reason}") from None
    asked = repr(questions)
    unchecked = [address for address in _addresses(row) if address.partition("{")[0].rstrip("/") not in asked]
    return RowQuestions(table, name, questions, list(dict.fromkeys(unchecked)))


def _name_of(row: Row, rows: list[Row]) -> str:
    """Return a row's label. Its position tells apart rows that have the same name and version."""
    words = [str(row[key]) for key in ("name", "version") if key in row]
    position = next(number for number, other in enumerate(rows, 1) if other is row)
    return f"row {position}" + f" ({' '.join(words)})" * bool(words)


def _generic_questions(table: str, row: Row, tasks: Tasks) -> Iterator[Question]:
    """Yield the questions for a row's commits, tags and plain `url`."""
    # A table that is named after a component takes its commits from that component's repository.
    owners = (task for task in tasks.components.values() if prefix_of(task.name) == table.removeprefix("windows_"))
    upstream = next((task.upstream for task in owners), "")
    for mapping in _mappings(row):
        repository = mapping.get("git") or (upstream if mapping is row else None)
        if repository and "commit" in mapping:
            yield Commit(repository, mapping["commit"])
        if repository and "tag" in mapping:
            yield Tag(repository, mapping["tag"])
    if table in _TAGGED_BY_VERSION:
        yield Tag(upstream, row["version"])
    url = row.get("url")
    if table not in ASKERS and isinstance(url, str) and "{" not in url.replace("{version}", ""):
        yield File(url.format_map(row), row.get("referer"))


def _mappings(value: Any) -> Iterator[Mapping[str, Any]]:
    if isinstance(value, Mapping):
        yield value
    for child in value.values() if isinstance(value, Mapping) else value if isinstance(value, list) else ():
        yield from _mappings(child)


def _addresses(value: Any, is_download: bool = False) -> Iterator[str]:
    """Yield the URLs, commits and hashes in `value`, except a `url`'s hash, which only a full download could check."""
    if isinstance(value, Mapping):
        for key, child in value.items():
            if key not in _IGNORED_KEYS:
                yield from _addresses(child, is_download or (key == "sha256" and "url" in value))
    elif isinstance(value, list):
        for child in value:
            yield from _addresses(child, is_download)
    elif isinstance(value, str) and (_URL.fullmatch(value) or (_DIGEST.fullmatch(value) and not is_download)):
        yield value
