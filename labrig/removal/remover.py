"""Asks one host what labrig has added to it, and undoes that.

It needs no Python there: the only one may be in the root, or be a package that is about to go.
"""

import re
from collections import defaultdict
from dataclasses import dataclass

from labrig.errors import Deferred, HostError
from labrig.machine.services import services_in
from labrig.removal.model import Item, Removal
from labrig.removal.record import UNDONE, Additions, Packages, serves_driver
from labrig.removal.root import FOLDERS, HOLD, MARK, Contents
from labrig.systems import System, linux
from labrig.systems.recording import plain_name
from labrig.terminal_codes import masked
from labrig.work.steps import Remote

_BENCH = re.compile(r"[A-Za-z]:\\lr[0-9a-f]{6}")
_LAUNCHER_OR_POINTER = re.compile(r"(envs/[^/]+/)?bin/(powershell/)?[^/]+|live/[^/]+/[^/]+")


@dataclass(frozen=True)
class Remover:
    remote: Remote
    system: System
    root: str
    with_driver: bool
    force: bool

    def survey(self) -> Removal:
        """It changes nothing."""
        found = self._ask("survey_root", self.root, *FOLDERS)
        if "end" not in found:
            raise HostError(f"the listing of {self.root} was cut short")
        removal = Removal(self.root)
        self._sort_root(removal, found)
        if self.system.machine.account.administrator:
            self._sort_system(removal, found)
        return removal

    def carry_out(self, confirmed: Removal) -> Removal:
        """All the work on one host. Each part can be repeated, and the record is changed last."""
        removal = self.survey()  # the question may have stood for hours
        if removal.busy and not self.force:
            raise Deferred("the host is in use", removal.busy)
        if more := [item.name for item in removal.remove if item not in confirmed.remove]:
            raise HostError("the host has changed since the list was made, and nothing was removed", more)
        if services := removal.going("service"):
            self.remote.report(f"stopping {', '.join(services)}")
            self._run("undo", "service", *services)
        if removal.paths:
            self.remote.report(f"clearing {self.root}")
            self._run("clear_root", self.root, *removal.paths)
        self._undo(removal, "hold")
        wants_reboot = False
        if packages := removal.going("package"):
            self.remote.report(f"removing {', '.join(packages)}")
            wants_reboot = "@reboot" in self._run("packages", "remove", *packages)
        for kind in UNDONE:
            if kind != "hold":
                self._undo(removal, kind)
        files = removal.going("file")
        if any("/udev/" in path for path in files):
            self._run("apply_udev_rules")
        if any("/modprobe.d/" in path for path in files) or any("amdgpu" in name for name in packages):
            linux.refresh_initramfs(self.remote)
            wants_reboot = True
        if wants_reboot:
            removal.by_hand.append(Item("reboot", "the host", "what was removed stays loaded until then"))
        if removal.settled:
            self._run("record", "--forget", *removal.settled)
        return removal

    def _sort_root(self, removal: Removal, found: dict[str, list[str]]) -> None:
        known = {*filter(_LAUNCHER_OR_POINTER.fullmatch, found["known"]), *(f"{job}/lock" for job in found["running"])}
        contents = Contents.sort(set(found["folder"]), found["leaf"], known, set(found["stranger"]))
        removal.keep += (Item("files", self._path(it), "it is not labrig's") for it in contents.others)
        if not contents.ours:
            return
        # A build can write in its own folder, so the name that it has left there is not simply believed.
        benches = [bench for bench in found["bench"] if _BENCH.fullmatch(bench)]
        removal.remove += (Item("files", path) for path in (*benches, *map(self._path, contents.outline())))
        removal.paths += [*benches, *contents.in_order()]
        programs = [it for it in found["program"] if any(it.startswith(f"{path}/") for path in contents.ours)]
        services = services_in(self.system.machine.installation_at(self.root))
        removal.remove += (Item("service", f"labrig-{name}") for name in services if not self._has_moved_on(name))
        served = tuple(f"generations/{it.generation}/" for it in services.values() if it.is_running)
        used = [path for path in dict.fromkeys(found["in-use"] + programs) if not f"{path}/".startswith(served)]
        removal.busy += (f"the job {job.partition('/')[2]} is running" for job in found["running"])
        removal.busy += (f"{self._path(path)} is in use" for path in used)
        held = sorted({f"{hold[1]}/{hold[2]}" for hold in map(HOLD.fullmatch, contents.ours) if hold})
        removal.busy += (f"a personal environment is built on {generation}" for generation in held)
        own = [folder for python, folder in _venvs(found) if python.startswith(self._path("python/"))]
        removal.busy += (f"the virtual environment {folder} is built on labrig's Python" for folder in own)

    def _has_moved_on(self, service: str) -> bool:
        """After a change of install_root, the unit of that name starts the other root's service."""
        others = (it for root, it in self.system.machine.installations.items() if root != self.root)
        return any((state := services_in(it).get(service)) and state.key and not state.damage for it in others)

    def _sort_system(self, removal: Removal, found: dict[str, list[str]]) -> None:
        record, machine = Additions(found["record"]), self.system.machine
        if other := self._other_shared_root():
            why = f"{other} is labrig's too; remove that with --data install_root={other}"
            removal.keep.append(Item("system", "all that is outside the root", why))
            return
        removal.remove += (Item("files", path) for path in found["outside"] if not path.endswith("/"))
        removal.paths += found["outside"]
        has_packages = record.names("package") or record.names("installed")
        present = self._run("packages", "list").split() if has_packages else []
        claimed = self._ask("packages", "claimed") if has_packages else defaultdict(list)
        held, chosen = (set(map(plain_name, claimed[kind])) for kind in ("held", "chosen"))
        venv = self._venv_on(record.names("installed"), found)
        packages = Packages(
            present, held, chosen, lambda names: self._run("packages", "removable", *names).split(), venv
        )
        record.decide(removal, packages, with_driver=self.with_driver)
        # The driver's libraries are loaded by the desktop, and stay loaded until the reboot.
        if not machine.windows and (going := [it for it in removal.going("package") if not serves_driver(it)]):
            lines = self._run("packages", "running", *going).splitlines()
            users = {pid: (package, user) for package, pid, user in map(str.split, lines)}
            removal.busy += (f"process {pid} of {user} uses {package}" for pid, (package, user) in users.items())
        if machine.windows and removal.settled and len(removal.settled) == len(found["record"]) - 1:
            removal.remove.append(Item("registry", r"HKLM\SOFTWARE\labrig"))
        if self.with_driver and removal.remove and machine.drivers.gpu_jobs:
            removal.busy.append("a job is running on the GPU")

    def _venv_on(self, installed: list[str], found: dict[str, list[str]]) -> str | None:
        """A user's virtual environment whose interpreter is of one of these packages."""
        folders = {python: folder for python, folder in _venvs(found) if re.fullmatch(r"/usr/bin/python[\d.]*", python)}
        owners = map(str.split, self._run("packages", "owners", *folders).splitlines()) if folders and installed else ()
        ours = set(map(plain_name, installed))
        return next((folders.get(words[-1]) for words in owners if plain_name(words[0]) in ours), None)

    def _other_shared_root(self) -> str | None:
        machine = self.system.machine
        for root, installation in machine.installations.items():
            is_marked = any(map(MARK.fullmatch, installation.files))
            personal = (machine.expand(self.system.personal_root), self.system.own_personal_root)
            if is_marked and root not in (self.root, *personal):
                return root
        return None

    def _undo(self, removal: Removal, kind: str) -> None:
        if names := removal.going(kind):
            self._run("undo", kind, *names)

    def _path(self, relative: str) -> str:
        return self.system.path(self.root, relative)

    def _ask(self, script: str, *arguments: str) -> dict[str, list[str]]:
        found = defaultdict(list)
        for line in self._run(script, *arguments).split("\n"):
            kind, _, value = line.partition(" ")
            found[kind].append(value)
        return found

    def _run(self, script: str, *arguments: str) -> str:
        """Both systems have scripts of these names, which take the same arguments."""
        return self.remote.script(f"{self.system.kind}/{script}.{self.system.script_suffix}", *arguments)


def _venvs(found: dict[str, list[str]]) -> list[tuple[str, str]]:
    """The interpreter and the folder of each. A user chooses the folder's name, and an administrator reads it."""
    return [masked(line).partition("|")[::2] for line in found["venv"]]
