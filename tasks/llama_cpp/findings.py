"""Inspects a host's live llama.cpp for its flags, its devices, and whether flash attention works."""

from dataclasses import dataclass

from labrig.api import Choice, Context, Refusal, Step, job, key_of, reboots
from labrig.shared.llama_cpp import FINDINGS, FindingsRecord, InspectLlama

from .flags import BENCH, FLAGS, SERVER, Program, Setup


@dataclass(frozen=True)
class Findings:
    record: FindingsRecord

    @property
    def backends(self) -> list[str]:
        return list(self.record["backends"])

    def program(self, name: str) -> Program:
        if name not in self.record["usage"]:
            raise Refusal("llama-lacks-program", f"this source builds no {name}", "build a newer llama.cpp")
        return Program(name, self.record["usage"][name])

    def devices(self, backend: str) -> list[str] | None:
        """Return the backend's devices, or None if llama.cpp has no other backend to use by mistake."""
        return list(self.record["backends"][backend]["devices"]) if len(self.backends) > 1 else None

    def megabytes(self, backend: str) -> int:
        """Return the backend's VRAM, which is 0 for the CPU and for a version that cannot list its devices."""
        return sum(self.record["backends"][backend]["devices"].values())

    def proof_error(self, setup: Setup) -> str | None:
        """Return why the setup is not proved. Each backend was proved without flash attention before it went live."""
        trial = self.record["backends"][setup.backend]["flash_attention"]
        return None if not setup.flash_attention or trial["verdict"] == "passed" else str(trial["message"])

    def has_failed(self, setup: Setup) -> bool:
        trial = self.record["backends"][setup.backend]["flash_attention"]
        return setup.flash_attention and trial["verdict"] == "failed"


@dataclass(frozen=True)
class Inspection:
    context: Context
    choice: Choice
    head_size: int | None

    @property
    def live_key(self) -> str | None:
        """Return the live generation's key, which identifies the build, its variables and its cards."""
        live = self.context.installation.live.get((self.context.environment, self.context.task))
        return live.record.get("key") if live else None

    @property
    def is_live(self) -> bool:
        """Return whether the requested version is live and undamaged."""
        live = self.context.installation.live.get((self.context.environment, self.context.task))
        if not live or live.damage():
            return False
        part = live.parts[self.context.task]
        return bool(part["version"] == self.choice.version and part["variant"] == self.choice.variant)

    @property
    def findings(self) -> Findings | None:
        """Return the stored findings, or None if they are out of date or another version is about to be installed."""
        record = self.context.installation.state_file(FINDINGS).read_as(FindingsRecord)
        is_current = record.get("asked") == self._inputs_key and record.get("generation") == self.live_key
        return Findings(record) if is_current else None

    @property
    def cards(self) -> list[tuple[str, str]]:
        return [(gpu.address, gpu.pci) for gpu in self.context.gpus]

    @property
    def _inputs_key(self) -> str:
        machine = self.context.machine
        drivers = (machine.nvidia.version, machine.drivers.amdgpu_loaded) if self.cards else ()
        return key_of(self.choice.version, self.choice.pin, self.cards, drivers, self.head_size, FLAGS)

    @property
    def pointer(self) -> str:
        return f"{self.context.environment}/{self.context.task}"

    def step(self) -> Step:
        request = InspectLlama(
            pointer=self.pointer,
            service=SERVER,
            asked=self._inputs_key,
            programs=(SERVER, BENCH),
            flags=tuple(FLAGS),
            backends=tuple(str(self.choice.variant).split("+")),
            head_size=self.head_size,
            may_pause=not reboots.why_wait(self.context),
        )
        name = f"llama-inspection-{self._inputs_key}"
        title, why = "Read llama-server's flags, and try flash attention", "the build, the model or the GPU is new"
        return Step(name, title, why, job(self.context, name, request), replan=True)
