import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from labrig.cli.common import SiteOptions, print_json, reading_options


@click.group("catalogue")
def command() -> None:
    """Check labrig's tables of versions and GPUs.

    The catalogue lists the versions, downloads and GPUs that labrig knows. A site can add rows in its own catalogue
    folder.

    \b
    Examples:
      labrig catalogue check
    """


@command.command("check")
@click.argument("tables", nargs=-1, metavar="[TABLE]...")
@click.option("--default-index", is_flag=True, help="Check only what comes from the default Python index.")
@click.option("--own", "only_site_rows", is_flag=True, help="Check only the rows that the site added.")
@click.option("--all", "everything", is_flag=True, help="Also list the checks that passed.")
@reading_options
def check(
    tables: Sequence[str],
    default_index: bool,
    only_site_rows: bool,
    everything: bool,
    options: SiteOptions,
    as_json: bool,
) -> NoReturn:
    """Check that the catalogue's downloads still exist.

    labrig asks the package indexes, repositories and URLs about every row of the catalogue, or only about the rows of
    each TABLE. Nothing is changed, and no host is contacted.

    The exit code is 1 if something is missing or differs from its row. Otherwise the exit code is 3 if a server could
    not be asked.

    \b
    Examples:
      labrig catalogue check
      labrig catalogue check torch ollama
      labrig catalogue check --own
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
