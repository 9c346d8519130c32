"""Fills in the templates of launchers, quoting every value for the shell."""

import os
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.records import GenerationRecord
from worker.resources import template


class Shell(ABC):
    suffix: str
    activate_name: str
    launcher_format: str

    @abstractmethod
    def quote(self, text: str) -> str: ...

    @abstractmethod
    def enter(self, record: GenerationRecord) -> str:
        """Return the script that runs before any program of a generation starts."""

    def launcher_name(self, command: str) -> str:
        return self.launcher_format.format(command)

    def launcher(self, root: Path, folder: Path, pointer: str, program: str) -> str:
        return self.finish(self.fill("launcher", **self.paths(root, folder), POINTER=pointer, PROGRAM=program))

    def activate(self, root: Path, folder: Path, environment: str, slots: Sequence[str]) -> str:
        paths = self.paths(root, folder)
        return self.finish(self.fill("activate", **paths, ENVIRONMENT=environment, SLOTS=" ".join(slots)))

    def script(self, name: str, **values: str) -> str:
        return self.finish(self.fill(name, **values))

    def paths(self, root: Path, folder: Path) -> dict[str, str]:
        return {"ROOT": str(root), "UP": os.path.relpath(root, folder)}

    def fill(self, name: str, **values: str) -> str:
        return re.sub(r"@([A-Z]+)@", lambda match: self.quote(values[match[1]]), template(f"{name}.{self.suffix}"))

    def settings(self, record: GenerationRecord) -> str:
        variables = [self.fill("variable", NAME=name, VALUE=value) for name, value in record["env"].items()]
        return "".join([*variables, *(self.fill("search", FOLDER=folder) for folder in record["search_path"])])

    def finish(self, script: str) -> str:
        """Return the script with the line endings and byte-order mark that the shell needs."""
        return script


class Sh(Shell):
    suffix, activate_name, launcher_format = "sh", "activate", "{}"

    def quote(self, text: str) -> str:
        return shlex.quote(text)

    def activate(self, root: Path, folder: Path, environment: str, slots: Sequence[str]) -> str:
        script = super().activate(root, folder, environment, slots)
        return script.replace("\n#HOLD\n", f"\n{template('hold.sh')}").replace(
            " #SLOTS; do\n", f" {shlex.join(slots)}; do\n"
        )

    def enter(self, record: GenerationRecord) -> str:
        script = "# Written by labrig, and sourced before any program of this generation starts.\n"
        if record["cpu_flags"]:
            script += template("cpu_guard.sh").replace("@FLAGS@", shlex.join(record["cpu_flags"]))
        return script + self.settings(record) + "return 0\n"


class Cmd(Shell):
    """Windows' cmd. It reads a script in the console's code page, so a script finds the root from its own path."""

    suffix, activate_name, launcher_format = "cmd", "activate.cmd", "{}.cmd"

    def quote(self, text: str) -> str:
        """Escape text for use outside quotes, since a value may contain quotes."""
        if re.search("[\r\n]", text):
            raise JobError(f"cmd does not allow a line break in a value; remove the line break from {text!r}")
        return re.sub(r'[\^&|<>()"]', r"^\g<0>", text).replace("%", "%%")

    def enter(self, record: GenerationRecord) -> str:
        heading = "@rem Written by labrig, and called before any program of this generation starts.\n"
        return self.finish(heading + self.in_any_code_page(self.settings(record)))

    def script(self, name: str, **values: str) -> str:
        """Fill in a template, which gets each value as the variable `_labrig_NAME`."""
        settings = "".join(f"@set _labrig_{key}={self.quote(value)}\n" for key, value in values.items())
        return self.finish(template(f"{name}.cmd").replace("@SETTINGS@\n", self.in_any_code_page(settings)))

    def in_any_code_page(self, settings: str) -> str:
        return settings if settings.isascii() else template("in_utf8.cmd").replace("@SETTINGS@\n", settings)

    def finish(self, script: str) -> str:
        return script.replace("\n", "\r\n")


class PowerShell(Shell):
    suffix, activate_name = "ps1", "activate.ps1"
    # In the same folder, PowerShell would prefer the .ps1 to the .cmd, which Windows' default policy then blocks.
    launcher_format = "powershell/{}.ps1"

    def quote(self, text: str) -> str:
        return "'" + re.sub("['\u2018\u2019\u201a\u201b]", r"\g<0>\g<0>", text) + "'"

    def enter(self, record: GenerationRecord) -> str:
        return self.finish(
            "# Written by labrig, and run before any program of this generation starts.\n" + self.settings(record)
        )

    def finish(self, script: str) -> str:
        """Add a byte-order mark, without which Windows PowerShell reads a file in the system's code page."""
        return "\ufeff" + script
