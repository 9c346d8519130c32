import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from labrig.cli.common import SiteOptions, print_json, reading_options


@click.group("catalogue")
def command() -> None:
    """Work with the catalogue of versions."""


@command.command("check")
@click.argument("tables", nargs=-1, metavar="[TABLE]...")
@click.option("--default-index", is_flag=True, help="Ask only the default Python index, and no vendor or repository.")
@click.option("--own", "only_site_rows", is_flag=True, help="Ask only about the site's own rows.")
@click.option("--all", "everything", is_flag=True, help="List what is in order too.")
@reading_options
def check(
    tables: Sequence[str],
    default_index: bool,
    only_site_rows: bool,
    everything: bool,
    options: SiteOptions,
    as_json: bool,
) -> NoReturn:
    """Ask the real indexes and URLs about every row, or about the rows of some tables.

    The exit code is 1 if something is missing or different, and otherwise 3 if a source could not be asked.
    """
    from labrig.output import console
    from labrig.upstream import check as upstream

    site = options.read(needs_inventory=False)
    site.check([])
    console.show_warnings([*site.warnings, *site.near_misses])
    report = upstream.check(site, tables, only_default_index=default_index, only_site_rows=only_site_rows)
    if as_json:
        print_json(report.document())
    else:
        report.show(everything=everything)
    sys.exit(report.exit_code)
