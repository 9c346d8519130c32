"""Turns the settings' schema into the JSON Schema that editors use for completion and tooltips.

labrig converts what a user wrote before checking it: `3.12` is text, `yes` is true, and a lone name is a list. An
editor checks the YAML as written, so this schema suggests values and refuses none. `labrig check` does the checking.
"""

import json
from typing import Any

from labrig.inputs.schema import Rule, expectations
from labrig.inputs.settings import PREFIX

FILE = "labrig.schema.json"
COMMENT = "Written by `labrig init`, which replaces this file."


def text_of(schema: Rule) -> str:
    rules = {name: rule for name, rule in schema["properties"].items() if not rule.get("x-reserved")}
    references = {name: {"$ref": f"#/definitions/{name}"} for name in rules}
    definitions = {name: _for_editors(rule) for name, rule in rules.items() if name != "environments"}
    overrides = {name: references[name] for name, rule in rules.items() if not rule.get("x-host-wide")}
    definitions["environments"] = _for_editors(rules["environments"] | {"additionalProperties": None})
    definitions["environments"]["additionalProperties"] = {"properties": overrides}
    document = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "$comment": COMMENT,
        "title": "labrig's settings",
        "properties": references | {PREFIX + name: reference for name, reference in references.items()},
        "definitions": definitions,
    }
    return json.dumps(document, indent=1) + "\n"


def _for_editors(rule: Rule) -> dict[str, Any]:
    result = {key: rule[key] for key in ("default",) if key in rule}
    if "description" in rule:
        result["description"] = f"{rule['description']}\n\nAccepts {' or '.join(expectations(rule))}."
    if values := rule.get("enum", [True, False] if "boolean" in rule.get("type", ()) else []):
        result["examples"] = values
    for key in ("items", "additionalProperties"):
        if isinstance(rule.get(key), dict) and (child := _for_editors(rule[key])):
            result[key] = child
    if "properties" in rule:
        result["properties"] = {name: _for_editors(child) for name, child in rule["properties"].items()}
    return result
