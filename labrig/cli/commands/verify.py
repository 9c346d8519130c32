import sys
from typing import NoReturn

import click

from labrig.cli.common import SiteOptions, checked_site, enable_gevent, print_json, site_options


@click.command("verify")
@site_options
def command(options: SiteOptions, as_json: bool) -> NoReturn:
    """Test that the installed stack works on each host.

    labrig runs the proof of every live component and service as an ordinary user, and checks the installed files for
    damage. A proof is a test that runs the component on the host and checks the result. Nothing is installed or
    repaired: the next deploy repairs damaged files.

    \b
    Examples:
      labrig verify
      labrig verify --limit ws01
    """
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
