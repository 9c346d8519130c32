"""Conditions on builds of torch, on toolkits, and on what labrig has made live."""

import re
from collections.abc import Iterator

from labrig.doctor.conditions.registry import condition
from labrig.doctor.facts import Facts
from labrig.machine.installation import qualified
from labrig.shared.specs import Toolkit
from labrig.versions import minor, numbers, runs_on


def _outside_kernel_range(facts: Facts, *, newer: bool) -> Iterator[str]:
    for gpu in facts.gpus_of("nvidia"):
        arch = gpu.arch or ""
        for build, targets in facts.suspect_builds("nvidia").items():
            limit = (max if newer else min)(targets, key=numbers)
            if not runs_on(targets, arch) and (numbers(arch) > numbers(limit)) == newer:
                family, verb = str(gpu.family).title(), "stop" if newer else "start"
                yield f"{gpu} is {family}, and the kernels of {build} {verb} at {limit}"
                break


@condition("the GPU is newer than the build's kernels, as Blackwell (RTX 50) is for cu126 and earlier")
def card_newer_than_build(facts: Facts) -> Iterator[str]:
    return _outside_kernel_range(facts, newer=True)


@condition("the GPU is older than the build's kernels, as Pascal (GTX 10) is for cu128 and later")
def card_older_than_build(facts: Facts) -> Iterator[str]:
    return _outside_kernel_range(facts, newer=False)


@condition("ROCm builds of torch leave out the GPU's target, as most do for gfx1031 and gfx1032")
def amd_target_not_built(facts: Facts) -> Iterator[str]:
    for gpu in facts.gpus_of("amd"):
        lacking = [build for build, targets in facts.suspect_builds("amd").items() if gpu.arch not in targets]
        if lacking and gpu.used:
            stand_in = facts.family(gpu).get("passes_for")
            yield f"{lacking[-1]} has no kernels for {gpu}"
            yield f"the GPU can run kernels for {stand_in}" if stand_in else "the GPU can run no other target's kernels"


@condition("the GPU is a Radeon that ROCm has dropped or never supported, such as gfx803, gfx900, gfx906 or gfx1010")
def dropped_radeon(facts: Facts) -> Iterator[str]:
    if (named := facts.clues.get("gfx")) and re.fullmatch(r"gfx(80.|90[0-6]|101.)", named[0]):
        yield f"the log names {named[0]}, which current ROCm releases have no kernels for"
    elif (radeons := [gpu for gpu in facts.gpus if gpu.vendor == "amd"]) and not facts.gpus_of("amd"):
        yield from (f"current ROCm releases have no kernels for {gpu}" for gpu in radeons)


@condition("the host has a CUDA toolkit")
def toolkits(facts: Facts) -> Iterator[str]:
    return (f"CUDA {toolkit.version} is in {toolkit.path}" for toolkit in _cuda_toolkits(facts))


@condition("the host has CUDA toolkits of several releases")
def several_toolkits(facts: Facts) -> Iterator[str]:
    if len({toolkit.version for toolkit in _cuda_toolkits(facts)}) > 1:
        yield from toolkits(facts)


@condition("the host has no CUDA toolkit")
def no_toolkit(facts: Facts) -> Iterator[str]:
    if not any(toolkits(facts)):
        yield "the probe found no CUDA toolkit"


@condition("the host also has a CUDA toolkit that compiles for its GPUs")
def a_toolkit_suits(facts: Facts) -> Iterator[str]:
    archs = [numbers(gpu.arch or "") for gpu in facts.gpus_of("nvidia")]
    if archs and any(several_toolkits(facts)):
        for toolkit in _cuda_toolkits(facts):
            if row := facts.catalogue.row("cuda", version=minor(toolkit.version)):
                oldest, newest = map(numbers, row["targets"])
                if oldest <= min(archs) and max(archs) <= newest:
                    yield f"CUDA {toolkit.version} in {toolkit.path} compiles for {' to '.join(row['targets'])}"


@condition("one of the host's interpreters has no Python.h")
def python_without_headers(facts: Facts) -> Iterator[str]:
    return (f"{python.path} has no Python.h" for python in facts.probed.interpreters if not python.headers)


@condition("labrig has installed torch on the host")
def live_torch(facts: Facts) -> Iterator[str]:
    for name, version, variant in _live_torches(facts):
        yield f"labrig's live {name} is {version}+{variant}"


@condition("the live torch has no kernels for an NVIDIA GPU in use")
def live_torch_lacks_card(facts: Facts) -> Iterator[str]:
    for name, version, variant in _live_torches(facts):
        if targets := facts.targets_of(version, variant):
            for gpu in facts.gpus_of("nvidia"):
                if gpu.used and not runs_on(targets, gpu.arch or ""):
                    yield f"the live {name}, {version}+{variant}, has no kernels for {gpu}"


@condition("a live build needs instructions that the CPU lacks")
def live_build_outruns_processor(facts: Facts) -> Iterator[str]:
    for generation in facts.live.values():
        if lacking := set(generation.record.get("cpu_flags", ())) - facts.machine.cpu_flags:
            yield f"{generation.name} was built for {', '.join(sorted(lacking))}"


def _cuda_toolkits(facts: Facts) -> list[Toolkit]:
    return [toolkit for toolkit in facts.probed.toolkits if toolkit.kind == "cuda"]


def _live_torches(facts: Facts) -> Iterator[tuple[str, str, str]]:
    for (environment, _), generation in facts.live.items():
        if (part := generation.parts.get("torch")) and part["version"]:
            yield qualified(environment, "torch"), part["version"], part["variant"] or ""
