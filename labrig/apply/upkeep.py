"""The base of the commands that work on what a host has, without planning its stack."""

from pyinfra.api import Host

from labrig.apply.fleet import Fleet
from labrig.component.context import Context, RunState
from labrig.plan.model import NO_DRIVER, HostPlan
from labrig.plan.planner import check_formats, worker_python
from labrig.systems import system_of


class UpkeepRun(Fleet):
    """A run that works even if the stack, its sources or the network are broken."""

    def forecast_waves(self) -> None:
        """Assign no waves, since nothing new goes live."""

    def context_of(self, host: Host) -> Context:
        """Probe a host with all its generations."""
        site = self.site
        machine, settings = self.probe(host, ["generations=all"])
        system = system_of(machine, site.catalogue)
        return Context(machine, system, site.catalogue, settings, site.root, (), NO_DRIVER, RunState())

    def begin_plan(self, host: Host, plan: HostPlan) -> Context:
        """Probe a host and describe its root in `plan`. Raise `Refusal` if this site must not change that root."""
        context = self.context_of(host)
        plan.root, plan.live, plan.worker_python = context.root, context.installation.summary(), worker_python(context)
        check_formats(context.installation)
        self.claimant(host.name).check(context.system, context.root)
        return context
