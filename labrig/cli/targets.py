"""Helpers for the commands that work on either the inventory's hosts or described machines."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from labrig.cli.common import Command, SiteOptions, checked_site, enable_gevent
from labrig.errors import InputError

if TYPE_CHECKING:
    from labrig.apply.described import Described
    from labrig.locking.targets import Targets
    from labrig.site.site import Site


@dataclass(frozen=True)
class Machines:
    """The values of `--machine`, and the patterns of `--as`, of which there is none or one for each file."""

    paths: Sequence[Path]
    patterns: Sequence[str]

    def __bool__(self) -> bool:
        return bool(self.paths)


def machine_option(command: Command) -> Command:
    """Add `--machine` and `--as`. The command receives them as `machines`."""

    @click.option(
        "--machine",
        "paths",
        multiple=True,
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="Use the machine that this YAML file describes, and connect to no host. Can be repeated.",
    )
    @click.option(
        "--as",
        "patterns",
        multiple=True,
        metavar="HOST",
        help="Give the described machine the name and settings of these hosts. Use one --as for each --machine.",
    )
    @wraps(command)
    def with_machines(paths: Sequence[Path], patterns: Sequence[str], **arguments: Any) -> Any:
        if patterns and len(patterns) != len(paths):
            raise InputError("--as: expected one for each --machine, as in `--machine desk.yml --as ws01`")
        return command(machines=Machines(paths, patterns), **arguments)

    return with_machines


def reject_limit_with_machines(machines: Machines, limit: Sequence[str]) -> None:
    if machines and limit:
        raise InputError(
            "--limit and --machine cannot be used together; use --as to give a described machine a host's settings"
        )


@contextmanager
def site_of_described(machines: Machines, options: SiteOptions) -> Iterator[tuple[Site, list[Described]]]:
    """Yield the checked site and its machines. Warnings follow the block, since reading a machine can add some."""
    from labrig.apply.described import Described
    from labrig.output import console

    reject_limit_with_machines(machines, options.limit)
    site = options.read(needs_inventory=bool(machines.patterns))
    hosts: list[Sequence[str | None]] = [site.select([pattern], "--as") for pattern in machines.patterns]
    hosts = hosts or [[None]] * len(machines.paths)
    named: dict[str, Described] = {}
    for machine in (Described(path, host) for path, names in zip(machines.paths, hosts, strict=True) for host in names):
        if (first := named.setdefault(machine.name, machine).path).resolve() != machine.path.resolve():
            remedy = "correct --as" if machine.host else "rename one of the files"
            raise InputError(f"--machine: {first} and {machine.path} would both be the host {machine.name}; {remedy}")
    site.check([])
    yield site, list(named.values())
    console.show_warnings([*site.warnings, *site.near_misses])


def open_site(machines: Machines, options: SiteOptions) -> tuple[Site, Callable[[], Targets]]:
    """Return the checked site, and a function that probes its targets once the other input is checked too."""
    if not machines:
        enable_gevent()
    from labrig.locking.targets import Targets

    if not machines:
        site, hosts = checked_site(options)
        return site, lambda: Targets.of_hosts(site, hosts)
    with site_of_described(machines, options) as (site, described):
        targets = Targets.of_described(site, described)
    return site, lambda: targets
