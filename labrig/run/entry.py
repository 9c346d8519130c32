"""The entry points of `pyinfra inventory.py deploy.py`.

pyinfra makes every operation a barrier across hosts. So each host with work gets the same single
operation, and the first host to reach it runs the whole rollout, with a greenlet for each host of a wave.
"""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import gevent
from pyinfra.api import Host, State
from pyinfra.context import ctx_host
from pyinfra.operations import python

from labrig import startup
from labrig.apply.fleet import Fleet, pyinfra_groups
from labrig.credentials import without_secrets
from labrig.errors import NO_HOST, ExitCode, InputError
from labrig.output import console, records, seen
from labrig.output.plans import show_plans
from labrig.output.results import show_results
from labrig.plan.model import HELD
from labrig.run.deployed import DeployedHost, HostMachine
from labrig.run.host_data import HostVariables
from labrig.schedule.outcome import NOT_STARTED, OFF
from labrig.site.site import Site
from labrig.transport import channel, connect, internals

if TYPE_CHECKING:
    from labrig.apply.rollout import Rollout

_OPERATION = "Apply the plan"


class Invocation(NamedTuple):
    """What `labrig deploy` was given, and pyinfra's command line has no flag for."""

    site: Path
    inventories: Sequence[str]
    flags: Mapping[str, Any]


class Deploy:
    current: Deploy | None = None
    invocation: Invocation | None = None

    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self._options = internals.command_line()
        self._prepared: set[str] = set()
        self._variables: dict[str, HostVariables] = {}
        self._started = datetime.now().astimezone()
        self._rollout: Rollout | None = None
        self._runner: gevent.Greenlet | None = None

    def connect(self, hosts: Sequence[Host], at_once: int) -> list[Host]:
        """Connect to the hosts, and return all but those that are off."""
        connect.connect_all(hosts, at_once)
        # Only now, or a role's variable such as `ssh_port` would change the connection.
        for host in hosts:
            if host.name in self._fleet.outcomes:
                variables = self._variables[host.name] = HostVariables(self._fleet.site, host.name)
                typed = variables.settings_among(self._options["data"])
                internals.add_host_data(host, partial(self._variables.__getitem__, host.name), typed)
                if not host.connected:
                    self._fleet.stop_unreachable(host.name, channel.unreachable(host))
        off = self._hosts_that_are_off()
        return [host for host in hosts if host.name not in off]

    def _hosts_that_are_off(self) -> set[str]:
        return {host for host, outcome in self._fleet.outcomes.items() if outcome.status == OFF}

    def describe(self, host: str) -> DeployedHost:
        fleet = self._fleet
        if host not in fleet.outcomes:  # the site's inventory.py has added it
            return DeployedHost(None, (), None)
        detected, plan = fleet.detected_groups(host), fleet.outcomes[host].plan
        self._variables[host] = HostVariables(fleet.site, host, detected)
        groups = tuple(dict.fromkeys(["all", *fleet.site.inventory.groups_of(host), *detected]))
        if not plan:
            return DeployedHost(None, groups, None)
        machine, gpus = fleet.machines[host], tuple(gpu for gpu in plan.gpus if gpu.used)
        hardware = HostMachine(str(machine.release), gpus, machine.cpus, machine.ram_mb)
        return DeployedHost(hardware, groups, plan.root or None)

    def unfinished_hosts(self) -> list[str]:
        return [host for host in self._prepared if self._fleet.outcomes[host].status not in ("ok", HELD)]

    def prepare(self, host: Host) -> None:
        if host.name in self._prepared or host.name not in self._fleet.outcomes:
            return
        with self._fleet.isolate_failure(host.name):
            self._fleet.probe_and_plan(host)
        self._prepared.add(host.name)
        # A host that is refused or deferred gets the operation too, so that pyinfra counts the host as an error.
        if (status := self._fleet.outcomes[host.name].status) not in ("ok", HELD):
            python.call(name=_OPERATION, function=self._apply if status == "changes" else lambda: True, _retries=0)
        if len(self._prepared) == len(host.state.activated_hosts):
            self._fleet.forecast_waves()
            show_plans(self._fleet.outcomes, verbose=bool(self._options["verbosity"]))

    def _apply(self, state: State, host: Host) -> bool:
        if self._runner is None:
            with startup.bytecode_caching():  # a run with nothing to do does not load the code that changes hosts
                from labrig.apply.rollout import Rollout

            self._rollout = Rollout(self._fleet, lambda name: self._update_lock([name]))
            self._runner = gevent.spawn(self._rollout.run, 1 if self._options["serial"] else self._options["parallel"])
        self._runner.get()
        outcome = self._fleet.outcomes[host.name]
        if outcome.status == OFF:
            internals.deactivate(host)
        may_continue = outcome.status != NOT_STARTED and outcome.exit_code(applying=True) != ExitCode.FAILED
        # Under --no-wait, pyinfra answers a failed operation with a traceback.
        return self._options["no_wait"] or may_continue

    def stop(self) -> None:
        if self._runner is not None and self._rollout:
            self._runner.kill(block=False)
            self._rollout.stop()

    def conclude(self, code: ExitCode) -> ExitCode:
        state = internals.running_state()
        reached_none = (
            state.initialised and (state.failed_hosts or self._hosts_that_are_off()) and not state.activated_hosts
        )
        if not self._prepared and (not reached_none or code == ExitCode.INTERRUPTED):
            return code  # no labrig deploy began
        outcomes = self._fleet.outcomes
        if internals.has_executed() and (failure := self._update_lock(list(outcomes))):
            console.show_warnings([f"the lock could not be updated; fix this and deploy again: {failure}"])
            code = ExitCode.worst([code, ExitCode.WORK_REMAINS])
        applying = not self._options["dry"] and (self._options["yes"] or not self._options["json_output"])
        code = ExitCode.worst([code, *(outcome.exit_code(applying=applying) for outcome in outcomes.values())])
        if internals.has_executed() or (applying and not state.activated_hosts):
            self._record(code)
        show_results(outcomes, interrupted=code == ExitCode.INTERRUPTED)
        return code

    def _record(self, code: ExitCode) -> None:
        fleet = self._fleet
        seen.note(fleet.site.root, fleet.outcomes, fleet.machines)
        try:
            records.write(fleet.site.root, records.of_run(fleet.outcomes, fleet.machines, self._started, code))
        except OSError as error:
            console.show_warnings([f"this run could not be recorded: {error}"])

    def _update_lock(self, hosts: list[str]) -> Exception | None:
        """Add the hosts' pins to the lock file. Return any error, since raising would stop the other hosts."""
        plans = filter(None, (self._fleet.outcomes[host].plan for host in hosts))
        try:
            self._fleet.site.lock.add(pin for plan in plans for pin in plan.pins)
            if self._fleet.site.ids.recognised:
                self._fleet.site.ids.ensure_id()
        except (OSError, InputError) as error:
            return error
        return None


