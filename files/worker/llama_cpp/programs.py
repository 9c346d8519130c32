"""Runs the programs of the live llama.cpp, unprivileged and with the variables that their launchers would set."""

import os
import shlex
import tempfile
from dataclasses import dataclass
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.llama_cpp import LlamaRequest
from worker import logs, system
from worker.generations import layout
from worker.job import Job


@dataclass(frozen=True)
class Output:
    """`status` is None if time ran out."""

    status: int | None
    text: str

    @property
    def gist(self) -> str:
        """The one line that says most of why it failed. A backtrace follows an assertion, and says less."""
        if self.status is None:
            return "it gave no answer in time"
        lines = self.text.splitlines()
        assertions = [line[line.index("GGML_ASSERT") :] for line in lines if "GGML_ASSERT" in line]
        alarms = [line.strip()[:240] for line in lines if "error" in line.lower() or "FAIL" in line]
        return next(iter(assertions + alarms), system.crash(self.status) or f"it ended with status {self.status}")


class LivePrograms:
    def __init__(self, job: Job[LlamaRequest]) -> None:
        self._job = job
        if not (name := layout.pointed_at(job.root, job.request.pointer)):
            raise JobError("llama.cpp is not live")
        self._folder = job.root / "generations" / name
        self.record = layout.record_of(self._folder)

    def has(self, program: str) -> bool:
        return self._path(program).exists()

    def attempt(self, program: str, *arguments: str, seconds: int) -> Output:
        command, env = [str(self._path(program)), *arguments], self._job.environment()
        env |= {"PATH": os.pathsep.join([*self.record.get("search_path", ()), env["PATH"]]), **self.record["env"]}
        with tempfile.TemporaryFile() as file:
            status = system.run_to_the_end(command, seconds, cwd=self._folder, env=env, output=file)
            file.seek(0)
            output = Output(status, "\n".join(logs.lines_of(file.read())))
        self._job.note(f"$ {shlex.join(command)}\n{output.text}")
        return output

    def ask(self, program: str, flag: str) -> str:
        if (output := self.attempt(program, flag, seconds=120)).status != 0:
            raise JobError(f"{program} {flag} failed", [output.gist])
        return output.text

    def _path(self, program: str) -> Path:
        return self._folder / "bin" / f"{program}{system.PROGRAM_SUFFIX}"
