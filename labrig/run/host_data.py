"""Gives a site's own pyinfra code the inventory's variables and the settings, as `host.data`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from labrig.errors import InputError
from labrig.inputs import templating
from labrig.inputs.settings import PREFIX, Settings
from labrig.inputs.values import Text, Variables
from labrig.site.site import Site


class HostVariables(Mapping[str, Any]):
    """A host's variables and settings. A variable is rendered or decrypted only when it is read.

    `detected` are the host's detected groups. A setting is there under its name, and with `labrig_` before its name.
    """

    def __init__(self, site: Site, host: str, detected: Sequence[str] = ()) -> None:
        self._site, self._host, self._detected = site, host, detected

    @cached_property
    def _variables(self) -> Variables:
        return self._site.variables(self._host, self._detected)

    @cached_property
    def _settings(self) -> Settings:
        return self._site.settings(self._host, self._detected)

    def settings_among(self, assignments: Sequence[str]) -> dict[str, Any]:
        """Return the settings that some `NAME=VALUE` arguments name."""
        names = (assignment.partition("=")[0] for assignment in assignments)
        return {name: self[name] for name in names if name.removeprefix(PREFIX) in self._site.schema["properties"]}

    def __getitem__(self, name: str) -> Any:
        if name.startswith("_"):  # pyinfra would take such a name for an argument of every operation
            raise KeyError(name)
        setting, variables = name.removeprefix(PREFIX), self._variables
        is_another_roles = name == setting and name in variables and not self._site.uses_bare_names(variables)
        if setting in self._site.schema["properties"] and not is_another_roles:
            return self._settings[setting]
        return _as_ansible_has_it(templating.render(variables[name], variables))

    def __iter__(self) -> Iterator[str]:
        """Yield the names that can be read. Another role's variable may need Ansible's facts, or another password."""
        for name in {**self._settings.values, **self._variables}:
            with suppress(InputError):
                if name in self:
                    yield name

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _as_ansible_has_it(raw: Any) -> Any:
    if isinstance(raw, dict):
        return {_as_ansible_has_it(key): _as_ansible_has_it(item) for key, item in raw.items()}
    if isinstance(raw, list):
        return list(map(_as_ansible_has_it, raw))
    if isinstance(raw, Text):
        return str(raw) if raw.tag == "!unsafe" else raw.parsed
    return raw
