"""Works out which versions a change of the site's packages brings, so that the plan names them and moves no others."""

from collections.abc import Callable

from labrig.component.needs import Question
from labrig.errors import HostError
from labrig.inputs.wanted import wanted_packages
from labrig.machine.installation import Generation
from labrig.plan.needs import EXTRAS
from labrig.plan.stack import Stack
from labrig.shared.open_versions import NO_SOLUTION
from labrig.shared.requests import PackagesRequest
from labrig.shared.requirements import package_of
from labrig.work.steps import Remote

Work = Callable[[Remote], None]


def previewed_versions(stack: Stack, request: PackagesRequest, live: Generation | None) -> dict[str, str] | None:
    """Return the versions that the site's packages will have, or None if a component changes too."""
    context, parts, components = stack.context, request.parts, request.parts.keys() - {EXTRAS}
    if not (index := context.run_state.index) or not live or live.parts.keys() - {EXTRAS} != components:
        return None
    if any(stack.is_new(name) or parts[name].checkout for name in components):
        return None
    installed = {**request.base_packages, **live.record.get("packages", {})}
    lines = [line for name in components for each in parts[name].indexes for line in each.requirements]
    lines += [line for name in components for line in parts[name].constraints]
    fixed = {name: f"=={installed[name]}" for name in map(package_of, lines) if name in installed}
    built = {package_of(parts[name].requirement): "" for name in components if parts[name].artefact}
    question = Question(wanted_packages(context.settings), fixed | built, stack.python_version, installed)
    found = index.versions(context, question)
    if found is None:
        return None
    return {name: version.partition("+")[0] for name, version in found.items() if name not in request.base_packages}


def or_else(keeping_versions: Work, resolving_anew: Work) -> Work:
    """Return work that resolves anew if the kept versions do not fit. The preview does not see every dependency."""

    def run(remote: Remote) -> None:
        try:
            keeping_versions(remote)
        except HostError as error:
            if NO_SOLUTION not in " ".join(error.evidence):
                raise
            remote.report("the installed versions conflict with the new packages, so all versions are resolved again")
            resolving_anew(remote)

    return run
