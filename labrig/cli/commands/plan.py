import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import click

from labrig.cli.common import SiteOptions, checked_site, enable_gevent, print_json, site_options
from labrig.cli.targets import machine_option, site_of_described
from labrig.errors import ExitCode


@click.command("plan")
@machine_option
@site_options
def command(machines: Sequence[Path], options: SiteOptions, as_json: bool) -> NoReturn:
    """Probe the hosts, and explain what a deploy would do."""
    if machines:
        from labrig.apply.described import plan_described

        with site_of_described(machines, options) as site:
            outcomes = {path.stem: plan_described(site, path) for path in machines}
    else:
        enable_gevent()
        from labrig.apply.fleet import Fleet

        fleet = Fleet(*checked_site(options))
        fleet.connect_and_plan()
        outcomes = fleet.outcomes

    from labrig.output import console, documents

    if as_json:
        print_json(documents.frame({host: documents.plan_of(outcome) for host, outcome in outcomes.items()}))
    else:
        console.show_plans(outcomes, stderr=False)
    sys.exit(ExitCode.worst(outcome.exit_code(applying=False) for outcome in outcomes.values()))
