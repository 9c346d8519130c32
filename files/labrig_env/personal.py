"""A personal environment: a user's own venv, whose packages take precedence over a generation's packages."""

from __future__ import annotations

import configparser
import os
import secrets
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from labrig.shared.files import Json, read_json, remove, replace_text, write_json
from labrig_env import packages
from labrig_env.errors import BadInput, Failure
from labrig_env.stack import Generation, Stack
from worker import system
from worker.generations import leases
from worker.generations.shells import Cmd, Sh
from worker.install import venvs
from worker.resources import template

FORMAT = 1
RECORD = "labrig-env.json"
# Without these, uv refuses the certificate of a site's own proxy or index. The name changed between uv's releases.
SYSTEM_CERTIFICATES = {"UV_SYSTEM_CERTS": "1", "UV_NATIVE_TLS": "1"}


@dataclass
class Personal:
    stack: Stack
    folder: Path
    record: Json

    @classmethod
    def open(cls, stack: Stack, folder: Path) -> Personal:
        if "format" not in (record := read_json(folder / RECORD)):
            raise BadInput(f"{folder} is not a personal environment; create one with `labrig-env new DIR`")
        if record["format"] > FORMAT:
            raise BadInput(
                f"{folder} has format {record['format']}, which a newer labrig-env wrote; "
                "ask an administrator to upgrade labrig"
            )
        return cls(stack, folder, record)

    @classmethod
    def create(cls, stack: Stack, folder: Path, environment: str) -> Personal:
        generation, existed = stack.live_python(environment), folder.exists()
        if existed and (not folder.is_dir() or any(folder.iterdir())):
            raise BadInput(f"{folder} already exists and is not an empty folder; choose another folder")
        folder.mkdir(parents=True, exist_ok=True)
        personal = cls(stack, folder, {})
        try:
            personal.rebase_on(generation)
            personal.ensure_pip()
        except BaseException:
            personal.release()
            remove(folder)
            if existed:
                folder.mkdir(exist_ok=True)
            raise
        return personal

    @property
    def python(self) -> Path:
        return system.venv_python(self.folder)

    @property
    def environment(self) -> str:
        return str(self.record["generation"].partition("/")[0])

    @property
    def marker(self) -> Path:
        """Return the marker file. The environment's leases last as long as this file exists."""
        return self.folder / f".hold-{self.record.get('token')}"

    @property
    def constraints(self) -> str:
        """Return the constraints file as a URL, since pip and uv both split this setting at spaces."""
        return (self.folder / venvs.CONSTRAINTS).as_uri()

    @property
    def follows_application(self) -> bool:
        """Return whether an application rebases the environment at each start, so that it needs no lease."""
        return bool(self.record.get("follows_application"))

    def is_on(self, generation: Generation) -> bool:
        return self.record["generation"] == generation.name and self.is_usable()

    def is_usable(self) -> bool:
        is_same = self.stack.generation(self.record["generation"]).record.get("key") == self.record["key"]
        return is_same and self.record["folder"] == str(self.folder) and self.python.exists()

    def generation(self) -> Generation:
        """Return the base generation, and take a lease if there is none. Each host that mounts the folder needs one."""
        if not self.is_usable():
            reason = f"has moved, or this host lacks its stack, {self.record['generation']}"
            raise Failure(f"{self.folder} {reason}; run `labrig-env rebase` on the folder to repair it")
        if not self._leases():
            self._take_lease()
        return self.stack.generation(self.record["generation"])

    def release(self) -> None:
        for lease in self._leases():
            lease.release()

    def rebase_on(self, generation: Generation) -> None:
        self.record = {
            "format": FORMAT,
            "folder": str(self.folder),
            "generation": generation.name,
            "generation_folder": str(generation.folder),
            "key": generation.record["key"],
            "site_packages": str(system.site_packages(generation.folder)),
            "python": interpreter_of(generation),
            "token": secrets.token_hex(8),
            "follows_application": self.follows_application,
        }
        self.marker.touch()
        self._take_lease()
        write_json(self.folder / RECORD, self.record)

        run(system.venv_python(generation.folder), "-Im", "venv", "--without-pip", self.folder)
        site_packages = system.site_packages(self.folder)
        replace_text(site_packages / "_labrig_personal.py", template("personal.py"))
        replace_text(site_packages / "_labrig_personal.pth", "import _labrig_personal\n")
        self._install_stubs(generation)
        self._write_constraints(generation)

    def ensure_pip(self) -> None:
        """Install pip if it is missing. ensurepip needs no network, but Debian ships it in a separate package."""
        if not any(system.site_packages(self.folder).glob("pip-*.dist-info")):
            with suppress(Failure):
                return run(self.python, "-Im", "ensurepip", "--default-pip")
            try:
                self.install("pip")
            except Failure as failure:
                print(f"pip could not be installed. Use `uv pip`, or run `uv pip install pip` later. {failure}")
        return None

    def install(self, *arguments: str) -> None:
        self._uv("install", "--constraint", self.constraints, *arguments)

    @property
    def _uv_program(self) -> str:
        """Return the uv to run. An application brings its own, since a service's account may not reach the host's."""
        own = system.venv_python(Path(self.record["generation_folder"])).with_name(f"uv{system.PROGRAM_SUFFIX}")
        return str(own) if self.follows_application and own.exists() else self.stack.uv()

    def _uv(self, command: str, *arguments: str | Path) -> None:
        run(self._uv_program, "pip", command, "--quiet", "--python", self.python, *arguments)

    def _install_stubs(self, generation: Generation) -> None:
        if former := packages.stubs(self.folder):
            self._uv("uninstall", "--no-config", *former)
        owned = packages.owned(self.folder)
        stubbed = {name: package for name, package in packages.of_generation(generation).items() if name not in owned}
        with tempfile.TemporaryDirectory() as wheels:
            if requirements := packages.write_stubs(stubbed, Path(wheels)):
                isolated = ("--no-config", "--no-cache", "--no-deps", "--no-index", "--link-mode", "copy")
                self._uv("install", *isolated, "--find-links", Path(wheels).as_uri(), *requirements)

    def _write_constraints(self, generation: Generation) -> None:
        owned = packages.owned(self.folder)
        pins = [f"{name}=={version}\n" for name, version in packages.pins(generation).items() if name not in owned]
        heading = "# Written by labrig-env. pip and uv keep these as the stack has them; delete a line to free it.\n"
        replace_text(self.folder / venvs.CONSTRAINTS, heading + "".join(sorted(pins)))

        shell, settings = (Cmd(), "pip.ini") if os.name == "nt" else (Sh(), "pip.conf")
        # An environment that is rebased has the file already, perhaps with its owner's settings.
        pip = configparser.RawConfigParser()
        pip.read(self.folder / settings, encoding="utf-8")
        pip.read_dict({"install": {"constraint": self.constraints}})
        with (self.folder / settings).open("w", encoding="utf-8") as file:
            pip.write(file)
        if "uv" not in owned:
            script = shell.script(
                "guarded_uv", FOLDER=str(self.folder), CONSTRAINTS=self.constraints, UV=self._uv_program
            )
            replace_text(self.python.with_name(shell.launcher_name("uv")), script, 0o755)

    def _take_lease(self) -> None:
        if not self.follows_application:
            leases.take(self.stack.root, self.record["generation"], self.marker)

    def _leases(self) -> list[leases.Lease]:
        found = leases.all_of(self.stack.root, self.record.get("generation"))
        return [lease for lease in found if lease.marker == self.marker]


def interpreter_of(generation: Generation) -> str:
    """Return the generation's minor version of Python. Packages installed for one minor do not serve another."""
    return ".".join(str(generation.record["parts"]["python"]["version"]).split(".")[:2])


def run(*command: str | Path) -> None:
    """Run a command without the constraints of whichever environment is active."""
    env = {name: value for name, value in os.environ.items() if name not in ("UV_CONSTRAINT", "PIP_CONSTRAINT")}
    env = SYSTEM_CERTIFICATES | env
    done = subprocess.run(command, env=env, input=b"", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    if done.returncode:
        raise Failure(f"{Path(command[0]).name} failed:\n{done.stdout.decode(errors='replace').strip()}")
