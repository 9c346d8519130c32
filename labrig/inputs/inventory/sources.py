"""Finds and reads an inventory's files and its `group_vars` and `host_vars`."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from labrig.errors import InputError, Origin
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
# Notepad adds `.txt` to the extension that the user typed.
_ANY_ENDING = re.compile(r"(?i)(\.(ya?ml|json))*(\.txt)?$")
_FROM_NOTEPAD = re.compile(r"(hosts|[^.].*\.(?:ya?ml|json|ini))\.txt")


def inventory_paths(site: Path, named: Sequence[str], config: AnsibleConfig, warnings: Warnings) -> list[Path]:
    if named := named or list(filter(None, os.environ.get("LABRIG_INVENTORY", "").split(","))):
        return [site / path for path in named]
    default, configured = site / "inventory", config.inventories()
    outside = (path for path in configured if not path.resolve().is_relative_to(default.resolve()))
    # Ansible's inventory may list every server of the lab, so only a repository that labrig shares adds hosts.
    is_shared = (site / SITE_FILE).exists() and not config.has_personal_inventory()
    if default.exists() and not is_shared and (ignored := next(outside, None)):
        if config.file and config.file.parent == site:
            warnings.note(f"{label(ignored)}: Ansible's inventory is not read, since the site has {label(default)}")
        return [default]
    return configured or [default]


def read_site_file(site: Path, vault: Vault, warnings: Warnings) -> Variables:
    """Return the variables of `labrig.site.yml`, which apply to all hosts and which Ansible does not read."""
    path = site / SITE_FILE
    return variables_of(read_document(path, vault).as_yaml(warnings.warn)) if os.path.lexists(path) else {}


def read_inventory(
    paths: Sequence[Path], vault: Vault, warnings: Warnings, ignores: Callable[[str], bool] = lambda _: False
) -> Inventory:
    """Read the inventories in order. `ignores` says which names in a folder to leave out."""
    inventory = Inventory()
    for path in paths:
        if os.path.exists(path):  # noqa: PTH110 (pathlib's raises for a long name)
            for file in _inventory_files(path, warnings, ignores):
                _read_hosts(file, inventory, vault, warnings)
        elif "," in path.name:  # `-i ws1,ws2` lists the hosts themselves
            for pattern in filter(None, map(str.strip, path.name.split(","))):
                inventory.add_hosts("all", pattern, {}, Origin("-i"))
        else:
            raise InputError(
                f"{label(path)}: no such inventory; run labrig in your site's folder, name an inventory with -i, "
                "or create a site here with `labrig init .`"
            )
    inventory.finish()
    return inventory


def read_document(file: Path, vault: Vault) -> Document:
    source, text = label(file), read_text(file)
    is_secret = is_encrypted(text)
    return Document(source, vault.decrypt(text, source) if is_secret else text, is_secret, vault.decrypt)


def _read_hosts(file: Path, inventory: Inventory, vault: Vault, warnings: Warnings) -> None:
    if _is_script(file):
        if not os.access(file, os.X_OK):
            raise InputError(f"{label(file)}: the inventory script is not executable; run `chmod +x` on it")
        scripts.read(file, inventory, vault.decrypt)
        return
    document = read_document(file, vault)
    if file.suffix.lower() in YAML_SUFFIXES or (not file.suffix and _OPENS_LIKE_YAML.match(document.text)):
        yaml_files.read(document, inventory, warnings.warn)
    else:
        ini_files.read(document, inventory, warnings.warn)


def _is_script(file: Path) -> bool:
    return read_bytes(file).startswith(b"#!/")


def _inventory_files(path: Path, warnings: Warnings, ignores: Callable[[str], bool]) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for child in _list_folder(path):
        # A script's helper modules lie beside the script.
        is_module = child.suffix == ".py" and child.is_file() and not _is_script(child)
        if not _NOT_INVENTORY.fullmatch(child.name) and not is_module and not ignores(child.name):
            yield from _inventory_files(child, warnings, ignores)
        elif meant := _FROM_NOTEPAD.fullmatch(child.name):
            warnings.warn(f"{label(child)}: not read; did you mean {meant[1]}?")


def _list_folder(folder: Path) -> list[Path]:
    """List a folder. An absent folder is empty, but a broken link, as to an unmounted share, is an error."""
    try:
        return sorted(folder.iterdir()) if os.path.lexists(folder) else []
    except OSError as error:
        raise InputError(f"{label(folder)}: cannot be read: {error.strerror}") from None


def read_variables(folder: Path, owners: Mapping[str, VariableSets], vault: Vault, warnings: Warnings) -> None:
    """Append to each group or host in `owners` its variables from `folder`, which may be none."""
    present = {path.name for path in _list_folder(folder)}
    unread = set(present)
    for name, owner in owners.items():
        variables: Variables = {}
        paths = [folder / f"{name}{suffix}" for suffix in ("", *YAML_SUFFIXES) if f"{name}{suffix}" in present]
        for hidden in paths[1:]:
            warnings.note(f"{label(hidden)}: not read, since {label(paths[0])} hides it")
        for file in _variable_files(paths[0]) if paths else ():
            variables.update(variables_of(read_document(file, vault).as_yaml(warnings.warn)))
        owner.files.append(variables)
        unread -= {path.name for path in paths}
    for normalise, warn in ((folded, warnings.warn), (_loose_name, warnings.note)) if unread else ():
        by_spelling = {normalise(name): name for name in owners}
        for file_name in sorted(unread):
            if meant := by_spelling.get(normalise(_ANY_ENDING.sub("", file_name))):
                warn(f"{label(folder / file_name)}: not read; did you mean {meant}.yml?")
                unread.remove(file_name)


def _loose_name(name: str) -> str:
    """Return a name in a form that is the same for `desk` and `desks`, and for `ws1` and `ws01.lab.example`.

    A file that matches only this loosely may belong to another inventory.
    """
    short = name if name[:1].isdigit() else name.partition(".")[0]
    return re.sub(r"(?<![0-9])0+(?=[0-9])", "", folded(short)).removesuffix("s")


def _variable_files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for child in _list_folder(path):
        if not child.name.startswith(".") and not child.name.endswith("~") and child.suffix in ("", *YAML_SUFFIXES):
            yield from _variable_files(child)
