"""The checks with which tests/hosts/guides compares a guide with what really happens."""

import pytest

from tests.hosts.guides.steps import Command, File, first_missing_line, steps
from tests.sites import REPOSITORY

PAGE = REPOSITORY / "docs/page.md"
PRINTED = "ws01: changes  (debian-13, 512 MB)\n  torch   wheel  2.14.1 (630009d48105)\n  2 min ok\nSummary: 1 host\n"


@pytest.mark.parametrize(
    ("shown", "missing"),
    [
        ("ws01: changes (debian-13, 24 GB)\n...\nSummary: ... host", None),
        ("torch wheel 2.15 (f5e6915aa0)", None),
        ("14 s ok", None),
        ("ws01: refused", "ws01: refused"),
        ("Summary: 1 host\ntorch wheel", "torch wheel"),
    ],
)
def test_shown_output_must_have_been_printed_in_that_order(shown, missing):
    assert first_missing_line(shown, PRINTED) == missing


def test_a_page_is_read_as_files_and_commands():
    page = "```yaml\n# Add to a.yml\nb: 1\n```\n\n<!-- not run -->\n```console\n$ skipped\n```\n\n"
    page += "<!-- as student on ws01, exits with 3 -->\n```console\n$ first\nout\n$ second\n```\n"
    assert list(steps(PAGE, page)) == [
        File("docs/page.md:1", None, "a.yml", "b: 1\n", append=True),
        Command("docs/page.md:12", ("student", "ws01"), "first", "out\n", 0),
        Command("docs/page.md:12", ("student", "ws01"), "second", "", 3),
    ]


def test_a_misspelt_instruction_is_an_error():
    with pytest.raises(AssertionError, match="no instruction"):
        list(steps(PAGE, "<!-- not ran -->\n```console\n$ true\n```\n"))
