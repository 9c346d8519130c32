"""Picks the backend and flash attention for a model: as the settings say, else the fastest that is proved."""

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
        """In the order of preference while nothing is measured."""
        return [Setup(backend, on) for backend in self.findings.backends for on in (True, False)]

    @cached_property
    def chosen(self) -> Setup:
        settings = self.inspection.context.settings
        backend, flash = settings.pinned("llama_server_backend"), settings.pinned("llama_server_flash_attention")
        if backend not in (None, *self.findings.backends):
            message = (
                f"llama_server_backend is {backend}, and llama.cpp is built for {', '.join(self.findings.backends)}"
            )
            raise Refusal("wrong-backend", message, "add it to llama_cpp_backend")
        allowed = [it for it in self.setups if backend in (None, it.backend)]
        fallbacks = [it for it in allowed if not it.flash_attention]
        if flash is None:
            candidates = [it for it in allowed if not self.doubt(it)]
        else:  # what was asked for by name need not be proved, as long as it has not been seen to fail
            candidates = [it for it in allowed if it.flash_attention == flash and not self.has_failed(it)]
            if flash and all(it.backend == "cpu" for it in candidates) and any(it.backend != "cpu" for it in allowed):
                candidates = []  # flash attention is not worth leaving the card for
        return min(candidates or fallbacks, key=self._seconds)

    def doubt(self, setup: Setup) -> str | None:
        return self.findings.doubt(setup) or self._results.get(setup, {}).get("failure")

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
                str(it),
                it.backend,
                it.flash_attention,
                (*common, *program.arguments(context.settings, it, self.findings.devices(it.backend))),
            )
            for it in self.setups
            if not self.findings.has_failed(it) and (not it.flash_attention or "--flash-attn" in program.usage)
        )
        request = BenchLlama(pointer=self.inspection.pointer, service=SERVER, asked=self._asked, cases=cases)
        name = f"llama-bench-{self._asked}"
        return Step(name, f"Measure {self.model.name}", "it was asked for", job(context, name, request))

    @property
    def _asked(self) -> str:
        settings = [self.inspection.context.settings[f"llama_server_{name}"] for name in _MEASURED_WITH]
        return key_of(self.inspection.live_key, self.inspection.cards, self.model.sha256, settings)

    @cached_property
    def _record(self) -> BenchRecord:
        record = self.inspection.context.installation.state_file(BENCH_RESULTS).read_as(BenchRecord)
        return record if record.get("asked") == self._asked else {}

    @cached_property
    def _results(self) -> dict[Setup, BenchResult]:
        return {Setup(it["backend"], it["flash_attention"]): it for it in self._record.get("results", ())}

    def _rates(self, setup: Setup) -> dict[str, Rate]:
        return {kind: Rate(*rate) for kind, rate in self._results.get(setup, {}).get("rates", {}).items()}

    def _seconds(self, setup: Setup) -> float:
        return sum(_TOKENS[kind] / rate.mean for kind, rate in self._rates(setup).items()) or float("inf")

    def _measurement(self, setup: Setup) -> Measurement:
        doubt, rates = self.doubt(setup), self._rates(setup)
        settings = {"backend": setup.backend, "flash_attention": "on" if setup.flash_attention else "off"}
        message = doubt or ("" if rates else "it has not been measured")
        return Measurement(settings, not doubt, message, setup == self.chosen, rates)
