"""Other ways in which people write a name or a keyword, where only one thing can be meant."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from labrig.inputs.values import Text, Variable, texts_in

_WORD = re.compile(r"[\w.:-]+")
_MANGLED_PATH = re.compile(r"[A-Za-z]:.*[\x00-\x1f\x85\xa0\u2028\u2029](?!\Z)|.*[\a\b\f\v\0]")


def folded(name: str) -> str:
    """The same for `flash-attn`, `flash_attn` and `Flash Attn`."""
    return re.sub(r"[-_.\s]+", "-", name.strip().lower())


def is_one_typo_from(typed: str, meant: str) -> bool:
    """A letter is missing, added or changed, or two have changed places."""
    while typed and typed[:1] == meant[:1]:
        typed, meant = typed[1:], meant[1:]
    while typed and typed[-1:] == meant[-1:]:
        typed, meant = typed[:-1], meant[:-1]
    longer = max(len(typed), len(meant))
    return longer == 1 or (longer == 2 and typed == meant[::-1])


def normalise(typed: Text, rule: Mapping[str, Any]) -> Text:
    """As the rule wants it. What it accepts already is never changed, and neither is free text such as a path."""
    if _is_accepted(typed, rule):
        return typed
    meant = next((word for word in _candidates(typed, rule) if _is_accepted(word, rule)), None)
    return typed if meant is None else Text(meant, meant, typed.origin)


def _is_accepted(text: str, rule: Mapping[str, Any]) -> bool:
    return text in rule["enum"] if "enum" in rule else bool(re.search(rule.get("pattern", ""), text))


def _candidates(typed: Text, rule: Mapping[str, Any]) -> Iterator[str]:
    word = typed.strip()
    yield word
    yield from (name for name in rule.get("enum", ()) if isinstance(name, str) and folded(name) == folded(word))
    if _WORD.fullmatch(word):
        yield word.lower()
        for pattern, replacement in rule.get("x-spellings", {}).items():
            if match := re.fullmatch(pattern, word.lower()):
                yield match.expand(replacement)


def caveats(variable: Variable) -> Iterator[str]:
    """Where the file's format has made something of a value that its writer is unlikely to have meant."""
    if variable.caveat:
        yield f"{variable.origin}: {variable.name}: {variable.caveat}"
    for text in filter(_MANGLED_PATH.match, texts_in(variable.typed)):
        yield (
            f"{text.origin}: {variable.name}: a backslash in quotes was read as an escape, which leaves a control "
            "character in the value; double it, or use /"
        )
