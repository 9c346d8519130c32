"""An install root belongs to one site and one machine. Whoever else would change it is refused."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from labrig.errors import PlanAgain, Problem, Refusal
from labrig.inputs.lock import PACKAGES, Lock
from labrig.inputs.settings import MEANS, Settings
from labrig.inputs.site_ids import FILE, SiteIds
from labrig.listing import first_few
from labrig.machine.installation import Installation
from labrig.shared.paths import OWNER
from labrig.shared.records import RECORD_FORMAT, OwnerRecord, Signature
from labrig.systems.base import System
from labrig.work.steps import Remote, Step


def settings_conflict(names: Mapping[str, Settings], root: str) -> Refusal | None:
    """`names` are inventory names of one machine with one root."""
    first, *others = (settings.values for settings in names.values())
    ignored = (*MEANS, "install_root")
    differing = [it for it in first if any(first[it] != other[it] for other in others)]
    if not (differing := [it for it in differing if not any(fnmatchcase(it, pattern) for pattern in ignored)]):
        return None
    message = f"{' and '.join(names)} are one machine, and ask for different {first_few(differing, 3)} in {root}"
    return Refusal(
        "same-machine", message, "keep one of the names, make their settings agree, or give each an install_root"
    )


@dataclass(frozen=True)
class Claimant:
    """A site's host that wants a root. `settings_of` gives what any name of the inventory would ask of this machine.

    `signature` is set in a deploy, which alone writes a root's record.
    """

    host: str
    ids: SiteIds
    lock: Lock
    settings_of: Callable[[str], Settings | None]
    signature: Signature | None = None

    def is_unidentified(self, installation: Installation) -> bool:
        """A site without an id that shows no sign of being a clone. It may look at the root, and change nothing."""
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
                f"if this machine has replaced that one, delete {record}",
            )
        if not self.ids.all and self._has_locked(installation):
            self.ids.recognised.add(owner["site"])
        elif owner["site"] not in self.ids.all:
            raise Refusal(
                "root-of-another-site",
                f"{root} belongs to another site, which {owner['by']} first deployed on {owner['since'][:10]}",
                f"choose another install_root; if this is a clone of that site, add {owner['site']} to {FILE}; "
                f"to take the root over and replace its packages, delete {record}",
            )

    def check_names(self, system: System, root: str, settings: Settings) -> None:
        """The root's record shows another name of the machine, even if that name is not in this run."""
        name = self._other_name(system, root)
        if (
            name
            and (theirs := self.settings_of(name))
            and (refusal := settings_conflict({name: theirs, self.host: settings}, root))
        ):
            raise refusal

    def neighbours(self, system: System, root: str) -> list[str]:
        """The machine's other live roots, which another site or another of its names looks after."""
        return [it for it in _other_roots(system, root) if self._is_foreign(system, it) or self._other_name(system, it)]

    def former_roots(self, system: System, root: str) -> Iterator[Problem]:
        machine = system.machine
        for other in sorted(set(_other_roots(system, root)) - set(self.neighbours(system, root))):
            installation = machine.installation_at(other)
            if machine.account.administrator or installation.writable:
                yield Problem(
                    "former-root",
                    f"{other} still has a live stack, which no deploy updates now that the install root is {root}",
                    f"once its users have moved, run `labrig remove --limit {self.host} --data install_root={other}`",
                    needs_action=bool(installation.owner),  # or it may be somebody else's
                )

    def recording_step(self, system: System, root: str) -> Step | None:
        machine, installation = system.machine, system.machine.installation_at(root)
        owner = installation.owner
        is_current = owner.get("machine") == machine.identity and owner["host"] == self.host
        if not self.signature or not self.ids.can_settle() or is_current or self._other_name(system, root):
            return None
        record: OwnerRecord = {"format": RECORD_FORMAT, "host": self.host, "machine": machine.identity}
        record |= {"is_local": installation.is_local, "by": self.signature["by"], "since": self.signature["since"]}
        # The probe finds these by itself.
        usual = (system.shared_root, machine.expand(system.personal_root), system.own_personal_root)
        unusual = [it for it in (root, *_other_roots(system, root)) if it not in usual]

        def run(remote: Remote) -> None:
            text = json.dumps(record | {"site": owner.get("site") or self.ids.settle()})
            script = f"{system.kind}/claim_root.{system.script_suffix}"
            if "@taken" in remote.script(script, root, text, "replace" if owner else "new", *unusual):
                raise PlanAgain(f"another machine has just taken {root}")

        return Step(f"claim-{root}", f"Record that {root} is this site's", "no other site may then change it", run)

    def _has_locked(self, installation: Installation) -> bool:
        """A clone that has no id yet shows itself by its lock, which holds the very packages that are live."""
        locked = [pin.chosen for pin in self.lock.pins if pin.name == PACKAGES]
        live = [it.record["packages"] for it in installation.live.values() if it.record.get("packages")]
        return bool(live) and all(packages in locked for packages in live)

    def _is_foreign(self, system: System, root: str) -> bool:
        owner = system.machine.installation_at(root).owner
        return bool(owner) and owner["site"] not in self.ids.all

    def _other_name(self, system: System, root: str) -> str | None:
        owner = system.machine.installation_at(root).owner
        if owner.get("machine") != system.machine.identity or owner["host"] == self.host:
            return None
        theirs = self.settings_of(owner["host"])
        # That name may log in as another account, and then has another default root.
        is_still_theirs = theirs and (not theirs.pinned("install_root") or system.root_for(theirs) == root)
        return str(owner["host"]) if is_still_theirs else None


def _other_roots(system: System, root: str) -> list[str]:
    machine = system.machine
    return [
        it
        for it, own in machine.installations.items()
        if own.live and it != root and not machine.shares_with_another(it)
    ]
