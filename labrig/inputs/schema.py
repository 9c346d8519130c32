"""Builds the JSON Schema of the settings, and converts and checks variables against it."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from labrig.credentials import redact
from labrig.errors import InputError, Origin
from labrig.inputs.reading import YAML_LOADER, parse_yaml
from labrig.inputs.spelling import normalise
from labrig.inputs.templating import CHECK_THE_ENVIRONMENT
from labrig.inputs.values import Text, is_from_a_vault, is_null

Rule = Mapping[str, Any]

_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_TYPE_NAMES = {
    "string": "text",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "array": "a list",
    "object": "a mapping",
}


def load_rules(name: str) -> dict[str, Any]:
    rules: dict[str, Any] = yaml.load((Path(__file__).parent / name).read_bytes(), YAML_LOADER)
    return rules


def settings_schema(components: Iterable[str], task_rules: Mapping[str, Rule]) -> dict[str, Any]:
    """Return one schema for the engine's settings and the tasks' settings."""
    rules: dict[str, Any] = {**load_rules("settings.yml"), **task_rules}
    for name in ("stack", "stack_extra", "stack_exclude"):
        rules[name]["items"] = {"type": "string", "enum": sorted(components)}
    overridable = {name: rule for name, rule in rules.items() if not rule.get("x-host-wide")}
    rules["environments"]["additionalProperties"] = {
        "type": ["object", "null"],
        "properties": overridable,
        "propertyNames": {"enum": list(overridable), "x-expected": "a setting that an environment can override"},
    }
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object", "properties": rules}


def convert(name: str, raw: Any, rule: Rule, origin: Origin) -> Any:
    """Return a raw value as the type that `rule` describes. Raise InputError with what was expected."""
    structured = _restructure(raw, rule)
    value = _coerce(structured, rule)
    errors = Draft202012Validator(rule).iter_errors(value)
    if messages := [_explain(error, name, structured, origin) for error in errors]:
        raise InputError(*messages)
    if empty := next(_empty_secrets(name, value, rule), None):
        raise InputError(f"{origin}: {empty}: the secret is empty; {CHECK_THE_ENVIRONMENT}. For no secret, use null")
    return value


def _empty_secrets(name: str, value: Any, rule: Rule) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _empty_secrets(f"{name}.{key}", item, _child_rule(rule, key))
    elif isinstance(value, list):
        for item in value:
            yield from _empty_secrets(name, item, _child_rule(rule))
    elif rule.get("writeOnly") and isinstance(value, str) and not value.strip():
        yield name


def suggestion(name: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    close = difflib.get_close_matches(name.lower(), list(known), n=1, cutoff=cutoff)
    return f"; did you mean {close[0]}?" if close else ""


def _types(rule: Rule) -> list[str]:
    types = rule.get("type", [])
    return [types] if isinstance(types, str) else list(types)


def _child_rule(rule: Rule, key: str | None = None) -> Rule:
    child = rule.get("items") if key is None else rule.get("properties", {}).get(key, rule.get("additionalProperties"))
    return child if isinstance(child, dict) else {}


def _restructure(raw: Any, rule: Rule) -> Any:
    """Normalise spellings, and parse the lists and mappings that `--data` and INI give as one line of text."""
    if isinstance(raw, dict):
        entries = ((normalise(key, rule.get("propertyNames", {})), item) for key, item in raw.items())
        return {key: _restructure(item, _child_rule(rule, key)) for key, item in entries}
    if isinstance(raw, list):
        return [_restructure(item, _child_rule(rule)) for item in raw]
    types = _types(rule)
    if is_null(raw) and types in (["array"], ["object"]):
        return [] if types == ["array"] else {}  # all its entries are commented out
    if is_null(raw):
        return raw
    if {"array", "object"} & set(types) and raw.startswith(("[", "{")):
        return _restructure(parse_yaml(str(raw), lambda _: raw.origin, lambda _: None), rule)
    raw = normalise(raw, rule)
    if "array" in types and not ("string" in types and re.search(rule.get("pattern", ""), raw)):
        item_rule = _child_rule(rule)
        return [normalise(Text(item, item, raw.origin), item_rule) for item in _split_list(raw, item_rule)]
    return raw


def _split_list(text: str, rule: Rule) -> list[str]:
    """Split a list of names at commas. Free text such as `numpy>=2,<3` is not split."""
    items = text.split(",") if rule.keys() & {"enum", "pattern"} else []
    return [item.strip() for item in items if item.strip() != ""] or [text.strip()]


def _coerce(raw: Any, rule: Rule) -> Any:
    if isinstance(raw, dict):
        return {str(key): _coerce(item, _child_rule(rule, key)) for key, item in raw.items()}
    if isinstance(raw, list):
        return [_coerce(item, _child_rule(rule)) for item in raw]
    if is_null(raw):
        return None
    types = _types(rule)
    if "boolean" in types and raw.lower() in _BOOLEANS:
        return _BOOLEANS[raw.lower()]
    if "integer" in types and re.fullmatch(r"-?[0-9]{1,18}", raw):
        return int(raw)
    if "number" in types and re.fullmatch(r"[0-9]{1,18}(\.[0-9]+)?", raw):
        return float(raw)
    return str(raw)


def _explain(error: ValidationError, name: str, raw: Any, origin: Origin) -> str:
    for step in error.absolute_path:
        if isinstance(raw, dict):
            origin = next(key.origin for key in raw if key == step)
            name += f".{step}"
        raw = raw[step]
        origin = getattr(raw, "origin", origin)
    if "propertyNames" in error.absolute_schema_path:
        origin = next(key.origin for key in raw if key == error.instance)
    rule: Rule = error.schema if isinstance(error.schema, dict) else {}
    found = {dict: "a mapping", list: "a list", type(None): "nothing"}.get(type(error.instance), repr(error.instance))
    found = re.sub(r"(?<=://).*@|(?<=')[^/]*:.*@", "***@", redact(found))  # a malformed URL has its password too
    if isinstance(error.instance, str) and (rule.get("writeOnly") or is_from_a_vault(raw)):
        found = "something else"
    hint = suggestion(error.instance, rule["enum"]) if isinstance(error.instance, str) and "enum" in rule else ""
    return f"{origin}: {name}: expected {' or '.join(expectations(rule))}, found {found}{hint}"


def expectations(rule: Rule) -> Iterator[str]:
    """Yield what a rule accepts, in words."""
    if "x-expected" in rule:
        yield rule["x-expected"]
    elif "enum" in rule:
        yield f"one of {', '.join(rule['enum'])}"
    else:
        low, high = rule.get("minimum"), rule.get("maximum")
        bounds = ("" if low is None else f" from {low}") + ("" if high is None else f" to {high}")
        yield from (_TYPE_NAMES[kind] + bounds for kind in _types(rule) if kind != "null")
