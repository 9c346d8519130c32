"""Lists what to verify on each host, runs the proofs, and keeps the results."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import gevent
from pyinfra.api import Host as Connection
from testinfra.host import Host

from labrig.apply.fleet import Fleet
from labrig.apply.remote import Remote
from labrig.component.system import SystemComponent
from labrig.errors import ExitCode, HostError, Problem
from labrig.machine.installation import Generation, Installation
from labrig.machine.services import services_in
from labrig.plan.model import HostPlan
from labrig.plan.needs import EXTRAS
from labrig.plan.packages.imports import imports_proof
from labrig.plan.parts import proof_record
from labrig.plan.services import WantedService, wanted_services
from labrig.plan.stack import Stack
from labrig.plan.system_components import wanted_system_components
from labrig.schedule.outcome import Outcome
from labrig.shared.paths import DEFAULT_ENVIRONMENT
from labrig.shared.records import ProofRecord
from labrig.site.site import Site
from labrig.systems import System, system_of
from labrig.transport.channel import CONNECTION_ERRORS
from labrig.verify.backend import testinfra_host
from labrig.verify.inspection import Check, Inspection, run_worker_checks

_SERVICE_SUFFIX = " service"
_BLANK_CHECK: Check = {
    "name": None,
    "passed": False,
    "gpu": None,
    "dtype": None,
    "kernel": None,
    "relative_error": None,
    "seconds": 0,
    "message": "",
    "skipped": False,
    "deferred": False,
}


class Subject(NamedTuple):
    """Something to verify: a component that is or should be live, or a service, named `NAME service`."""

    host: str
    environment: str
    component: str


@dataclass
class HostVerification:
    outcome: Outcome
    testinfra: Host
    system: System | None = None
    root: str = ""
    installation: Installation = field(default_factory=Installation)
    checks: list[Check] = field(default_factory=list)

    @property
    def services(self) -> dict[str, WantedService]:
        return wanted_services(self.outcome.plan.stacks if self.outcome.plan else ())

    def generation_of(self, subject: Subject) -> Generation | None:
        generations = self.installation.generations_of(subject.environment).values()
        return next((gen for gen in generations if subject.component in {*gen.parts, *gen.left_out}), None)

    def unusable_launchers(self) -> list[str]:
        if not (system := self.system):
            return []
        paths = [
            system.path(self.root, *(() if name == DEFAULT_ENVIRONMENT else ("envs", name)), "bin", command)
            + system.launcher_suffix
            for (name, _), generation in self.installation.live.items()
            for command in generation.record.get("commands", ())
        ]
        # Test all launchers with one command, and singly only if that fails.
        if not paths or self.testinfra.run(system.are_runnable_command(paths)).succeeded:
            return []
        return [path for path in paths if not self.testinfra.run(system.are_runnable_command([path])).succeeded]

    @property
    def problems(self) -> list[Problem]:
        steps = self.outcome.plan.steps if self.outcome.plan else ()
        return self.outcome.problems + [Problem("drift", step.description, "run `labrig deploy`") for step in steps]

    @property
    def status(self) -> str:
        failed = [check for check in self.checks if not check["passed"]]
        if not self.outcome.is_stopped and failed:
            return "deferred" if all(check["deferred"] for check in failed) else "failed"
        return self.outcome.status

    @property
    def exit_code(self) -> ExitCode:
        code = {"failed": ExitCode.FAILED, "deferred": ExitCode.WORK_REMAINS}.get(self.status, ExitCode.OK)
        return ExitCode.worst([code, self.outcome.exit_code(applying=True)])


class Verification:
    def __init__(self, site: Site, hosts: Sequence[str]) -> None:
        fleet = self._fleet = Fleet(site, hosts, prefer_what_is_installed=True)
        connected = fleet.connect_and_plan()
        self.hosts = {name: HostVerification(fleet.outcomes[name], testinfra_host(connected[name])) for name in hosts}
        self._proofs: dict[str, gevent.Greenlet] = {}
        for name, host in self.hosts.items():
            if host.outcome.plan and host.outcome.plan.root:
                machine = fleet.machines[name]
                host.system, host.root = system_of(machine, site.catalogue), host.outcome.plan.root
                host.installation = machine.installation_at(host.root)

    def subjects(self) -> list[Subject]:
        subjects: list[Subject] = []
        for name, host in self.hosts.items():
            for (environment, slot), generation in host.installation.live.items():
                parts = [part for part, record in generation.parts.items() if record["proof"] or part in (slot, EXTRAS)]
                subjects += [Subject(name, environment, part) for part in parts]
            for environment, planned in host.outcome.plan.environments.items() if host.outcome.plan else ():
                subjects += [Subject(name, environment, part) for part in planned.proved]
            for part, stack in self._system_components(host).items():
                subjects.append(Subject(name, stack.name, part))
            for service, wanted in host.services.items():
                subjects.append(Subject(name, wanted.environment, service + _SERVICE_SUFFIX))
        return list(dict.fromkeys(subjects))

    def _system_components(self, host: HostVerification) -> dict[str, Stack]:
        return wanted_system_components(host.outcome.plan, self._fleet.site.tasks) if host.outcome.plan else {}

    def start(self, subjects: Sequence[Subject]) -> None:
        """Start the proofs. Hosts run in parallel, and each host runs one proof at a time."""
        for host in dict.fromkeys(subject.host for subject in subjects):
            host_subjects = [subject for subject in subjects if subject.host == host]
            self._proofs[host] = gevent.spawn(self._prove, self.hosts[host], host_subjects)

    def checks(self, subject: Subject) -> list[Check]:
        self._proofs[subject.host].get()
        checks = self.hosts[subject.host].checks
        return [check for check in checks if (check["environment"], check["component"]) == subject[1:]]

    def _prove(self, host: HostVerification, subjects: Sequence[Subject]) -> None:
        for subject in subjects:
            labels = {"component": subject.component, "environment": subject.environment}
            for check in self._checks_of(host, subject):
                host.checks.append(labels | {key: check.get(key, blank) for key, blank in _BLANK_CHECK.items()})
        failures = [HostError(f"{check['name']}: {check['message']}") for check in host.checks if not check["passed"]]
        self._fleet.explain(subjects[0].host, failures)

    def _checks_of(self, host: HostVerification, subject: Subject) -> list[Check]:
        site, connection = self._fleet.site.root, self._fleet.connections[subject.host]
        if subject.component.endswith(_SERVICE_SUFFIX):
            return _prove_service(host, connection, subject.component.removesuffix(_SERVICE_SUFFIX))
        if isinstance(task := self._fleet.site.tasks.components.get(subject.component), SystemComponent):
            return self._prove_system_component(host, subject, task)
        generation, system = host.generation_of(subject), host.system
        if generation and subject.component in generation.left_out:
            return [{"name": "installed", "passed": False, "deferred": True, "message": "it was left out"}]
        if not generation or not system:
            return [{"name": "installed", "passed": False, "message": "it is not installed"}]
        inspection = Inspection(site, connection, system, host.root, generation)
        is_slot = host.installation.live.get((subject.environment, subject.component)) is generation
        files = inspection.check_files() if is_slot else []
        # The settings' modules may have changed since the deploy, and an older generation has no imports proof.
        for stack in host.outcome.plan.stacks if host.outcome.plan and subject.component == EXTRAS else ():
            if stack.name == subject.environment:
                proof = imports_proof(stack.context)
                proof["options"]["pending"] = generation.pending
                return inspection.prove(EXTRAS, proof)
        if not (recorded := generation.parts[subject.component]["proof"]):
            return files
        if current := _with_todays_joint_proof(recorded, host.outcome.plan, subject):
            return inspection.prove(subject.component, current) + files
        return _run_proof(host, system, generation, subject.component) + files

    def _prove_system_component(self, host: HostVerification, subject: Subject, task: SystemComponent) -> list[Check]:
        context, plan = self._system_components(host)[task.name].context, host.outcome.plan
        assert plan
        if context.root not in task.record(context).roots:
            return [{"name": "installed", "passed": False, "message": "it is not installed"}]
        if context.machine.account.is_read_only:
            return [
                {"name": "proof", "passed": True, "skipped": True, "message": "the proof needs administrator rights"}
            ]
        remote = Remote(self._fleet.connections[subject.host], self._fleet.site, context.machine, plan)
        try:
            return [dict(check) for check in task.prove(context, remote)]
        except HostError as error:
            message = "\n".join([f"the proof did not run: {error}", *error.evidence[-3:]])
            return [{"name": "proof", "passed": False, "message": message}]


def _with_todays_joint_proof(recorded: ProofRecord, plan: HostPlan | None, subject: Subject) -> ProofRecord | None:
    """Return the proof with the plan's `together`, if the generation is older than that proof or than its setting."""
    for stack in plan.stacks if plan else ():
        if stack.name == subject.environment and (choice := stack.chosen.get(subject.component)) and choice.proof:
            planned, current = proof_record(choice.proof, stack.context.gpus), recorded.copy()
            if planned["runs"] == recorded["runs"] and ("together" in planned) != ("together" in recorded):
                if not current.pop("together", None):
                    current["together"] = planned["together"]
                return current
    return None


