"""Diagnoses a log, a failed step of a run, or a host. It uses no host, file or clock."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from labrig.catalogue import Catalogue
from labrig.doctor.causes import DECIDED, LIKELY, Diagnosis, deduplicate, weigh
from labrig.doctor.facts import Facts
from labrig.doctor.failed_logs import without_abandoned_attempts
from labrig.doctor.ranking import Explanation, explain
from labrig.doctor.rules import Rule, rules_of
from labrig.doctor.scanning import LogScan, scan_log
from labrig.errors import HostError, Problem
from labrig.machine.model import Machine
from labrig.plan.model import HostPlan

_KERNEL_LINES = 8
_MOST_CAUSES_OF_A_LOG, _MOST_CAUSES_OF_A_STEP = 6, 3


def read_log(lines: Iterable[str], catalogue: Catalogue) -> LogScan:
    known = [pattern for rule in rules_of(catalogue) if not rule.lead for pattern in rule.patterns]
    return scan_log(without_abandoned_attempts(lines), known)


def explain_log(scan: LogScan, facts: Facts) -> Explanation:
    """Explain a log from any program. A cause that the host's kernel log shows too comes first."""
    explanation = explain(scan, rules_of(facts.catalogue), facts)
    in_kernel_log = {cause.code: cause for cause in _causes_in_kernel_log(rules_of(facts.catalogue), facts)}
    confirmed = [
        replace(cause, certainty=LIKELY, depends_on=None, evidence=(*cause.evidence, f"kernel log: {seen.evidence[0]}"))
        for cause in explanation.causes
        if (seen := in_kernel_log.get(cause.code)) and seen.certainty in (DECIDED, LIKELY)
    ]
    return replace(explanation, causes=deduplicate([*confirmed, *explanation.causes])[:_MOST_CAUSES_OF_A_LOG])


def diagnose(lines: Iterable[str], facts: Facts) -> list[Diagnosis]:
    """Return the causes of a failure of labrig's own steps, or of the driver.

    General messages are left out, since their causes are mostly in a user's own code, models and packages.
    """
    scan = read_log(lines, facts.catalogue)
    return explain(scan, _specific_rules(facts.catalogue), facts).causes[:_MOST_CAUSES_OF_A_STEP]


def causes_of(
    failures: Iterable[HostError | None], machine: Machine | None, plan: HostPlan | None, catalogue: Catalogue
) -> list[Problem]:
    """Return the causes of `failures`, for a run to report beside its failed steps and proofs."""
    logs = ([str(failure), *failure.evidence] for failure in failures if failure)
    facts = Facts(catalogue, machine, plan, is_own_step=True)
    found = deduplicate(cause for lines in logs for cause in diagnose(lines, facts))
    return [Problem(cause.code, cause.headline, cause.remedy) for cause in found]


def examine(facts: Facts) -> list[Diagnosis]:
    """Return what is wrong with a host, judged by its facts and its kernel log."""
    machine, found = facts.machine, []
    for vendor in dict.fromkeys(gpu.vendor for gpu in facts.gpus if gpu.used and not gpu.is_served):
        if lines := machine.drivers.boot.driver_errors(vendor):
            # If no rule matches, the lines are still the best evidence and are shown as they are.
            remedy = "fix the error in the kernel log; run `journalctl -k` on the host to read the whole log"
            evidence = tuple(lines[:_KERNEL_LINES])
            unrecognised = Diagnosis("kernel-log", "the driver did not start the GPU", remedy, evidence, LIKELY)
            found += diagnose(lines, facts) or [unrecognised]
    if machine.nvidia.error and any(gpu.used for gpu in facts.gpus_of("nvidia")):
        causes = diagnose([f"nvidia-smi: {machine.nvidia.error}"], replace(facts, is_own_step=True))
        # The kernel's own reason is better than a guess from nvidia-smi's message.
        found += [cause for cause in causes if cause.certainty == DECIDED or not found]
    # A job that crashed or was killed is no fault of the host, and those messages are general ones.
    found += _causes_in_kernel_log(_specific_rules(facts.catalogue), facts)
    found += [cause for rule in rules_of(facts.catalogue) if not rule.patterns for cause in weigh(rule, [], facts)[0]]
    return deduplicate(found)


def _specific_rules(catalogue: Catalogue) -> list[Rule]:
    return [rule for rule in rules_of(catalogue) if not (rule.general or rule.lead)]


def _causes_in_kernel_log(rules: Sequence[Rule], facts: Facts) -> list[Diagnosis]:
    """Return the causes that the kernel log shows, and those of the faults that the GPUs report themselves."""
    if not facts.host or not (activity := facts.host.activity):
        return []
    faults = [f"{address}: {fault.message}" for address, gpu in activity.gpus.items() for fault in gpu.faults]
    lines = [*(activity.kernel_log or ()), *faults]
    if all(gpu.is_served for gpu in facts.gpus_of("nvidia")):  # the driver tries again for each program
        lines = [line for line in lines if "RmInitAdapter" not in line]
    return explain(read_log(lines, facts.catalogue), rules, facts).causes if lines else []
