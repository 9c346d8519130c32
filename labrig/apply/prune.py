"""Frees hosts' disks of what is not live, in use or the target of a rollback."""

from collections.abc import Sequence

from gevent.pool import Pool
from pyinfra.api import Host

from labrig.apply.fleet import HOSTS_AT_ONCE
from labrig.apply.remote import Remote
from labrig.apply.upkeep import UpkeepRun
from labrig.component.context import Context
from labrig.errors import HostError, Problem
from labrig.machine.validation import first_mismatch
from labrig.plan.model import HostPlan
from labrig.plan.rollback import rollback_targets
from labrig.shared.records import PruneList, bytes_in
from labrig.site.site import Site
from labrig.work.steps import Step

_BUSY = Problem(
    "busy",
    "a job is running, so stored builds, sources and caches are not pruned",
    "prune again when that job has ended",
)


class PruneRun(UpkeepRun):
    """A run of `labrig prune`. `lists` say what each host can free now, and `freed` are the bytes it has freed."""

    def __init__(self, site: Site, hosts: Sequence[str]) -> None:
        super().__init__(site, hosts)
        self.lists: dict[str, PruneList] = {}
        self.freed: dict[str, int] = {}

    def add_steps(self, host: Host, context: Context, plan: HostPlan) -> None:
        installation = context.installation
        installation.check_trusted(plan.root)
        installation.check_protected(plan.root)
        if not installation.files or installation.foreign_folders():
            return
        remote, targets = Remote(host, self.site, self.machines[host.name], plan), rollback_targets(installation)
        found = remote.ask_worker("preview-prune", *targets)
        if first_mismatch(found, PruneList) is not None:
            raise HostError("the host's list of what can be pruned has an unexpected format")
        self.lists[host.name] = found
        plan.problems = [_BUSY] if found["is_busy"] else []
        if found["free"]:
            plan.steps = [Step("prune", "Prune", "you asked for it", lambda _: remote.ask_worker("prune", *targets))]

    def run(self) -> None:
        Pool(HOSTS_AT_ONCE).map(self._prune_host, self.hosts_with_changes())

    def _prune_host(self, name: str) -> None:
        host, outcome = self.connections[name], self.outcomes[name]
        with self.isolate_failure(name), self.locked(name):
            self.probe_and_plan(host)
            assert outcome.plan
            before = bytes_in(self.lists[name])
            for step in outcome.plan.steps:
                step.run(Remote(host, self.site, self.machines[name], outcome.plan))
                outcome.done.append(step.name)
            self.probe_and_plan(host)
            self.freed[name] = max(before - bytes_in(self.lists[name]), 0)