def _run_proof(host: HostVerification, system: System, generation: Generation, component: str) -> list[Check]:
    folder = system.path(host.root, "generations", generation.name)
    python, zip_path = generation.record["worker_python"], system.path(folder, "kit.zip")
    try:
        result = host.testinfra.run(system.command(python, "-ISB", zip_path, "prove", folder, component))
        if result.succeeded:
            checks: list[Check] = json.loads(result.stdout.splitlines()[-1])["checks"]
            return checks
        message = "\n".join((result.stderr or result.stdout).splitlines()[-3:])
    except CONNECTION_ERRORS as error:
        message = f"the connection was lost: {error}"
    return [{"name": "proof", "passed": False, "message": f"the proof did not run: {message}"}]


def _prove_service(host: HostVerification, connection: Connection, name: str) -> list[Check]:
    """Run a service's proof. It bypasses testinfra, which has no standard input for the secrets."""
    state = services_in(host.installation).get(name)
    if not state or not state.is_running or not host.system:
        return [{"name": "running", "passed": False, "message": "the service is not running"}]
    zip_path = host.system.path(host.root, "services", name, "kit.zip")
    command = host.system.command(state.record["python"], "-ISB", zip_path, "prove-service", host.root, name)
    secrets = json.dumps(host.services[name].service.secrets)
    return run_worker_checks(connection, command, secrets, "proof", "the proof")
