"""The settings that every component has, named after it."""

import re
from collections.abc import Collection
from typing import Any

_OPTIONAL_TEXT: dict[str, Any] = {"type": ["string", "null"], "default": None}
_LIST: dict[str, Any] = {"type": "array", "items": {"type": "string"}, "default": []}
_PATCHES: dict[str, Any] = {
    "type": "array",
    "items": {
        "type": ["string", "object"],
        "properties": {name: {"type": "string", "minLength": 1} for name in ("src", "dest", "versions")},
        "required": ["src"],
        "additionalProperties": False,
        "x-expected": "a diff's path, or a mapping with `src` and perhaps `dest` and `versions`",
    },
    "default": [],
    "x-patches": True,
}
_RULES: dict[str, dict[str, Any]] = {
    "version": {"description": "The version of {}.", "type": "string", "minLength": 1, "default": "auto"},
    "source": {"description": "Install {} from this git URL, archive URL or path.", "x-path": True, **_OPTIONAL_TEXT},
    "ref": {"description": "The branch, tag or commit of {}. The lock records the commit.", **_OPTIONAL_TEXT},
    "build_env": {
        "description": "Environment variables for the build of {}.",
        "type": "object",
        "properties": {"MAX_JOBS": {"type": "string", "pattern": "^[1-9][0-9]*$", "x-expected": "a number of jobs"}},
        "additionalProperties": {"type": "string"},
        "default": {},
    },
    "build_args": {
        "description": "Extra arguments for the build of {}. They go to CMake, or else to `uv build`.",
        "x-public": "put the secret in the component's _build_env, which stays private",
        **_LIST,
    },
    "build_requires": {"description": "Extra Python packages for the build of {}.", "x-requirements": True, **_LIST},
    "patches": {"description": "Patches to the source of {}. A patched library must be compiled.", **_PATCHES},
    "installed_patches": {"description": "Patches to the installed files of {}.", **_PATCHES},
}
ALL_SETTINGS = tuple(_RULES)


def prefix_of(component: str) -> str:
    return re.sub(r"\W", "_", component)


def component_settings(name: str, supported: Collection[str]) -> dict[str, dict[str, Any]]:
    """Return a component's settings. An unsupported one is an error, since ignoring it installs the wrong thing."""
    marks = {"source": {"x-git": "ref" in supported}}
    refused = {"x-reserved": True, "x-expected": f"nothing, because {name} does not support this setting"}
    return {
        f"{prefix_of(name)}_{suffix}": (
            rule | {"description": rule["description"].format(name), "x-component": name} | marks.get(suffix, {})
            if suffix in supported
            else {"type": rule["type"], "const": rule["default"], "default": rule["default"], **refused}
        )
        for suffix, rule in _RULES.items()
    }


def setting_descriptions() -> dict[str, str]:
    """Return the description of each per-component setting."""
    return {suffix: rule["description"].format("the component") for suffix, rule in _RULES.items()}


def adopt_setting(application: str) -> str:
    return f"{prefix_of(application)}_adopt"
