"""Chooses the catalogue's build of torch that suits a host's cards, driver and pins."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from labrig.api import Context, Problem, Refusal, Row, driver_error, matches, minor, numbers, runs_on, within

from .vulkan_only import cpu_note

# A change of any of these frees torch and its libraries from the lock.
TORCH_PINS = ("torch_version", "torch_variant", "cuda_version", "rocm_version")
_RUNTIME_PINS = {"nvidia": "cuda_version", "amd": "rocm_version"}


class Build(NamedTuple):
    release: Row
    variant: Row

    def __str__(self) -> str:
        return f"torch {self.release['version']}+{self.variant['name']}"

    def pin(self) -> dict[str, str]:
        return {"version": self.release["version"], "variant": self.variant["name"]}


def choose_build(context: Context) -> Build:
    # A build with the cards' own kernels is better than any that needs HSA_OVERRIDE_GFX_VERSION.
    builds = sorted(_builds(context), key=lambda build: (bool(gfx_override(context, build)), _rank(context, build)))
    builds = context.locked_first(builds, Build.pin)
    asked = [build for build in builds if _is_asked_for(context, build)]
    if working := [build for build in asked if not _build_error(context, build)]:
        return _best_for_the_packages(context, asked, working)
    raise _refusal(context, asked, [build for build in builds if not _build_error(context, build)])


def _best_for_the_packages(context: Context, asked: list[Build], working: list[Build]) -> Build:
    for may_yield in (False, True):
        if build := next((build for build in working if not _unmet_need(context, build, may_yield=may_yield)), None):
            return build
    reason = _unmet_need(context, working[0], may_yield=True)
    if suiting := [build for build in asked if not _unmet_need(context, build, may_yield=True)]:
        errors = (f"{build} {_build_error(context, build)}" for build in suiting if build.release is suiting[0].release)
        cause = "; ".join(errors)
    elif pins := [f"{name} is {context.settings[name]}" for name in TORCH_PINS if context.settings.pinned(name)]:
        cause = " and ".join(pins)
    else:
        cause = f"the catalogue has no such build for {'CPUs' if _vendor(context) == 'cpu' else context.gpus[0]}"
    remedy = f"ask for releases that accept {working[0]}, or put conflicting packages in separate environments"
    raise Refusal("torch-conflict", f"{reason}, but {cause}", remedy)


def _unmet_need(context: Context, build: Build, *, may_yield: bool) -> str | None:
    """Return why the environment's packages cannot use a build, or None."""
    release = build.release
    for name, needs in context.needs.items():
        for need in (need for need in needs if not (may_yield and need.may_yield)):
            if name == "torch":
                is_met = within(release["version"], need.specifier)
            else:  # the index chooses among a companion's releases, so only an exact version rules out a torch
                exact = re.fullmatch(r"==([\d.]+)", need.specifier)
                is_met = not exact or within(exact[1], companion_range(release, name))
            if not is_met:
                return need.reason
    return None


def companion_range(release: Row, name: str) -> str:
    """Return the releases of torchvision or torchaudio that may come with a release of torch."""
    return str(release.get("compatible", {}).get(name, series_of(release[name])))


def series_of(version: str) -> str:
    """Return a specifier for the version's series. uv considers a pre-release only if the range names one."""
    return f"=={minor(version)}.*" + ("" if version.replace(".", "").isdigit() else f",>={version}")


def _rank(context: Context, build: Build) -> int:
    return [*context.preferred, build.release["version"]].index(build.release["version"])


def gfx_override(context: Context, build: Build) -> str | None:
    """Return the target in their family that AMD cards must run as, if the build has no kernels for their own."""
    built = set(build.variant.get("targets", context.targets))
    if context.vendor != "amd" or built.issuperset(context.targets):
        return None
    target = override_target(context)
    return target if target in built else None


def override_target(context: Context) -> str | None:
    """Return the target that all the cards can run as, if any. The override does nothing on Windows."""
    families = (context.catalogue.row("families", name=gpu.family) or {} for gpu in context.gpus)
    targets = {family.get("passes_for") for family in families}
    return targets.pop() if len(targets) == 1 and not context.machine.windows else None


