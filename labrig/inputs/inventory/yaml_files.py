"""Ansible's YAML inventory format."""

from collections.abc import Callable
from typing import Any

from labrig.errors import InputError
from labrig.inputs.inventory import scripts
from labrig.inputs.inventory.model import Inventory
from labrig.inputs.reading import Document, mapping
from labrig.inputs.values import Text, is_null, variables_of


def read(document: Document, inventory: Inventory, warn: Callable[[str], None]) -> None:
    groups = document.as_yaml(warn)
    if isinstance(plugin := groups.get("plugin"), Text) and not is_null(plugin):  # type: ignore[call-overload]
        raise InputError(
            f"{document.source}: labrig cannot run the inventory plugin {plugin}; save the hosts with "
            "`ansible-inventory --list --export --output hosts.json`, and name that file with -i or LABRIG_INVENTORY"
        )
    if scripts.META in groups:
        scripts.add_listing(groups, inventory)
        return
    for name, body in groups.items():
        _add_group(name, body, inventory)


def _add_group(name: Text, body: Any, inventory: Inventory) -> None:
    group = str(name)
    inventory.group(group)
    for section, content in mapping(body, name.origin, f"group {group}").items():
        if section not in ("hosts", "vars", "children"):
            raise InputError(f"{section.origin}: {section}: expected hosts, vars or children in group {group}")
        if isinstance(content, Text) and not is_null(content):
            content = {content: None}  # `hosts: ws1` is short for one entry
        members = mapping(content, section.origin, f"the {section} of {group}")
        if section == "vars":
            inventory.add_group_variables(group, variables_of(members))
            continue
        for member, value in members.items():
            if section == "children":
                inventory.add_child(group, str(member), member.origin)
                _add_group(member, value, inventory)
            else:
                variables = variables_of(mapping(value, member.origin, f"host {member}"))
                inventory.add_hosts(group, str(member), variables, member.origin)
