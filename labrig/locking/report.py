"""The output of `labrig lock` and `labrig bundle`, as text and as JSON."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from rich.text import Text

from labrig.listing import first_few
from labrig.locking.bundle import Bundle
from labrig.locking.lock_diff import Change, HostResult, LockKey
from labrig.machine.installation import qualified
from labrig.output import console, documents

_NAMES_SHOWN = 8


def lock_document(hosts: Mapping[str, HostResult], *, written: bool) -> dict[str, Any]:
    def host_document(host: HostResult) -> dict[str, Any]:
        return {
            "status": host.status,
            "changes": [{**change.key._asdict(), "from": change.before, "to": change.after} for change in host.changes],
            "locked": [{**key._asdict(), "value": value} for key, value in host.after.items() if not host.stopped],
            "problems": documents.problems(host.problems),
        }

    return documents.frame({name: host_document(host) for name, host in hosts.items()}) | {"written": written}


def bundle_document(bundle: Bundle, *, written: bool) -> dict[str, Any]:
    hosts = {
        name: {
            "status": host.stopped or "ok",
            "files": sorted(bundle.host_files[name].files),
            "not_carried": documents.problems(bundle.host_files[name].not_carried),
            "problems": documents.problems(host.problems),
        }
        for name, host in bundle.relock.hosts.items()
    }
    return documents.frame(hosts) | {"folder": str(bundle.folder), "written": written}


def show_lock(hosts: Mapping[str, HostResult]) -> None:
    for names, first in _group_hosts(hosts, lambda name: (hosts[name].after, hosts[name].changes)):
        host = hosts[first]
        console.show_heading(names, host.status, stderr=False)
        if rows := list(_rows(host.changes)):
            console.table(rows, stderr=False)
        console.show_problems(host.problems, stderr=False)


def show_bundle(bundle: Bundle) -> None:
    hosts, files = bundle.relock.hosts, bundle.host_files
    for names, first in _group_hosts(hosts, lambda name: (sorted(files[name].files), files[name].not_carried)):
        host, host_files = hosts[first], files[first]
        size = sum((bundle.folder / name).stat().st_size for name in host_files.files)
        summary = f"{len(host_files.files)} files, {size / 2**20:.0f} MB" if host_files.files else ""
        console.show_heading(names, host.stopped or "ok", summary, stderr=False)
        console.show_problems(host.problems, stderr=False)
        if host_files.not_carried:
            console.line("  ", ("The bundle does not include:", "bold"), stderr=False)
            console.show_problems(host_files.not_carried, stderr=False)


def _group_hosts(hosts: Mapping[str, HostResult], details: Callable[[str], object]) -> Iterator[tuple[str, str]]:
    """Group the hosts that have equal results, and yield each group's heading and first host."""
    groups = defaultdict(list)
    for name, host in hosts.items():
        groups[repr((host.stopped, host.problems, details(name)))].append(name)
    for names in groups.values():
        yield first_few(names, _NAMES_SHOWN), names[0]


def _rows(changes: Sequence[Change]) -> Iterator[Sequence[str | Text]]:
    first_hashes = [change for change in changes if change.key.kind == "files" and not change.before]
    for key, before, after in (change for change in changes if change not in first_hashes):
        sign, style = ("~", "cyan") if before and after else ("+", "green") if after else ("-", "red")
        values = " -> ".join(_shorten(key, value) for value in (before, after) if value)
        yield Text(sign, style), key.kind, qualified(key.environment, key.name), values
    if count := len(first_hashes):
        yield Text("+", "green"), "files", f"the hashes of {count} {'packages' if count > 1 else 'package'}", ""


def _shorten(key: LockKey, value: str) -> str:
    return " ".join(word[:12] for word in value.split()) if key.kind in ("source", "files") else value
