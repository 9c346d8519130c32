import sys
from typing import NoReturn

import click

from labrig.cli.common import SiteOptions, checked_site, confirm, enable_gevent, print_json, site_options
from labrig.errors import ExitCode


@click.command("prune")
@click.option("--dry", is_flag=True, help="Show what would be deleted, and change nothing.")
@click.option("--yes", "-y", is_flag=True, help="Delete without asking.")
@site_options
def command(dry: bool, yes: bool, options: SiteOptions, as_json: bool) -> NoReturn:
    """Free disk space on the hosts.

    labrig lists what can be deleted, and asks first. It deletes old generations and their builds, unfinished builds,
    downloaded sources and cached packages.

    A generation is kept if it is live, is in use, or is the target of the next `labrig rollback`. Models, users' files
    and the wheelhouse are kept too.

    \b
    Examples:
      labrig prune --dry
      labrig prune --limit ws01 -y
    """
    enable_gevent()
    from labrig.apply.prune import PruneRun
    from labrig.output import console, documents, prune

    fleet = PruneRun(*checked_site(options, needs_lock=False))
    fleet.connect_and_plan()
    outcomes, listed, hosts = fleet.outcomes, dict(fleet.lists), [] if dry else fleet.hosts_with_changes()
    if not as_json or (hosts and not yes):
        prune.show_plan(outcomes, listed, stderr=as_json or bool(hosts))
    if hosts:
        if not yes:
            confirm(f"Prune {console.host_list(hosts)}?")
        fleet.run()
        if not as_json:
            prune.show_results({host: outcomes[host] for host in hosts}, fleet.lists, fleet.freed)
    if as_json:
        report = {host: prune.document(outcomes[host], listed.get(host), fleet.freed.get(host, 0)) for host in outcomes}
        print_json(documents.frame(report))
    sys.exit(ExitCode.worst([outcome.exit_code(applying=not dry) for outcome in outcomes.values()]))
