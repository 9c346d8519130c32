from __future__ import annotations

import itertools
import os
import stat
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from labrig.cli.common import SiteOptions, checked_site, enable_gevent, print_json, site_options
from labrig.cli.targets import Machines, machine_option, reject_limit_with_machines, site_of_described
from labrig.errors import ExitCode, InputError

if TYPE_CHECKING:
    from labrig.catalogue import Catalogue
    from labrig.doctor.findings import Findings
    from labrig.doctor.scanning import LogScan

_STANDARD_INPUT = 0


@click.command("doctor")
@click.argument("log", required=False)
@machine_option
@site_options
def command(log: str | None, machines: Machines, options: SiteOptions, as_json: bool) -> NoReturn:
    """Explain why a host or a program failed.

    labrig lists the likeliest causes of a failure, each with its evidence and what to do. Without LOG, labrig examines
    the hosts themselves.

    LOG is a file with a program's output, or - for standard input. Add --limit or --machine to say where the log came
    from, so that the host's hardware and driver can narrow down the causes.

    \b
    Examples:
      labrig doctor --limit ws01
      labrig doctor train.log
      labrig doctor train.log --limit ws01
    """
    reject_limit_with_machines(machines, options.limit)
    enable_gevent()
    from labrig.catalogue import Catalogue
    from labrig.doctor import output
    from labrig.doctor.findings import findings_of
    from labrig.doctor.rules import rules_of

    catalogue = Catalogue.load(Path.cwd())
    rules_of(catalogue)  # a mistake in the site's rows ends the run before any connection
    scan = _scan_log(log, catalogue) if log is not None or _is_piped() else None
    if machines:
        hosts = _examine_described(machines, options, scan)
    elif options.limit or not scan:
        hosts = _examine_hosts(options, scan)
    else:
        hosts = {"log": findings_of(catalogue, scan)}

    if as_json:
        print_json(output.document(hosts))
    else:
        output.show(hosts)
    sys.exit(ExitCode.worst(findings.exit_code for findings in hosts.values()))


def _is_piped() -> bool:
    try:
        mode = os.fstat(_STANDARD_INPUT).st_mode
    except OSError:
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)


def _scan_log(log: str | None, catalogue: Catalogue) -> LogScan | None:
    """Scan the log. An empty pipe is ignored unless `-` was given, since schedulers give every program a pipe."""
    from labrig.doctor.diagnosis import read_log
    from labrig.doctor.saved_logs import lines_of

    name = None if log == "-" else log
    if name is None:
        click.echo("Reading the log from standard input.", err=True)
    try:
        with open(_STANDARD_INPUT if name is None else name, "rb", closefd=name is not None) as file:
            lines = lines_of(file)
            if first := next(lines, None):
                return read_log(itertools.chain([first], lines), catalogue)
    except OSError as error:
        hint = "; to examine a host, use --limit HOST" * isinstance(error, FileNotFoundError)
        raise InputError(f"{name or 'standard input'}: cannot be read: {error.strerror}{hint}") from None
    if log is not None:
        raise InputError(f"{name or 'standard input'}: expected a log, and found no text")
    return None


def _examine_described(machines: Machines, options: SiteOptions, log: LogScan | None) -> dict[str, Findings]:
    from labrig.apply.described import plan_described
    from labrig.doctor.findings import findings_of
    from labrig.machine.described import read_described

    hosts = {}
    with site_of_described(machines, options) as (site, described):
        for each in described:
            machine = None
            try:
                machine, _ = read_described(each.path, site.catalogue, site.warnings.note)
                hosts[each.name] = findings_of(site.catalogue, log, machine, plan_described(site, *each))
            except InputError as error:
                if not log:
                    raise
                # The log may be from a system, or name a component, that labrig does not provision.
                hosts[each.name] = findings_of(site.catalogue, log, machine)
                hosts[each.name].add_bad_description(str(error))
    return hosts


def _examine_hosts(options: SiteOptions, log: LogScan | None) -> dict[str, Findings]:
    from gevent.pool import Pool

    from labrig.apply.failed_jobs import JobHistory
    from labrig.apply.fleet import HOSTS_AT_ONCE, Fleet
    from labrig.doctor.findings import findings_of
    from labrig.output.state import installation_of
    from labrig.plan.drift import drift_of

    site, hosts = checked_site(options, needs_lock=False)
    fleet = Fleet(site, hosts, prefer_what_is_installed=True, with_activity=True, with_diagnostics=True)
    connections = fleet.connect_and_plan()

    def examine(name: str) -> Findings:
        outcome, machine, jobs = fleet.outcomes[name], fleet.machines.get(name), []
        if machine and outcome.plan and outcome.plan.steps and not log:
            with fleet.isolate_failure(name):
                jobs = JobHistory(connections[name], fleet.site, machine, outcome.plan).failed()
        drift = drift_of(outcome.plan, installation_of(outcome, machine)) if outcome.plan else []
        return findings_of(fleet.site.catalogue, log, machine, outcome, jobs, drift)

    return dict(zip(fleet.outcomes, Pool(HOSTS_AT_ONCE).map(examine, fleet.outcomes), strict=True))
