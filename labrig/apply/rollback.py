"""Rolls hosts back to their earlier generations, or ends their holds."""

from collections.abc import Sequence

from gevent.pool import Pool
from pyinfra.api import Host

from labrig.apply import identity
from labrig.apply.fleet import HOSTS_AT_ONCE
from labrig.apply.remote import Remote
from labrig.apply.upkeep import UpkeepRun
from labrig.component.context import Context
from labrig.errors import Deferred
from labrig.plan import holds
from labrig.plan.model import HELD, HostPlan
from labrig.plan.rollback import Rollback, plan_rollback
from labrig.site.site import Site


class RollbackRun(UpkeepRun):
    """A run of `labrig rollback`."""

    def __init__(self, site: Site, hosts: Sequence[str], *, release: bool) -> None:
        super().__init__(site, hosts)
        self._release = release
        self.rollbacks: dict[str, Rollback] = {}

    def add_steps(self, host: Host, context: Context, plan: HostPlan) -> None:
        if not self._release:
            self.rollbacks[host.name] = plan_rollback(context.installation)
            plan.steps = [self.rollbacks[host.name].step(context, identity.signature())]
        elif context.installation.hold:
            plan.steps = [holds.release_step(context, "you asked for it")]

    def run(self) -> None:
        Pool(HOSTS_AT_ONCE).map(self._roll_back_host, self.hosts_with_changes())

    def _roll_back_host(self, name: str) -> None:
        host, confirmed = self.connections[name], self.rollbacks.get(name)
        with self.isolate_failure(name), self.locked(name):
            self.probe_and_plan(host)
            if self.rollbacks.get(name) != confirmed:
                raise Deferred("the host has changed since the rollback was planned, so nothing was rolled back")
            self._run_steps(host)

    def _run_steps(self, host: Host) -> None:
        outcome = self.outcomes[host.name]
        plan = outcome.plan
        assert plan
        remote = Remote(host, self.site, self.machines[host.name], plan)
        for step in plan.steps:
            step.run(remote)
            outcome.done.append(step.name)
        context = self.context_of(host)
        plan.steps, plan.live = [], context.installation.summary()
        if outcome.done and holds.is_held(context.installation, context.settings):
            plan.stopped = HELD
