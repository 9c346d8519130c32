import sys
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, NoReturn

import click

from labrig.cli.common import SiteOptions, checked_site, enable_gevent, print_json, site_options
from labrig.errors import ExitCode, InputError

Hosts = Mapping[str, Mapping[str, Any]]

_WAIT_MINUTES = 10
_EXIT_CODES = {
    "ok": ExitCode.OK,
    "skipped": ExitCode.OK,
    "off": ExitCode.OK,
    "deferred": ExitCode.WORK_REMAINS,
    "held": ExitCode.WORK_REMAINS,
}


@click.command("bench")
@click.argument("subject", required=False, type=click.Choice(["attention"]), metavar="[attention]")
@click.option(
    "--wait",
    type=click.IntRange(min=0, max=7 * 24 * 60),
    metavar="MINUTES",
    help=f"With `attention`, wait this long for the GPU to be idle.  [default: {_WAIT_MINUTES}]",
)
@site_options
def command(subject: str | None, wait: int | None, options: SiteOptions, as_json: bool) -> NoReturn:
    """Measure llama.cpp or the attention libraries on each host.

    Without an argument, labrig runs each host's GGUF model with every llama.cpp backend, with flash attention on and
    off. A running llama-server is stopped during the measurement. With `attention`, labrig times each attention library
    in the stack against torch's own attention.

    The results stay on the host. At the next deploy, llama-server and ComfyUI use the fastest choice that passed its
    proof, wherever their setting is `auto`.

    \b
    Examples:
      labrig bench
      labrig bench attention --limit ws01 --wait 30
    """
    if wait is not None and not subject:
        raise InputError("--wait works only with `labrig bench attention`")
    enable_gevent()
    if subject:
        _bench_attention(options, _WAIT_MINUTES if wait is None else wait, as_json)
    _bench_models(options, as_json)


def _bench_models(options: SiteOptions, as_json: bool) -> NoReturn:
    from labrig.apply.bench import BenchRun
    from labrig.output import bench

    fleet = BenchRun(*checked_site(options))
    fleet.connect_and_plan()
    fleet.measure()
    outcomes = fleet.outcomes.items()
    hosts = {name: bench.model_document(outcome, is_measured=name in fleet.measured) for name, outcome in outcomes}
    if all(host["status"] == bench.SKIPPED for host in hosts.values()):
        remedy = "add llama.cpp and a model to their settings and deploy, or run `labrig bench attention`"
        raise InputError(f"none of these hosts has anything to measure; {remedy}")
    _add_to_report(fleet.site.root, "bench", hosts, fleet.measured)
    _finish(hosts, None if as_json else bench.show)


def _bench_attention(options: SiteOptions, minutes: int, as_json: bool) -> NoReturn:
    from labrig.apply.attention_bench import AttentionRun
    from labrig.output import attention, bench

    fleet = AttentionRun(*checked_site(options), wait_seconds=60 * minutes)
    fleet.connect_and_plan()
    fleet.measure()
    hosts = {name: attention.document(outcome, fleet.measured[name]) for name, outcome in fleet.outcomes.items()}
    if all(host["status"] == bench.SKIPPED for host in hosts.values()):
        remedy = "a host needs a GPU, and flash-attn, xformers or sageattention in the stack"
        raise InputError(f"none of these hosts has an attention library to measure; {remedy}")
    _add_to_report(fleet.site.root, "attention", hosts, [name for name in hosts if fleet.measured[name]])
    _finish(hosts, None if as_json else attention.show)


def _add_to_report(site: Path, key: str, hosts: Hosts, measured: Collection[str]) -> None:
    from labrig.output import console, records

    try:
        records.add_bench(site, key, {name: hosts[name][key] for name in measured})
    except (OSError, InputError) as error:
        console.show_warnings(
            [f"the results could not be added to the report, and will appear there after the next deploy: {error}"]
        )


def _finish(hosts: Hosts, show: Callable[[Hosts], None] | None) -> NoReturn:
    from labrig.output import documents

    if show:
        show(hosts)
    else:
        print_json(documents.frame(hosts))
    sys.exit(ExitCode.worst(_EXIT_CODES.get(host["status"], ExitCode.FAILED) for host in hosts.values()))
