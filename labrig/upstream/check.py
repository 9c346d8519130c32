"""Asks the catalogue's questions in parallel, and reports the answers."""

import os
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

from labrig.credentials import redact
from labrig.errors import ExitCode, InputError
from labrig.inputs.proxy import controller_env, proxy_env
from labrig.inputs.schema import suggestion
from labrig.output import console, documents
from labrig.site.site import Site
from labrig.upstream.answers import Finding, Question, Status
from labrig.upstream.rows import questions_of
from labrig.upstream.tables import NOT_ASKED

_AT_ONCE = 8
_EXIT_CODES = {
    Status.MISSING: ExitCode.FAILED,
    Status.DIFFERENT: ExitCode.FAILED,
    Status.COULD_NOT_ASK: ExitCode.WORK_REMAINS,
}
_STYLES = {Status.OK: "green", Status.MISSING: "red", Status.DIFFERENT: "red", Status.COULD_NOT_ASK: "yellow"}


class Answer(NamedTuple):
    table: str
    row: str
    question: str
    status: Status
    detail: str


@dataclass(frozen=True)
class Report:
    """The result of a catalogue check. `skipped` counts the questions that `--default-index` left out."""

    answers: list[Answer]
    nothing_to_ask: list[str]
    skipped: int

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.worst(_EXIT_CODES.get(answer.status, ExitCode.OK) for answer in self.answers)

    def document(self) -> dict[str, Any]:
        answers = [answer._asdict() | {"status": answer.status.value} for answer in self.answers]
        rest = {"nothing_to_ask": self.nothing_to_ask, "skipped": self.skipped}
        return {"format": documents.FORMAT, "answers": answers, **rest}

    def show(self, *, everything: bool) -> None:
        for table in dict.fromkeys(answer.table for answer in self.answers):
            answers = [answer for answer in self.answers if answer.table == table]
            console.line((table, "bold"), f": {_counts(answers)}", stderr=False)
            for answer in answers:
                if everything or answer.status != Status.OK:
                    status = _label(answer.status), _STYLES.get(answer.status, "")
                    detail = f": {answer.detail}" if answer.detail else ""
                    console.line("  ", status, f"  {answer.row}: {answer.question}", detail, stderr=False)
        if self.nothing_to_ask:
            names = (name + f" ({NOT_ASKED.get(name)})" * (name in NOT_ASKED) for name in self.nothing_to_ask)
            console.line(f"\nThese tables have nothing to check: {', '.join(names)}.", stderr=False)
        skipped = f" {self.skipped} checks of other servers were skipped." * bool(self.skipped)
        console.line(f"\nIn all: {_counts(self.answers) or 'nothing was checked'}.{skipped}", stderr=False)


def check(site: Site, tables: Sequence[str], *, only_default_index: bool, only_site_rows: bool) -> Report:
    catalogue = site.catalogue
    if unknown := [name for name in tables if name not in catalogue.tables]:
        expected = "expected a table of the catalogue"
        raise InputError(*(f"{expected}, found {name!r}{suggestion(name, catalogue.tables)}" for name in unknown))
    rows = [
        questions_of(table, row, catalogue, site.tasks)
        for table in dict.fromkeys(tables or sorted(catalogue.tables))
        for row in (catalogue.site_rows(table) if only_site_rows else catalogue.rows(table))
    ]
    questions = list(dict.fromkeys(question for row in rows for question in row.questions))
    wanted = [question for question in questions if question.is_for_the_default_index or not only_default_index]
    results = dict(zip(wanted, _ask_all(site, wanted), strict=True))
    answers = []
    for row in rows:
        found = [(str(question), *results[question]) for question in row.questions if question in results]
        found += [(address, Status.UNCHECKED, "labrig cannot check this address") for address in row.unchecked]
        answers += [Answer(row.table, row.name, redact(text), status, redact(detail)) for text, status, detail in found]
    checked_tables = {row.table for row in rows if row.questions or row.unchecked}
    return Report(answers, sorted({row.table for row in rows} - checked_tables), len(questions) - len(wanted))


def _ask_all(site: Site, questions: Sequence[Question]) -> list[tuple[Status, str]]:
    settings = site.settings("controller", (), {})
    # urllib, uv and git all read the proxy from these variables, and git's errors must be in English to be understood.
    os.environ.update(controller_env(os.environ, proxy_env(settings)), LANGUAGE="en")

    def ask(question: Question) -> tuple[Status, str]:
        try:
            question.ask(settings["python_index_url"])
        except Finding as finding:
            return finding.status, str(finding)
        return Status.OK, ""

    console.line(f"running {len(questions)} checks")
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        return list(pool.map(ask, questions))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _counts(answers: Sequence[Answer]) -> str:
    counts = Counter(answer.status for answer in answers)
    return ", ".join(f"{counts[status]} {_label(status)}" for status in Status if counts[status])


def _label(status: Status) -> str:
    return status.value.replace("-", " ")
