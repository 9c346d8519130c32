import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, NoReturn

import click

from labrig.cli.common import SiteOptions, print_json, site_options
from labrig.cli.targets import Machines, machine_option, open_site
from labrig.errors import ExitCode, InputError

if TYPE_CHECKING:
    from labrig.locking.targets import Targets


@click.command("lock")
@click.option(
    "--upgrade",
    "names",
    multiple=True,
    is_flag=False,
    flag_value="",
    metavar="[NAME]",
    help="Upgrade the component or package NAME, or everything, to the newest version that the settings allow. "
    "Can be repeated.",
)
@click.option("--dry", is_flag=True, help="Show what would change, and write nothing.")
@click.option(
    "--check",
    is_flag=True,
    help="Only check that the lock is complete, and exit with 3 if not. No package index is contacted.",
)
@machine_option
@site_options
def command(
    names: Sequence[str], dry: bool, check: bool, machines: Machines, options: SiteOptions, as_json: bool
) -> NoReturn:
    """Record exact versions and hashes in labrig.lock.

    labrig probes the hosts, works out the versions that each host needs, and adds those that the lock lacks. Versions
    that are already locked or live stay as they are, unless you add --upgrade.

    No host is changed until its next deploy. Keep labrig.lock in git, so that hosts that you set up later get the same
    versions.

    \b
    Examples:
      labrig lock
      labrig lock --upgrade torch --dry
      labrig lock --check
    """
    if check and names:
        raise InputError(
            "--check and --upgrade cannot be used together; to preview an upgrade, use --upgrade with --dry"
        )
    site, probe_targets = open_site(machines, options)
    if check:
        _check(probe_targets(), as_json)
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
            verdict = "labrig.lock was not changed, because the upgrade does not work for every host."
        elif written:
            verdict = "Updated labrig.lock. Hosts get these versions at their next deploy."
        else:
            verdict = "This was a dry run, so labrig.lock was not changed." if dry else "labrig.lock was not changed."
        console.line("\n", verdict, stderr=False)
    sys.exit(ExitCode.worst(host.exit_code for host in relock.hosts.values()))


def _check(targets: "Targets", as_json: bool) -> NoReturn:
    from labrig.locking import report
    from labrig.locking.check import check_lock
    from labrig.output import console

    hosts = check_lock(targets)
    code = ExitCode.worst(host.exit_code for host in hosts.values())
    if as_json:
        print_json(report.lock_document(hosts, written=False))
    else:
        report.show_lock(hosts)
        if code == ExitCode.OK:
            console.line("\nlabrig.lock has everything that these hosts need.", stderr=False)
    sys.exit(code)
