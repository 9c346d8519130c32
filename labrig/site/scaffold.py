"""Writes the files of a new site, for `labrig init`."""

import re
from pathlib import Path

from labrig.component.loader import load_tasks
from labrig.errors import InputError
from labrig.inputs import editor_schema, site_ids
from labrig.inputs.inventory.sources import SITE_FILE, YAML_SUFFIXES
from labrig.inputs.schema import settings_schema
from labrig.inputs.settings import PREFIX, PREFIX_ONLY
from labrig.resources import FILES

_ANSIBLE_FILES = ("ansible.cfg", "roles", "playbooks", "site.yml", "hosts", "hosts.ini", "hosts.yml", "inventories")
_INVENTORY_FILES = ("inventory", "inventory.ini", "inventory.yml", "group_vars", "host_vars")
_SETTINGS_FILE = "group_vars/all.yml"
_FOR_ANSIBLE_REPOSITORY = f"""
## Other roles share the inventory, so labrig reads only the variables whose names start with {PREFIX}.
## Ansible does not read this file, and the inventory's variables override it.
{PREFIX_ONLY}: true

"""


def site_files(root: Path) -> dict[str, str]:
    starter = FILES / "site"
    files = {
        path.relative_to(starter).as_posix().removesuffix(".in"): path.read_text(encoding="utf-8")
        for path in sorted([*starter.glob("*.py"), *starter.rglob("*.in")])
    }
    if not _is_site(root):  # a site that has been deployed may have clones, which must get the same id
        files[site_ids.FILE] = site_ids.text_of()
    tasks = load_tasks(root)
    files[editor_schema.FILE] = editor_schema.text_of(settings_schema(tasks.components, tasks.settings))
    if _is_ansible_repository(root):
        files[SITE_FILE] = _for_ansible_repository(files.pop(_SETTINGS_FILE))
        return {name: text for name, text in files.items() if not name.startswith("inventory/")}
    return files


def _for_ansible_repository(settings: str) -> str:
    """Return the starting settings with prefixed names, for a file in the site's top folder."""
    heading, _, examples = settings.partition("\n\n")
    examples = re.sub(r"(?m)^# (?=\w+:)", f"# {PREFIX}", examples)
    return f"{heading.replace('=../', '=./')}\n{_FOR_ANSIBLE_REPOSITORY}{examples}"


def _is_ansible_repository(root: Path) -> bool:
    """Return whether settings need the prefix. An existing site keeps bare names, or it would lose its settings."""
    has_hosts = any((root / name).exists() for name in (*_ANSIBLE_FILES, *_INVENTORY_FILES))
    return (root / SITE_FILE).exists() or (has_hosts and not _is_site(root))


def _is_site(root: Path) -> bool:
    return (root / "labrig.lock").exists() or _calls_labrig(root / "inventory.py")


def _calls_labrig(file: Path) -> bool:
    return file.is_file() and b"labrig" in file.read_bytes()


def entry_files(root: Path) -> list[Path]:
    """Return a site's inventory.py and deploy.py, or nothing if the folder is no site.

    An Ansible repository can have scripts of these names, and labrig's own files then serve.
    """
    if not (_is_site(root) or (root / SITE_FILE).exists()):
        return []
    return [Path(name) if _is_entry(root, name) else FILES / "site" / name for name in ("inventory.py", "deploy.py")]


def _is_entry(root: Path, name: str) -> bool:
    return _calls_labrig(root / name) or ((root / name).is_file() and not (root / SITE_FILE).exists())


def write_site(root: Path) -> dict[str, bool]:
    """Write the missing files, and return whether each file was written. Only the schema is ever replaced."""
    written = {}
    try:
        for name, text in site_files(root).items():
            path = root / name
            written[name] = _is_outdated_schema(path, text) or not _is_taken(root, name)
            if written[name]:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{error.filename}: cannot write the site: {error.strerror}") from None
    return written


def _is_outdated_schema(path: Path, text: str) -> bool:
    if path.name != editor_schema.FILE or not path.is_file():
        return False
    present = path.read_text(encoding="utf-8", errors="replace")
    return editor_schema.COMMENT in present and present != text


def _is_taken(root: Path, name: str) -> bool:
    path = root / name
    # Beside somebody's inventory, our example would add localhost to their fleet.
    if name.startswith("inventory/"):
        has_ansible_files = any((root / marker).exists() for marker in _ANSIBLE_FILES)
        return path.parent.is_file() or any(path.parent.glob("*")) or has_ansible_files
    # Of one group's files only the first is read, so ours could hide theirs.
    if name.startswith("group_vars/"):
        return any(path.with_suffix(suffix).exists() for suffix in ("", *YAML_SUFFIXES))
    return path.exists()
