"""Reads and writes `labrig.lock`, which records what was chosen for each request so that it is chosen again."""

from __future__ import annotations

import copy
import json
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from labrig.errors import InputError, NewerFormat
from labrig.inputs.reading import label, read_yaml
from labrig.inputs.values import plain_value, texts_in
from labrig.shared.records import Hashes
from labrig.shared.url_tokens import masked

FORMAT = 2
PACKAGES, HASHES, SOURCE = "packages", "hashes", "source"
ANY_VERSION, ANY_IN_SERIES = "==*", ".*"
"""In a request for packages, these suffixes mark a requirement and a part's version that the index decides."""
_HEADER = "# Written by labrig; keep it in git. An entry holds until what was asked changes.\n"
_INVALID_LOCK = "this is not a lock that labrig wrote: restore it from git, or delete it to choose every version again"


@dataclass(frozen=True)
class Pin:
    """An entry of the lock: what was `chosen` for `name`, given the settings and kind of machine in `asked`.

    `replaces` lists earlier choices, which stay in the lock only for the hosts that this choice does not suit.
    """

    name: str
    asked: Mapping[str, Any]
    chosen: Mapping[str, Any]
    replaces: Sequence[Mapping[str, Any]] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "asked", masked(self.asked))

    def is_for_same_request(self, other: Pin) -> bool:
        return self.answers(other.name, other.asked) or other.answers(self.name, self.asked)

    def answers(self, name: str, asked: Mapping[str, Any]) -> bool:
        if self.name != name:
            return False
        # A token that comes from a secret is known only once the settings are read, which is after the lock.
        stored, asked = masked(self.asked), masked(asked)
        return bool(stored == asked or (name == PACKAGES and _is_narrower(stored, asked)))


class Lock:
    def __init__(self, path: Path, warn: Callable[[str], None] = lambda _: None, *, is_needed: bool = True) -> None:
        """Read the lock. A lock that is not needed, as for a rollback, counts as empty if it cannot be read."""
        self.path, self._warn = path, warn
        self._stored_requests: list[Any] = []
        try:
            self.pins = self._read()
        except InputError as error:
            if is_needed:
                raise
            warn(str(error))
            self.pins = []
        self.released: Collection[str] = ()
        self._written = self.pins

    @property
    def shows_tokens(self) -> bool:
        return any(asked != masked(asked) for asked in self._stored_requests)

    def chosen(self, name: str, asked: Mapping[str, Any]) -> list[Mapping[str, Any]]:
        """Return the locked choices, best first. Hosts of one kind can need different choices, as with old drivers."""
        return [] if name in self.released else [pin.chosen for pin in self.pins if pin.answers(name, asked)]

    def successors(self, name: str, asked: Mapping[str, Any], chosen: Mapping[str, Any]) -> list[Mapping[str, Any]]:
        return [pin.chosen for pin in self.pins if pin.answers(name, asked) and chosen in pin.replaces]

    def hashes(self, platform: Mapping[str, str]) -> Hashes:
        pins = (pin for pin in self.pins if pin.name == HASHES and platform.items() <= pin.asked.items())
        return {pin.asked["index"]: dict(pin.chosen) for pin in pins}

    def draft(self, pins: Iterable[Pin], released: Collection[str] = ()) -> Lock:
        """Return a copy with these pins, to plan against. The `released` tasks choose as if they were not locked."""
        draft = copy.copy(self)
        draft.pins, draft.released = list(pins), released
        return draft

    def add(self, pins: Iterable[Pin]) -> None:
        """Add pins to the file. None is changed or dropped, so a run on some hosts keeps the pins of the others.

        `chosen` does not see the new pins, or a host that finished early would change the plans of the others.
        """
        pins = list(pins)
        if (combined := merged(self._written, pins)) != self._written or self.shows_tokens:
            new = [pin for pin in pins if pin not in self._written]
            self._write(merged(self._read(), new))  # another run may have written since this one began
            self._written = combined

    def use_added_pins(self) -> None:
        """Use the packages, hashes and sources added so far, so that later waves get what earlier waves proved."""
        self.pins = merged(self.pins, (pin for pin in self._written if pin.name in (PACKAGES, HASHES, SOURCE)))

    def rewrite(self, pins: Sequence[Pin]) -> None:
        if self._read() != self.pins:
            raise InputError(
                f"{label(self.path)}: the file changed while labrig was working, so labrig did not write it; "
                "run the command again"
            )
        try:
            self._write(pins)
        except OSError as error:
            raise InputError(f"{label(self.path)}: cannot be written: {error.strerror}") from None

    def _write(self, pins: Sequence[Pin]) -> None:
        entries = [
            {"name": pin.name, "asked": masked(pin.asked), "chosen": pin.chosen}
            | ({"replaces": pin.replaces} if pin.replaces else {})
            for pin in in_order(pins)
        ]
        # Through JSON, so that entries which share an object get no YAML alias.
        document = json.loads(json.dumps({"format": FORMAT, "pins": entries}))
        temporary = self.path.with_name(f".{self.path.name}.{os.getpid()}")
        temporary.write_bytes((_HEADER + yaml.safe_dump(document, sort_keys=False)).encode())
        temporary.replace(self.path)
        self._stored_requests = []

    def _read(self) -> list[Pin]:
        if not self.path.exists():
            return []
        try:
            return self._parse_pins(read_yaml(self.path, self._warn))
        except NewerFormat:
            raise
        except InputError as error:
            raise InputError(f"{error}; {_INVALID_LOCK}") from None

    def _parse_pins(self, document: Mapping[Any, Any]) -> list[Pin]:
        version, entries = document.get("format"), document.get("pins")
        has_version = isinstance(version, str) and re.fullmatch("[0-9]{1,9}", version)
        if has_version and int(str(version)) > FORMAT:
            raise NewerFormat(label(self.path), version, FORMAT)
        if not has_version or not isinstance(entries, list):
            raise InputError(f"{label(self.path)}:1: expected a `format` and a list of `pins`")
        pins = [_parse_pin(entry, label(self.path)) for entry in entries]
        self._stored_requests = [plain_value(entry["asked"]) for entry in entries]
        return pins


