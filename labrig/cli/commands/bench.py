import sys
from typing import NoReturn

import click

from labrig.cli.common import SiteOptions, checked_site, enable_gevent, print_json, site_options
from labrig.errors import ExitCode, InputError

_EXIT_CODES = {
    "ok": ExitCode.OK,
    "skipped": ExitCode.OK,
    "deferred": ExitCode.WORK_REMAINS,
    "held": ExitCode.WORK_REMAINS,
}


@click.command("bench")
@site_options
def command(options: SiteOptions, as_json: bool) -> NoReturn:
    """Measure each host's model in each setting, so that `auto` can take the fastest that is proved."""
    enable_gevent()
    from labrig.apply.bench import BenchRun
    from labrig.output import bench, console, documents, records

    fleet = BenchRun(*checked_site(options))
    fleet.connect_and_plan()
    fleet.measure()
    hosts = {
        name: bench.document(outcome, is_measured=name in fleet.measured) for name, outcome in fleet.outcomes.items()
    }
    if all(host["status"] == bench.SKIPPED for host in hosts.values()):
        raise InputError("none of these hosts has anything to measure; declare a model for them, and deploy")
    try:
        records.add_bench(fleet.site.root, {name: hosts[name]["bench"] for name in fleet.measured})
    except (OSError, InputError) as error:
        console.show_warnings([f"the results will be in the report only after the next deploy: {error}"])
    if as_json:
        print_json(documents.frame(hosts))
    else:
        bench.show(hosts)
    sys.exit(ExitCode.worst(_EXIT_CODES.get(host["status"], ExitCode.FAILED) for host in hosts.values()))
