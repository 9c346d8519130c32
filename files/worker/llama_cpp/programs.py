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
    """A program's exit status and output. `status` is None if the program timed out."""

    status: int | None
    text: str

    @property
    def error_line(self) -> str:
        """Return the line that best explains a failure. An assertion says more than the backtrace that follows it."""
        if self.status is None:
            return "it gave no answer in time"
        lines = self.text.splitlines()
        assertions = [line[line.index("GGML_ASSERT") :] for line in lines if "GGML_ASSERT" in line]
        errors = [line.strip()[:240] for line in lines if "error" in line.lower() or "FAIL" in line]
        return [*assertions, *errors, system.crash_reason(self.status) or f"it ended with status {self.status}"][0]


class LivePrograms:
    def __init__(self, job: Job[LlamaRequest]) -> None:
        self._job = job
        if not (name := layout.pointed_at(job.root, job.request.pointer)):
            raise JobError("llama.cpp is not live on this host; run `labrig deploy` first")
        self._folder = job.root / "generations" / name
        self.record = layout.record_of(self._folder)

    def has(self, program: str) -> bool:
        return self._path(program).exists()

    def run(self, program: str, *arguments: str, seconds: int) -> Output:
        command, env = [str(self._path(program)), *arguments], self._job.environment()
        env |= {"PATH": os.pathsep.join([*self.record.get("search_path", ()), env["PATH"]]), **self.record["env"]}
        with tempfile.TemporaryFile() as file:
            status = system.run_unprivileged(command, seconds, cwd=self._folder, env=env, output=file)
            file.seek(0)
            output = Output(status, "\n".join(logs.lines_of(file.read())))
        self._job.note(f"$ {shlex.join(command)}\n{output.text}")
        return output

    def output_of(self, program: str, flag: str) -> str:
        if (output := self.run(program, flag, seconds=120)).status != 0:
            raise JobError(f"{program} {flag} failed", [output.error_line])
        return output.text

    def _path(self, program: str) -> Path:
        return self._folder / "bin" / f"{program}{system.PROGRAM_SUFFIX}"
