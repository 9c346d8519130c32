"""Reads Ansible's configuration as Ansible does: from flags, then `ANSIBLE_*` variables, then one `ansible.cfg`."""

import configparser
import os
import re
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from labrig.errors import InputError, Origin
from labrig.inputs import schema
from labrig.inputs.passwords import PasswordSource
from labrig.inputs.reading import label, read_text
from labrig.inputs.values import Variables, literal_variable
from labrig.inputs.warnings import Warnings

_KEYS = schema.load_rules("ansible_config.yml")
_DEFAULT_FILES = (Path("~/.ansible.cfg"), Path("/etc/ansible/ansible.cfg"))
_LOGIN_PASSWORDS = {
    "ansible_password": ("SSH password", "ask_pass", "connection_password_file"),
    "ansible_become_password": ("sudo password", "ask_become_pass", "become_password_file"),
}


class _Value(NamedTuple):
    """A key's value. `name` is the key as the user wrote it, and a relative path starts at `folder`."""

    text: str
    name: str
    origin: Origin
    folder: Path


class AnsibleConfig:
    """Ansible's configuration. `flags` are the command line's values, by the names in ansible_config.yml."""

    def __init__(self, site: Path, flags: Mapping[str, Any], warnings: Warnings) -> None:
        self._site, self._flags = site, flags
        self.file = _find_file(site)
        self._parser = configparser.ConfigParser(inline_comment_prefixes=(";",), interpolation=None)
        try:
            self._parser.read_string(read_text(self.file) if self.file else "")
        except configparser.Error as error:
            line = getattr(error, "lineno", None) or getattr(error, "errors", [(1,)])[0][0]
            raise InputError(
                f"{label(self.file or site)}:{line}: expected `name = value` lines under [sections], each given once"
            ) from None
        for key, rule in _KEYS.items():
            if "instead" in rule and (value := self._value(key)):
                warnings.warn(f"{value.origin}: {value.name} is not supported; {rule['instead']}")

    def inventories(self) -> list[Path]:
        value = self._value("inventory")
        return [self._path(path, value.folder) for path in _items(value)] if value else []

    def has_personal_inventory(self) -> bool:
        """Return whether the inventory is named in a file for all of a user's or a machine's projects."""
        value = self._value("inventory")
        return bool(value and value.name == "inventory" and self.file in [file.expanduser() for file in _DEFAULT_FILES])

    def ignores(self, file_name: str) -> bool:
        """Return whether the configuration leaves out this file of an inventory's folder."""
        patterns = self._value("ignore_patterns")
        try:
            matches = any(re.search(pattern, file_name) for pattern in _items(patterns))
        except re.error as error:
            assert patterns
            raise InputError(f"{patterns.origin}: {patterns.name}: expected regular expressions: {error}") from None
        return matches or file_name.endswith(tuple(_items(self._value("ignore_extensions"))))

    def connection_defaults(self) -> Variables:
        """Return the connection variables that apply wherever the inventory sets none."""
        values = {rule["variable"]: self._value(key) for key, rule in _KEYS.items() if "variable" in rule}
        if key := values["ansible_private_key_file"]:
            values["ansible_private_key_file"] = key._replace(text=str(self._path(key.text, key.folder)))
        return {name: literal_variable(name, value.text, value.origin) for name, value in values.items() if value}

    def login_passwords(self) -> dict[str, PasswordSource]:
        """Return the source of each password that the configuration gives, by its connection variable."""
        sources = {}
        for variable, (title, ask, file) in _LOGIN_PASSWORDS.items():
            if self._is_on(ask):
                sources[variable] = PasswordSource(title)
            elif value := self._value(file):
                sources[variable] = PasswordSource(title, self._path(value.text, value.folder))
        return sources

    def vault_passwords(self) -> list[PasswordSource]:
        # Ansible takes the paths in vault ids from the working directory, wherever ansible.cfg is.
        ids = [*self._flags.get("vault_ids", ()), *_items(self._value("vault_identity_list"))]
        sources = [self._vault_id(text) for text in ids]
        files = [self._site / file for file in self._flags.get("vault_password_files", ())]
        if value := self._value("vault_password_file"):
            files.append(self._path(value.text, value.folder))
        sources += [PasswordSource("vault password", file) for file in files]
        return sources + [PasswordSource("vault password")] * self._is_on("ask_vault_pass")

    def _vault_id(self, text: str) -> PasswordSource:
        name, _, source = text.partition("@") if "@" in text else ("", "", text)
        file = None if source == "prompt" else self._path(source, self._site)
        return PasswordSource(f"vault password{f' ({name})' if name else ''}", file, name or "default")

    def _is_on(self, key: str) -> bool:
        value = self._value(key)
        return bool(value and value.text.lower() in ("true", "t", "yes", "y", "on", "1"))

    def _value(self, key: str) -> _Value | None:
        rule, flag = _KEYS[key], f"--{key.replace('_', '-')}"
        candidates = [_Value(str(self._flags.get(key) or ""), flag, Origin(flag), self._site)]
        for name in reversed(rule["env"]):
            candidates.append(_Value(os.environ.get(name, ""), name, Origin("the environment"), self._site))
        for section, name in (entry.split(".") for entry in reversed(rule["ini"]) if self.file):
            assert self.file
            text = _unquoted(self._parser.get(section, name, fallback=""))
            candidates.append(_Value(text, name, Origin(label(self.file)), self.file.parent))
        value = next((value for value in candidates if value.text), None)
        return value if value and value.text.lower() not in rule.get("usual", ()) else None

    def _path(self, text: str, folder: Path) -> Path:
        return _expanded(text.replace("{{CWD}}", str(self._site)), folder)


def _find_file(site: Path) -> Path | None:
    named = [_expanded(text, site) for text in [os.environ.get("ANSIBLE_CONFIG")] if text]
    candidates, local = [path / "ansible.cfg" if path.is_dir() else path for path in named], site / "ansible.cfg"
    if os.name == "nt" or not site.stat().st_mode & stat.S_IWOTH:
        candidates.append(local)
    elif local.exists() and not any(map(Path.is_file, candidates)):
        # Somebody else could have put the file there, and it can name scripts to run.
        raise InputError(
            f"{label(local)}: Ansible ignores this file, since anyone may write in its folder; "
            "run `chmod o-w` on the folder, or set ANSIBLE_CONFIG to the file's path"
        )
    return next((path for path in map(Path.expanduser, (*candidates, *_DEFAULT_FILES)) if path.is_file()), None)


def _items(value: _Value | None) -> list[str]:
    return [_unquoted(item.strip()) for item in value.text.split(",") if item.strip()] if value else []


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(r"""(["']).*\1""", text, re.DOTALL) else text


def _expanded(text: str, folder: Path) -> Path:
    return folder / os.path.expanduser(os.path.expandvars(text))  # noqa: PTH111 (pathlib's can raise)
