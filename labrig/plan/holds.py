"""Plans the hold after a rollback: deploys leave the host alone until its settings change."""

from collections.abc import Mapping
from dataclasses import asdict
from fnmatch import fnmatchcase
from typing import Any

from labrig.component.choices import DriverChoice
from labrig.component.context import Context
from labrig.component.jobs import job
from labrig.errors import Problem
from labrig.inputs.requirements.contents import RequirementsFile
from labrig.inputs.settings import DELIVERY_SETTINGS, Settings
from labrig.machine.installation import Installation
from labrig.plan.model import HELD, EnvironmentPlan, HostPlan
from labrig.shared.digest import key_of
from labrig.shared.requests import EndHold
from labrig.shared.sources import without_credentials
from labrig.shared.specs import Patch
from labrig.work.steps import Step

# These stay out of the key, because every user of the host can read the key and test guesses against it.
_SECRETS = ("*_api_key", "*_token")


def settings_key(settings: Settings) -> str:
    """Return a key of the settings that the site has set. Defaults are left out, so a newer labrig releases no host."""
    ignored = (*DELIVERY_SETTINGS, *_SECRETS, "metrics*")  # changing these does not ask for the bad stack again
    names = [name for name in settings.origins if not any(fnmatchcase(name, pattern) for pattern in ignored)]
    return key_of({name: _normalise(settings[name]) for name in names})


def _normalise(value: Any) -> Any:
    if isinstance(value, RequirementsFile):  # an edit of the file is a change of settings
        contents = value.contents
        return _normalise(
            [contents.requirements, contents.constraints, contents.python, [each[:3] for each in contents.conda]]
        )
    if isinstance(value, str):
        return without_credentials(value)
    if isinstance(value, Patch):
        return asdict(value)["edits"]
    if isinstance(value, Mapping):
        return {name: _normalise(nested) for name, nested in value.items()}
    return list(map(_normalise, value)) if isinstance(value, (list, tuple)) else value


def is_held(installation: Installation, settings: Settings) -> bool:
    return bool(installation.hold) and installation.hold.get("settings") == settings_key(settings)


def apply_hold(plan: HostPlan, installation: Installation) -> None:
    """Make the plan keep all that is live."""
    why, hold = "the host is held after a rollback", installation.hold
    plan.stopped, plan.steps = HELD, []
    if plan.driver.steps:
        plan.driver = DriverChoice("keep", why)
    for (environment, _), generation in installation.live.items():
        env = generation.record.get("env", {})
        environment_plan = plan.environments.setdefault(environment, EnvironmentPlan(env=env))
        for name, part in generation.parts.items():
            if versions := {key: part[key] for key in ("version", "variant") if part[key]}:
                environment_plan.components[name] = {"how": "keep", **versions, "why": why}
    message = f"the host was rolled back by {hold['by']}, and has been held since {hold['since']}"
    plan.problems.insert(0, Problem(HELD, message, "change the host's settings, or run `labrig rollback --release`"))


def release_step(context: Context, why: str) -> Step:
    return Step("release", "End the hold", why, job(context, "release", EndHold()), removes=True)
