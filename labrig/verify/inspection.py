"""Checks a generation with the controller's worker zip, since the generation's own may be older than the checks."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyinfra.api import Host

from labrig.errors import HostError
from labrig.fetch.worker_zip import piped_call
from labrig.machine.installation import Generation
from labrig.output import console
from labrig.site import findings
from labrig.systems import System
from labrig.transport import channel

Check = dict[str, Any]


@dataclass(frozen=True)
class Inspection:
    site: Path
    connection: Host
    system: System
    root: str
    generation: Generation

    def check_files(self) -> list[Check]:
        """Check the generation's files, and record any damage in the site for the next deploy to repair."""
        checks = self._run("check-files")
        for check in (check for check in checks if check["name"] == "files"):
            try:
                findings.record_damage(
                    self.site, self.system.machine, self.root, self.generation, check["message"].splitlines()
                )
            except OSError as error:
                console.show_warnings([f"the next deploy will not know of the damaged files: {error}"])
        return checks

    def prove(self, part: str, proof: Mapping[str, Any]) -> list[Check]:
        return self._run("prove-as-planned", part, json.dumps(proof))

    def _run(self, command: str, *arguments: str) -> list[Check]:
        folder = self.system.path(self.root, "generations", self.generation.name)
        argv, payload = piped_call(self.site, self.generation.record["worker_python"], command, folder, *arguments)
        return run_worker_checks(self.connection, self.system.command(*argv), payload, command, "the check")


def run_worker_checks(connection: Host, command: str, stdin: str, name: str, label: str) -> list[Check]:
    """Return the checks that a worker's command prints, or one failed check called `name` if it does not run."""
    try:
        succeeded, stdout, output = channel.run(connection, command, _stdin=stdin)
    except HostError as error:
        succeeded, output = False, [str(error)]
    if not succeeded:
        return [{"name": name, "passed": False, "message": "\n".join([f"{label} did not run:", *output[-3:]])}]
    checks: list[Check] = json.loads(stdout.splitlines()[-1])["checks"]
    return checks