def hash_pins(platform: Mapping[str, str], hashes: Hashes) -> list[Pin]:
    return [
        Pin(HASHES, {**platform, "index": index}, dict(sorted(files.items())))
        for index, files in hashes.items()
        if files
    ]


def merged(pins: Sequence[Pin], more: Iterable[Pin]) -> list[Pin]:
    """Return `pins` with the pins of `more` that are new.

    A platform has one pin of hashes for each kind of index, and there a release keeps its first hashes.
    """
    result = list(pins)
    for pin in more:
        if pin.name == HASHES and (known := next(filter(pin.is_for_same_request, result), None)):
            if not pin.chosen.keys() <= known.chosen.keys():
                hashes = dict(sorted({**pin.chosen, **known.chosen}.items()))
                result[result.index(known)] = replace(known, chosen=hashes)
        elif not any(pin.chosen == existing.chosen and pin.is_for_same_request(existing) for existing in result):
            result.append(pin)
    return result


def in_order(pins: Iterable[Pin]) -> list[Pin]:
    """Sort pins in the file's order: by name, but with the hashes last, since people do not read them."""
    return sorted(pins, key=lambda pin: (pin.name == HASHES, pin.name))


def _is_narrower(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> bool:
    """Return whether `stored` is `asked` with exact versions for its open ones, which is how older locks ask."""

    def requirement_fits(pinned: object, wanted: str) -> bool:
        return pinned == wanted or (wanted.endswith(ANY_VERSION) and str(pinned).startswith(wanted.removesuffix("*")))

    def part_fits(pinned: object, wanted: str) -> bool:
        is_in_series = wanted.endswith(ANY_IN_SERIES) and f"{pinned}.".startswith(wanted.removesuffix("*"))
        return pinned == wanted or (is_in_series and not str(pinned).endswith(ANY_IN_SERIES))

    try:
        parts = {name: part_fits(pinned, asked["parts"][name]) for name, pinned in stored["parts"].items()}
        pairs = zip(stored["requirements"], asked["requirements"], strict=True)
        is_within = parts == dict.fromkeys(asked["parts"], True) and all(requirement_fits(*pair) for pair in pairs)
    except (AttributeError, KeyError, TypeError, ValueError):
        return False
    return is_within and {**stored, "parts": asked["parts"], "requirements": asked["requirements"]} == asked


def _parse_pin(entry: Any, file: str) -> Pin:
    """Parse an entry of the file. A version that has lost its quotes is still read as text: `3.10` is not 3.1."""
    where = next((text.origin for text in texts_in(entry)), file)
    try:
        name = str.strip(entry["name"])
        number_types = () if name in (PACKAGES, HASHES, SOURCE) else (int,)
        asked = {
            str(key): plain_value(raw, number_types if not number_types or key.endswith("version") else (int, float))
            for key, raw in entry["asked"].items()
        }
        choices = (entry["chosen"], *entry.get("replaces", ()))
        chosen, *replaces = (plain_value({**choice}, number_types) for choice in choices)
    except (AttributeError, KeyError, TypeError):
        raise InputError(f"{where}: expected an entry with a `name`, and mappings `asked` and `chosen`") from None
    if name == HASHES and not ("index" in asked and all(map(_are_hashes, chosen.values()))):
        raise InputError(f"{where}: expected an `index`, and a list of SHA-256 hashes for each release")
    return Pin(name, asked, chosen, replaces)


def _are_hashes(value: object) -> bool:
    digests = value if isinstance(value, list) else []
    return bool(digests) and all(isinstance(digest, str) and len(digest) == 64 for digest in digests)
