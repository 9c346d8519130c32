"""Picks labrig's settings out of a host's variables."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement

from labrig.credentials import learn_build_env, redact
from labrig.errors import InputError, Origin
from labrig.inputs import exposure, schema, spelling, templating
from labrig.inputs.patches import read_patch
from labrig.inputs.values import Variable, Variables, texts_in
from labrig.shared import url_tokens
from labrig.shared.paths import DEFAULT_ENVIRONMENT
from labrig.shared.redaction import HIDDEN

PREFIX = "labrig_"
PREFIX_ONLY = "labrig_prefix_only"
COMMAND_LINE = Origin("--data")
MEANS = (
    *("rollout_*", "build_*", "maintenance_window", "reboot", "keep_generations"),
    *("proxy_url", "no_proxy", "python_index_url", "python_mirror_url", "wheelhouse", "offline"),
)
"""Patterns for the settings that say how and when a stack arrives, and not which stack."""


@dataclass(frozen=True)
class Settings:
    """Checked values. `origins` has those that the user set."""

    values: Mapping[str, Any]
    origins: Mapping[str, Origin]

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def pinned(self, name: str) -> Any:
        """The value, or None where the choice is left to labrig."""
        return None if self.values[name] == "auto" else self.values[name]

    def environments(self) -> dict[str, Settings]:
        """The settings of each environment, the default one first."""
        found = {DEFAULT_ENVIRONMENT: self}
        for name, overrides in self["environments"].items():
            origins = dict.fromkeys(overrides or {}, self.origins["environments"])
            forced = {key: self[key] for key, origin in self.origins.items() if origin == COMMAND_LINE}
            found[name] = Settings({**self.values, **(overrides or {}), **forced}, {**origins, **self.origins})
        return found


class SettingsReader:
    def __init__(self, rules: Mapping[str, schema.Rule], site: Path) -> None:
        self.rules = rules
        self._site = site
        self._defaults = {name: rule["default"] for name, rule in rules.items()}
        self._converted: dict[Variable, Any] = {}
        # Matching is slow, and most hosts have variables of the same names.
        self._suggestion = cache(partial(schema.suggestion, known=[*rules, "prefix_only"]))

    def read(self, scope: Variables) -> Settings:
        chosen: Variables = {}
        # Later entries win: a prefixed name over a bare one, and the command line over both.
        ours = self.ours(scope.values(), scope)
        for name, variable in sorted(ours, key=lambda it: (it[1].origin == COMMAND_LINE, it[0] != it[1].name)):
            chosen[name] = variable
        values = {name: self.convert(name, variable, scope) for name, variable in chosen.items()}
        return Settings(self._defaults | values, {name: variable.origin for name, variable in chosen.items()})

    def ours(self, variables: Iterable[Variable], scope: Variables) -> Iterator[tuple[str, Variable]]:
        """Those of `variables` that are settings, each with the setting's name."""
        prefix_only = self.prefix_only(scope)
        for variable in variables:
            name = variable.name.removeprefix(PREFIX)
            if name in self.rules and (name != variable.name or not prefix_only or variable.origin == COMMAND_LINE):
                yield name, variable

    def prefix_only(self, scope: Variables) -> bool:
        if not (switch := scope.get(PREFIX_ONLY)):
            return False
        return bool(schema.convert(PREFIX_ONLY, templating.render(switch, scope), {"type": "boolean"}, switch.origin))

    def convert(self, name: str, variable: Variable, scope: Variables) -> Any:
        if variable in self._converted:
            return self._converted[variable]
        typed, secrets = templating.render_with_secrets(variable, scope)
        for text in texts_in(typed):
            url_tokens.learn(text, secrets.get(text, ()))
        try:
            value = schema.convert(variable.name, typed, self.rules[name], variable.origin)
            self._protect_secrets(name, value, secrets, f"{variable.origin}: {variable.name}")
            value = self._meaning(name, value, f"{variable.origin}: {variable.name}")
        except InputError as error:
            messages = (_without_vault_values(message, typed) for message in error.messages)
            raise type(error)(*messages, *spelling.caveats(variable)) from None
        if not variable.is_template:
            self._converted[variable] = value
        return value

    def near_miss(self, variable: Variable, prefix_only: bool) -> str | None:
        """A warning, if the variable looks like a misspelt setting."""
        name = variable.name.removeprefix(PREFIX)
        prefixed = name != variable.name
        if name != name.lower() and name.lower().startswith("ansible_"):
            return f"{variable.origin}: {name} is not read; did you mean {name.lower()}?"
        if name in self.rules or variable.name == PREFIX_ONLY or (prefix_only and not prefixed):
            return None
        hint = self._suggestion(name.replace("-", "_"), cutoff=0.6 if prefixed else 0.88)
        return f"{variable.origin}: {redact(variable.name)} is not a setting{hint}" if hint or prefixed else None

    def _protect_secrets(self, name: str, value: Any, secrets: templating.Secrets, where: str) -> None:
        """Refuse a secret that a host's users would see, and learn what must be hidden in the logs of builds."""
        rule = self.rules[name]
        if remedy := rule.get("x-public"):
            exposure.check_public(value, secrets, remedy, where)
        if rule.get("x-repository") and value:
            exposure.check_paths([value], "the package manager", where)
        if rule.get("x-git") and value:
            exposure.check_paths(exposure.git_urls([value]), "git", where)
        if rule.get("x-sources"):
            exposure.check_paths(exposure.git_urls(_sources_in(value)), "git", where)
        if rule.get("x-requirements"):
            exposure.check_paths((requirement for requirement in value if "git+" in requirement), "git", where)
        if name.endswith("_build_env"):
            learn_build_env(value, [secret for text in value.values() for secret in secrets.get(text, ())])
        for environment, overrides in value.items() if name == "environments" else ():
            for key, override in (overrides or {}).items():
                self._protect_secrets(key, override, secrets, f"{where}.{environment}.{key}")

    def _meaning(self, name: str, value: Any, where: str) -> Any:
        """Check what a schema cannot say, and read the patches that are named."""
        if self.rules[name].get("x-path") and value and is_path(value):
            value = _as_it_exists(self._site, value)
            self._check_exists(value, where)
        for location in filter(is_path, _sources_in(value)) if self.rules[name].get("x-sources") else ():
            self._check_exists(location, where)
        if name == "wheelhouse" and value and not local_path(self._site, value).is_dir():
            raise InputError(f"{where}: expected a folder on the controller, found {value!r}")
        if name == "build_cache" and value and local_path(self._site, value).is_file():
            raise InputError(f"{where}: expected a folder on the controller, found the file {value!r}")
        if self.rules[name].get("x-patches"):
            entries = [entry if isinstance(entry, dict) else {"src": entry} for entry in value]
            try:
                return [read_patch(local_path(self._site, entry["src"]), entry) for entry in entries]
            except ValueError as error:
                raise InputError(f"{where}: expected {error}") from None
        if self.rules[name].get("x-requirements"):
            for requirement in value:
                try:
                    Requirement(requirement)
                except InvalidRequirement:
                    raise InputError(
                        f"{where}: expected a requirement such as numpy>=2, found {requirement!r}"
                    ) from None
        if name == "environments":
            return {
                own: {key: self._meaning(key, it, f"{where}.{own}.{key}") for key, it in (overrides or {}).items()}
                for own, overrides in value.items()
            }
        return value

    def _check_exists(self, path: str, where: str) -> None:
        if not os.path.exists(local_path(self._site, path)):  # noqa: PTH110 (pathlib's raises for a long name)
            raise InputError(f"{where}: expected a path on the controller, but {path} does not exist in {self._site}")


