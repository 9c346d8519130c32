"""Hosts and groups, and the order in which their variables apply, as in Ansible."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

from labrig.errors import InputError, Origin
from labrig.inputs import bounds
from labrig.inputs.inventory import ranges
from labrig.inputs.values import Variables


@dataclass
class VariableSets:
    """The variables of one group or host: from the inventory itself, and from each variables folder."""

    inline: Variables = field(default_factory=dict)
    files: list[Variables] = field(default_factory=list)

    def merged(self) -> Variables:
        return _merge([self.inline, *self.files])


@dataclass
class Group(VariableSets):
    hosts: dict[str, None] = field(default_factory=dict)
    children: dict[str, None] = field(default_factory=dict)
    parents: set[str] = field(default_factory=set)
    priority: int = 1


@dataclass
class Host(VariableSets):
    groups: set[str] = field(default_factory=set)


class Inventory:
    def __init__(self) -> None:
        self.hosts: dict[str, Host] = {}
        self.groups: dict[str, Group] = {"all": Group()}
        self._depths: dict[str, int] = {}
        self._child_origins: dict[tuple[str, str], Origin] = {}
        self._value_count = 0
        self.add_child("all", "ungrouped", Origin("inventory"))

    def group(self, name: str) -> Group:
        return self.groups.setdefault(name, Group())

    def add_hosts(self, group: str, pattern: str, variables: Variables, origin: Origin) -> list[str]:
        """Add a pattern's hosts and return their names. As in Ansible, a port counts only at a host's first mention."""
        names, port = ranges.expand(pattern, origin)
        self._value_count += len(names) * (1 + len(variables))
        if self._value_count > bounds.VALUES:
            raise bounds.TooLarge(f"{origin}: expected at most {bounds.VALUES:,} values, with ranges written out")
        for name in names:
            self._add_host(group, name, variables if name in self.hosts else port | variables)
        if len(self.hosts) > bounds.HOSTS:
            raise bounds.TooLarge(f"{origin}: expected at most {bounds.HOSTS:,} hosts")
        return names

    def _add_host(self, group: str, name: str, variables: Variables) -> None:
        host = self.hosts.setdefault(name, Host())
        host.inline.update(variables)
        if group != "all":
            host.groups.add(group)
            self.group(group).hosts[name] = None

    def add_child(self, parent: str, child: str, origin: Origin) -> None:
        if child == "all":
            raise InputError(f"{origin}: the groups form a cycle: all -> {parent} -> all")
        self.group(child).parents.add(parent)
        self.group(parent).children[child] = None
        self._child_origins.setdefault((parent, child), origin)

    def add_group_variables(self, name: str, variables: Variables) -> None:
        if priority := variables.pop("ansible_group_priority", None):
            try:
                self.group(name).priority = int(priority.value)
            except (TypeError, ValueError, OverflowError):
                raise InputError(f"{priority.origin}: {priority.name}: expected a whole number") from None
        self.group(name).inline.update(variables)

    def finish(self) -> None:
        """Put parentless groups under `all` and groupless hosts in `ungrouped`, once every source is read."""
        for name, group in self.groups.items():
            if name != "all" and not group.parents:
                self.add_child("all", name, Origin("inventory"))
        for name, host in self.hosts.items():
            if not host.groups:
                self._add_host("ungrouped", name, {})
            elif len(host.groups) > 1:
                host.groups.discard("ungrouped")
                self.groups["ungrouped"].hosts.pop(name, None)
        self._measure_depths()

    def groups_of(self, host: str) -> list[str]:
        """Return the host's groups besides `all`, from lowest precedence to highest."""
        names = self._with_ancestors(self.hosts[host].groups) - {"all"}
        return sorted(names, key=lambda name: (self._depths[name], self.groups[name].priority, name))

    def members(self) -> dict[str, list[str]]:
        """Return each group's hosts, including the hosts of its children."""
        members: dict[str, list[str]] = {name: [] for name in self.groups}
        for host in self.hosts:
            for name in ("all", *self.groups_of(host)):
                members[name].append(host)
        return members

    def hosts_by_position(self, group: str) -> list[str]:
        """Return a group's hosts as Ansible's `group[0]` counts them: its own, then its children's, level by level."""
        groups, seen = [group], {group}
        for name in groups:
            groups += [child for child in self.groups[name].children if child not in seen]
            seen.update(self.groups[name].children)
        return list({host: None for name in groups for host in self.groups[name].hosts})

    def variables_of(self, host: str) -> Variables:
        all_group, groups = self.groups["all"], [self.groups[name] for name in self.groups_of(host)]
        layers = [all_group.inline, *(group.inline for group in groups), *all_group.files]
        # Every file beside the inventory has lower precedence than every file at the top of the site.
        for folder in zip(*(group.files for group in groups), strict=True):
            layers += folder
        return _merge([*layers, self.hosts[host].merged()])

    def ansible_listing(self, hosts: Iterable[str]) -> dict[str, Any]:
        """Return the document that `ansible-inventory --list` prints, without its secrets."""
        values = {host: {name: var.shown for name, var in self.variables_of(host).items()} for host in hosts}
        listing: dict[str, Any] = {"_meta": {"hostvars": {host: shown for host, shown in values.items() if shown}}}
        for name, group in self.groups.items():
            members = {"children": list(group.children), "hosts": [host for host in group.hosts if host in values]}
            if any(members.values()):
                listing[name] = {key: names for key, names in members.items() if names}
        return listing

    def _with_ancestors(self, names: Iterable[str]) -> set[str]:
        found, waiting = set(), list(names)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting.extend(self.groups[name].parents)
        return found

    def _measure_depths(self) -> None:
        parents = {name: sorted(group.parents) for name, group in self.groups.items()}
        try:
            for name in TopologicalSorter(parents).static_order():
                deepest = max(parents[name], key=self._depths.__getitem__, default=None)
                self._depths[name] = 0 if deepest is None else self._depths[deepest] + 1
                if deepest is not None and self._depths[name] > bounds.DEPTH:
                    where = f"{self._child_origins[deepest, name]}: {name}"
                    raise bounds.TooLarge(f"{where}: expected at most {bounds.DEPTH} levels of groups")
        except CycleError as error:
            cycle = error.args[1]
            links = set(pairwise(cycle))
            closing = next(origin for link, origin in reversed(self._child_origins.items()) if link in links)
            raise InputError(f"{closing}: the groups form a cycle: {' -> '.join(cycle)}") from None


def _merge(layers: Iterable[Variables]) -> Variables:
    return {name: variable for layer in layers for name, variable in layer.items()}
