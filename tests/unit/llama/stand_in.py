"""A stand-in for llama.cpp's programs that needs no GPU. The `behaviour.json` in its folder controls the output."""

import json
import os
import sys
from pathlib import Path

program, arguments = Path(sys.argv[0]).name, sys.argv[1:]
behaviour = json.loads(Path(sys.argv[0]).with_name("behaviour.json").read_text())


def value_of(flag, default=None):
    return arguments[arguments.index(flag) + 1] if flag in arguments else default


def crash():
    print("/src/ggml-cuda/fattn-common.cuh:1: GGML_ASSERT(max_blocks_per_sm > 0) failed", file=sys.stderr)
    print(*(f"libggml-base.so(+0x{frame})" for frame in range(20)), sep="\n", file=sys.stderr, flush=True)
    os._exit(134)


if "--help" in arguments:
    print(behaviour["usage"][program])
elif "--list-devices" in arguments:
    print(behaviour["devices"])
elif program == "test-backend-ops":
    head_size = int(value_of("-p").removeprefix("hsk=").partition(",")[0])
    if value_of("-b") == "ROCm0" and head_size == behaviour["crashes_at"]:
        crash()
    print("8/8 tests passed" if head_size % 64 == 0 else "0/0 tests passed")
else:
    flash = {"1": "on", "0": "off"}.get(value_of("--flash-attn"), value_of("--flash-attn"))
    if not (rates := behaviour["rates"].get(f"{value_of('--device', 'ROCm0')} {flash}")):
        crash()
    for tokens, rate in zip((0, 128), rates, strict=True):
        print("[a backend's own message]")
        print(json.dumps({"build_commit": "0", "n_gen": tokens, "avg_ts": rate, "stddev_ts": 1}, indent=2))
