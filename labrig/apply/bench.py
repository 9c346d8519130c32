"""Runs the benchmarks of the models that are live on each host."""

from gevent.pool import Pool
from pyinfra.api import Host

from labrig.apply.fleet import HOSTS_AT_ONCE, Fleet
from labrig.apply.remote import Remote
from labrig.errors import HostError, Refusal
from labrig.output import console
from labrig.plan.model import bench_of


class BenchRun(Fleet):
    """A run of `labrig bench`. `measured` names the hosts whose results come from this run."""

    measured: frozenset[str] = frozenset()

    def forecast_waves(self) -> None:
        """Assign no waves, since a benchmark makes nothing live."""

    def measure(self) -> None:
        names = [name for name, outcome in self.outcomes.items() if not outcome.is_stopped and bench_of(outcome.plan)]
        Pool(HOSTS_AT_ONCE).map(self._measure, names)

    def _measure(self, name: str) -> None:
        host, outcome = self.connections[name], self.outcomes[name]
        with self.isolate_failure(name), self.locked(name):
            try:
                self.probe_and_plan(host)
                self._run_steps(host)
            except Refusal as refusal:
                outcome.stop("refused", HostError(str(refusal), [refusal.problem.remedy]))

    def _run_steps(self, host: Host) -> None:
        outcome = self.outcomes[host.name]
        while outcome.plan and not outcome.is_stopped and (bench := bench_of(outcome.plan)):
            step = bench.next_step()
            if step.name in outcome.done:
                raise HostError(f"{step.name}: the step ran, but is still needed")
            console.progress(host.name, step.name, "bold")
            step.run(Remote(host, self.site, self.machines[host.name], outcome.plan))
            outcome.done.append(step.name)
            self.probe_and_plan(host)
            if not step.replan:
                self.measured |= {host.name}
                return
