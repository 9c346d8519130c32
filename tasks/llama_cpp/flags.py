"""Translates the settings into the flags of one build of llama.cpp. Upstream has changed its flags several times."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from labrig.api import Refusal, Settings

SERVER, BENCH = "llama-server", "llama-bench"
# The flags to look for in each program's `--help`.
FLAGS = (
    *("--api-key", "--device", "--fit-target", "--flash-attn", "--list-devices", "--load-mode", "--mlock"),
    *("--n-cpu-moe", "--n-gpu-layers", "--no-mmap", "--override-tensor", "--override-tensors"),
)
KEY_VARIABLE = "LLAMA_API_KEY"
_EVERY_LAYER = "999"
_SPARE_MEGABYTES = "1024"  # llama-server's default margin
_FORMER_LOAD_FLAGS = {"mmap": (), "none": ("--no-mmap",), "mmap+mlock": ("--mlock",), "mlock": ("--no-mmap", "--mlock")}


@dataclass(frozen=True)
class Setup:
    """One way to run a model."""

    backend: str
    flash_attention: bool

    def __str__(self) -> str:
        return f"{self.backend} with{'' if self.flash_attention else 'out'} flash attention"


@dataclass(frozen=True)
class Program:
    """A llama.cpp program. `usage` has the `--help` entry for each of FLAGS that the program takes."""

    name: str
    usage: Mapping[str, str]

    def arguments(self, settings: Settings, setup: Setup, devices: Sequence[str] | None) -> list[str]:
        """Return the program's arguments for `setup`. `devices` is None if the build has only one backend."""
        words = list(self._flash_attention(setup.flash_attention))
        if devices is not None:
            self._require("--device", f"the choice of {setup.backend} among several backends", "llama_cpp_backend")
            words += ["--device", ("," if self.name == SERVER else "/").join(devices) or "none"]
        if setup.backend != "cpu":
            words += self._layers(settings["llama_server_gpu_layers"])
            words += self._experts(settings["llama_server_expert_offload"])
        counts = {"--threads": "threads", "--batch-size": "batch"}
        if self.name == SERVER:
            counts["--ctx-size"] = "context"
            words += self._load_mode(settings["llama_server_load_mode"])
        for flag, setting in counts.items():
            if count := settings.pinned(f"llama_server_{setting}"):
                words += [flag, str(count)]
        return words

    def secrets(self, key: str | None) -> dict[str, str]:
        """Return the variable that passes the API key. Refuse a server that would ignore it, and so be open to all."""
        if key and KEY_VARIABLE not in self.usage.get("--api-key", ""):
            raise self._refusal(f"takes no key from {KEY_VARIABLE}", "llama_server_api_key")
        return {KEY_VARIABLE: key} if key else {}

    def _flash_attention(self, on: bool) -> Iterator[str]:
        if on:
            self._require("--flash-attn", "flash attention", "llama_server_flash_attention")
        usage = self.usage.get("--flash-attn", "")
        if "on|off" in usage:
            yield from ("--flash-attn", "on" if on else "off")
        elif "0|1" in usage:
            yield from ("--flash-attn", str(int(on)))
        elif on:
            yield "--flash-attn"

    def _layers(self, layers: int | str) -> Sequence[str]:
        if layers == "auto" and self.name == SERVER and "'auto'" in self.usage.get("--n-gpu-layers", ""):
            return ()
        if layers == "auto" and self.name == BENCH and "--fit-target" in self.usage:
            return ("--fit-target", _SPARE_MEGABYTES)
        return ("--n-gpu-layers", str(layers) if isinstance(layers, int) else _EVERY_LAYER)

    def _experts(self, layers: int | str) -> Sequence[str]:
        if not layers:
            return ()
        if "--n-cpu-moe" in self.usage:
            return ("--n-cpu-moe", str(layers) if isinstance(layers, int) else _EVERY_LAYER)
        if self.usage.keys().isdisjoint({"--override-tensor", "--override-tensors"}):
            raise self._refusal("cannot keep experts in RAM", "llama_server_expert_offload")
        blocks = "|".join(map(str, range(layers))) if isinstance(layers, int) else "[0-9]+"
        return ("-ot", rf"blk\.({blocks})\.ffn_(up|down|gate)_exps=CPU")

    def _load_mode(self, mode: str) -> Sequence[str]:
        if mode == "auto":
            return ()
        if "--load-mode" in self.usage:
            return ("--load-mode", mode)
        if (flags := _FORMER_LOAD_FLAGS.get(mode)) is None or not self.usage.keys() >= set(flags):
            raise self._refusal(f"has no load mode {mode}", "llama_server_load_mode")
        return flags

    def _require(self, flag: str, purpose: str, setting: str) -> None:
        if flag not in self.usage:
            raise self._refusal(f"has no {flag}, which {purpose} needs", setting)

    def _refusal(self, lack: str, setting: str) -> Refusal:
        return Refusal("llama-too-old", f"this {self.name} {lack}", f"change {setting}, or build a newer llama.cpp")
