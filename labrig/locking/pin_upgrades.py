"""Which entries of the lock an upgrade takes out, and where it puts their successors."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from labrig.inputs.lock import HASHES, PACKAGES, Pin


def replacing(pins: Sequence[Pin], new: Iterable[Pin]) -> list[Pin]:
    """For sources and packages, where one question has one answer."""
    result = list(pins)
    for pin in new:
        places = [place for place, old in enumerate(result) if old.answers_as(pin)]
        result = [old for old in result if not old.answers_as(pin)]
        result.insert(places[0] if places else len(result), pin)
    return result


def succeeding(pins: Sequence[Pin], moves: Sequence[tuple[Pin, Pin]]) -> list[Pin]:
    """For components, where hosts of one kind can have different answers. `moves` has each host's old and new."""
    result, wanted = list(pins), [new for _, new in moves]
    for old, new in moves:
        if old != new and old in result and new not in result:
            result.insert(result.index(old), new)
    result = [pin for pin in result if pin in wanted or all(pin != old for old, _ in moves)]
    for old, new in moves:
        if old != new and old in result:
            own = result[place := result.index(new)]
            if old.chosen not in own.replaces:
                result[place] = replace(own, replaces=[*own.replaces, old.chosen])
    return result


def ahead(pins: Sequence[Pin], first: Pin) -> list[Pin]:
    """With `first` before the other answers to its question."""
    result = list(pins)
    start = next(place for place, pin in enumerate(result) if pin.answers_as(first))
    result.insert(start, result.pop(result.index(first)))
    return result


def without_hashes(pins: Sequence[Pin], asked: Mapping[str, str], releases: Collection[str]) -> list[Pin]:
    return [
        replace(pin, chosen={name: it for name, it in pin.chosen.items() if name not in releases})
        if (pin.name, pin.asked) == (HASHES, asked)
        else pin
        for pin in pins
    ]


def without_idle_hashes(pins: Sequence[Pin]) -> list[Pin]:
    """Drop the hashes of the releases that no set of packages has any more."""
    used = {f"{name}=={version}" for pin in pins if pin.name == PACKAGES for name, version in pin.chosen.items()}
    result = list(pins)
    for pin in pins:
        if pin.name == HASHES:
            result = without_hashes(result, pin.asked, [it for it in pin.chosen if it.partition("+")[0] not in used])
    return [pin for pin in result if pin.chosen or pin.name != HASHES]
