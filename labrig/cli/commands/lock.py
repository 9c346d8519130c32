import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import click

from labrig.cli.common import SiteOptions, print_json, site_options
from labrig.cli.targets import machine_option, open_site
from labrig.errors import ExitCode


@click.command("lock")
@click.option(
    "--upgrade",
    "names",
    multiple=True,
    is_flag=False,
    flag_value="",
    metavar="[NAME]",
    help="Move everything, or one component or package, to the newest that the settings allow.",
)
@click.option("--dry", is_flag=True, help="Show what would change, and write nothing.")
@machine_option
@site_options
def command(names: Sequence[str], dry: bool, machines: Sequence[Path], options: SiteOptions, as_json: bool) -> NoReturn:
    """Put exact versions and hashes for each distinct plan in labrig.lock."""
    site, probe_targets = open_site(machines, options)
    from labrig.fetch.archives import scratch
    from labrig.inputs.manifest import Manifest
    from labrig.locking import report
    from labrig.locking.relock import Relock
    from labrig.locking.source_cache import SourceCache
    from labrig.locking.upgrade import Upgrade
    from labrig.output import console

    upgrade = Upgrade.of(site, names)
    relock = Relock(probe_targets(), upgrade, SourceCache(Manifest(scratch())))
    relock.compute()
    written = not dry and relock.write()
    if as_json:
        print_json(report.lock_document(relock.hosts, written=written))
    else:
        report.show_lock(relock.hosts)
        if relock.is_abandoned:
            verdict = "labrig.lock is left as it was, since the upgrade does not work for every host."
        elif written:
            verdict = "labrig.lock is written. Hosts follow it at their next deploy."
        else:
            verdict = "Nothing is written." if dry else "labrig.lock is left as it was."
        console.line("\n", verdict, stderr=False)
    sys.exit(ExitCode.worst(host.exit_code for host in relock.hosts.values()))
