"""Picks the backend and flash attention for a model: as the settings say, or else the fastest proved setup."""

from dataclasses import dataclass
from functools import cached_property

from labrig.api import Measurement, Rate, Refusal, Step, job, key_of
from labrig.shared.llama_cpp import BENCH_RESULTS, BenchCase, BenchLlama, BenchRecord, BenchResult

from .findings import Findings, Inspection
from .flags import BENCH, SERVER, Setup
from .models import Model

# llama-bench's own defaults. The fastest setup is the one that gets through both soonest.
_TOKENS = {"prompt": 512, "generation": 128}
_REPETITIONS = 3
_MEASURED_WITH = ("batch", "threads", "gpu_layers", "expert_offload")


@dataclass(frozen=True)
class Tuning:
    inspection: Inspection
    findings: Findings
    model: Model

    @property
    def setups(self) -> list[Setup]:
        """Return every setup, in the order of preference that applies before any benchmark."""
        return [Setup(backend, on) for backend in self.findings.backends for on in (True, False)]

    @cached_property
    def chosen(self) -> Setup:
        settings = self.inspection.context.settings
        backend, flash = settings.pinned("llama_server_backend"), settings.pinned("llama_server_flash_attention")
        if backend not in (None, *self.findings.backends):
            message = (
                f"llama_server_backend is {backend}, but llama.cpp is built for {', '.join(self.findings.backends)}"
            )
            raise Refusal("wrong-backend", message, f"add {backend} to llama_cpp_backend")
        allowed = [setup for setup in self.setups if backend in (None, setup.backend)]
        fallbacks = [setup for setup in allowed if not setup.flash_attention]
        if flash is None:
            candidates = [setup for setup in allowed if not self.proof_error(setup)]
        else:  # a setup that the settings name need not be proved, as long as it has not failed
            candidates = [setup for setup in allowed if setup.flash_attention == flash and not self.has_failed(setup)]
            has_gpu = any(setup.backend != "cpu" for setup in allowed)
            if flash and has_gpu and all(setup.backend == "cpu" for setup in candidates):
                candidates = []  # flash attention is not worth moving from the GPU to the CPU
        return min(candidates or fallbacks, key=self._seconds)

    def proof_error(self, setup: Setup) -> str | None:
        return self.findings.proof_error(setup) or self._results.get(setup, {}).get("failure")

    def has_failed(self, setup: Setup) -> bool:
        return self.findings.has_failed(setup) or bool(self._results.get(setup, {}).get("failure"))

    @property
    def measured(self) -> int | None:
        return self._record.get("time")

    def measurements(self) -> tuple[Measurement, ...]:
        return tuple(map(self._measurement, self.setups)) if self.measured else ()

    def step(self) -> Step:
        context, program = self.inspection.context, self.findings.program(BENCH)
        common = ["--model", self.model.path, "--repetitions", str(_REPETITIONS)]
        common += ["--n-prompt", str(_TOKENS["prompt"]), "--n-gen", str(_TOKENS["generation"])]
        cases = tuple(
            BenchCase(
                str(setup),
                setup.backend,
                setup.flash_attention,
                (*common, *program.arguments(context.settings, setup, self.findings.devices(setup.backend))),
            )
            for setup in self.setups
            if not self.findings.has_failed(setup) and (not setup.flash_attention or "--flash-attn" in program.usage)
        )
        request = BenchLlama(pointer=self.inspection.pointer, service=SERVER, asked=self._inputs_key, cases=cases)
        name = f"llama-bench-{self._inputs_key}"
        return Step(name, f"Measure {self.model.name}", "you asked for it", job(context, name, request))

    @property
    def _inputs_key(self) -> str:
        settings = [self.inspection.context.settings[f"llama_server_{name}"] for name in _MEASURED_WITH]
        return key_of(self.inspection.live_key, self.inspection.cards, self.model.sha256, settings)

    @cached_property
    def _record(self) -> BenchRecord:
        record = self.inspection.context.installation.state_file(BENCH_RESULTS).read_as(BenchRecord)
        return record if record.get("asked") == self._inputs_key else {}

    @cached_property
    def _results(self) -> dict[Setup, BenchResult]:
        return {Setup(row["backend"], row["flash_attention"]): row for row in self._record.get("results", ())}

    def _rates(self, setup: Setup) -> dict[str, Rate]:
        return {kind: Rate(*rate) for kind, rate in self._results.get(setup, {}).get("rates", {}).items()}

    def _seconds(self, setup: Setup) -> float:
        return sum(_TOKENS[kind] / rate.mean for kind, rate in self._rates(setup).items()) or float("inf")

    def _measurement(self, setup: Setup) -> Measurement:
        error, rates = self.proof_error(setup), self._rates(setup)
        settings = {"backend": setup.backend, "flash_attention": "on" if setup.flash_attention else "off"}
        message = error or ("" if rates else "not measured yet")
        return Measurement(settings, not error, message, setup == self.chosen, rates)
