"""Runs the attention benchmark on each host, once for all like hosts, as soon as the GPU is idle."""

import time
from collections.abc import Sequence

from gevent.pool import Pool

from labrig.apply.fleet import HOSTS_AT_ONCE, Fleet
from labrig.apply.remote import Remote
from labrig.component.attention import AttentionBench
from labrig.errors import Deferred
from labrig.output import console
from labrig.plan.model import HostPlan, attention_benches
from labrig.shared.attention import LIBRARY_PROOFS, AttentionRecord
from labrig.site.site import Site

_POLL_SECONDS = 10


class AttentionRun(Fleet):
    """A run of `labrig bench attention`. `measured` has each host's environments whose results come from this run."""

    def __init__(self, site: Site, hosts: Sequence[str], wait_seconds: float) -> None:
        super().__init__(site, hosts)
        self.measured: dict[str, set[str]] = {host: set() for host in hosts}
        self._wait_seconds = wait_seconds
        self._new: dict[str, AttentionRecord] = {}

    def forecast_waves(self) -> None:
        """Assign no waves, since a benchmark makes nothing live."""

    def measure(self) -> None:
        Pool(HOSTS_AT_ONCE).map(self._measure, [name for name, found in self.outcomes.items() if not found.is_stopped])

    def _measure(self, name: str) -> None:
        deadline, announced = time.monotonic() + self._wait_seconds, None
        with self.isolate_failure(name):
            while bench := self._next(name):
                with self.measurements.turn(bench.key):
                    reason = self._attempt(name, bench.key)
                if not reason:
                    continue
                if (remaining := deadline - time.monotonic()) <= 0:
                    raise Deferred(f"the benchmark needs an idle GPU, but {reason}")
                if reason != announced:
                    console.progress(name, f"waiting up to {console.duration(remaining)} for an idle GPU: {reason}")
                announced = reason
                time.sleep(min(_POLL_SECONDS, remaining))
            if not self.measured[name] and _awaits_a_library(self.outcomes[name].plan):
                raise Deferred("the attention libraries are not installed yet; deploy first")

    def _next(self, name: str) -> AttentionBench | None:
        benches = attention_benches(self.outcomes[name].plan)
        return next((bench for bench in benches if bench.context.environment not in self.measured[name]), None)

    def _attempt(self, name: str, key: str) -> str | None:
        """Get the measurement with this key onto the host, or return the reason to wait. A deploy can run meanwhile."""
        host, outcome = self.connections[name], self.outcomes[name]
        with self.locked(name):
            self.probe_and_plan(host)
            if not outcome.plan or not (bench := self._next(name)) or bench.key != key:
                return None
            if key not in self._new and bench.why_wait:
                return bench.why_wait
            step = bench.copying_step(self._new[key]) if key in self._new else bench.measuring_step("you asked for it")
            console.progress(name, step.name, "bold")
            try:
                step.run(Remote(host, self.site, self.machines[name], outcome.plan))
            except Deferred as error:
                return str(error)
            self.probe_and_plan(host)
        if (after := self._next(name)) and (record := after.record) and not record["failure"]:
            self._new[record["key"]] = record
        self.measured[name].add(bench.context.environment)
        return None


def _awaits_a_library(plan: HostPlan | None) -> bool:
    proofs = (choice.proof for stack in (plan.stacks if plan else ()) for choice in stack.chosen.values())
    return any(proof and proof.script in LIBRARY_PROOFS for proof in proofs)
