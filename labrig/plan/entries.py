"""Makes a component's entry in a plan, as `labrig plan --json` prints it."""

from collections.abc import Mapping
from typing import Any

from labrig.component.choices import Choice
from labrig.component.recipes import BinaryArchive, CMakeBuild, WheelBuild
from labrig.credentials import redact_build_env, redact_values
from labrig.machine.forks import release_in
from labrig.plan.builds.build import Build
from labrig.shared.checkouts import Checkout


def entry_of(choice: Choice, build: Build | None, build_env: Mapping[str, str]) -> dict[str, Any]:
    entry: dict[str, Any] = {"how": choice.how, "version": choice.version, "variant": choice.variant}
    entry |= {"evidence": choice.evidence, "why": "; ".join([choice.why, *choice.remarks])}
    patches = choice.installed_patches
    if build and build.chosen.files and isinstance(choice.install, WheelBuild):
        entry |= {"why": "; ".join([build.origin, *choice.remarks]), "build": build.artefact}
        entry["evidence"] = build.chosen.evidence or choice.evidence
    elif build and isinstance(choice.install, (CMakeBuild, WheelBuild)):
        entry["options"] = redact_values(choice.install.options)
        entry["env"] = redact_values(build.compile.env()) | redact_build_env(build_env)
        entry["build"] = build.artefact
        patches = (*choice.install.patches, *patches)
    if isinstance(choice.install, Checkout):
        entry["variant"] = choice.install.launch.modes[0].name
        patches = (*choice.install.trees[0].patches, *patches)
    if isinstance(choice.install, BinaryArchive):
        entry["env"] = redact_values({**choice.install.runtime_env, **choice.install.program_env})
    sources = list(build.sources) if build else []
    if isinstance(choice.install, Checkout):
        sources = [choice.install.trees[0].source]
    entry["release"] = release_in(sources[0].name, choice.version) if sources else None
    entry["patches"] = [patch.name for patch in patches] or None
    return {name: value for name, value in entry.items() if value is not None}
