"""The JSON documents of `labrig plan` and `labrig verify`. Keys may be added, but none changes its meaning."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from labrig.credentials import redact_values
from labrig.errors import Problem
from labrig.output import changes
from labrig.plan.changes import changes_of
from labrig.plan.model import EnvironmentPlan, HostPlan
from labrig.schedule.outcome import Outcome
from labrig.shared.paths import DEFAULT_ENVIRONMENT

FORMAT = 1


def frame(hosts: Mapping[str, Any]) -> dict[str, Any]:
    return {"format": FORMAT, "hosts": dict(hosts)}


def problems(found: Iterable[Problem]) -> list[dict[str, str]]:
    return [{"code": problem.code, "message": problem.message, "remedy": problem.remedy} for problem in found]


def gpus(plan: HostPlan) -> list[dict[str, Any]]:
    keys = ("pci", "vendor", "arch", "used", "address", "name", "unused_because")
    return [{key: getattr(gpu, key) for key in keys} for gpu in plan.gpus]


def plan_of(outcome: Outcome) -> dict[str, Any]:
    plan = outcome.plan or HostPlan()
    environments = {
        name: {"components": environment.components, "env": redact_values(environment.env)}
        for name, environment in plan.environments.items()
        if name != DEFAULT_ENVIRONMENT
    }
    default = plan.environments.get(DEFAULT_ENVIRONMENT, EnvironmentPlan())
    entries = (plan.environments[name].components.items() for name in plan.applications if name in plan.environments)
    applications = {name: entry for components in entries for name, entry in components if name in plan.applications}
    driver = plan.driver
    return {
        "status": outcome.status,
        "install_root": plan.root or None,
        "gpus": gpus(plan),
        "driver": {"action": driver.action, "version": driver.version, "modules": driver.modules, "why": driver.why},
        "components": default.components | applications,
        "env": redact_values(default.env),
        "environments": environments,
        "changes": changes.documents(changes_of(plan)),
        "steps": [{"name": step.name, "why": step.why} for step in plan.steps],
        "estimate": asdict(plan.estimate),
        "problems": problems(outcome.problems),
        "wave": outcome.wave,
        "canary": outcome.canary,
    }
