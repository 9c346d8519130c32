"""An environment's attention benchmark: the measurement that still holds for it, and the steps that get one."""

import re
from dataclasses import dataclass
from functools import cached_property

from labrig.component.bench import AttentionUse
from labrig.component.context import Context
from labrig.component.jobs import job
from labrig.machine.installation import Generation
from labrig.shared.attention import ATTENTION, SHAPES, AttentionRecord, KeepAttention, MeasureAttention, libraries_in
from labrig.shared.digest import key_of
from labrig.shared.paths import DEFAULT_ENVIRONMENT
from labrig.work.steps import Step

_HAS_KERNELS = re.compile(r"torch|.*triton.*|nvidia-cudnn.*")
_RETRY_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class AttentionBench:
    """The benchmark of the context's environment. It is about what is live, and not about what is planned."""

    context: Context
    use: AttentionUse | None = None

    @cached_property
    def live(self) -> Generation | None:
        installation, environment = self.context.installation, self.context.environment
        found = (
            installation.adoptions.get(environment)
            if self.context.adopted
            else installation.live.get((environment, "python"))
        )
        return found if found and found.parts else None

    @property
    def libraries(self) -> list[str]:
        return list(libraries_in(self.live.record)) if self.live and self.context.gpus else []

    @cached_property
    def key(self) -> str:
        """Return a key of the cards, the driver and the builds. It is the same on like hosts."""
        context, machine = self.context, self.context.machine
        record, parts = (self.live.record, self.live.parts) if self.live else ({}, {})
        displays = machine.windows.displays if machine.windows else {}
        drivers: list[object] = [displays[gpu.address].version for gpu in context.gpus if gpu.address in displays]
        hardware = [(gpu.pci, gpu.name) for gpu in context.gpus], context.system.kind, machine.wsl
        names = ["torch", "triton", *self.libraries, *([context.environment] if self.use else [])]
        identifying = ("version", "variant", "artefact", "patch_keys")
        builds = {name: [parts[name].get(key) for key in identifying] for name in names if name in parts}
        packages = {name: found for name, found in record.get("packages", {}).items() if _HAS_KERNELS.fullmatch(name)}
        selectors = {gpu.selected_by for gpu in context.gpus}
        env = {name: value for name, value in record.get("env", {}).items() if name not in selectors}
        drivers += [machine.nvidia.version, machine.drivers.amdgpu_loaded]
        # The version of an adopted application is unknown, and decides which of torch's kernels is the baseline.
        install = [self._host, record.get("places")] if context.adopted else None
        return key_of(hardware, drivers, builds, packages, env, install)

    @property
    def _host(self) -> str:
        return self.context.run_state.claimant.host if self.context.run_state.claimant else ""

    @property
    def _stored(self) -> AttentionRecord:
        record = self.context.installation.state_file(ATTENTION + self.context.environment).read_as(AttentionRecord)
        return record if record.get("key") == self.key else {}

    @property
    def record(self) -> AttentionRecord | None:
        """Return the host's measurement, unless it is of other cards, another driver or other builds."""
        return self._stored if self._stored and not self._stored.get("was_busy") else None

    @property
    def why_wait(self) -> str | None:
        """Return the reason that the GPU cannot be measured now."""
        return self.context.machine.drivers.why_gpu_is_busy or self.context.run_state.postponed.get(self.key)

    @property
    def why_deploy_waits(self) -> str | None:
        """Add a recent attempt to `why_wait`. A service can fill a GPU for good, and deploys must still converge."""
        stored, now = self._stored, self.context.run_state.now
        is_recent = now and stored.get("was_busy") and now.timestamp() < stored["time"] + _RETRY_SECONDS
        return self.why_wait or (f"at the last attempt {stored['failure']}" if is_recent else None)

    def step(self, why: str) -> Step | None:
        """Return the step with which a deploy gets the measurement, or None if that must wait."""
        run_state = self.context.run_state
        if (shared := run_state.measurements.get(self.key)) and self.key not in run_state.postponed:
            return self.copying_step(shared)
        return None if self.why_deploy_waits else self.measuring_step(why)

    def measuring_step(self, why: str) -> Step:
        context, use = self.context, self.use
        request = MeasureAttention(
            environment=context.environment,
            subject=self.live.name if self.live else "",
            is_adopted=bool(context.adopted),
            key=self.key,
            host=self._host,
            shapes=SHAPES,
            function=use.function if use else None,
            env=dict(use.env) if use else {},
        )
        return self._step("measure", "Measure attention", why, request)

    def copying_step(self, record: AttentionRecord) -> Step:
        title, why = (
            f"Copy the attention benchmark from {record['host']}",
            "that host has the same GPU, driver and builds",
        )
        return self._step("keep", title, why, KeepAttention(self.context.environment, record))

    def _step(self, verb: str, title: str, why: str, request: MeasureAttention | KeepAttention) -> Step:
        environment = self.context.environment
        name = f"{verb}-{ATTENTION}{environment}-{self.key}"
        return Step(
            name,
            title if environment == DEFAULT_ENVIRONMENT else f"{environment}: {title}",
            why,
            job(self.context, name, request),
            replan=True,
            measures=self.key,
            runs_last=bool(self.context.adopted),  # as the adoption does, which must come first
        )
