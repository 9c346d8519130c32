"""Replaces and reorders the lock's pins for an upgrade."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from labrig.inputs.lock import HASHES, PACKAGES, Pin


def replace_pins(pins: Sequence[Pin], new: Iterable[Pin]) -> list[Pin]:
    """Replace the pins that have the same key as a new pin. Sources and packages have one pin for each key."""
    result = list(pins)
    for pin in new:
        positions = [position for position, old in enumerate(result) if old.is_for_same_request(pin)]
        result = [old for old in result if not old.is_for_same_request(pin)]
        result.insert(positions[0] if positions else len(result), pin)
    return result


def replace_component_pins(pins: Sequence[Pin], moves: Sequence[tuple[Pin, Pin]]) -> list[Pin]:
    """Apply each host's (old, new) pair of pins. Hosts of one kind can differ, so an old pin stays while wanted."""
    result, wanted = list(pins), [new for _, new in moves]
    for old, new in moves:
        if old != new and old in result and new not in result:
            result.insert(result.index(old), new)
    result = [pin for pin in result if pin in wanted or all(pin != old for old, _ in moves)]
    for old, new in moves:
        if old != new and old in result:
            successor = result[position := result.index(new)]
            if old.chosen not in successor.replaces:
                result[position] = replace(successor, replaces=[*successor.replaces, old.chosen])
    return result


def move_to_front(pins: Sequence[Pin], first: Pin) -> list[Pin]:
    """Move `first` before the other pins that have the same key."""
    result = list(pins)
    start = next(position for position, pin in enumerate(result) if pin.is_for_same_request(first))
    result.insert(start, result.pop(result.index(first)))
    return result


def without_hashes(pins: Sequence[Pin], asked: Mapping[str, str], releases: Collection[str]) -> list[Pin]:
    return [
        replace(pin, chosen={name: hashes for name, hashes in pin.chosen.items() if name not in releases})
        if (pin.name, pin.asked) == (HASHES, asked)
        else pin
        for pin in pins
    ]


def without_unused_hashes(pins: Sequence[Pin]) -> list[Pin]:
    """Drop the hashes of the releases that no packages pin lists."""
    used = {f"{name}=={version}" for pin in pins if pin.name == PACKAGES for name, version in pin.chosen.items()}
    result = list(pins)
    for pin in pins:
        if pin.name == HASHES:
            unused = [release for release in pin.chosen if release.partition("+")[0] not in used]
            result = without_hashes(result, pin.asked, unused)
    return [pin for pin in result if pin.chosen or pin.name != HASHES]
