import sys
from typing import NoReturn

import click

from labrig.cli.common import SiteOptions, checked_site, enable_gevent, print_json, site_options


@click.command("verify")
@site_options
def command(options: SiteOptions, as_json: bool) -> NoReturn:
    """Run every proof against what is live, and check the installed files, as an ordinary user."""
    enable_gevent()
    from labrig.verify import report
    from labrig.verify.verification import Verification

    verification = Verification(*checked_site(options))
    code = report.run_checks(verification)
    if as_json:
        print_json(report.document(verification))
    else:
        report.show(verification)
    sys.exit(code)
