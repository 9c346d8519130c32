"""Finds which torch and which Python an environment's packages need: from their lines, the lock, or the index."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from packaging.requirements import Requirement

from labrig.component.choices import Choice
from labrig.component.context import Context
from labrig.component.needs import BY, Need, Question
from labrig.inputs.lock import PACKAGES, Lock, Pin
from labrig.inputs.wanted import Wanted
from labrig.shared.requirements import package_of
from labrig.shared.sources import without_credentials
from labrig.shared.url_tokens import masked
from labrig.versions import minor, within

EXTRAS = "python_packages"
"""The part of a generation that has the site's packages, and the name of the pin that has their needs."""
PYTHON = "python"


def needs_of(context: Context, wanted: Wanted, packages: Mapping[str, str], found: Pin | None) -> dict[str, list[Need]]:
    """Return the needs of `packages` that the site has written, and those that were `found`."""
    needs = defaultdict(list)
    if PYTHON in packages:
        needs[PYTHON] = [Need(span, f"{file} asks for Python {_in_words(span)}") for file, span in wanted.python]
    lines = [*wanted.lines, *(wanted.options.constraints if wanted.options else ())]
    for requirement in (Requirement(line) for line in lines if package_of(line) in packages):
        name, span = package_of(requirement.name), str(requirement.specifier)
        if span and applies_to_host(requirement, context, wanted):
            needs[name].append(Need(span, f"the packages ask for {name} {_in_words(span)}"))
    for name, span in found.chosen.items() if found else ():
        if found and name in packages:
            reason = f"{found.chosen[BY]} {'need' if ',' in found.chosen[BY] else 'needs'} {name} {_in_words(span)}"
            needs[name].append(Need(span, reason, may_yield="<" not in span and "==" not in span))
    return {name: listed for name, listed in needs.items() if listed}


def find_needs(context: Context, lock: Lock, wanted: Wanted, packages: Mapping[str, str], usual: Choice) -> Pin | None:
    """Return what the packages' metadata needs. The index is asked only about packages that are new or upgraded.

    `usual` is the task's choice for an environment without packages.
    """
    lines = [without_credentials(line) for line in wanted.lines]
    asked: dict[str, Any] = {"system": context.system.kind, "requirements": lines}
    asked |= {name: specifier for name, specifier in packages.items() if specifier}
    asked |= {"constraints": list(wanted.options.constraints)} if wanted.options and wanted.options.constraints else {}
    records = [live.record for live in context.installation.generations_of(context.environment).values()]
    parts = (record.get("parts", {}).get(EXTRAS, {}) for record in records)
    known = [pin.chosen for pin in lock.pins if pin.answers(EXTRAS, asked)]
    known += [part["pin"] for part in parts if masked(part.get("asked")) == masked(asked)]
    entries = list(_entries_with(lock, context, masked({"requirements": lines})["requirements"]))
    if EXTRAS not in lock.released:
        if known:
            return Pin(EXTRAS, asked, known[0])
        if any(entry.chosen.get(context.task) == usual.version for entry in entries):
            return None  # these packages have been resolved with the usual choice
    earlier = {name: version for record in records for name, version in record.get("packages", {}).items()}
    earlier |= entries[0].chosen if entries else {}
    question, index = Question(wanted, packages, _likely_python(context, wanted), earlier), context.run_state.index
    answer = index.needs(context, question) if index else None
    answer = next(iter(known), None) if answer is None else answer
    return None if answer is None else Pin(EXTRAS, asked, answer)


def _entries_with(lock: Lock, context: Context, lines: list[str]) -> Iterator[Pin]:
    for pin in lock.pins:
        if (pin.name, pin.asked.get("system")) == (PACKAGES, context.system.kind):
            requirements = pin.asked.get("requirements")
            if isinstance(requirements, list) and requirements[-len(lines) :] == lines:
                yield pin


def _likely_python(context: Context, wanted: Wanted) -> str:
    """Return the Python to read metadata for. The environment's own Python is chosen after torch."""
    named, generations = context.named_interpreter(), context.installation.generations_of(context.environment).values()
    versions = [
        named.version if named else context.settings.pinned("python_version"),
        *(live.parts[PYTHON]["version"] for live in generations if PYTHON in live.parts),
        (context.system.row or {}).get(PYTHON),
        *(row["version"] for row in context.catalogue.rows(PYTHON)),
    ]
    candidates = [minor(version) for version in versions if version]
    span = ",".join(span for _, span in wanted.python)
    return next((version for version in candidates if within(version, span)), candidates[0])


def applies_to_host(requirement: Requirement, context: Context, wanted: Wanted) -> bool:
    if not requirement.marker:
        return True
    python, is_windows = _likely_python(context, wanted), bool(context.machine.windows)
    system = (
        ("win32", "Windows", "nt", "AMD64") if is_windows else ("linux", "Linux", "posix", context.machine.processor)
    )
    values = dict(zip(("sys_platform", "platform_system", "os_name", "platform_machine"), system, strict=True))
    return requirement.marker.evaluate(values | {"python_version": python, "python_full_version": f"{python}.0"})


def _in_words(specifier: str) -> str:
    return specifier.removeprefix("==").removesuffix(".*") if "," not in specifier else specifier
