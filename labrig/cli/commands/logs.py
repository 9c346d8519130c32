from __future__ import annotations

import sys
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, NoReturn

import click

from labrig.cli.common import SiteOptions, checked_site, enable_gevent, print_json, site_options
from labrig.errors import ExitCode, InputError
from labrig.terminal_codes import without_terminal_codes

if TYPE_CHECKING:
    from labrig.apply.fleet import Fleet


@click.command("logs")
@click.argument("host", required=False)
@click.argument("log", required=False)
@click.option(
    "--tail", "-n", type=click.IntRange(1), metavar="LINES", help="Show only this many lines from the end of the log."
)
@site_options
def command(host: str | None, log: str | None, tail: int | None, options: SiteOptions, as_json: bool) -> NoReturn:
    """List or show the logs of downloads, builds and proofs.

    Without LOG, labrig lists the logs of HOST, or of every host. The list has each host's last 100 jobs, and the failed
    system steps, whose logs are on the controller.

    LOG is `last` for the newest log, or part of a name for the newest log that matches. You can read a log while its
    job is running.

    \b
    Examples:
      labrig logs ws01
      labrig logs ws01 last --tail 50
      labrig logs ws01 flash-attn
    """
    enable_gevent()
    from labrig.apply.fleet import Fleet
    from labrig.output import documents
    from labrig.schedule.outcome import OFF

    chosen = replace(options, limit=[*options.limit, host]) if host else options
    fleet = Fleet(*checked_site(chosen, needs_lock=False, limit="HOST" if host else "--limit"), with_logs=True)
    fleet.connect_and_plan()
    log = log or ("last" if tail else None)
    hosts = {name: _gather(fleet, name, log, tail) for name in fleet.outcomes}
    failed = any(outcome.failure and outcome.status != OFF for outcome in fleet.outcomes.values())
    if log and not any(result["logs"] or result["problems"] for result in hosts.values()):
        raise InputError(f"no log matches {log!r}; run `labrig logs` to list the logs")
    if as_json:
        print_json(documents.frame(hosts))
    else:
        _show(hosts, listing=not log)
    sys.exit(ExitCode.FAILED if failed else ExitCode.OK)


def _gather(fleet: Fleet, host: str, wanted: str | None, tail: int | None) -> dict[str, Any]:
    from labrig.apply import logs
    from labrig.output import documents

    found: list[dict[str, str]] = []
    with fleet.isolate_failure(host):
        known = logs.logs_of(fleet, host)
        if not wanted:
            found = list(map(asdict, known))
        elif log := logs.choose(known, wanted):
            lines = logs.read(fleet, host, log).splitlines()
            found = [asdict(log) | {"text": "\n".join(lines[-tail:] if tail else lines)}]
    outcome = fleet.outcomes[host]
    return {"logs": found, "problems": documents.problems(outcome.problems[:1] if outcome.failure else ())}


def _show(hosts: dict[str, dict[str, Any]], *, listing: bool) -> None:
    from labrig.output import console

    found = [(host, log) for host, result in hosts.items() for log in result["logs"]]
    if not listing:
        for host, log in found:
            console.progress(host, f"{log['path']} on the {log['where']}", "bold")
            click.echo(without_terminal_codes(log["text"]))
    elif found:
        console.table(((host, log["name"], log["where"]) for host, log in found), ("host", "log", "on"), stderr=False)
    else:
        console.line("No logs were found.")
    console.show_warnings(
        f"{host}: {problem['message']}" for host, result in hosts.items() for problem in result["problems"]
    )
