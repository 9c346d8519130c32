"""Keeps a command running from boot. A service stays on the generation that it was proved with until it is restarted.

services/NAME has the worker zip that starts the service. Its private/ has the current and the last proved definition.
"""

import json
import os
import shutil
import socket
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.files import Json, read_record, remove, remove_known, write_json
from labrig.shared.paths import SERVICE, WORKER_ZIP
from labrig.shared.records import GenerationRecord, ServiceDefinition, ServiceRecord
from labrig.shared.requests import Request, RetireService, StartService
from worker import logs, state_files, system
from worker.generations import layout, proving
from worker.job import Job
from worker.resources import worker_zip

_SECONDS_TO_FREE_A_PORT = 10
_FILES = ("kit.zip", "task.xml", "private/proved.json", "private/definition.json")


class Service:
    def __init__(self, root: Path, name: str) -> None:
        self.root, self.name, self.folder = root, name, root / "services" / name
        self.definition, self.proved = (self.folder / "private" / file for file in ("definition.json", "proved.json"))
        self.supervisor = system.Supervisor(name, self.folder)

    def change(self, job: Job[Request], definition: ServiceDefinition) -> None:
        """Start the service with a new definition. If that fails, start the last proved definition again."""
        try:
            self._start(job, definition)
        except JobError as error:
            if not (earlier := read_record(self.proved, ServiceDefinition)):
                self.retire()
                raise
            job.phase(f"starting {self.name} with its previous configuration")
            try:
                self._start(job, earlier)
            except JobError as second:
                error.evidence += [f"the service does not start with its previous configuration either: {second}"]
            raise error from None

    def retire(self) -> None:
        self.supervisor.unregister()
        remove(self.folder / "run")  # on Windows, the service's output and temporary files
        remove_known(self.folder, _FILES)
        state_files.erase(self.root, SERVICE + self.name)

    def _start(self, job: Job[Request], definition: ServiceDefinition) -> None:
        job.phase(f"starting {self.name}")
        public = ServiceRecord(environment=definition["environment"], component=definition["component"])
        public |= {"generation": definition["generation"], "proof": definition["proof"]}
        # The record has no key yet, so that the next run starts over if this run is interrupted.
        state_files.write(self.root, SERVICE + self.name, public)
        try:
            self.supervisor.stop()
            kept = definition.get("kept_address")
            if not (kept and self.supervisor.port.is_at(kept[0], kept[1])):
                self.supervisor.port.release()
                if address := definition.get("address"):
                    _must_be_free(*address)
            files = self._install(definition)
            self.supervisor.start()
        except OSError as error:
            raise JobError(f"{self.name} could not be started", str(error).splitlines()) from None

        job.phase(f"proving {self.name}")
        record = GenerationRecord(env=definition["secrets"])
        checks = proving.prove(self.folder, record, definition["proof"], job.settings.path, job.note, self._must_run)
        self._must_run()
        if failed := [f"{check['name']}: {check['message']}" for check in checks if not check["passed"]]:
            raise JobError(f"the proof of {self.name} failed", [*failed, *self._error_lines()])
        write_json(self.proved, definition)
        running = self.supervisor.running_marker
        public |= {"key": definition["key"], "checks": checks, "running": str(running), "python": sys.executable}
        if kept:
            public["port_kept"] = str(self.supervisor.port_marker)
            files.append(self.supervisor.port_marker)
        state_files.write(self.root, SERVICE + self.name, public, [*files, running])

    def _install(self, definition: ServiceDefinition) -> list[Path]:
        private, zip_copy = self.definition.parent, self.folder / WORKER_ZIP
        private.mkdir(parents=True, exist_ok=True)
        system.keep_private(private)
        shutil.copyfile(worker_zip(), zip_copy)
        worker, kept = [sys.executable, "-ISB", str(zip_copy)], definition.get("kept_address")
        private_address, files = self.supervisor.keep_port(kept[0], kept[1], worker) if kept else (None, [])
        write_json(self.definition, definition | {"private_address": private_address})
        files += self.supervisor.register([*worker, "serve", str(self.root), self.name])
        self.supervisor.let_read(private)
        home, *others = map(Path, definition["writable"])
        self.supervisor.let_write(home, is_home=True)
        for folder in others:
            self.supervisor.let_write(folder)
        return [*files, zip_copy]

    def _must_run(self, _: int = 0) -> None:
        if not self.supervisor.running_marker.exists():
            raise JobError(f"{self.name} stopped as soon as it had started", self._error_lines())

    def _error_lines(self) -> list[str]:
        return logs.error_excerpt(logs.lines_of(self.supervisor.output()))