def _without_vault_values(message: str, typed: Any) -> str:
    where, colon, rest = message.partition(": expected ")
    for text in (it for it in texts_in(typed) if it and it.origin.is_encrypted):
        rest = re.sub(rf"{re.escape(repr(str(text)))}|(?<=but ){re.escape(text)}(?= )", HIDDEN, rest)
    return where + colon + rest


def _sources_in(entries: Any) -> Iterator[str]:
    """An entry is a mapping with perhaps a `source`, or a source, or a plain name."""
    for entry in entries.values() if isinstance(entries, dict) else entries:
        if isinstance(entry, dict):
            yield from filter(None, [entry.get("source")])
        elif not re.fullmatch(r"[\w-]+", entry):
            yield entry


def is_path(location: str) -> bool:
    return "://" not in location and not location.startswith("git@")


def local_path(site: Path, path: str) -> Path:
    return _expanded(site, _as_it_exists(site, path))


def _as_it_exists(site: Path, path: str) -> str:
    """A site that was written on Windows has backslashes, which elsewhere are letters like any other."""
    if "\\" not in path:
        return path
    return next((it for it in (path, path.replace("\\", "/")) if os.path.lexists(_expanded(site, it))), path)


def _expanded(site: Path, path: str) -> Path:
    return site / os.path.expanduser(path)  # noqa: PTH111 (pathlib's raises for an unknown user)
