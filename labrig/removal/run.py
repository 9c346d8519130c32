"""Runs a removal on many hosts: first the plans, then the work."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from gevent.pool import Pool
from pyinfra.api import Host

from labrig.apply.fleet import HOSTS_AT_ONCE, Fleet
from labrig.apply.remote import Remote
from labrig.errors import Deferred, ExitCode, HostError, Problem, Refusal
from labrig.machine.installation import Installation
from labrig.output import documents
from labrig.plan.model import HostPlan
from labrig.plan.planner import check_formats
from labrig.removal.model import Removal
from labrig.removal.remover import Remover
from labrig.site.site import Site
from labrig.systems import system_of


class RemovalRun(Fleet):
    """A fleet for `labrig remove`. It plans no stack, so broken settings or sources do not block a removal."""

    def __init__(self, site: Site, hosts: Sequence[str], *, with_driver: bool, force: bool) -> None:
        super().__init__(site, hosts)
        self._with_driver, self._force = with_driver, force
        self._removals: dict[str, Removal] = {}
        self._cleared: set[str] = set()

    def probe_and_plan(self, host: Host) -> None:
        plan = self.outcomes[host.name].plan = HostPlan()
        try:
            remover = self._remover(host, plan)
        except Refusal as refusal:
            plan.stopped, plan.problems = "refused", [refusal.problem]
            return
        removal = self._removals[host.name] = remover.plan()
        if removal.busy and not self._force:
            self._refuse_as_busy(host.name, removal.busy)

    def _remover(self, host: Host, plan: HostPlan) -> Remover:
        site = self.site
        machine, settings = self.probe(host)
        system = system_of(machine, site.catalogue)
        root = plan.root = system.root_for(settings)
        if not system.is_absolute(root):
            raise Refusal(
                "wrong-root", f"install_root is not an absolute path on {machine.release}", "set a path for each system"
            )
        installation = machine.installations.get(root)
        if installation:
            installation.check_trusted(root)
            check_formats(Installation(owner=installation.owner))
            self.claimant(host.name).check(system, root)
        if installation and installation.files and not (installation.writable or machine.account.administrator):
            message = f"{root} is not writable, and labrig has no administrator rights here"
            raise Refusal("root-not-writable", message, "log in as an administrator, or set ansible_become: true")
        return Remover(Remote(host, site, machine, plan), system, root, self._with_driver, self._force)

    def _refuse_as_busy(self, host: str, reasons: Sequence[str]) -> None:
        plan = self.outcomes[host].plan
        assert plan
        plan.stopped = "deferred"
        plan.problems = [
            Problem("in-use", reason, "wait until the host is no longer in use, or add --force") for reason in reasons
        ]

    def ready(self) -> list[str]:
        return [host for host in self.outcomes if self._status(host) == "changes"]

    def clear(self) -> None:
        Pool(HOSTS_AT_ONCE).map(self._clear_host, self.ready())

    def _clear_host(self, host: str) -> None:
        connection, plan = self.connections[host], self.outcomes[host].plan
        assert plan
        with self.isolate_failure(host), self.locked(host):
            try:
                self._removals[host] = self._remover(connection, plan).apply(self._removals[host])
                self._cleared.add(host)
            except Refusal as refusal:
                plan.stopped, plan.problems = "refused", [refusal.problem]
            except Deferred as busy:
                self._refuse_as_busy(host, busy.evidence or [str(busy)])

    def explain(self, host: str, failures: Sequence[HostError | None]) -> None:
        """Skip the diagnosis, because the doctor's remedies are for a deploy."""

    def _status(self, host: str) -> str:
        if self.outcomes[host].is_stopped:
            return self.outcomes[host].status
        return "removed" if host in self._cleared else "changes" if self._removals[host].has_work else "ok"

    def report(self) -> dict[str, dict[str, Any]]:
        hosts = {}
        for host, outcome in self.outcomes.items():
            removal = self._removals.get(host, Removal(""))
            lists = {name: list(map(asdict, getattr(removal, name))) for name in ("remove", "keep", "by_hand")}
            head = {"status": self._status(host), "install_root": removal.root or None}
            hosts[host] = head | lists | {"busy": removal.busy, "problems": documents.problems(outcome.problems)}
        return hosts

    def exit_code(self, *, applying: bool) -> ExitCode:
        remains = applying and (self.ready() or any(removal.by_hand for removal in self._removals.values()))
        codes = [outcome.exit_code(applying=False) for outcome in self.outcomes.values()]
        return ExitCode.worst([*codes, ExitCode.WORK_REMAINS if remains else ExitCode.OK])
