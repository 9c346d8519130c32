import sys
from typing import NoReturn

import click

from labrig.cli.common import SiteOptions, checked_site, enable_gevent, print_json, site_options
from labrig.cli.targets import Machines, machine_option, site_of_described
from labrig.errors import ExitCode


@click.command("plan")
@click.option(
    "--verbose", "-v", is_flag=True, help="Show every choice and step with its reason, however many plans there are."
)
@machine_option
@site_options
def command(verbose: bool, machines: Machines, options: SiteOptions, as_json: bool) -> NoReturn:
    """Show what a deploy would do, and why.

    labrig probes each host and shows its choices, changes and steps. Hosts with the same plan are shown together. With
    more than three different plans, only the changes and the long or disruptive steps are shown, unless you add -v. No
    host is changed.

    With --machine, labrig plans for a machine that a YAML file describes, such as a PC that you have not bought yet.

    \b
    Examples:
      labrig plan
      labrig plan --limit ws01 -v
      labrig plan --machine desk.yml
    """
    if machines:
        from labrig.apply.described import plan_described
        from labrig.fetch.questions import IndexAnswers

        with site_of_described(machines, options) as (site, described):
            index = IndexAnswers()
            outcomes = {machine.name: plan_described(site, *machine, index) for machine in described}
    else:
        enable_gevent()
        from labrig.apply.fleet import Fleet

        fleet = Fleet(*checked_site(options))
        fleet.connect_and_plan()
        outcomes = fleet.outcomes

    from labrig.output import documents, plans

    if as_json:
        print_json(documents.frame({host: documents.plan_of(outcome) for host, outcome in outcomes.items()}))
    else:
        plans.show_plans(outcomes, verbose=verbose, stderr=False)
    sys.exit(ExitCode.worst(outcome.exit_code(applying=False) for outcome in outcomes.values()))
