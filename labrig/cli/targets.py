"""Helpers for the commands that work on either the inventory's hosts or described machines."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from labrig.cli.common import SiteOptions, checked_site, enable_gevent
from labrig.errors import InputError

if TYPE_CHECKING:
    from labrig.locking.targets import Targets
    from labrig.site.site import Site

machine_option = click.option(
    "--machine",
    "machines",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Take the facts from a described machine, and connect to no host.",
)


def reject_limit_with_machines(machines: Sequence[Path], limit: Sequence[str]) -> None:
    if machines and limit:
        raise InputError("--limit chooses among the inventory's hosts, and --machine replaces them; give one of them")


@contextmanager
def site_of_described(machines: Sequence[Path], options: SiteOptions) -> Iterator[Site]:
    """Yield the checked site. Its warnings are shown after the block, since reading the machines adds to them."""
    from labrig.output import console

    reject_limit_with_machines(machines, options.limit)
    named: dict[str, Path] = {}
    for path in machines:
        if (first := named.setdefault(path.stem, path)).resolve() != path.resolve():
            raise InputError(f"--machine: {first} and {path} would both be the host {path.stem}; rename one of them")
    site = options.read(needs_inventory=False)
    site.check([])
    yield site
    console.show_warnings([*site.warnings, *site.near_misses])


def open_site(machines: Sequence[Path], options: SiteOptions) -> tuple[Site, Callable[[], Targets]]:
    """Return the checked site, and a function that probes its targets once the other input is checked too."""
    if not machines:
        enable_gevent()
    from labrig.locking.targets import Targets

    if not machines:
        site, hosts = checked_site(options)
        return site, lambda: Targets.of_hosts(site, hosts)
    with site_of_described(machines, options) as site:
        targets = Targets.of_described(site, machines)
    return site, lambda: targets
