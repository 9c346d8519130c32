"""The inventories and the vault password file that Ansible's own configuration names."""

import configparser
import os
from pathlib import Path

from labrig.errors import InputError
from labrig.inputs.reading import label, read_text

_DEFAULT_FILES = (Path("~/.ansible.cfg"), Path("/etc/ansible/ansible.cfg"))


class AnsibleConfig:
    """Ansible's settings, read as Ansible does: from `ANSIBLE_*` variables, then from the first `ansible.cfg`."""

    def __init__(self, site: Path) -> None:
        self._site = site
        named = _path(os.environ.get("ANSIBLE_CONFIG", ""), site)
        candidates = (named, named / "ansible.cfg", site / "ansible.cfg", *_DEFAULT_FILES)
        self.file = next((path for path in map(Path.expanduser, candidates) if path.is_file()), None)
        self._parser = configparser.ConfigParser(inline_comment_prefixes=(";",), interpolation=None)
        try:
            self._parser.read_string(read_text(self.file) if self.file else "")
        except configparser.Error as error:
            line = getattr(error, "lineno", None) or getattr(error, "errors", [(1,)])[0][0]
            raise InputError(
                f"{label(self.file or site)}:{line}: expected `name = value` lines under [sections], each given once"
            ) from None

    def inventories(self) -> list[Path]:
        text, folder = self._setting("inventory")
        return [_path(path.strip(), folder) for path in text.split(",") if path.strip()]

    def vault_password_files(self) -> list[Path]:
        text, folder = self._setting("vault_password_file")
        return [_path(text, folder)] if text else []

    def _setting(self, name: str) -> tuple[str, Path]:
        """Return a setting's value, and the folder that its paths are relative to."""
        if text := os.environ.get(f"ANSIBLE_{name.upper()}"):
            return text, self._site
        return self._parser.get("defaults", name, fallback=""), self.file.parent if self.file else self._site


def _path(text: str, folder: Path) -> Path:
    return folder / os.path.expanduser(os.path.expandvars(text.strip("'\"")))  # noqa: PTH111 (pathlib's can raise)
