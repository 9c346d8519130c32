"""`labrig.lock`: what was chosen for each request, so that it is chosen again."""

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

from labrig.errors import InputError
from labrig.inputs.reading import label, read_yaml
from labrig.inputs.values import texts_in
from labrig.shared.records import Hashes
from labrig.shared.url_tokens import masked

FORMAT = 2
PACKAGES, HASHES, SOURCE = "packages", "hashes", "source"
ANY_VERSION, ANY_IN_SERIES = "==*", ".*"
"""In what is asked of a set of packages, these end a requirement and a part's version that an index decides."""
_HEADER = "# Written by labrig; keep it in git. An entry holds until what was asked changes.\n"
_NOT_OURS = "this is not a lock that labrig wrote: restore it from git, or delete it to choose every version anew"


@dataclass(frozen=True)
class Pin:
    """What was `chosen` for `name`, given the settings and kind of machine that `asked` holds.

    `replaces` are choices that stay in the lock only for the hosts that this one does not suit.
    """

    name: str
    asked: Mapping[str, Any]
    chosen: Mapping[str, Any]
    replaces: Sequence[Mapping[str, Any]] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "asked", masked(self.asked))

    def answers_as(self, other: Pin) -> bool:
        return self.answers(other.name, other.asked) or other.answers(self.name, self.asked)

    def answers(self, name: str, asked: Mapping[str, Any]) -> bool:
        if self.name != name:
            return False
        # A token that comes from a secret is known only once the settings are read, which is after the lock.
        stored, asked = masked(self.asked), masked(asked)
        return bool(stored == asked or (name == PACKAGES and _is_narrower(stored, asked)))


class Lock:
    def __init__(self, path: Path, doubt: Callable[[str], None] = lambda _: None, *, is_needed: bool = True) -> None:
        """A lock that is not needed, as for a rollback, counts as empty if it cannot be read."""
        self.path, self._doubt = path, doubt
        self._asked_in_the_file: list[Any] = []
        try:
            self.pins = self._read()
        except InputError as error:
            if is_needed:
                raise
            doubt(str(error))
            self.pins = []
        self.released: Collection[str] = ()
        self._written = self.pins

    @property
    def shows_tokens(self) -> bool:
        return any(asked != masked(asked) for asked in self._asked_in_the_file)

    def chosen(self, name: str, asked: Mapping[str, Any]) -> list[Mapping[str, Any]]:
        """Best first. Machines of one kind can need different answers, as with an older driver."""
        return [] if name in self.released else [pin.chosen for pin in self._entries(name, asked)]

    def successors(self, name: str, asked: Mapping[str, Any], chosen: Mapping[str, Any]) -> list[Mapping[str, Any]]:
        return [pin.chosen for pin in self._entries(name, asked) if chosen in pin.replaces]

    def hashes(self, platform: Mapping[str, str]) -> Hashes:
        pins = (pin for pin in self.pins if pin.name == HASHES and platform.items() <= pin.asked.items())
        return {pin.asked["index"]: dict(pin.chosen) for pin in pins}

    def draft(self, pins: Iterable[Pin], released: Collection[str] = ()) -> Lock:
        """A lock to plan against. The tasks that are `released` choose as if nothing held them."""
        draft = copy.copy(self)
        draft.pins, draft.released = list(pins), released
        return draft

    def add(self, pins: Iterable[Pin]) -> None:
        """Entries are never changed or dropped, so a run on some hosts keeps those of the others.

        `chosen` goes on answering as it did, or a host that finished early would change the others' plans.
        """
        pins = list(pins)
        if (wider := merged(self._written, pins)) != self._written or self.shows_tokens:
            new = [pin for pin in pins if pin not in self._written]
            self._write(merged(self._read(), new))  # another run may have written since this one began
            self._written = wider

    def catch_up(self) -> None:
        """Between waves, so that later hosts get the very packages and sources that the earlier ones proved."""
        self.pins = merged(self.pins, (pin for pin in self._written if pin.name in (PACKAGES, HASHES, SOURCE)))

    def rewrite(self, pins: Sequence[Pin]) -> None:
        if self._read() != self.pins:
            raise InputError(f"{label(self.path)}: changed while labrig was working, and is left alone; run again")
        try:
            self._write(pins)
        except OSError as error:
            raise InputError(f"{label(self.path)}: cannot be written: {error.strerror}") from None

    def _entries(self, name: str, asked: Mapping[str, Any]) -> list[Pin]:
        return [pin for pin in self.pins if pin.answers(name, asked)]

    def _write(self, pins: Sequence[Pin]) -> None:
        entries = [
            {"name": pin.name, "asked": masked(pin.asked), "chosen": pin.chosen}
            | ({"replaces": pin.replaces} if pin.replaces else {})
            for pin in in_order(pins)
        ]
        # Through JSON, so that entries which share an object get no YAML alias.
        document = json.loads(json.dumps({"format": FORMAT, "pins": entries}))
        draft = self.path.with_name(f".{self.path.name}.{os.getpid()}")
        draft.write_bytes((_HEADER + yaml.safe_dump(document, sort_keys=False)).encode())
        draft.replace(self.path)
        self._asked_in_the_file = []

    def _read(self) -> list[Pin]:
        if not self.path.exists():
            return []
        try:
            return self._pins_in(read_yaml(self.path, self._doubt))
        except _Newer:
            raise
        except InputError as error:
            raise InputError(f"{error}; {_NOT_OURS}") from None

    def _pins_in(self, document: Mapping[Any, Any]) -> list[Pin]:
        number, entries = document.get("format"), document.get("pins")
        has_number = isinstance(number, str) and re.fullmatch("[0-9]{1,9}", number)
        if has_number and int(str(number)) > FORMAT:
            raise _Newer(
                f"{label(self.path)}: has format {number}, and this labrig reads up to format {FORMAT}; upgrade labrig"
            )
        if not has_number or not isinstance(entries, list):
            raise InputError(f"{label(self.path)}:1: expected a `format` and a list of `pins`")
        pins = [_pin(entry, label(self.path)) for entry in entries]
        self._asked_in_the_file = [_value(entry["asked"], ()) for entry in entries]
        return pins


