"""Finds what labrig has added to one host, and undoes it.

It uses no Python on the host, whose only interpreter may be in the root or in a package that is being removed.
"""

import re
from collections import defaultdict
from dataclasses import dataclass

from labrig.errors import Deferred, HostError
from labrig.machine.publishing import published_in
from labrig.machine.services import services_in
from labrig.machine.system_components import ROOT, USED_BY
from labrig.machine.system_packages import NAME
from labrig.removal.model import Item, Removal
from labrig.removal.record import UNDOABLE_KINDS, Additions, Packages, serves_driver
from labrig.removal.root import FOLDERS, LEASE, ROOT_MARKER, Contents
from labrig.shared.publishing import PublishedRecord, mark_of
from labrig.systems import System, linux
from labrig.systems.component_additions import users_of
from labrig.systems.package_list import PackageList
from labrig.systems.recording import plain_name
from labrig.terminal_codes import masked
from labrig.work.steps import Remote

_SHORT_BUILD_DIR = re.compile(r"[A-Za-z]:\\lr[0-9a-f]{6}")
_LAUNCHER_OR_POINTER = re.compile(r"(envs/[^/]+/)?bin/(powershell/)?[^/]+|live/[^/]+/[^/]+")


@dataclass(frozen=True)
class Remover:
    remote: Remote
    system: System
    root: str
    with_driver: bool
    force: bool

    def plan(self) -> Removal:
        """Probe the host and return what a removal would do. Nothing is changed."""
        facts = self._read_facts("survey_root", self.root, *FOLDERS)
        if "end" not in facts:
            raise HostError(f"the listing of {self.root} is incomplete")
        removal = Removal(self.root)
        self._plan_root(removal, facts)
        self._plan_published(removal)
        if self.system.machine.account.administrator:
            self._plan_system(removal, facts)
        return removal

    def apply(self, confirmed: Removal) -> Removal:
        """Remove what the user has confirmed. Each step can be repeated, and the record is changed last."""
        removal = self.plan()  # the confirmation prompt may have waited for hours
        if removal.busy and not self.force:
            raise Deferred("the host is in use", removal.busy)
        if more := [item.name for item in removal.remove if item not in confirmed.remove]:
            raise HostError("the host has changed since the list was made, so nothing was removed", more)
        if services := removal.names_to_remove("service"):
            self.remote.report(f"stopping {', '.join(services)}")
            self._run("undo", "service", *services)
        if removal.published:  # before the root, which has the record of them
            self._run("published", "remove", mark_of(self.root), *removal.published)
        if removal.paths:
            self.remote.report(f"clearing {self.root}")
            self._run("clear_root", self.root, *removal.paths)
        self._undo(removal, "hold")
        wants_reboot = False
        if packages := removal.names_to_remove("package"):
            self.remote.report(f"removing {', '.join(packages)}")
            wants_reboot = "@reboot" in self._run("packages", "remove", *packages)
        if removal.purge and not self.system.machine.windows:
            self._run("packages", "purge", *removal.purge)
        for kind in UNDOABLE_KINDS:
            if kind != "hold":
                self._undo(removal, kind)
        files = removal.names_to_remove("file")
        if any("/udev/" in path for path in files):
            self._run("apply_udev_rules")
        if any("/modprobe.d/" in path for path in files) or any("amdgpu" in name for name in packages):
            linux.refresh_initramfs(self.remote)
            wants_reboot = True
        if wants_reboot:
            removal.by_hand.append(Item("reboot", "the host", "the removed software stays loaded until the reboot"))
        if removal.forget:
            self._run("record", "--forget", *removal.forget)
        return removal

    def _plan_root(self, removal: Removal, facts: dict[str, list[str]]) -> None:
        known = {*filter(_LAUNCHER_OR_POINTER.fullmatch, facts["known"]), *(f"{job}/lock" for job in facts["running"])}
        contents = Contents.classify(set(facts["folder"]), facts["leaf"], known, set(facts["stranger"]))
        removal.keep += (Item("files", self._path(path), "not created by labrig") for path in contents.foreign)
        if not contents.owned:
            return
        # A build can write in its own folder, so the path that it has left there is validated.
        build_dirs = [path for path in facts["bench"] if _SHORT_BUILD_DIR.fullmatch(path)]
        removal.remove += (Item("files", path) for path in (*build_dirs, *map(self._path, contents.outline())))
        removal.paths += [*build_dirs, *contents.deletion_order()]
        owned_folders = tuple(f"{path}/" for path in contents.owned)
        programs = [program for program in facts["program"] if program.startswith(owned_folders)]
        services = services_in(self.system.machine.installation_at(self.root))
        removal.remove += (Item("service", f"labrig-{name}") for name in services if not self._is_in_other_root(name))
        served = tuple(f"generations/{state.generation}/" for state in services.values() if state.is_running)
        used = [path for path in dict.fromkeys(facts["in-use"] + programs) if not f"{path}/".startswith(served)]
        removal.busy += (f"the job {job.partition('/')[2]} is running" for job in facts["running"])
        removal.busy += (f"{self._path(path)} is in use" for path in used)
        leased = sorted({f"{lease[1]}/{lease[2]}" for lease in map(LEASE.fullmatch, contents.owned) if lease})
        removal.busy += (f"a personal environment is built on {generation}" for generation in leased)
        venvs = [folder for python, folder in _venvs(facts) if python.startswith(self._path("python/"))]
        removal.busy += (f"the virtual environment {folder} is built on labrig's Python" for folder in venvs)

    def _plan_published(self, removal: Removal) -> None:
        states = published_in(self.system.machine.installation_at(self.root)).values()
        records = [state.read_as(PublishedRecord) for state in states]
        if not (written := [path for record in records for path in record.get("written", ())]):
            return
        marked = self._run("published", "list", mark_of(self.root), *written).splitlines()
        files = [path for path in written if path in marked]
        folders = {f"{folder}/" for record in records for folder in record.get("folders", ())}
        removal.remove += (Item("files", path) for path in files)
        removal.published += [*files, *sorted(folders, key=len, reverse=True)]

    def _is_in_other_root(self, service: str) -> bool:
        """Return whether the service's unit belongs to another root, as it does after a change of install_root."""
        others = (installation for root, installation in self.system.machine.installations.items() if root != self.root)
        return any((state := services_in(other).get(service)) and state.key and not state.damage for other in others)

    def _plan_system(self, removal: Removal, facts: dict[str, list[str]]) -> None:
        record, machine = Additions(facts["record"]), self.system.machine
        if other := self._other_shared_root():
            why = f"{other} is another labrig install root; remove it with --data install_root={other}"
            removal.keep.append(Item("system", "everything outside the install root", why))
            self._plan_own_list(removal)
            wanting = (component for component in record.components.values() if self.root in component.roots)
            removal.forget += (component.line(ROOT, self.root) for component in wanting)
            return
        removal.remove += (Item("files", path) for path in facts["outside"] if not path.endswith("/"))
        removal.paths += facts["outside"]
        has_packages = record.names("package") or record.names("installed") or record.listed_packages
        present = self._run("packages", "list").split() if has_packages else []
        installed = self._run("packages", "present").split() if record.listed_packages or record.components else []
        claimed = self._read_facts("packages", "claimed") if has_packages else defaultdict(list)
        held, chosen = (set(map(plain_name, claimed[kind])) for kind in ("held", "chosen"))
        venv = self._dependent_venv([*record.names("installed"), *record.listed_packages], facts)
        packages = Packages(
            present, installed, held, chosen, lambda names: self._run("packages", "removable", *names).split(), venv
        )
        record.decide(removal, packages, with_driver=self.with_driver)
        self._note_packages_in_use(removal)
        if machine.windows and removal.forget and len(removal.forget) == len(facts["record"]) - 1:
            removal.remove.append(Item("registry", r"HKLM\SOFTWARE\labrig"))
        if self.with_driver and removal.remove and machine.drivers.gpu_jobs:
            removal.busy.append("a job is running on the GPU")

    def _plan_own_list(self, removal: Removal) -> None:
        """Plan what a deploy would do if this root's `system_packages` were empty."""
        if not any(line.root == self.root for line in self.system.machine.system_packages.lines):
            return
        unneeded = PackageList(self.system, self.root, ()).unneeded(self.remote)
        removal.remove += (Item("package", name) for name in unneeded.remove)
        removal.keep += (Item("package", name, why) for name, why in unneeded.keep.items())
        removal.forget += unneeded.forget
        self._note_packages_in_use(removal)

    def _note_packages_in_use(self, removal: Removal) -> None:
        # The driver's libraries are loaded by the desktop, and stay loaded until the reboot.
        names = [name for name in removal.names_to_remove("package") if not serves_driver(name)]
        for component in self.system.machine.system_packages.components.values():
            # Such a component has daemons that always run, so only its named programs show that it is in use.
            own = set(component.values("installed")).intersection(names)
            units = set(component.values("unit")).intersection(removal.names_to_remove("unit"))
            if component.values(USED_BY) and (own or units):
                names = [name for name in names if name not in own]
                removal.busy += users_of(self.remote, component)
        if names and not self.system.machine.windows:
            lines = self._run("packages", "running", *names).splitlines()
            users = {pid: (package, user) for package, pid, user in map(str.split, lines)}
            removal.busy += (f"process {pid} of {user} uses {package}" for pid, (package, user) in users.items())

    def _dependent_venv(self, installed: list[str], facts: dict[str, list[str]]) -> str | None:
        """Return a user's virtual environment whose interpreter comes from one of the `installed` packages."""
        folders = {python: folder for python, folder in _venvs(facts) if re.fullmatch(r"/usr/bin/python[\d.]*", python)}
        owners = map(str.split, self._run("packages", "owners", *folders).splitlines()) if folders and installed else ()
        packages = set(map(plain_name, installed))
        return next((folders.get(words[-1]) for words in owners if plain_name(words[0]) in packages), None)

    def _other_shared_root(self) -> str | None:
        machine = self.system.machine
        for root, installation in machine.installations.items():
            is_marked = any(map(ROOT_MARKER.fullmatch, installation.files))
            personal = (machine.expand(self.system.personal_root), self.system.per_machine_root)
            if is_marked and root not in (self.root, *personal):
                return root
        # With `stack: []`, a root has system packages and no folder.
        listing = (line.root for line in machine.system_packages.lines if line.kind == NAME)
        return next((root for root in listing if root != self.root), None)

    def _undo(self, removal: Removal, kind: str) -> None:
        if names := removal.names_to_remove(kind):
            self._run("undo", kind, *names)

    def _path(self, relative: str) -> str:
        return self.system.path(self.root, relative)

    def _read_facts(self, script: str, *arguments: str) -> dict[str, list[str]]:
        facts = defaultdict(list)
        for line in self._run(script, *arguments).split("\n"):
            kind, _, value = line.partition(" ")
            facts[kind].append(value)
        return facts

    def _run(self, script: str, *arguments: str) -> str:
        """Run a script on the host. Linux and Windows have scripts with the same names and arguments."""
        return self.remote.script(self.system.script(script), *arguments)


def _venvs(facts: dict[str, list[str]]) -> list[tuple[str, str]]:
    """Return each venv's interpreter and folder. Control codes are masked, since a user names the folder."""
    return [masked(line).partition("|")[::2] for line in facts["venv"]]
