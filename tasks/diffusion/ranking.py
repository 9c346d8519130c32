"""Ranks ComfyUI's attention modes by a measurement."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, geometric_mean

from labrig.api import BASELINE, AttentionRecord

PYTORCH = "pytorch"

# A smaller gain counts as noise, and so does a gain that is smaller than the spread of the timings.
_LEAST_GAIN = 0.05
# The limits of the libraries' proofs: about four times the type's rounding error, and what 8 bits cost.
_ERROR_LIMITS = {"float16": 2e-3, "bfloat16": 1.6e-2}
_SAGE_ERROR_LIMIT = 0.08


@dataclass(frozen=True)
class Score:
    """A mode's speed against torch's own, as the geometric mean over the shapes, or else why it cannot be used."""

    speed: float = 0
    objection: str = ""


@dataclass(frozen=True)
class Ranking:
    """`libraries` has the library of each mode. Only `allowed` modes may be used, and the `failed` ones were tried."""

    record: AttentionRecord
    libraries: Mapping[str, str]
    allowed: Collection[str]
    failed: Collection[str] = ()

    def order(self) -> list[str]:
        """Return the modes that beat torch's own by more than noise, fastest first, and then torch's own."""
        winners = [name for name, speed in self._speeds.items() if speed > 1 + self._noise]
        return [*sorted(winners, key=lambda name: -self._speeds[name]), PYTORCH]

    def confirms(self, mode: str) -> bool:
        """Return whether a mode that is in use can stay. It takes less to stay than to win, so noise moves nothing."""
        speed = self._speeds.get(mode, 0)
        return speed >= 1 and max(self._speeds.values()) <= speed * (1 + self._noise)

    def explain(self, mode: str) -> str:
        others = ", ".join(self._describe(name) for name in self._scores if name != mode)
        if mode == PYTORCH:
            verdict = f"no usable library is more than {self._noise:.0%} faster"
        else:
            verdict = f"{mode} was measured at {self._speeds[mode]:.2f}x the speed of torch's own"
        return f"{verdict} ({others})" if others else verdict

    def _describe(self, mode: str) -> str:
        score = self._scores[mode]
        if score.objection:
            return f"{mode} {score.objection}"
        if mode in self.failed:
            return f"{mode} {score.speed:.2f}x but failed ComfyUI's proof"
        needs = "" if mode in self.allowed else f" but the stack does not list {self.libraries[mode]}"
        return f"{mode} {score.speed:.2f}x{needs}"

    @cached_property
    def _speeds(self) -> dict[str, float]:
        """Return the speed of each mode that can be used."""
        scores = {name: score for name, score in self._scores.items() if name in self.allowed and not score.objection}
        return {PYTORCH: 1.0} | {name: score.speed for name, score in scores.items() if name not in self.failed}

    @cached_property
    def _noise(self) -> float:
        spreads = [timing["spread"] for timing in self.record["timings"] if "spread" in timing]
        return max(_LEAST_GAIN, fmean(spreads or [0]))

    @cached_property
    def _scores(self) -> dict[str, Score]:
        measured = {timing["library"] for timing in self.record["timings"]}
        return {name: self._score(name) for name, library in self.libraries.items() if library in measured}

    @cached_property
    def baselines(self) -> dict[str, float]:
        """Return the time of torch's own attention, at each shape of an image or video model that it could run."""
        shapes = {shape["name"] for shape in self.record["shapes"] if not shape["training"]}
        own = (timing for timing in self.record["timings"] if timing["library"] == BASELINE and timing.get("seconds"))
        return {timing["shape"]: timing["seconds"] for timing in own if timing["shape"] in shapes}

    def _score(self, mode: str) -> Score:
        timings = {(timing["shape"], timing["library"]): timing for timing in self.record["timings"]}
        speeds = []
        for shape, baseline in self.baselines.items():
            if not (timing := timings.get((shape, self.libraries[mode]), {})).get("seconds"):
                return Score(objection=f"did not run at the shape of {shape}")
            limit = _SAGE_ERROR_LIMIT if mode == "sage" else _ERROR_LIMITS.get(timing.get("dtype", ""), 0)
            if (error := timing.get("relative_error", 1)) > limit:
                return Score(objection=f"has an error of {error:.1e} at the shape of {shape}")
            speeds.append(baseline / timing["seconds"])
        return Score(geometric_mean(speeds))
