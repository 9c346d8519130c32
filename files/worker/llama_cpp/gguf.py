"""Reads the facts of a model from the header of its GGUF file."""

import os
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from labrig.shared.files import Json

_MAGIC = b"GGUF"
_STRING, _ARRAY = 8, 9
_NUMBERS = {0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?", 10: "Q", 11: "q", 12: "d"}
_USUAL_ALIGNMENT = 32
# Longer values are the vocabulary and the chat template, which are skipped.
_LONGEST_VALUE = 4096
_FACTS = {
    "layers": "block_count",
    "width": "embedding_length",
    "context": "context_length",
    "heads": "attention.head_count",
    "kv_heads": "attention.head_count_kv",
    "head_size": "attention.key_length",
    "value_head_size": "attention.value_length",
    "sliding_window": "attention.sliding_window",
    "experts": "expert_count",
    "experts_used": "expert_used_count",
}


def facts_of(parts: Sequence[Path]) -> Json:
    """Return a model's facts, or nothing if a header cannot be read. llama.cpp decides whether the model works."""
    try:
        headers = list(map(_Header, parts))
        facts = _facts(headers[0].metadata)
    except (ValueError, LookupError, TypeError, ArithmeticError, struct.error):
        return {}
    expert_bytes = sum(size for header in headers for name, size in header.tensors.items() if "_exps." in name)
    return facts | ({"expert_megabytes": expert_bytes >> 20} if expert_bytes else {})


def _facts(metadata: Json) -> Json:
    """Return the facts in the metadata. Missing values are derived from the others, as llama.cpp does."""
    architecture = metadata["general.architecture"]
    values = {key.removeprefix(f"{architecture}."): value for key, value in metadata.items()}
    given = {fact: values[key] for fact, key in _FACTS.items() if values.get(key)}
    facts: Json = {fact: int(max(value) if isinstance(value, list) else value) for fact, value in given.items()}
    if facts.get("heads") and {"width", "layers"} <= facts.keys():
        usual_size = facts["width"] // facts["heads"]
        facts = {"kv_heads": facts["heads"], "head_size": usual_size, "value_head_size": usual_size} | facts
        by_layer = given.get("kv_heads", given["heads"])
        with_attention = facts["layers"] // int(values.get("full_attention_interval") or 1)
        facts["kv_heads_in_all"] = int(sum(by_layer) if isinstance(by_layer, list) else by_layer * with_attention)
    return {"architecture": str(architecture), **facts}


class _Header:
    """The header of a GGUF file. `tensors` has the size of each tensor in bytes."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._file, self._size = file, os.fstat(file.fileno()).st_size
            if file.read(len(_MAGIC)) != _MAGIC or self._number("I") not in (2, 3):
                raise ValueError("not a GGUF file of a known version")
            tensors, keys = self._number("Q"), self._number("Q")
            self.metadata: Json = {self._text(): self._value(self._number("I")) for _ in range(keys)}
            starts = sorted(self._tensor() for _ in range(tensors))
            alignment = self.metadata.get("general.alignment", _USUAL_ALIGNMENT)
            end = self._size - file.tell() - -file.tell() % alignment
        ends = [*(start for start, _ in starts), end][1:]
        self.tensors = {name: end - start for (start, name), end in zip(starts, ends, strict=True)}

    def _tensor(self) -> tuple[int, str]:
        name = self._text()
        self._skip(self._number("I") * 8 + 4)  # its shape and type
        return self._number("Q"), name

    def _value(self, kind: int) -> Any:
        if kind != _ARRAY:
            return self._text() if kind == _STRING else self._number(_NUMBERS[kind])
        kind, count = self._number("I"), self._number("Q")
        if kind == _STRING:
            for _ in range(count):
                self._skip(self._number("Q"))
        elif count > _LONGEST_VALUE:
            self._skip(count * struct.calcsize(_NUMBERS[kind]))
        else:
            return [self._number(_NUMBERS[kind]) for _ in range(count)]
        return None

    def _text(self) -> str:
        if (length := self._number("Q")) > _LONGEST_VALUE:
            self._skip(length)
            return ""
        return self._file.read(length).decode("utf-8", "replace")

    def _number(self, form: str) -> Any:
        return struct.unpack(f"<{form}", self._file.read(struct.calcsize(f"<{form}")))[0]

    def _skip(self, length: int) -> None:
        if length > self._size:
            raise ValueError("the header is longer than the file")
        self._file.seek(length, os.SEEK_CUR)