def advice(context: Context, chosen: Build) -> tuple[Problem, ...]:
    """Return a note if the build cannot use the cards, or if a newer driver is listed or would allow a better build."""
    if context.vulkan_only and chosen.variant["vendor"] == "cpu":
        return () if context.settings["torch_variant"] == "cpu" else (cpu_note(context),)
    listed, version = chosen.variant.get("adrenalin"), context.driver.version
    if listed and numbers(version or "0") < numbers(listed):
        message = f"driver {version or 'of an unknown version'} is kept; AMD lists {listed} for {chosen}"
        return (Problem("older-driver", message, "set driver_version to replace the driver", needs_action=False),)
    if chosen.variant["vendor"] != "nvidia" or context.driver.action != "keep":
        return ()
    newer = context.catalogue.rows("cuda_drivers")[0]["oldest"]
    upgraded = replace(context, driver=replace(context.driver, version=newer))
    for build in _builds(context):
        if driver_error(context, build.variant["runtime"]) and not _build_error(upgraded, build):
            message = f"driver {context.driver.version} is kept; {newer} or newer would allow {build}"
            return (Problem("older-driver", message, "set driver_version to replace the driver", needs_action=False),)
    return ()


def _vendor(context: Context) -> str:
    """Return whose builds to choose from. Cards with only Vulkan take a GPU build only if the site names one."""
    variant = context.settings.pinned("torch_variant")
    return "cpu" if variant == "cpu" or (context.vulkan_only and not variant) else context.vendor


def _builds(context: Context) -> Iterator[Build]:
    rows, is_windows = context.catalogue.rows, bool(context.machine.windows)
    for release in [*rows("torch"), *(rows("windows_torch") if is_windows else ())]:
        for name in release["variants"]:
            fitting = (
                row for row in rows("torch_variants", name=name) if within(release["version"], row.get("torch", ""))
            )
            row: Row = next(fitting, {})
            if is_windows:
                row = next(({**row, **extra} for extra in rows("windows_torch_variants", name=name)), {})
            elif context.machine.processor == "aarch64":
                row = _on_aarch64(context, release, row)
            if row.get("vendor") == _vendor(context):
                yield Build(release, row)


def _on_aarch64(context: Context, release: Row, variant: Row) -> Row:
    """Return the variant as it is built for aarch64, or an empty row if the release has no such build."""
    rows = context.catalogue.rows("aarch64_torch_variants", name=variant.get("name"))
    return next(({**variant, **row} for row in rows if within(release["version"], row["torch"])), {})


def _is_asked_for(context: Context, build: Build) -> bool:
    pinned, (release, variant) = context.settings.pinned, build
    runtime = pinned(_RUNTIME_PINS[variant["vendor"]]) if "runtime" in variant else None
    return (
        matches(release["version"], pinned("torch_version"))
        and pinned("torch_variant") in (None, variant["name"])
        and (not runtime or matches(variant["runtime"], minor(runtime)))
    )


def _build_error(context: Context, build: Build) -> str | None:
    release, variant = build
    if "targets" in variant and not gfx_override(context, build):
        for gpu in context.gpus:
            if not runs_on(variant["targets"], gpu.arch or ""):
                return f"has no kernels for {gpu}"
    if unknown := [gpu for gpu in context.gpus if gpu.arch in variant.get("too_old_for", ())]:
        return f"has a CUDA that cannot compile for {unknown[0]}"
    if "adrenalin" in variant and context.machine.release.version == "10":
        return "needs Windows 11"
    if variant["vendor"] == "nvidia" and (error := driver_error(context, variant["runtime"])):
        return error
    named = context.named_interpreter()
    python = named.version if named else context.settings.pinned("python_version")
    if python and not within(python, release["python"]):
        return f"needs Python {release['python']}, not {python}"
    return None


def _refusal(context: Context, asked: list[Build], fitting: list[Build]) -> Refusal:
    pins = ", ".join(f"{name} {context.settings[name]}" for name in TORCH_PINS if context.settings.pinned(name))
    errors = "; ".join(
        f"{build} {_build_error(context, build)}" for build in asked if build.release is asked[0].release
    )
    processor = "" if context.machine.processor == "x86_64" else f" on {context.machine.processor}"
    message = errors or f"the catalogue has no {_vendor(context)} build for {pins or 'these GPUs'}{processor}"
    if context.vulkan_only and _vendor(context) != "cpu":
        return Refusal("torch-conflict", message, "set torch_variant: cpu for this host")
    if not fitting:
        remedy = (
            "no torch build suits these GPUs, driver and Python; "
            "change the driver or Python, or put torch in stack_exclude"
        )
        return Refusal("no-torch-build", message, remedy)
    wanted = numbers(context.settings.pinned("torch_version") or fitting[0].release["version"])

    def distance(build: Build) -> list[int]:
        return [abs(number - other) for number, other in zip(numbers(build.release["version"]), wanted, strict=False)]

    message = f"{pins} cannot be met: {message}" if asked else message
    return Refusal("torch-conflict", message, f"use the nearest build that works, {min(fitting, key=distance)}")
