"""Finds and reads an inventory's files and its `group_vars` and `host_vars`."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from labrig.errors import InputError
from labrig.inputs.ansible_config import AnsibleConfig
from labrig.inputs.inventory import ini_files, scripts, yaml_files
from labrig.inputs.inventory.model import Inventory, VariableSets
from labrig.inputs.reading import Document, label, read_bytes, read_text
from labrig.inputs.spelling import folded
from labrig.inputs.values import Variables, variables_of
from labrig.inputs.vault import Vault, is_encrypted
from labrig.inputs.warnings import Warnings

SITE_FILE = "labrig.site.yml"
YAML_SUFFIXES = (".yml", ".yaml", ".json")
_NOT_INVENTORY = re.compile(
    r"\..*|group_vars|host_vars|vars_plugins|.*(~|\.(pyc|pyo|swp|bak|rpm|md|txt|rst|orig|cfg|retry))"
    r"|(?i:desktop\.ini|thumbs\.db)"
)
_OPENS_LIKE_YAML = re.compile(r"(?:[^\S\n]*(?:#.*)?\n)*[^\S\n]*(---|\{|[\w.-]+:\s)")
# Notepad adds its own to the one that was typed.
_ANY_ENDING = re.compile(r"(?i)(\.(ya?ml|json))*(\.txt)?$")
_FROM_NOTEPAD = re.compile(r"(hosts|[^.].*\.(?:ya?ml|json|ini))\.txt")


def inventory_paths(site: Path, named: Sequence[str], config: AnsibleConfig, warnings: Warnings) -> list[Path]:
    if named := named or list(filter(None, os.environ.get("LABRIG_INVENTORY", "").split(","))):
        return [site / path for path in named]
    own, configured = site / "inventory", config.inventories()
    # Ansible's inventory may hold every server that the lab has, so it never widens a site's own.
    if own.exists() and (outside := [it for it in configured if not it.resolve().is_relative_to(own.resolve())]):
        if config.file and config.file.parent == site:
            warnings.note(f"{label(outside[0])}: Ansible's inventory is not read, since the site has {label(own)}")
        return [own]
    return configured or [own]


def read_site_file(site: Path, vault: Vault, warnings: Warnings) -> Variables:
    """Variables for all hosts, in a file that Ansible does not read."""
    path = site / SITE_FILE
    return variables_of(read_document(path, vault).as_yaml(warnings.doubt)) if os.path.lexists(path) else {}


def read_inventory(paths: Sequence[Path], vault: Vault, warnings: Warnings) -> Inventory:
    inventory = Inventory()
    for path in paths:
        if not path.exists():
            raise InputError(f"{label(path)}: no such inventory; `labrig init .` writes a new site")
        for file in _inventory_files(path, warnings):
            _read_hosts(file, inventory, vault, warnings)
    inventory.finish()
    return inventory


def read_document(file: Path, vault: Vault) -> Document:
    source, text = label(file), read_text(file)
    is_secret = is_encrypted(text)
    return Document(source, vault.decrypt(text, source) if is_secret else text, is_secret, vault.decrypt)


def _read_hosts(file: Path, inventory: Inventory, vault: Vault, warnings: Warnings) -> None:
    if _is_script(file):
        scripts.read(file, inventory)
        return
    document = read_document(file, vault)
    if file.suffix.lower() in YAML_SUFFIXES or (not file.suffix and _OPENS_LIKE_YAML.match(document.text)):
        yaml_files.read(document, inventory, warnings.doubt)
    else:
        ini_files.read(document, inventory, warnings.doubt)


def _is_script(file: Path) -> bool:
    if not read_bytes(file).startswith(b"#!/"):
        return False
    if not os.access(file, os.X_OK):
        raise InputError(f"{label(file)}: the inventory script is not executable; run `chmod +x` on it")
    return True


def _inventory_files(path: Path, warnings: Warnings) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for entry in _entries(path):
        # A script's helper modules lie beside the script.
        is_module = entry.suffix == ".py" and entry.is_file() and not read_bytes(entry).startswith(b"#!/")
        if not _NOT_INVENTORY.fullmatch(entry.name) and not is_module:
            yield from _inventory_files(entry, warnings)
        elif meant := _FROM_NOTEPAD.fullmatch(entry.name):
            warnings.doubt(f"{label(entry)}: not read; did you mean {meant[1]}?")


def _entries(folder: Path) -> list[Path]:
    """A link that leads nowhere, as to a share that is not mounted, is an error. A folder that is absent is empty."""
    try:
        return sorted(folder.iterdir()) if os.path.lexists(folder) else []
    except OSError as error:
        raise InputError(f"{label(folder)}: cannot be read: {error.strerror}") from None


def read_variables(folder: Path, owners: Mapping[str, VariableSets], vault: Vault, warnings: Warnings) -> None:
    """Give each owner what `folder` holds for it, which may be nothing."""
    present = {entry.name for entry in _entries(folder)}
    unread = set(present)
    for name, owner in owners.items():
        variables: Variables = {}
        entries = [folder / f"{name}{end}" for end in ("", *YAML_SUFFIXES) if f"{name}{end}" in present]
        for hidden in entries[1:]:
            warnings.note(f"{label(hidden)}: not read, since {label(entries[0])} hides it")
        for file in _variable_files(entries[0]) if entries else ():
            variables.update(variables_of(read_document(file, vault).as_yaml(warnings.doubt)))
        owner.files.append(variables)
        unread -= {entry.name for entry in entries}
    for spelt, warn in ((folded, warnings.doubt), (_loosely, warnings.note)) if unread else ():
        by_spelling = {spelt(name): name for name in owners}
        for file_name in sorted(unread):
            if meant := by_spelling.get(spelt(_ANY_ENDING.sub("", file_name))):
                warn(f"{label(folder / file_name)}: not read; did you mean {meant}.yml?")
                unread.remove(file_name)


def _loosely(name: str) -> str:
    """The same for `desk` and `desks`, and for `ws1` and `ws01.lab.example`. Such a file may be another inventory's."""
    short = name if name[:1].isdigit() else name.partition(".")[0]
    return re.sub(r"(?<![0-9])0+(?=[0-9])", "", folded(short)).removesuffix("s")


def _variable_files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for entry in _entries(path):
        if not entry.name.startswith(".") and not entry.name.endswith("~") and entry.suffix in ("", *YAML_SUFFIXES):
            yield from _variable_files(entry)
