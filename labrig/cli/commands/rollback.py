import sys
from typing import NoReturn

import click

from labrig.cli.common import SiteOptions, checked_site, confirm, enable_gevent, print_json, site_options
from labrig.errors import ExitCode


@click.command("rollback")
@click.option("--release", is_flag=True, help="End the hold, so that the next deploy applies the settings.")
@click.option("--dry", is_flag=True, help="Show what would be rolled back, and change nothing.")
@click.option("--yes", "-y", is_flag=True, help="Go ahead without asking.")
@site_options
def command(release: bool, dry: bool, yes: bool, options: SiteOptions, as_json: bool) -> NoReturn:
    """Undo the last change to each host's stack.

    labrig shows the change and asks first. It then proves the earlier generations, which are still on the host, and
    makes them live. Nothing is downloaded or built, and the driver and system packages stay as they are.

    The host is then held, which means that deploys skip it. The hold ends when you change one of the host's settings or
    run `labrig rollback --release`.

    \b
    Examples:
      labrig rollback --limit ws01 --dry
      labrig rollback --limit ws01
      labrig rollback --release
    """
    enable_gevent()
    from labrig.apply.rollback import RollbackRun
    from labrig.output import documents, rollback
    from labrig.output.results import show_results
    from labrig.plan.model import HELD

    fleet = RollbackRun(*checked_site(options, needs_lock=False), release=release)
    fleet.connect_and_plan()
    outcomes, count = fleet.outcomes, len(fleet.hosts_with_changes())
    rollback.show_plan(outcomes, fleet.rollbacks, stderr=as_json or not dry)
    if count and not dry:
        if not yes:
            confirm(f"{'Release' if release else 'Roll back'} {count} {'hosts' if count > 1 else 'host'}?")
        fleet.run()
        show_results(outcomes, interrupted=False)
    if as_json:
        hosts = {host: rollback.document(outcome, fleet.rollbacks.get(host)) for host, outcome in outcomes.items()}
        print_json(documents.frame(hosts))
    # A held host is what this command is for, so it does not affect the exit code.
    codes = [outcome.exit_code(applying=False) for outcome in outcomes.values() if outcome.status != HELD]
    sys.exit(ExitCode.worst(codes))
