"""The base of the commands that work on what a host has, without planning its stack."""

from abc import ABC, abstractmethod

from pyinfra.api import Host

from labrig.apply.fleet import Fleet
from labrig.component.context import Context, RunState
from labrig.errors import Refusal
from labrig.plan.model import NO_DRIVER, HostPlan
from labrig.plan.planner import check_formats, worker_python
from labrig.systems import system_of


class UpkeepRun(Fleet, ABC):
    """A run that works even if the stack, its sources or the network are broken."""

    def forecast_waves(self) -> None:
        """Assign no waves, since nothing new goes live."""

    def context_of(self, host: Host) -> Context:
        """Probe a host with all its generations."""
        site = self.site
        machine, settings = self.probe(host, ["generations=all"])
        system = system_of(machine, site.catalogue)
        return Context(machine, system, site.catalogue, settings, site.root, (), NO_DRIVER, RunState())

    def probe_and_plan(self, host: Host) -> None:
        plan = HostPlan()
        try:
            context = self.context_of(host)
            plan.root, plan.live = context.root, context.installation.summary()
            plan.worker_python = worker_python(context)
            check_formats(context.installation)
            self.claimant(host.name).check(context.system, context.root)
            self.add_steps(host, context, plan)
        except Refusal as refusal:
            plan.stopped, plan.problems = "refused", [refusal.problem]
        self.outcomes[host.name].plan = plan

    @abstractmethod
    def add_steps(self, host: Host, context: Context, plan: HostPlan) -> None:
        """Add the command's steps to a host's plan, or raise `Refusal`."""
