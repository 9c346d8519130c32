"""Accepts other spellings of a name or a keyword, where only one meaning is possible."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from labrig.inputs.values import Text, Variable, texts_in

_WORD = re.compile(r"[\w.:-]+")
_MANGLED_PATH = re.compile(r"[A-Za-z]:.*[\x00-\x1f\x85\xa0\u2028\u2029](?!\Z)|.*[\a\b\f\v\0]")


def folded(name: str) -> str:
    """Return a name in a form that is the same for `flash-attn`, `flash_attn` and `Flash Attn`."""
    return re.sub(r"[-_.\s]+", "-", name.strip().lower())


def is_one_typo_from(written: str, meant: str) -> bool:
    """Return whether one letter is missing, added or changed, or two adjacent letters are swapped."""
    while written and written[:1] == meant[:1]:
        written, meant = written[1:], meant[1:]
    while written and written[-1:] == meant[-1:]:
        written, meant = written[:-1], meant[:-1]
    longer = max(len(written), len(meant))
    return longer == 1 or (longer == 2 and written == meant[::-1])


def normalise(text: Text, rule: Mapping[str, Any]) -> Text:
    """Return the spelling of `text` that the rule accepts. Accepted text and free text, such as a path, stay."""
    if _is_accepted(text, rule):
        return text
    meant = next((word for word in _candidates(text, rule) if _is_accepted(word, rule)), None)
    return text if meant is None else Text(meant, meant, text.origin)


def _is_accepted(text: str, rule: Mapping[str, Any]) -> bool:
    return text in rule["enum"] if "enum" in rule else bool(re.search(rule.get("pattern", ""), text))


def _candidates(text: Text, rule: Mapping[str, Any]) -> Iterator[str]:
    word = text.strip()
    yield word
    yield from (name for name in rule.get("enum", ()) if isinstance(name, str) and folded(name) == folded(word))
    if _WORD.fullmatch(word):
        yield word.lower()
        for pattern, replacement in rule.get("x-spellings", {}).items():
            if match := re.fullmatch(pattern, word.lower()):
                yield match.expand(replacement)


def caveats(variable: Variable) -> Iterator[str]:
    """Yield a warning wherever the file's format changed a value in a way that its author probably did not mean."""
    if variable.caveat:
        yield f"{variable.origin}: {variable.name}: {variable.caveat}"
    for text in filter(_MANGLED_PATH.match, texts_in(variable.raw)):
        yield (
            f"{text.origin}: {variable.name}: a backslash in quotes was read as an escape, which leaves a control "
            "character in the value; double the backslash, or use /"
        )