def _must_be_free(host: str, port: int) -> None:
    """Wait for a port to be free. Otherwise another program could answer the proof while the service loads."""
    deadline = time.monotonic() + _SECONDS_TO_FREE_A_PORT
    while _is_listening(host, port):
        if time.monotonic() > deadline:
            raise OSError(f"another program listens on port {port}; stop it, or give the service another port")
        time.sleep(0.5)


def _is_listening(host: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((host, port), timeout=2):
        return True
    return False


def start(job: Job[StartService]) -> None:
    definition = job.request.definition | {"path": job.settings.path, "generation": None}
    if not Path(definition["command"]).is_absolute():
        definition["generation"] = _generation_of(job.root, definition["environment"], definition["component"])
    Service(job.root, definition["name"]).change(job, definition)


def retire(job: Job[RetireService]) -> None:
    Service(job.root, job.request.name).retire()


@contextmanager
def paused(job: Job[Request], name: str) -> Iterator[None]:
    """Stop a running service during the block. If this job is killed, the next deploy starts the service."""
    service = Service(job.root, name)
    definition = read_record(service.proved, ServiceDefinition)
    if not definition or not service.supervisor.running_marker.exists():
        yield
        return
    job.phase(f"stopping {name} temporarily")
    service.supervisor.stop()
    try:
        yield
    finally:
        service.change(job, definition)


def follow_rollback(job: Job[Request], moved: Mapping[str | None, str | None]) -> None:
    """Move each service to the generation that replaced its own, keeping the service's settings."""
    for folder in sorted(job.root.glob("services/*")):
        service = Service(job.root, folder.name)
        if (definition := read_record(service.proved, ServiceDefinition)).get("generation") in moved.keys() - {None}:
            if earlier := moved[definition["generation"]]:
                service.change(job, definition | {"generation": earlier})
            else:
                job.phase(f"stopping {service.name}")
                service.retire()


def _generation_of(root: Path, environment: str, component: str) -> str:
    for folder in layout.live(root, environment).values():
        if component in layout.record_of(folder).get("parts", ()):
            return f"{environment}/{folder.name}"
    raise JobError(f"{component} is not live, so its service cannot start")


def prove(root: str, name: str) -> Json:
    """Run a service's proof, as any account. The secrets come on standard input."""
    proof = state_files.read(Path(root), SERVICE + name, ServiceRecord)["proof"]
    record = GenerationRecord(env=json.load(sys.stdin.buffer))
    return {"checks": proving.prove(Service(Path(root), name).folder, record, proof, os.environ["PATH"])}


def serve(root: str, name: str) -> Json:
    """Run a service, and never return. The system starts this command as the service's account."""
    service = Service(Path(root), name)
    definition: ServiceDefinition = json.loads(service.definition.read_text(encoding="utf-8"))
    words, record = [definition["command"], *definition["arguments"]], GenerationRecord()
    if address := definition.get("private_address"):
        for flag, value in zip(definition["address_flags"], address, strict=True):
            words[words.index(flag) + 1] = str(value)
    if definition["generation"]:
        generation = service.root / "generations" / definition["generation"]
        record = layout.record_of(generation)
        programs = {path.name.removesuffix(system.PROGRAM_SUFFIX): str(path) for path in system.programs_in(generation)}
        words = [
            word.replace("{generation}", str(generation)) for word in (programs.get(words[0], words[0]), *words[1:])
        ]
    home = definition["writable"][0]
    env = {name: os.environ[name] for name in system.INHERITED if name in os.environ}
    env |= {"PATH": os.pathsep.join([*record.get("search_path", ()), definition["path"]]), "PYTHONUNBUFFERED": "1"}
    env |= {"HOME": home, **record.get("env", {}), **definition["env"], **definition["secrets"]}
    secrets = sorted(filter(None, map(str.encode, definition["secrets"].values())), key=len, reverse=True)
    return service.supervisor.run(words, Path(home), env, partial(_redact, secrets))


def _redact(secrets: Sequence[bytes], line: bytes) -> bytes:
    """Hide the secrets in a line of output. Ollama, for example, prints all of its variables."""
    for secret in secrets:
        line = line.replace(secret, b"***")
    return line
