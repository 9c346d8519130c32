"""Estimates whether a model fits in VRAM, and which setting would make the model fit."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from labrig.api import Problem, Settings

# llama-server shrinks an unset context down to this before it gives up a layer.
_LEAST_CONTEXT = 4096
# The backend's own use and the compute buffers, roughly.
_WORKING_MEGABYTES = 1024
# What is left to the system where the GPU's memory is the host's, roughly.
_SYSTEM_MEGABYTES = 4096


@dataclass(frozen=True)
class Footprint:
    """A model's memory use in megabytes, assuming that all layers are the same size."""

    layers: int
    weights: float
    experts: float
    cache: float

    @classmethod
    def of(cls, megabytes: int, facts: Mapping[str, Any], context: int | None) -> "Footprint":
        head = facts.get("head_size", 0)
        bytes_per_token = 2 * facts.get("kv_heads_in_all", 0) * (head + facts.get("value_head_size", head))
        cache = bytes_per_token * (context or _LEAST_CONTEXT) / 2**20
        return cls(facts.get("layers") or 1, megabytes, facts.get("expert_megabytes", 0), cache)

    def megabytes(self, gpu_layers: int, offloaded: int) -> float:
        """Return the VRAM needed. The GPU takes the last `gpu_layers`; the first `offloaded` keep experts in RAM."""
        with_experts = min(gpu_layers, self.layers - offloaded)
        dense = self.weights - self.experts + self.cache
        return (dense * gpu_layers + self.experts * with_experts) / self.layers + _WORKING_MEGABYTES


def shortage(name: str, footprint: Footprint, vram: int, settings: Settings) -> Problem | None:
    layers = footprint.layers
    gpu_layers, offloaded = (
        min(value, layers) if isinstance(value := settings[setting], int) else layers
        for setting in ("llama_server_gpu_layers", "llama_server_expert_offload")
    )
    if not gpu_layers or (needed := footprint.megabytes(gpu_layers, offloaded)) <= vram:
        return None
    if enough := [count for count in range(layers + 1) if footprint.megabytes(gpu_layers, count) <= vram]:
        remedy = f"set llama_server_expert_offload: {enough[0]}, which keeps the experts of that many layers in RAM"
    else:
        most = max((count for count in range(layers) if footprint.megabytes(count, offloaded) <= vram), default=0)
        remedy = f"set llama_server_gpu_layers: {most}"
    message = f"{name} needs about {needed / 1024:.1f} GB of VRAM, and the host has {vram / 1024:.1f} GB"
    remedy += "; or use a smaller quantisation, or a smaller llama_server_context"
    return Problem("model-exceeds-vram", message, remedy, needs_action=False)


def unified_shortage(name: str, footprint: Footprint, ram: int) -> Problem | None:
    """Return a note if the model cannot fit in memory that the GPU shares with the CPU, where no offload helps."""
    needed, usable = footprint.megabytes(footprint.layers, 0), ram - _SYSTEM_MEGABYTES
    if needed <= usable:
        return None
    message = f"{name} needs about {needed / 1024:.1f} GB, and the GPU and the CPU share about {usable / 1024:.1f} GB"
    remedy = "use a smaller quantisation, or a smaller llama_server_context"
    return Problem("model-exceeds-vram", message, remedy, needs_action=False)
