"""Compare labrig's build of llama.cpp with a native build made on the same machine, in tokens a second.

Usage, on a deployed host: python3 benchmarks/native_build.py TREE MODEL... [--cuda]

TREE is the source that labrig built. The other build has CMake's defaults, which include GGML_NATIVE. The two take
turns, and swap places each round, so that a machine that drifts favours neither. Where its speed changes from one
second to the next, --one-core runs both at once on the same core, so that they meet the same changes.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

GOAL = 0.97
# Many short rounds cancel a machine's drift better than a few long rounds.
ON_THE_GPU = ("--n-gpu-layers", "999", "--n-prompt", "512", "--n-gen", "128", "--repetitions", "5")
ON_THE_CPU = ("--device", "none", "--n-gpu-layers", "0", "--n-prompt", "128", "--n-gen", "32", "--repetitions", "3")


def main():
    parser = argparse.ArgumentParser(description="Compares labrig's llama-bench with a native build's.")
    parser.add_argument("tree", type=Path)
    parser.add_argument("models", type=Path, nargs="*", help="with none, it only builds")
    parser.add_argument("--cuda", action="store_true", help="build with CUDA, and measure the GPU too")
    parser.add_argument("--ours", type=Path, default=Path("/opt/labrig/bin/llama-bench"))
    parser.add_argument("--threads", default="8")
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--one-core", action="store_true", help="run both at once there, with a thread each")
    options = parser.parse_args()
    if options.one_core and options.cuda:
        parser.error("--one-core measures the processor alone")
    programs = {"labrig": options.ours, "native": build_native(options.tree, options.cuda)}
    placements = {"GPU": ON_THE_GPU, "CPU": ON_THE_CPU} if options.cuda else {"CPU": ON_THE_CPU}
    if options.one_core:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        options.threads = "1"
    for model in options.models:
        for device, placement in placements.items():
            arguments = ["--model", model, "--threads", options.threads, *placement]
            for test, rates in measure_rounds(programs, arguments, options.rounds, at_once=options.one_core).items():
                print(f"{model.stem}, {device}, {test}: {verdict(rates['labrig'], rates['native'])}", flush=True)


def build_native(tree, cuda):
    folder, jobs = tree / "build", str(os.cpu_count())
    # That option only keeps the build from downloading a web interface.
    flags = ["-DLLAMA_USE_PREBUILT_UI=OFF", *["-DGGML_CUDA=ON"] * cuda]
    if not (program := folder / "bin" / "llama-bench").exists():
        subprocess.run(["cmake", "-G", "Ninja", "-S", tree, "-B", folder, *flags], check=True)
        subprocess.run(["cmake", "--build", folder, "--target", "llama-bench", "--parallel", jobs], check=True)
    return program


def measure_rounds(programs, arguments, rounds, at_once):
    """Return the median rate of each round, by test and by program."""

    def measure(name):
        done = subprocess.run([programs[name], *arguments, "--output", "json"], capture_output=True, check=True)
        return name, json.loads(done.stdout)

    rates = defaultdict(lambda: defaultdict(list))
    for number in range(rounds):
        with ThreadPoolExecutor(len(programs) if at_once else 1) as pool:
            results = list(pool.map(measure, sorted(programs, reverse=number % 2)))
        for name, tests in results:
            for test in tests:
                kind, rate = "generation" if test["n_gen"] else "prompt", statistics.median(test["samples_ts"])
                rates[kind][name].append(rate)
                print(f"round {number + 1}, {name}, {kind}: {rate:.1f}", file=sys.stderr)
    return rates


def verdict(labrig_rates, native_rates):
    ratios = [labrig_rate / native_rate for labrig_rate, native_rate in zip(labrig_rates, native_rates, strict=True)]
    low, high = interval_of_median(ratios)
    return (
        f"labrig {statistics.median(labrig_rates):.0f}, native {statistics.median(native_rates):.0f} tokens/s; "
        f"{statistics.median(ratios):.1%} (95% interval {low:.1%} to {high:.1%}; "
        f"rounds {min(ratios):.1%} to {max(ratios):.1%}): "
        f"{'met' if low >= GOAL else 'missed' if high < GOAL else 'undecided, so take more rounds'}"
    )


def interval_of_median(values):
    """Return the median's 95% interval by the bootstrap, which assumes no distribution for a shared machine's noise."""
    rng = random.Random(0)
    medians = [statistics.median(rng.choices(values, k=len(values))) for _ in range(10_000)]
    low, *_, high = statistics.quantiles(medians, n=40)
    return low, high


if __name__ == "__main__":
    main()
