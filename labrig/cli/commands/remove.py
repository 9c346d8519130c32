import sys
from typing import NoReturn

import click

from labrig.cli.common import SiteOptions, checked_site, enable_gevent, print_json, site_options
from labrig.errors import InputError


@click.command("remove")
@click.option("--dry", is_flag=True, help="Show what would be removed and kept, and change nothing.")
@click.option("--yes", "-y", is_flag=True, help="Remove without asking.")
@click.option(
    "--driver", is_flag=True, help="Also remove the GPU driver, if labrig installed it. Reboot the host afterwards."
)
@click.option("--force", is_flag=True, help="Remove even if a job is running or a generation is in use.")
@site_options
def command(dry: bool, yes: bool, driver: bool, force: bool, options: SiteOptions, as_json: bool) -> NoReturn:
    """Uninstall what labrig added to the hosts.

    labrig lists what it would remove and keep, and asks first. Models and users' files are kept. The GPU driver is kept
    unless you add --driver.

    Afterwards, take the host out of the inventory, or the next deploy will set the host up again.

    \b
    Examples:
      labrig remove --limit ws01 --dry
      labrig remove --limit ws01 --driver
    """
    enable_gevent()
    from labrig.output import console, documents, removal
    from labrig.removal.run import RemovalRun

    fleet = RemovalRun(*checked_site(options, needs_lock=False), with_driver=driver, force=force)
    fleet.connect_and_plan()
    hosts = [] if dry else fleet.ready()
    if not as_json or (hosts and not yes):
        removal.show(fleet.report(), stderr=as_json)
    if hosts and (yes or _is_confirmed(f"\nRemove this from {console.host_list(hosts)}?")):
        fleet.clear()
        if not as_json:
            report = fleet.report()
            removal.show({host: report[host] for host in hosts}, ["by_hand"], stderr=False)
    if as_json:
        print_json(documents.frame(fleet.report()))
    sys.exit(fleet.exit_code(applying=not dry))


def _is_confirmed(question: str) -> bool:
    """Ask on standard error. click's own prompt writes to standard output, which may be reserved for JSON."""
    click.echo(f"{question} [y/N] ", nl=False, err=True)
    if not (answer := sys.stdin.readline()):
        click.echo(err=True)
        raise InputError(
            "no answer was given, so nothing was removed; pass -y to remove without asking, or --dry to see the list"
        )
    return answer.strip().lower() in ("y", "yes")
