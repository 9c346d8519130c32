"""Inventory scripts, and the JSON that they and `ansible-inventory --list` print."""

import json
import subprocess
from pathlib import Path
from typing import Any

from labrig.errors import InputError, Origin
from labrig.inputs.inventory.model import Inventory
from labrig.inputs.reading import Decrypt, label, mapping, parse_yaml
from labrig.inputs.values import Text, variables_of

META = "_meta"


def read(script: Path, inventory: Inventory, decrypt: Decrypt) -> None:
    listing = _output_of(script, decrypt, "--list")
    hosts = add_listing(listing, inventory)
    if META not in listing:
        for host in hosts:
            inventory.hosts[host].inline.update(variables_of(_output_of(script, decrypt, "--host", host)))


def add_listing(listing: dict[Text, Any], inventory: Inventory) -> list[str]:
    """Add a listing's groups and hosts to the inventory, and return the hosts' names."""
    hosts: dict[str, None] = {}
    hostvars: dict[Text, Any] = {}
    for name, body in listing.items():
        if name == META:
            hostvars = mapping(mapping(body, name.origin, META).get("hostvars"), name.origin, "hostvars")
            continue
        group = mapping({"hosts": body} if isinstance(body, list) else body, name.origin, str(name))
        inventory.group(str(name))
        inventory.add_group_variables(str(name), variables_of(mapping(group.get("vars"), name.origin, "vars")))
        for child in _names(group.get("children", []), name):
            inventory.add_child(str(name), child, name.origin)
        for host in _names(group.get("hosts", []), name):
            hosts.update(dict.fromkeys(inventory.add_hosts(str(name), host, {}, name.origin)))
    for name, body in hostvars.items():
        if name in hosts:
            inventory.hosts[name].inline.update(variables_of(mapping(body, name.origin, f"host {name}")))
    return list(hosts)


def _names(listed: Any, group: Text) -> list[str]:
    if not isinstance(listed, list) or not all(isinstance(name, Text) for name in listed):
        raise InputError(f"{group.origin}: expected the hosts and the children of {group} to be lists of names")
    return list(map(str, listed))


def _output_of(script: Path, decrypt: Decrypt, *arguments: str) -> dict[Text, Any]:
    origin = Origin(label(script))
    try:
        document = json.loads(subprocess.run([script, *arguments], stdout=subprocess.PIPE, check=True).stdout)
    except (OSError, subprocess.CalledProcessError) as error:
        raise InputError(f"{origin}: the inventory script failed: {error}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{origin}: expected the inventory script to print JSON for {arguments[0]}") from None
    # JSON is YAML too, and that reader enforces the size limits and gives each value its origin.
    raw = parse_yaml(json.dumps(document, ensure_ascii=False), lambda _: origin, lambda _: None, decrypt)
    return mapping(raw, origin, "the script's output")
