"""The hosts of one run, with the facts, settings and outcome of each."""

import traceback
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timezone
from functools import partial
from typing import Any

from gevent.pool import Pool
from pyinfra.api import Host

from labrig.apply import identity, probe
from labrig.apply.host_mutex import HostMutex, host_mutex
from labrig.apply.measurements import Measurements
from labrig.component.context import RunState
from labrig.doctor.diagnosis import causes_of
from labrig.errors import Deferred, HostError, InputError
from labrig.fetch.build_cache import BuildCache
from labrig.fetch.questions import IndexAnswers
from labrig.fetch.resolving import Resolver
from labrig.inputs.settings import Settings
from labrig.machine.model import Machine
from labrig.plan.model import HostPlan
from labrig.plan.planner import Planner
from labrig.schedule import canaries
from labrig.schedule.outcome import OFF, Outcome
from labrig.schedule.waves import Member, Schedule, Wave
from labrig.site import findings
from labrig.site.site import Site
from labrig.systems.ownership import Claimant, settings_conflict
from labrig.transport import channel, connect, internals

HOSTS_AT_ONCE = 50


def pyinfra_groups(site: Site, hosts: Sequence[str]) -> dict[str, Any]:
    """Return `hosts` and their groups as the variables of a pyinfra inventory."""
    connections = {host: site.connection(host, with_passwords=True) for host in hosts}
    names = {host: f"@labrig-{'local' if connections[host].local else 'ssh'}/{host}" for host in hosts}
    groups: dict[str, Any] = {
        group: [names[host] for host in members if host in names]
        for group, members in site.inventory.members().items()
        if group not in internals.RESERVED_GROUP_NAMES
    }
    return groups | {"all": [(names[host], connection.pyinfra_data) for host, connection in connections.items()]}


