"""Prints the hosts' plans: hosts with the same plan together, and a summary at the end."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple

from rich.text import Text

from labrig.inputs.wanted import wanted_packages
from labrig.machine.installation import qualified
from labrig.output import console
from labrig.output.console import line
from labrig.plan.change_text import SHOWN, as_text
from labrig.plan.changes import changes_of, requested_packages
from labrig.plan.model import Change, Estimate, HostPlan
from labrig.schedule.outcome import Outcome
from labrig.work.steps import REBOOT

_MIN_WIDTH_FOR_REASONS = 140
# With more distinct plans than this, the reasons would bury the changes.
_MOST_PLANS_IN_FULL = 3
_HEADINGS = ("what", "how", "version", "evidence", "why")
# Only `run` means that the project has run this build on hardware like the host's.
_EVIDENCE = {"run": "tested"} | {level: f"{level}, untested" for level in ("compiled", "resolved", "documented")}
_HOST_WIDE = ("system-package", "model")

Lines = tuple[tuple[str, str], ...]
"""Lines of text, each with its label."""


def show_plans(outcomes: Mapping[str, Outcome], *, verbose: bool = False, stderr: bool = True) -> None:
    plans = {host: outcome.plan or HostPlan() for host, outcome in outcomes.items()}
    changed = {host: _change_lines(plan, is_whole=verbose) for host, plan in plans.items()}
    groups = _grouped(outcomes, lambda host: (_in_full(plans[host]), changed[host]))
    if is_brief := not verbose and len(groups) > _MOST_PLANS_IN_FULL:
        groups = _grouped(outcomes, lambda host: (_kind(plans[host]), _in_brief(plans[host], changed[host])))
    for hosts in groups:
        outcome, plan = outcomes[hosts[0]], plans[hosts[0]]
        names = ", ".join(hosts) if verbose else console.host_list(hosts)
        summary = _kind(plan) if is_brief else ", ".join(filter(None, [plan.summary, plan.root]))
        console.show_heading(names, outcome.status, summary, stderr=stderr)
        if is_brief:
            _show_lines(_in_brief(plan, changed[hosts[0]]), stderr)
        else:
            _show_in_full(plan, changed[hosts[0]], stderr)
        largest = Estimate(*map(max, zip(*(astuple(plans[host].estimate) for host in hosts), strict=True)))
        _show_lines([("Estimate", _estimate(largest))], stderr)
        console.show_problems(outcome.problems, stderr=stderr)
    _show_waves(outcomes, stderr)
    hint = " Add -v to see every choice and step with its reason." * is_brief
    line("\n", ("Summary", "bold"), f": {_summary(outcomes)}.{hint}\n", stderr=stderr)


def _grouped(outcomes: Mapping[str, Outcome], contents: Callable[[str], Hashable]) -> list[list[str]]:
    groups = defaultdict(list)
    for host, outcome in outcomes.items():
        groups[outcome.status, tuple(outcome.problems), contents(host)].append(host)
    return list(groups.values())


def _in_full(plan: HostPlan) -> Hashable:
    return plan.summary, plan.root, tuple(_choice_rows(plan)), tuple((step.name, step.why) for step in plan.steps)


def _show_in_full(plan: HostPlan, changed: Lines, stderr: bool) -> None:
    choices = list(_choice_rows(plan))
    rows: list[Sequence[str | Text]] = list(choices)
    if is_narrow := console.width(stderr=stderr) < _MIN_WIDTH_FOR_REASONS:
        rows = [
            (name, console.styled_text("  ".join(filter(None, cells)), "\n", (why, "dim")))
            for name, *cells, why in choices
        ]
    console.table(rows, _HEADINGS if rows and not is_narrow else (), stderr=stderr)
    _show_lines(changed, stderr)
    for number, step in enumerate(plan.steps, start=1):
        line(f"  {number}. ", (step.name, "bold"), step.description.removeprefix(step.name), stderr=stderr)


def _choice_rows(plan: HostPlan) -> Iterator[tuple[str, ...]]:
    for gpu in plan.gpus:
        why = "; ".join(filter(None, [f"{gpu.name} at {gpu.address}", gpu.unused_because]))
        yield "GPU", "use" if gpu.used else "skip", gpu.arch or gpu.pci, "", why
    if (driver := plan.driver).action != "none":
        yield "driver", driver.action, " ".join(filter(None, [driver.version, driver.modules])), "", driver.why
    for environment, environment_plan in plan.environments.items():
        for name, entry in environment_plan.components.items():
            version, evidence = console.version_of(entry), _EVIDENCE.get(entry.get("evidence", ""), "")
            yield qualified(environment, name), entry["how"], version, evidence, entry["why"]


def _kind(plan: HostPlan) -> str:
    counts = Counter(gpu.name for gpu in plan.gpus if gpu.used)
    cards = [f"{count} x " * (count > 1) + name for name, count in counts.items()]
    return ", ".join([plan.summary.partition(",")[0], *(cards or ["no GPU"])]) if plan.summary else ""


def _in_brief(plan: HostPlan, changed: Lines) -> Lines:
    """Return the changes, and the steps that take long or disturb users. If nothing changes, the steps say why."""
    steps = [step.name for step in plan.steps if step.compiles or plan.disturbs(step)]
    if not changed:
        steps = [step.description for step in plan.steps]
    return (*changed, ("Steps include" if changed else "Steps", "; ".join(steps)))


def _change_lines(plan: HostPlan, *, is_whole: bool) -> Lines:
    by_label: dict[str, list[Change]] = defaultdict(list)
    for change in changes_of(plan):
        by_label["Changes to the host" if change.kind in _HOST_WIDE else f"Changes in {change.environment}"].append(
            change
        )
    if not by_label:
        return ()
    requested = {name for stack in plan.stacks for name in wanted_packages(stack.context.settings).names}
    requested |= requested_packages(plan.stacks[0].context.installation.live.values()).keys()
    shown = None if is_whole else SHOWN
    return tuple((label, as_text(found, requested, shown=shown)) for label, found in by_label.items())


def _show_lines(lines: Iterable[tuple[str, str]], stderr: bool) -> None:
    for label, text in lines:
        if text:
            line("  ", (label, "bold"), f": {text}", stderr=stderr)


def _estimate(estimate: Estimate) -> str:
    sizes = {"to download": estimate.download_mb, "of disk space": estimate.disk_mb}
    parts = [f"{console.size(megabytes)} {label}" for label, megabytes in sizes.items() if megabytes]
    if estimate.compile_minutes:
        when = f"after {estimate.usable_minutes} min" if estimate.usable_minutes else "in the meantime"
        parts.append(f"{estimate.compile_minutes} min of compiling (the host is usable {when})")
    return ", ".join(parts)


def _show_waves(outcomes: Mapping[str, Outcome], stderr: bool) -> None:
    waves: dict[int, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for host, outcome in outcomes.items():
        if outcome.wave:
            waves[outcome.wave][not outcome.canary].append(host)
    if len(waves) > 1:
        line("\n", ("Rollout", "bold"), ": each wave starts when the previous wave has passed", stderr=stderr)
        for number, (canaries, others) in sorted(waves.items()):
            console.show_wave(number, canaries, others, stderr=stderr)


def _summary(outcomes: Mapping[str, Outcome]) -> str:
    counts = Counter(outcome.status for outcome in outcomes.values())
    words = {"changes": "to change", "ok": "up to date"}
    states = ", ".join(f"{count} {words.get(status, status)}" for status, count in counts.most_common())
    rebooted = sum(
        any(step.key == REBOOT for step in outcome.plan.steps) for outcome in outcomes.values() if outcome.plan
    )
    return f"{len(outcomes)} host{'s' * (len(outcomes) != 1)}, {states}" + f"; {rebooted} to reboot" * bool(rebooted)
