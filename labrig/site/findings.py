"""Stores the damaged files that `labrig verify` has found and the probe cannot see. The next deploy repairs them."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from labrig.machine.installation import Generation
from labrig.machine.model import Machine
from labrig.output.records import state_folder
from labrig.shared.digest import key_of

_FOLDER = "damage"


def record_damage(site: Path, machine: Machine, root: str, generation: Generation, damage: Sequence[str]) -> None:
    name = _file_name(machine, root, generation)
    if damage:
        (state_folder(site, _FOLDER) / name).write_text(json.dumps(list(damage)), encoding="utf-8")
    else:
        (site / ".labrig" / _FOLDER / name).unlink(missing_ok=True)


def with_findings(site: Path, machine: Machine) -> Machine:
    if not (folder := site / ".labrig" / _FOLDER).is_dir():
        return machine

    def with_damage(root: str, generation: Generation) -> Generation:
        with suppress(OSError, ValueError):
            damage = json.loads((folder / _file_name(machine, root, generation)).read_text(encoding="utf-8"))
            return replace(generation, package_damage=tuple(dict.fromkeys([*generation.package_damage, *damage])))
        return generation

    installations = {
        root: replace(
            installation, live={slot: with_damage(root, generation) for slot, generation in installation.live.items()}
        )
        for root, installation in machine.installations.items()
    }
    return replace(machine, installations=installations)


def _file_name(machine: Machine, root: str, generation: Generation) -> str:
    return f"{key_of(machine.identity, root, generation.name, generation.record.get('proved'))}.json"
