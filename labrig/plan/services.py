"""Plans the services that a host's components ask for. A service is restarted only when its inputs change."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from labrig.component.choices import Service
from labrig.component.context import Context
from labrig.component.jobs import job
from labrig.errors import Refusal
from labrig.listing import first_few
from labrig.machine.services import ServiceState, services_in
from labrig.plan.model import HostPlan
from labrig.plan.parts import proof_record
from labrig.plan.stack import Stack
from labrig.prerequisites import reboots
from labrig.shared.digest import key_of
from labrig.shared.records import ServiceDefinition
from labrig.shared.requests import RetireService, StartService
from labrig.work.steps import Remote, Step


@dataclass(frozen=True)
class WantedService:
    service: Service
    environment: str
    component: str

    @property
    def key(self) -> str:
        """Return a key of the service's inputs. The proof is left out, so that a newer proof causes no restart."""
        service = self.service
        secrets = _slow_hash(json.dumps(dict(service.secrets), sort_keys=True)) if service.secrets else None
        inputs = service.command, service.arguments, service.env, service.writable, service.inputs
        return key_of(self.environment, *inputs, secrets, *service.address_flags)


def wanted_services(stacks: Sequence[Stack]) -> dict[str, WantedService]:
    """Return the services by name. Environments inherit a service's settings, so the first to ask for it gets it."""
    found: dict[str, WantedService] = {}
    for stack in stacks:
        for component, choice in stack.chosen.items():
            if choice.service:
                found.setdefault(choice.service.name, WantedService(choice.service, stack.name, component))
    return found


def plan_services(plan: HostPlan, context: Context) -> None:
    wanted, present = wanted_services(plan.stacks), services_in(context.installation)
    if wanted and not context.machine.account.administrator:
        message = f"{', '.join(wanted)} cannot run as a service, because labrig has no administrator rights here"
        raise Refusal("service-needs-administrator", message, "set ansible_become: true, or turn the service off")

    for root in context.neighbours() if wanted else ():
        if taken := sorted(wanted.keys() & services_in(context.machine.installation_at(root)).keys()):
            message = f"the stack in {root} already runs the service {', '.join(taken)}, and a host can run only one"
            raise Refusal("service-taken", message, "turn the service off for one of the two install roots")

    for name, step in _steps(plan, context, wanted, present):
        has_clients = name in present and present[name].has_clients
        # Starting a service disconnects nobody, so it needs no maintenance window. It would take a job's VRAM, though.
        if (has_clients or context.machine.drivers.gpu_jobs) and (reason := reboots.why_wait(context)):
            plan.problems.append(reboots.wait_note(f"the change to {name}", "service", reason))
        else:
            plan.steps.append(step)


def _steps(
    plan: HostPlan, context: Context, wanted: Mapping[str, WantedService], present: Mapping[str, ServiceState]
) -> Iterator[tuple[str, Step]]:
    for name in sorted(present.keys() - wanted.keys()):
        retire = job(context, f"retire-{name}", RetireService(name))
        title = f"Remove the service {name}"
        yield name, Step(f"retire-{name}", title, "the settings no longer ask for the service", retire, removes=True)
    for name, service in wanted.items():
        state = present.get(name)
        if why := _why_start(plan, context, service, state) if state else "the service is not installed yet":
            verb = "Restart" if state and state.is_running else "Start"
            yield name, _start(context, service, f"{verb} and prove the service {name}", why)


def _why_start(plan: HostPlan, context: Context, wanted: WantedService, state: ServiceState) -> str | None:
    if not state.key:
        return "the service's last start was interrupted"
    if state.key != wanted.key:
        return "the service's settings have changed"
    live = {generation.name for generation in context.installation.live.values()}
    is_kept = wanted.component in plan.environments[wanted.environment].kept
    if state.generation and not (state.generation in live and is_kept):
        return f"the service runs {state.generation}, and must restart to use the planned {wanted.component}"
    if state.damage:
        return first_few(state.damage, 2)
    if not state.is_running:
        return "the service is not running"
    return "the service's port is not reserved" if wanted.service.address_flags and not state.is_port_kept else None


def _start(context: Context, wanted: WantedService, title: str, why: str) -> Step:
    service = wanted.service
    definition = ServiceDefinition(name=service.name, key=wanted.key, command=service.command)
    definition |= {"environment": wanted.environment, "component": wanted.component, "arguments": service.arguments}
    definition |= {"env": service.env, "secrets": service.secrets, "proof": proof_record(service.proof, ())}
    definition |= {"writable": (context.data(service.name), *service.writable), "address_flags": service.address_flags}
    if service.address:
        definition["address"] = service.address.for_local_clients.host, service.address.port
        if service.address_flags:
            definition["kept_address"] = service.address.host, service.address.port
    name = f"service-{service.name}-{wanted.key}"
    ensure = job(context, name, StartService(definition))

    def run(remote: Remote) -> None:
        context.system.add_service_account(remote, service.name)
        ensure(remote)

    return Step(name, title, why, run, environments=(wanted.environment,))


@cache
def _slow_hash(secrets: str) -> str:
    """Hash the secrets slowly, because every user of the host can read the key and test guesses against it."""
    return hashlib.pbkdf2_hmac("sha256", secrets.encode(), b"labrig service", 200_000).hex()
