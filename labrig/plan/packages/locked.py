"""Identifies an environment's packages in the lock, and compares an installed environment with the lock."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from labrig.inputs.lock import ANY_IN_SERIES, ANY_VERSION, PACKAGES, Lock
from labrig.listing import first_few
from labrig.machine.installation import Generation
from labrig.plan.parts import identity, release_name
from labrig.shared.digest import key_of
from labrig.shared.records import Hashes, PartRecord, releases_with_other_files
from labrig.shared.requests import Part, dump
from labrig.shared.sources import without_credentials
from labrig.shared.specs import Index, PipOptions, site_options
from labrig.versions import matches

Versions = Mapping[str, str]
Parts = Mapping[str, Part]

_NAME = re.compile(r"([\w.-]+)(\[.*?\])?")


def locked_versions(lock: Lock, asked: Mapping[str, Any]) -> dict[str, str]:
    return {name: version for found in reversed(lock.chosen(PACKAGES, asked)) for name, version in found.items()}


def versions_beside(
    lock: Lock, asked: Mapping[str, Any], libraries: Collection[str], built: Collection[str] = ()
) -> dict[str, str]:
    """Return the locked versions of the same packages with more or fewer `libraries`, for a set that has no entry.

    Whether `stack: auto` gives a host a library depends on its wheels, its caches and its size, and none of these is a
    reason to move the other packages. An entry's requirement for a library that is `built` is ignored too.
    """

    def without_libraries(entry: Mapping[str, Any]) -> dict[str, Any]:
        parts = {name: release for name, release in entry.get("parts", {}).items() if name not in libraries}
        lines = [line for line in entry.get("requirements", ()) if line.partition("==")[0] not in {*libraries, *built}]
        return {**entry, "parts": parts, "requirements": lines}

    wanted = without_libraries(asked)
    entries = (replace(pin, asked=without_libraries(pin.asked)) for pin in lock.pins if pin.name == PACKAGES)
    chosen = next((pin.chosen for pin in entries if pin.answers(PACKAGES, wanted)), {})
    return {name: version for name, version in chosen.items() if name not in {*libraries, *built}}


def packages_asked(parts: Parts, system: str) -> dict[str, Any]:
    """Return the lock's key for these packages. The catalogue's ranges are left out, so a new range moves nothing."""
    # The last index is the same whichever mirrors stand before it.
    last = [index for part in parts.values() for index in part.indexes[-1:]]
    wanted = [line for index in last for line in _with_specifier(index, lambda _: ANY_VERSION)]
    return {
        "system": system,
        "parts": {
            name: release_name(part.version, part.variant) + ANY_IN_SERIES * _is_a_series(part)
            for name, part in parts.items()
        },
        "requirements": list(map(without_credentials, wanted)),
        **_options_asked(site_options(last)),
        **{name: part.contents for name, part in parts.items() if part.contents},
    }


def _options_asked(options: PipOptions | None) -> dict[str, Any]:
    if not options:
        return {}
    asked = {
        "constraints": options.constraints,
        "indexes": map(without_credentials, options.urls),
        "flags": options.flags,
    }
    hashes = {"hashed": key_of(dump(options.hashes))} if options.hashes else {}
    return {name: lines for name, values in asked.items() if (lines := list(values))} | hashes


def generation_key(parts: Parts, system: str, other_inputs: Sequence[object]) -> str:
    """Return the key of a generation that has these packages."""
    changes = [(part.artefact or None, [dump(patch.edits) for patch in part.patches]) for part in parts.values()]
    return key_of(packages_asked(parts, system), list(map(identity, parts.values())), changes, *other_inputs)


def key_to_compare(live: Generation | None, parts: Parts, system: str, other_inputs: Sequence[object]) -> str:
    """Return the key that the live generation must have to be kept.

    A stored generation can have exact versions in its key where the catalogue has ranges.
    """
    if live and live.parts:
        packages = live.record.get("packages", {})
        exact = {name: _as_installed(part, live.parts.get(name), packages) for name, part in parts.items()}
        if (key := generation_key(exact, system, other_inputs)) == live.record["key"]:
            return key
    return generation_key(parts, system, other_inputs)


def _as_installed(part: Part, live: PartRecord | None, packages: Versions) -> Part:
    """Return the part with the installed versions in place of the catalogue's ranges."""
    is_in_series = live and _is_a_series(part) and matches(live["version"] or "", part.version)
    version = live["version"] if live and is_in_series else part.version

    def exact(index: Index) -> Index:
        operator = "===" if "===" in "".join(index.requirements[:1]) else "=="
        label = f"+{index.build}" if index.build else ""
        lines = _with_specifier(index, lambda name: f"{operator}{packages.get(name, version)}{label}")
        return Index(index.name, tuple(lines), options=index.options)

    return replace(part, version=version, indexes=tuple(map(exact, part.indexes)), constraints=())


def _is_a_series(part: Part) -> bool:
    """Return whether the index decides the part's version. The part's first constraint is then a bare name."""
    return any(_NAME.fullmatch(constraint) for constraint in part.constraints[:1])


def _with_specifier(index: Index, specifier: Callable[[str], str]) -> list[str]:
    """Return the index's requirements, with another specifier in place of each range that the index chooses from."""
    lines = []
    for line in index.requirements:
        found = _NAME.match(line)
        lines.append(found[0] + specifier(found[1]) if found and found[1] in index.chooses else line)
    return lines


def why_lock_differs(live: Generation, lock: Lock, asked: Mapping[str, Any], hashes: Hashes) -> str | None:
    """Return how the live packages differ from the lock. Hosts that resolved at once can differ, and each is right."""
    installed, locked = live.record["packages"], locked_versions(lock, asked)
    moved = [name for name, version in installed.items() if locked.get(name, version) != version]
    if moved and installed not in lock.chosen(PACKAGES, asked):
        return f"the lock has other versions of {first_few(moved, 3)}"
    changed = releases_with_other_files(live.record.get("hashes", {}), hashes)
    return f"the lock has other file hashes for {', '.join(changed)}" if changed else None
