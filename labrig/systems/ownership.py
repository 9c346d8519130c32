"""Makes sure that an install root is changed only by the site and the machine that own it."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from labrig.errors import PlanAgain, Problem, Refusal
from labrig.inputs.lock import PACKAGES, Lock
from labrig.inputs.settings import DELIVERY_SETTINGS, Settings
from labrig.inputs.site_ids import FILE, SiteIds
from labrig.listing import first_few
from labrig.machine.installation import Installation
from labrig.shared.paths import OWNER
from labrig.shared.records import RECORD_FORMAT, OwnerRecord, Signature
from labrig.systems.base import System
from labrig.work.steps import Remote, Step


def settings_conflict(names: Mapping[str, Settings], root: str) -> Refusal | None:
    """Return a refusal if these inventory names, which share one machine and one root, have different settings."""
    first, *others = (settings.values for settings in names.values())
    ignored = (*DELIVERY_SETTINGS, "install_root")
    compared = [setting for setting in first if not any(fnmatchcase(setting, pattern) for pattern in ignored)]
    differing = [setting for setting in compared if any(first[setting] != other[setting] for other in others)]
    if not differing:
        return None
    message = f"{' and '.join(names)} are the same machine, but ask for different {first_few(differing, 3)} in {root}"
    return Refusal(
        "same-machine", message, "keep one of the names, make their settings agree, or give each an install_root"
    )


@dataclass(frozen=True)
class Claimant:
    """A site's host that wants to use an install root.

    `settings_of` returns the settings that any inventory name would have on this machine.
    `signature` is set only in a deploy, since only a deploy writes a root's owner record.
    """

    host: str
    ids: SiteIds
    lock: Lock
    settings_of: Callable[[str], Settings | None]
    signature: Signature | None = None

    def is_unidentified(self, installation: Installation) -> bool:
        """Return whether the site may only read the root: it has no id, and is no evident clone of the owner."""
        return bool(installation.owner) and not self.ids.all and not self._has_locked(installation)

    def check(self, system: System, root: str) -> None:
        machine = system.machine
        installation = machine.installation_at(root)
        if not (owner := installation.owner) or machine.account.is_read_only:
            return
        record = system.path(root, OWNER)
        if machine.shares_with_another(root):
            raise Refusal(
                "root-of-another-machine",
                f"{root} is on shared storage, and belongs to another machine, {owner['host']}",
                "give each host its own install_root, such as one that ends in {{ inventory_hostname }}; "
                f"if this machine has replaced {owner['host']}, delete {record}",
            )
        if not self.ids.all and self._has_locked(installation):
            self.ids.recognised.add(owner["site"])
        elif owner["site"] not in self.ids.all:
            raise Refusal(
                "root-of-another-site",
                f"{root} belongs to another site, which {owner['by']} first deployed on {owner['since'][:10]}",
                f"choose another install_root; if this is a clone of that site, add {owner['site']} to {FILE}; "
                f"to take over the install root and replace its packages, delete {record}",
            )

    def check_names(self, system: System, root: str, settings: Settings) -> None:
        """Refuse if the root's record has another name for this machine, in this run or not, with other settings."""
        name = self._other_name(system, root)
        if not name or not (other_settings := self.settings_of(name)):
            return
        if refusal := settings_conflict({name: other_settings, self.host: settings}, root):
            raise refusal

    def neighbours(self, system: System, root: str) -> list[str]:
        """Return the machine's other live roots that belong to another site or to another inventory name."""
        roots = _other_roots(system, root)
        return [other for other in roots if self._is_foreign(system, other) or self._other_name(system, other)]

    def former_roots(self, system: System, root: str) -> Iterator[Problem]:
        machine = system.machine
        for other in sorted(set(_other_roots(system, root)) - set(self.neighbours(system, root))):
            installation = machine.installation_at(other)
            if machine.account.administrator or installation.writable:
                yield Problem(
                    "former-root",
                    f"{other} still has a live stack, which deploys do not update because the install root is {root}",
                    f"once its users have moved, run `labrig remove --limit {self.host} --data install_root={other}`",
                    needs_action=bool(installation.owner),  # or it may be somebody else's
                )

    def recording_step(self, system: System, root: str) -> Step | None:
        machine, installation = system.machine, system.machine.installation_at(root)
        owner = installation.owner
        is_current = owner.get("machine") == machine.identity and owner["host"] == self.host
        if not self.signature or not self.ids.can_ensure_id() or is_current or self._other_name(system, root):
            return None
        record: OwnerRecord = {"format": RECORD_FORMAT, "host": self.host, "machine": machine.identity}
        record |= {"is_local": installation.is_local, "by": self.signature["by"], "since": self.signature["since"]}
        # The probe finds the usual roots by itself, so only the others are recorded.
        usual = (system.shared_root, machine.expand(system.personal_root), system.per_machine_root)
        unusual = [path for path in (root, *_other_roots(system, root)) if path not in usual]

        def run(remote: Remote) -> None:
            text = json.dumps(record | {"site": owner.get("site") or self.ids.ensure_id()})
            mode = "replace" if owner else "new"
            if "@taken" in remote.script(system.script("claim_root"), root, text, mode, *unusual):
                raise PlanAgain(f"another machine has just taken {root}")

        return Step(
            f"claim-{root}", f"Mark {root} as this site's install root", "so that no other site changes it", run
        )

    def _has_locked(self, installation: Installation) -> bool:
        """Return whether the lock has exactly the packages that are live, which identifies a clone without an id."""
        locked = [pin.chosen for pin in self.lock.pins if pin.name == PACKAGES]
        records = [generation.record for generation in installation.live.values()]
        live = [record["packages"] for record in records if record.get("packages")]
        return bool(live) and all(packages in locked for packages in live)

    def _is_foreign(self, system: System, root: str) -> bool:
        owner = system.machine.installation_at(root).owner
        return bool(owner) and owner["site"] not in self.ids.all

    def _other_name(self, system: System, root: str) -> str | None:
        owner = system.machine.installation_at(root).owner
        if owner.get("machine") != system.machine.identity or owner["host"] == self.host:
            return None
        settings = self.settings_of(owner["host"])
        # That name may log in as another account, and then has another default root.
        still_uses_root = settings and (not settings.pinned("install_root") or system.root_for(settings) == root)
        return str(owner["host"]) if still_uses_root else None


def _other_roots(system: System, root: str) -> list[str]:
    machine = system.machine
    return [
        path
        for path, installation in machine.installations.items()
        if installation.live and path != root and not machine.shares_with_another(path)
    ]