def load_inventory(site_file: str, inventory: str | None) -> dict[str, Any]:
    options = internals.command_line()
    try:
        root, named, flags = Deploy.invocation or Invocation(Path(site_file).parent, (), {})
        site = Site(root, named or ([inventory] if inventory else []), options["data"], flags=flags)
        excluded = set(site.select(options["exclude"]) if options["exclude"] else ())
        hosts = [host for host in site.select(options["limit"]) if host not in excluded]
        site.check(hosts)
        if not hosts:
            raise InputError(NO_HOST)
        groups = pyinfra_groups(site, hosts)
    except InputError as error:
        console.show_errors(error)
        sys.exit(ExitCode.BAD_INPUT)
    console.show_warnings([*site.warnings, *site.near_misses])

    Deploy.current = Deploy(Fleet(site, hosts, with_activity=True, is_deploy=True))
    internals.override_exit(Deploy.current.conclude, Deploy.current.stop)
    internals.override_connect(Deploy.current.connect)
    internals.override_results(_OPERATION, Deploy.current.unfinished_hosts)
    internals.cache_connectors()
    if "debug-inventory" in options["operations"]:
        groups["all"] = [(name, without_secrets("", data)) for name, data in groups["all"]]
    # pyinfra applies --limit and --exclude again. A group named after each pattern makes it select the same hosts.
    selected = [name for name, _ in groups["all"]]
    return (
        {pattern: [] for pattern in options["exclude"]}
        | groups
        | dict.fromkeys(set(options["limit"]) - {"all"}, selected)
    )


def deploy() -> DeployedHost:
    if not Deploy.current:
        console.show_errors(InputError("deploy.py needs the site's inventory: run `pyinfra inventory.py deploy.py`"))
        sys.exit(ExitCode.BAD_INPUT)
    host = ctx_host.get()
    Deploy.current.prepare(host)
    return Deploy.current.describe(host.name)