class Fleet:
    """The hosts of one run, which it probes and plans.

    prefer_what_is_installed: an ordinary user with no personal stack is shown the shared stack
    with_logs: the probe also lists the jobs' logs, which a deploy does not need
    with_disk: the probe also measures the install root
    with_activity: the probe also reads each GPU's use and health, and the kernel log
    with_diagnostics: the probe also gathers the facts that only `labrig doctor` needs
    """

    def __init__(
        self,
        site: Site,
        hosts: Sequence[str],
        *,
        prefer_what_is_installed: bool = False,
        with_logs: bool = False,
        with_disk: bool = False,
        with_activity: bool = False,
        with_diagnostics: bool = False,
        is_deploy: bool = False,
    ) -> None:
        self.site = site
        self._prefer_what_is_installed = prefer_what_is_installed
        self._is_deploy = is_deploy
        self.settings: dict[str, Settings] = {}
        self._extras = ["list=logs"] * with_logs + ["disk=use"] * with_disk
        self._extras += ["gpus=activity"] * with_activity + ["list=diagnostics"] * with_diagnostics
        self.outcomes = {host: Outcome() for host in hosts}
        self.machines: dict[str, Machine] = {}
        self.connections: dict[str, Host] = {}
        self.caches: dict[str, BuildCache] = {}
        self.builders: set[str] = set()
        self.measurements = Measurements()
        self._members: dict[str, Member] = {}
        self._planner = Planner(site.root, site.catalogue, site.tasks, site.lock)
        self._resolver, self._index = Resolver(site, network=True), IndexAnswers()

    def probe(self, host: Host, extras: Iterable[str] = ()) -> tuple[Machine, Settings]:
        """Probe the host with these extra arguments, and find the settings for its hardware."""
        if not host.connected:
            raise channel.unreachable(host)
        site = self.site
        arguments = probe.arguments_for(site.possible_settings(host.name), site.tasks).union(extras)
        machine = probe.probe(host, site.catalogue, arguments)
        settings = self._planner.detect(machine, partial(site.settings, host.name))
        # The variables of two detected groups can combine into a path that the first probe did not cover.
        if missing := probe.arguments_for([settings], site.tasks) - arguments:
            machine = probe.probe(host, site.catalogue, arguments | missing)
        machine = findings.with_findings(site.root, machine)
        self.machines[host.name], self.connections[host.name], self.settings[host.name] = machine, host, settings
        return machine, settings

    def detected_groups(self, host: str) -> Sequence[str]:
        machine = self.machines.get(host)
        return self._planner.detected_groups(machine, self.site.settings(host)) if machine else ()

    def claimant(self, host: str) -> Claimant:
        site, machine = self.site, self.machines[host]

        def settings_of(name: str) -> Settings | None:
            with suppress(InputError):  # the error is in the settings of a host that is not in this run
                if name in site.inventory.hosts:
                    return self._planner.detect(machine, partial(site.settings, name))
            return None

        return Claimant(host, site.ids, site.lock, settings_of, identity.signature() if self._is_deploy else None)

    def machine_of(self, host: str) -> tuple[str, str]:
        """Return an identifier that is equal for two inventory names of one machine."""
        return self.machines[host].boot_id, self.machines[host].identity

    def probe_and_plan(self, host: Host) -> None:
        site, planner = self.site, self._planner
        machine, settings = self.probe(host, self._extras)
        if self._prefer_what_is_installed and not machine.account.administrator:
            machine = self.machines[host.name] = _as_administrator(machine)
        if host.name in site.builders(settings):
            self.builders.add(host.name)
        outcome = self.outcomes[host.name]
        # A change of driver that began inside the window gets its reboot, even if the window has closed since.
        now = outcome.disturbed_at or datetime.now(timezone.utc)
        cache = self.caches.setdefault(host.name, BuildCache.of(site.root, settings))
        rejected = {name: str(error) for name, error in outcome.rejected.items()}
        run_state = RunState(cache, outcome.abandoned, now, rejected, self.claimant(host.name), self._index)
        run_state = replace(run_state, measurements=dict(self.measurements.known), postponed=dict(outcome.postponed))
        plan = outcome.plan = planner.plan(machine, settings, self._resolver.sources(settings), run_state)
        self.measurements.collect(machine.installation_at(plan.root))
        if plan.status == "changes" and host.name not in self._members:
            policy, builds = site.policy(settings), host.name in self.builders
            self._members[host.name] = canaries.member(host.name, plan, machine, settings, policy, builds)

    def connect_and_plan(self) -> dict[str, Host]:
        """Connect to, probe and plan every host, for labrig's own commands. pyinfra calls deploy.py for each host."""
        hosts = internals.standalone_hosts(pyinfra_groups(self.site, list(self.outcomes)))
        connect.connect_all(hosts.values(), HOSTS_AT_ONCE)

        def plan_host(host: Host) -> None:
            with self.isolate_failure(host.name):
                self.probe_and_plan(host)

        Pool(HOSTS_AT_ONCE).map(plan_host, hosts.values())
        self.forecast_waves()
        return hosts

    def hosts_with_changes(self) -> list[str]:
        return [host for host, outcome in self.outcomes.items() if outcome.status == "changes"]

    def schedule(self) -> Schedule:
        return Schedule([self._members[host] for host in self.hosts_with_changes()])

    def _refuse_conflicting_aliases(self) -> None:
        plans_by_root: dict[tuple[object, str], dict[str, HostPlan]] = defaultdict(dict)
        for host, outcome in self.outcomes.items():
            if outcome.plan and outcome.plan.root and not outcome.stopped:
                plans_by_root[self.machine_of(host), outcome.plan.root][host] = outcome.plan
        for (_, root), plans in plans_by_root.items():
            if refusal := settings_conflict({host: self.settings[host] for host in plans}, root):
                for plan in (plan for plan in plans.values() if plan.stopped != "refused"):
                    plan.stopped, plan.steps, plan.pins, plan.problems = "refused", [], [], [refusal.problem]

    def forecast_waves(self) -> None:
        self._refuse_conflicting_aliases()
        for number, wave in enumerate(self.schedule().forecast(), start=1):
            self.assign_wave(number, wave)

    def assign_wave(self, number: int, wave: Wave) -> None:
        for host in wave.hosts:
            self.outcomes[host].wave, self.outcomes[host].canary = number, host in wave.canaries

    @contextmanager
    def isolate_failure(self, host: str) -> Iterator[None]:
        """Record any error in the block as this host's outcome, so that the other hosts continue."""
        outcome = self.outcomes[host]
        try:
            yield
        except channel.Unreachable as error:
            self.stop_unreachable(host, error)
        except Deferred as error:
            outcome.stop("deferred", error)
        except HostError as error:
            outcome.stop("failed", error)
        except InputError as error:
            outcome.stop("refused", HostError(str(error)))
        except Exception as error:
            lines = traceback.format_exc().splitlines()
            outcome.stop("failed", HostError(f"a bug in labrig or in a task: {error!r}", lines[-8:]))
        if outcome.status not in ("unreachable", OFF):
            self.explain(host, [outcome.failure, *dict(outcome.other_failures).values(), *outcome.left_out.values()])

    def stop_unreachable(self, host: str, error: channel.Unreachable) -> None:
        """Stop a host that cannot be reached. A host is never merely off once this run has begun to change it."""
        outcome = self.outcomes[host]
        is_untouched = not outcome.timings and not outcome.disturbed_at
        is_off = isinstance(error, channel.Silent) and is_untouched and self.site.settings(host)["may_be_off"]
        outcome.stop(OFF if is_off else "unreachable", error)

    @contextmanager
    def locked(self, name: str) -> Iterator[HostMutex]:
        """Reconnect to a host and lock it. The host may have changed since its last probe, so probe the host again."""
        host = self.connections[name]
        internals.reconnect_if_lost(host)
        if not host.connected:
            raise channel.unreachable(host)
        with host_mutex(host, self.machines[name]) as mutex:
            yield mutex

    def explain(self, host: str, failures: Sequence[HostError | None]) -> None:
        outcome = self.outcomes[host]
        outcome.causes = causes_of(failures, self.machines.get(host), outcome.plan, self.site.catalogue)


def _as_administrator(machine: Machine) -> Machine:
    in_use = [root for root, installation in machine.installations.items() if installation.live]
    if in_use and not any(
        root.startswith(f"{machine.account.home}/") or machine.installations[root].writable for root in in_use
    ):
        return replace(machine, account=replace(machine.account, administrator=True, is_read_only=True))
    return machine
