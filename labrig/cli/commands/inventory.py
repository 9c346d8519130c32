import click

from labrig.cli.common import SiteOptions, print_json, site_options


@click.command("inventory")
@click.option("--list", "as_list", is_flag=True, help="Print hosts, groups and variables. This is the default.")
@site_options
def command(options: SiteOptions, **_: bool) -> None:
    """Print the hosts, groups and variables as JSON.

    The output has the format of `ansible-inventory --list`, with `...` in place of each secret. No host is contacted.

    \b
    Examples:
      labrig inventory
      labrig inventory --limit ws01
    """
    from labrig.output import console

    site = options.read(needs_lock=False)
    console.show_warnings(site.warnings)
    print_json(site.inventory.ansible_listing(site.select(options.limit)))
