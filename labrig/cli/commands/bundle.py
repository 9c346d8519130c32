import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

import click

from labrig.cli.common import SiteOptions, print_json, site_options
from labrig.cli.targets import Machines, machine_option, open_site
from labrig.errors import ExitCode, InputError


@click.command("bundle")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@machine_option
@site_options
def command(folder: Path, machines: Machines, options: SiteOptions, as_json: bool) -> NoReturn:
    """Download what offline hosts need into a folder.

    labrig fills DIR with the wheels, sources and cached builds that the hosts need, and lists anything that a bundle
    cannot include. Name DIR in the `wheelhouse` setting to install from it.

    Run this command on a controller that has a network connection. It first updates labrig.lock, as `labrig lock` does,
    so copy the site together with DIR. No host is changed.

    \b
    Examples:
      labrig bundle wheels --limit cleanroom
      labrig bundle wheels --machine desk.yml
    """
    if Path.cwd().resolve().is_relative_to(folder):
        raise InputError(
            f"{folder}: this folder contains the site, and a bundle is sent whole to each host; "
            "choose a separate folder"
        )
    with _creating(folder):
        _, probe_targets = open_site(machines, options)
        from labrig.locking import report
        from labrig.locking.bundle import Bundle
        from labrig.output import console

        bundle = Bundle(folder, probe_targets())
        written = bundle.fill()
    if as_json:
        print_json(report.bundle_document(bundle, written=written))
    else:
        report.show_bundle(bundle)
        if written:
            console.line(
                "\nUpdated labrig.lock too. Copy the site, with its lock, together with the bundle.", stderr=False
            )
    lacking = any(problem.needs_action for files in bundle.host_files.values() for problem in files.not_carried)
    codes = [host.exit_code for host in bundle.relock.hosts.values()]
    sys.exit(ExitCode.worst([*codes, ExitCode.WORK_REMAINS if lacking else ExitCode.OK]))


@contextmanager
def _creating(folder: Path) -> Iterator[None]:
    """Create the folder before the site is read, which may name it as its wheelhouse. Bad input removes it again."""
    is_new = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot create the folder: {error.strerror}") from None
    try:
        yield
    except InputError:
        if is_new:
            with suppress(OSError):
                folder.rmdir()
        raise
