import json
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from labrig.cli.common import SiteOptions, checked_site, site_options
from labrig.errors import InputError


@click.command("deploy")
@click.option("--dry", "--check", "-C", is_flag=True, help="Show the plan, and change nothing.")
@click.option("--yes", "-y", is_flag=True, help="Apply the plan without asking.")
@click.option("--list-hosts", is_flag=True, help="List the selected hosts without connecting to them.")
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Skip the hosts that match this pattern.")
@click.option(
    "--forks", "-f", "--parallel", type=click.IntRange(1), metavar="N", help="Work on at most N hosts at once."
)
@click.option("--serial", is_flag=True, help="Work on one host at a time.")
@click.option("--diff", "-D", is_flag=True, help="Show how the site's own operations change files.")
@click.option(
    "--verbose",
    "-v",
    count=True,
    help="Show every host's choices and steps with their reasons. Repeat to see pyinfra's commands too.",
)
@site_options
def command(
    options: SiteOptions,
    list_hosts: bool,
    exclude: Sequence[str],
    forks: int | None,
    verbose: int,
    as_json: bool,
    **switches: bool,
) -> None:
    """Install or update the stack on the hosts.

    labrig probes each host, shows the plan and asks before applying it. Hosts are changed in waves, canaries first. A
    new generation goes live only after its proofs pass, and the installed versions are added to labrig.lock.

    Downloads, builds and proofs continue on the host after Ctrl-C or a lost connection, and the next deploy picks them
    up. `pyinfra inventory.py deploy.py` starts the same run with pyinfra's options.

    \b
    Examples:
      labrig deploy
      labrig deploy --limit ws01 --dry
      labrig deploy -y --ask-become-pass
    """
    if list_hosts:
        site, hosts = checked_site(options)
        hosts = [host for host in hosts if not exclude or host not in site.select(exclude)]
        click.echo(json.dumps({"format": 1, "hosts": hosts}) if as_json else "\n".join(hosts))
        return
    from pyinfra_cli.main import main  # first, since it patches the standard library for gevent

    from labrig.run import entry
    from labrig.site.scaffold import entry_files

    if not (files := entry_files(Path.cwd())):
        raise InputError(
            "this folder is not a site; change to your site's folder, or create a site here with `labrig init .`"
        )
    arguments = [f"--{name}" for name, is_on in {**switches, "json": as_json}.items() if is_on] + ["-v"] * verbose
    values = {"limit": options.limit, "exclude": exclude, "data": options.data, "parallel": [forks] if forks else []}
    arguments += [f"--{name}={value}" for name, given in values.items() for value in given]
    entry.Deploy.invocation = entry.Invocation(Path.cwd(), options.inventory, options.flags)
    sys.argv = ["pyinfra", *map(str, files), *arguments]
    main()
