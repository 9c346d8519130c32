"""Gives each application an environment named after it."""

from labrig.catalogue import Catalogue
from labrig.component.base import Application
from labrig.component.loader import Tasks
from labrig.inputs import wanted
from labrig.inputs.settings import COMMAND_LINE, Settings
from labrig.machine.installation import Installation
from labrig.plan.stack import wanted_components


def environments_of(settings: Settings, tasks: Tasks, catalogue: Catalogue) -> dict[str, Settings]:
    """Return the settings of each environment: first the site's environments, then one for each application."""
    named = settings.environments()
    listed = [task for task in wanted_components(settings, tasks)[0] if isinstance(task, Application)]
    applications = {task.name: _settings_of(task, named.pop(task.name, settings), tasks, catalogue) for task in listed}
    return {name: _without(set(tasks.applications), base) for name, base in named.items()} | applications


def live_applications(installation: Installation) -> list[str]:
    records = (generation.record for generation in installation.live.values())
    return [record["application"] for record in records if "application" in record]


def _settings_of(task: Application, settings: Settings, tasks: Tasks, catalogue: Catalogue) -> Settings:
    """Return the settings of an application's environment. The site's settings for it outrank the application's."""
    forced = {name for name, origin in settings.origins.items() if origin == COMMAND_LINE}
    overridden = (settings["environments"].get(task.name) or {}).keys()
    asked = {**{name: [] for name in wanted.SETTINGS}, **task.setting_overrides(settings, catalogue)}
    settings = settings.with_values({name: asked[name] for name in asked if name not in {*overridden, *forced}})

    lists = [name for name in ("stack", "stack_extra") if name in overridden and name not in forced]
    named = {component for name in lists for component in settings.pinned(name) or ()} - tasks.applications.keys()
    required = [task.name, *task.requires(settings)]
    kept = tasks.with_needs({*required, *task.libraries, *named})
    settings = _without(tasks.components.keys() - kept, settings)
    return settings.with_values({"stack_extra": [*settings["stack_extra"], *required]})


def _without(components: set[str], settings: Settings) -> Settings:
    return settings.with_values({"stack_exclude": [*settings["stack_exclude"], *sorted(components)]})
