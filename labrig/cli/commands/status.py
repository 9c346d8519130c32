import sys
from typing import NoReturn

import click

from labrig.cli.common import SiteOptions, checked_site, enable_gevent, print_json, site_options
from labrig.errors import ExitCode


@click.command("status")
@site_options
def command(options: SiteOptions, as_json: bool) -> NoReturn:
    """Show the state of each host and GPU.

    For each host, labrig shows the driver, the live stack, the last proof, the disk use and any drift from the
    settings. For each GPU, labrig shows its health and who is using it. No host is changed.

    The exit code is 3 if work remains, such as drift, a pending reboot or a failing GPU.

    \b
    Examples:
      labrig status
      labrig status --limit ws01 --json
    """
    enable_gevent()
    from labrig.apply.fleet import Fleet
    from labrig.output import documents, seen, status

    fleet = Fleet(*checked_site(options), prefer_what_is_installed=True, with_disk=True, with_activity=True)
    fleet.connect_and_plan()
    seen.note(fleet.site.root, fleet.outcomes, fleet.machines)
    hosts = {
        host: status.status_of(outcome, fleet.machines.get(host), seen.last(fleet.site.root, host))
        for host, outcome in fleet.outcomes.items()
    }
    if as_json:
        print_json(documents.frame(hosts))
    else:
        status.show(hosts)
    codes = [outcome.exit_code(applying=True) for outcome in fleet.outcomes.values()]
    sys.exit(ExitCode.worst([*codes, *(ExitCode.WORK_REMAINS for host in hosts.values() if status.needs_work(host))]))
