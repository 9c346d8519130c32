from collections import Counter
from pathlib import Path

import click

from labrig.cli.common import SiteOptions, print_json, site_options
from labrig.errors import InputError


@click.command("report")
@click.argument("run", required=False)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the report to this file.  [default: .labrig/report.html]",
)
@click.option("--list", "as_list", is_flag=True, help="List the recorded deploys instead of writing a report.")
@site_options
def command(run: str | None, output: Path | None, as_list: bool, options: SiteOptions, as_json: bool) -> None:
    """Write an HTML report of a deploy.

    The report is a single page with each host's components, GPU health, failures, timings and proofs. It covers the
    last deploy, or RUN, which is a name from `labrig report --list`. The site keeps the records of its last 30 deploys.
    No host is contacted.

    \b
    Examples:
      labrig report
      labrig report -o lab.html
      labrig report --list
    """
    from labrig.output import records, report, seen

    root = Path.cwd()
    if as_list:
        _list_runs(root, as_json)
        return
    record = records.read(root, run)
    if options.limit:
        chosen = set(options.read(needs_lock=False).select(options.limit))
        record["hosts"] = {name: host for name, host in record["hosts"].items() if name in chosen}
    if output or not as_json:
        # An earlier run is shown as it was.
        sightings = {name: last for name in record["hosts"] if not run and (last := seen.last(root, name))}
        try:
            output = output or records.state_folder(root) / "report.html"
            output.write_text(report.page(record, sightings), encoding="utf-8", errors="replace")
        except OSError as error:
            raise InputError(f"{error.filename}: cannot write the report: {error.strerror}") from None
        click.echo(f"Wrote {output}", err=as_json)
    if as_json:
        print_json(record)


def _list_runs(root: Path, as_json: bool) -> None:
    from labrig.output import console, records

    runs: list[records.Record] = []
    for name in records.names(root):
        record = records.read(root, name)
        runs.append(record | {"hosts": Counter(host["status"] for host in record["hosts"].values())})
    if as_json:
        print_json({"format": records.FORMAT, "runs": runs})
        return
    if not runs:
        console.line("No deploy has been recorded in this site.")
        return
    rows = []
    for run in runs:
        statuses = ", ".join(f"{count} {status}" for status, count in run["hosts"].items())
        rows.append((run["run"], run["started"], run["by"], statuses))
    console.table(rows, ("run", "started", "by", "hosts"), stderr=False)
