import click

from labrig.cli.common import SiteOptions, print_json, site_options
from labrig.errors import NO_HOST, InputError


@click.command("check")
@click.option("--strict", is_flag=True, help="Treat likely mistakes, such as a misspelt setting, as errors.")
@site_options
def command(strict: bool, options: SiteOptions, as_json: bool) -> None:
    """Check the site's files for mistakes.

    labrig validates the inventory, the settings and the lock in the current folder, and plans each of the site's own
    tasks for sample machines. Nothing is changed, and no host is contacted.

    \b
    Examples:
      labrig check
      labrig check --strict
    """
    from labrig.apply.described import check_tasks
    from labrig.output import console, documents

    site, hosts = None, []
    errors: list[str] = []
    try:
        site = options.read()
        hosts = site.select(options.limit)
        site.check(hosts)
        check_tasks(site)
        if not hosts:
            raise InputError(NO_HOST)
    except InputError as error:
        errors += error.messages
    notices = site.warnings | dict.fromkeys(site.near_misses, True) if site else {}
    errors += [message for message, is_strict_error in notices.items() if strict and is_strict_error]
    warnings = [message for message in notices if message not in errors]
    console.show_warnings(warnings)
    if as_json:
        print_json({"format": documents.FORMAT, "hosts": hosts, "errors": errors, "warnings": warnings})
    if errors:
        raise InputError(*errors)
    if not as_json:
        click.echo(f"The site is valid: {len(hosts)} host{'s' * (len(hosts) != 1)}.")