class _Newer(InputError):
    pass


def hash_pins(platform: Mapping[str, str], hashes: Hashes) -> list[Pin]:
    return [
        Pin(HASHES, {**platform, "index": index}, dict(sorted(files.items())))
        for index, files in hashes.items()
        if files
    ]


def merged(pins: Sequence[Pin], more: Iterable[Pin]) -> list[Pin]:
    """A platform has one entry of hashes for each kind of index, and in it the first hashes of a release stay."""
    result = list(pins)
    for pin in more:
        if pin.name == HASHES and (known := next(filter(pin.answers_as, result), None)):
            if not pin.chosen.keys() <= known.chosen.keys():
                result[result.index(known)] = replace(
                    known, chosen=dict(sorted({**pin.chosen, **known.chosen}.items()))
                )
        elif not any(pin.chosen == it.chosen and pin.answers_as(it) for it in result):
            result.append(pin)
    return result


def in_order(pins: Iterable[Pin]) -> list[Pin]:
    """As the file has them: what people read first, and the hashes last."""
    return sorted(pins, key=lambda pin: (pin.name == HASHES, pin.name))


def _is_narrower(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> bool:
    """Whether an entry names exact versions where the question leaves them to the index, and is otherwise the same.

    The catalogue used to name every version, and the entries of that time still hold.
    """

    def requirement(old: object, new: str) -> bool:
        return old == new or (new.endswith(ANY_VERSION) and str(old).startswith(new.removesuffix("*")))

    def part(old: object, new: str) -> bool:
        is_in_series = new.endswith(ANY_IN_SERIES) and f"{old}.".startswith(new.removesuffix("*"))
        return old == new or (is_in_series and not str(old).endswith(ANY_IN_SERIES))

    try:
        parts = {name: part(old, asked["parts"][name]) for name, old in stored["parts"].items()}
        pairs = zip(stored["requirements"], asked["requirements"], strict=True)
        is_within = parts == dict.fromkeys(asked["parts"], True) and all(requirement(*pair) for pair in pairs)
    except (AttributeError, KeyError, TypeError, ValueError):
        return False
    return is_within and {**stored, "parts": asked["parts"], "requirements": asked["requirements"]} == asked


def _pin(entry: Any, file: str) -> Pin:
    """A version whose quotes an editor has dropped is still read as typed: `3.10` is not 3.1."""
    where = next((text.origin for text in texts_in(entry)), file)
    try:
        name = str.strip(entry["name"])
        whole = () if name in (PACKAGES, HASHES, SOURCE) else (int,)
        asked = {
            str(key): _value(typed, whole if not whole or key.endswith("version") else (int, float))
            for key, typed in entry["asked"].items()
        }
        chosen, *replaces = (_value({**it}, whole) for it in (entry["chosen"], *entry.get("replaces", ())))
    except (AttributeError, KeyError, TypeError):
        raise InputError(f"{where}: expected an entry with a `name`, and mappings `asked` and `chosen`") from None
    if name == HASHES and not ("index" in asked and all(map(_are_hashes, chosen.values()))):
        raise InputError(f"{where}: expected an `index`, and a list of SHA-256 hashes for each release")
    return Pin(name, asked, chosen, replaces)


def _value(typed: Any, numbers: tuple[type, ...]) -> Any:
    """Numbers of other kinds than these stay text."""
    if isinstance(typed, dict):
        return {str(key): _value(item, numbers) for key, item in typed.items()}
    if isinstance(typed, list):
        return [_value(item, numbers) for item in typed]
    return typed.reading if isinstance(typed.reading, (bool, type(None), *numbers)) else str(typed)


def _are_hashes(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(it, str) and len(it) == 64 for it in value)
