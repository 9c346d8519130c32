"""Turns an environment's choices into the parts of a request, and compares those parts with a live generation."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from labrig.component.choices import Choice, Packages, Proof
from labrig.component.gpus import Gpu, visible_devices_env
from labrig.component.recipes import CMakeBuild, WheelBuild
from labrig.inputs.lock import PACKAGES
from labrig.machine.installation import Generation
from labrig.plan.stack import Stack
from labrig.shared.checkouts import Checkout
from labrig.shared.digest import key_of
from labrig.shared.records import ProofRecord, ProofRun, ProofScript
from labrig.shared.requests import PackagesRequest, Part, dump
from labrig.shared.specs import Patch

IMPORTS = "imports"
"""The proof of `python_packages`, which runs on no GPU in particular."""


def packages_request(stack: Stack, names: Iterable[str]) -> PackagesRequest:
    """Return an environment's interpreter, the packages below the environment, and these components as parts."""
    installs = [choice.install for choice in stack.chosen.values() if isinstance(choice.install, Packages)]
    base = next((install.layered_on for install in installs if install.layered_on), None)
    return PackagesRequest(
        python=stack.runtime.interpreter.path if stack.runtime and stack.runtime.interpreter else "",
        parts={name: part_of(name, stack) for name in names},
        base_folders=base.package_folders if base else (),
        base_packages=base.packages if base else {},
        earlier=_earlier_versions(stack),
        hashes=stack.lock.hashes(stack.platform) if stack.runtime else {},
    )


def _earlier_versions(stack: Stack) -> dict[str, str]:
    """Return the versions of the packages that the catalogue leaves open: the host's, or else the lock's latest.

    They are kept when an unrelated setting, such as `python_packages`, changes.
    """
    installation, found = stack.context.installation, dict[str, str]()
    live = [*installation.generations_of(stack.name).values(), installation.adoptions.get(stack.name)]
    installed = [generation.record.get("packages", {}) for generation in live if generation]
    entries = [pin for pin in stack.lock.pins if pin.name == PACKAGES]
    for name, choice in stack.chosen.items():
        if not isinstance(choice.install, Packages):
            continue
        locked = [pin.chosen for pin in entries if _has_same_release(stack, pin.asked, name)]
        for versions in (*locked, *installed):
            found |= {package: versions[package] for package in choice.install.constraints if package in versions}
    return found


def _has_same_release(stack: Stack, asked: Mapping[str, Any], name: str) -> bool:
    """Return whether an entry of the lock has the same release of this part, for the same kind of system."""
    release = release_name(stack.chosen[name].version, stack.chosen[name].variant)
    locked = parts.get(name) if isinstance(parts := asked.get("parts"), Mapping) else None
    return asked.get("system") == stack.context.system.platform and f"{locked}.".startswith(f"{release}.")


def part_of(name: str, stack: Stack) -> Part:
    """Return a component as a part, without any build or source tree."""
    choice, pin = stack.chosen[name], stack.pins.get(name)
    packages = choice.install if isinstance(choice.install, Packages) else Packages()
    return Part(
        version=choice.version,
        variant=choice.variant,
        pin=choice.pin,
        asked=pin.asked if pin else None,
        proof=proof_record(choice.proof, stack.context.gpus) if choice.proof else None,
        indexes=packages.indexes,
        constraints=packages.constraints,
        patches=choice.installed_patches,
        patch_keys=patch_keys(choice),
        commands=choice.commands,
    )


def patches_of(choice: Choice) -> tuple[Patch, ...]:
    """Return the patches of a component's source, and then those of its installed files."""
    install = choice.install
    if isinstance(install, Checkout):
        return (*install.trees[0].patches, *choice.installed_patches)
    return (*(install.patches if isinstance(install, (CMakeBuild, WheelBuild)) else ()), *choice.installed_patches)


def patch_keys(choice: Choice) -> dict[str, str]:
    """Return a short hash of each patch, by its name."""
    return {patch.name: key_of(dump(patch.edits))[:8] for patch in patches_of(choice)}


def proof_record(proof: Proof, gpus: Sequence[Gpu]) -> ProofRecord:
    runs = [ProofRun(gpu=gpu.address, arch=gpu.arch, env=visible_devices_env([gpu])) for gpu in gpus if proof.per_gpu]
    runs = runs or [ProofRun(gpu=None, arch=None, env={})]
    record = ProofRecord(script=proof.script, options=dict(proof.options), seconds=proof.seconds, runs=runs)
    if (joint := proof.together) and len(gpus) > 1:
        options = {**joint.options, "gpus": [gpu.address for gpu in gpus]}
        run = ProofRun(gpu=None, arch=None, env=visible_devices_env(gpus))
        record["together"] = ProofScript(script=joint.script, options=options, seconds=joint.seconds, runs=[run])
    return record


def identity(part: Part) -> list[object]:
    """Return the inputs that identify a part in a generation's key. A change to a proof's code is not among them."""
    return [part.version, part.variant, part.proof["runs"] if part.proof and part.proof["script"] != IMPORTS else None]


def release_name(version: str | None, variant: str | None) -> str:
    return " ".join(filter(None, [version, variant]))


def is_outdated(live: Generation | None, key: str) -> bool:
    """Return whether a generation with this key must be made, since the live generation is missing or will not do."""
    return not live or bool(live.damage()) or live.record["key"] != key
