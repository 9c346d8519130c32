"""Ansible's host patterns, for `--limit` and for the settings that name hosts."""

import fnmatch
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from labrig.errors import InputError
from labrig.inputs.inventory.model import Inventory
from labrig.inputs.reading import read_text

_BETWEEN_COLONS = re.compile(r"(?:\[[^\]]*\]|[^\s:])+")
_SUBSCRIPT = re.compile(r"(?P<name>[^~].*)\[(?:(?P<index>-?\d{1,9})|(?P<first>\d{1,9})[:-](?P<last>\d{0,9}))\]")


def select(inventory: Inventory, limits: Sequence[str], detected: Collection[str], where: str) -> list[str]:
    """Return the hosts that `limits` match together, in the inventory's order. Without a limit, return all hosts.

    Ansible only warns of a pattern that matches nothing. Here that is an error, since a mistyped `!ws1` would
    otherwise deploy to the host that was to be left out.
    """
    if not limits:
        return list(inventory.hosts)
    matcher = _Matcher(inventory, detected, where)
    patterns = [pattern for limit in limits for pattern in _patterns_in(limit, inventory, where)]
    added = [pattern for pattern in patterns if not pattern.startswith(("&", "!"))] or ["all"]
    chosen = {host for name in added for host in ([name] if name in inventory.hosts else matcher.hosts(name))}
    for pattern in patterns:
        if pattern.startswith("&"):
            chosen.intersection_update(matcher.hosts(pattern[1:]))
        elif pattern.startswith("!"):
            chosen.difference_update(matcher.hosts(pattern[1:]))
    if not chosen:
        raise InputError(
            f"{where}: {','.join(limits)!r} matches no host of the inventory; "
            "run `labrig inventory` to list the hosts and groups"
        )
    return [host for host in inventory.hosts if host in chosen]


def _patterns_in(limit: str, inventory: Inventory, where: str) -> Iterator[str]:
    is_name = limit in inventory.hosts or limit in inventory.groups  # as an IPv6 address, it may have colons
    parts = limit.split(",") if "," in limit or is_name else _BETWEEN_COLONS.findall(limit)
    for part in [part.strip() for part in parts if part.strip()] or [limit]:
        if not part.startswith("@"):
            yield part
        elif lines := [line.strip() for line in read_text(Path(part[1:])).splitlines() if line.strip()]:
            yield from lines
        else:
            raise InputError(f"{where}: {part[1:]} is empty; expected a host or a pattern on each line")


class _Matcher:
    def __init__(self, inventory: Inventory, detected: Collection[str], where: str) -> None:
        self._inventory, self._detected, self._where = inventory, detected, where

    def hosts(self, pattern: str) -> list[str]:
        subscript = _SUBSCRIPT.fullmatch(pattern)
        name = subscript["name"] if subscript else pattern
        groups = self._matching(self._inventory.groups, name)
        hosts = [host for group in groups for host in self._inventory.hosts_by_position(group)]
        if not groups or name.startswith("~") or not set(name).isdisjoint(".*?["):
            hosts += self._matching(self._inventory.hosts, name)
        if not hosts and name in self._detected:
            raise InputError(
                f"{self._where}: {name} is a detected group, whose hosts are known only after connecting; "
                "expected a host or a group of the inventory"
            )
        if subscript:
            return self._subscripted(subscript, hosts)
        if not hosts and not groups:
            raise InputError(
                f"{self._where}: {pattern!r} matches no host of the inventory; "
                "run `labrig inventory` to list the hosts and groups"
            )
        return hosts

    def _subscripted(self, subscript: re.Match[str], hosts: list[str]) -> list[str]:
        if subscript["index"]:
            found = hosts[int(subscript["index"]) :][:1] if int(subscript["index"]) >= -len(hosts) else []
        else:
            found = hosts[int(subscript["first"]) : int(subscript["last"] or len(hosts)) + 1]
        if not found:
            raise InputError(
                f"{self._where}: {subscript[0]!r} matches no host of the inventory. As in Ansible, numbers in final "
                f"brackets are positions among the {len(hosts)} hosts that {subscript['name']!r} matches, from 0. "
                "To match digits in a name, use a regular expression such as '~ws0[1-5]$'"
            )
        return found

    def _matching(self, names: Collection[str], pattern: str) -> list[str]:
        is_expression = pattern.startswith("~")
        # A plain name is looked up, since matching many names against every host is slow.
        if not is_expression and set(pattern).isdisjoint("*?["):
            return [pattern] if pattern in names else []
        try:
            expression = re.compile(pattern[1:] if is_expression else fnmatch.translate(pattern))
        except re.error as error:
            raise InputError(f"{self._where}: {pattern!r} is not a regular expression: {error}") from None
        return list(filter(expression.match, names))
