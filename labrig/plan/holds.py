"""A host that has been rolled back is held: deploys leave it alone until its settings change."""

from collections.abc import Mapping
from dataclasses import asdict
from fnmatch import fnmatchcase
from typing import Any

from labrig.component.choices import DriverChoice
from labrig.component.context import Context
from labrig.component.jobs import job
from labrig.errors import Problem
from labrig.inputs.settings import MEANS, Settings
from labrig.machine.installation import Installation
from labrig.plan.model import HELD, EnvironmentPlan, HostPlan
from labrig.shared.digest import key_of
from labrig.shared.requests import EndHold
from labrig.shared.sources import without_credentials
from labrig.shared.specs import Patch
from labrig.work.steps import Step

# Every user of the host can read the key, and could test guesses against it.
_SECRETS = ("*_api_key", "*_token")


def settings_key(settings: Settings) -> str:
    """Only of what the site has set, so that a newer labrig's defaults release no host."""
    ignored = MEANS + _SECRETS  # to change one of these is not to ask for the bad stack again
    names = [name for name in settings.origins if not any(fnmatchcase(name, it) for it in ignored)]
    return key_of({name: _plain(settings[name]) for name in names})


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return without_credentials(value)
    if isinstance(value, Patch):
        return asdict(value)["edits"]
    if isinstance(value, Mapping):
        return {name: _plain(it) for name, it in value.items()}
    return list(map(_plain, value)) if isinstance(value, (list, tuple)) else value


def is_held(installation: Installation, settings: Settings) -> bool:
    return bool(installation.hold) and installation.hold.get("settings") == settings_key(settings)


def hold_back(plan: HostPlan, installation: Installation) -> None:
    """Make the plan keep all that is live."""
    why, hold = "the host is held", installation.hold
    plan.stopped, plan.steps = HELD, []
    if plan.driver.steps:
        plan.driver = DriverChoice("keep", why)
    for (environment, _), generation in installation.live.items():
        own = plan.environments.setdefault(environment, EnvironmentPlan(env=generation.record.get("env", {})))
        for name, part in generation.parts.items():
            if versions := {key: part[key] for key in ("version", "variant") if part[key]}:
                own.components[name] = {"how": "keep", **versions, "why": why}
    message = f"it was rolled back by {hold['by']}, and has been held since {hold['since']}"
    plan.problems.insert(0, Problem(HELD, message, "change its settings, or run `labrig rollback --release`"))


def release_step(context: Context, why: str) -> Step:
    return Step("release", "End the hold", why, job(context, "release", EndHold()), removes=True)
