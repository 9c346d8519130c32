"""Chooses an adopted install's stack so that torch is not downgraded, and warns where it must be."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from labrig.component.context import Context
from labrig.errors import Problem, Refusal
from labrig.inputs.settings import Settings
from labrig.plan.stack import Stack
from labrig.versions import numbers


@dataclass(frozen=True)
class _TorchLevel:
    """A release of torch, and the major version of its CUDA, which is 0 if it has none or that is unknown."""

    release: tuple[int, ...] = ()
    cuda: int = 0

    @classmethod
    def of(cls, build: str) -> _TorchLevel:
        """Parse a version such as 2.9.1+cu130."""
        cuda = re.search(r"\+cu(\d+)\d\b", build)
        return cls(numbers(build)[:3], int(cuda[1]) if cuda else 0)

    def reaches(self, floor: _TorchLevel) -> tuple[bool, bool]:
        return self.release >= floor.release, not self.cuda or self.cuda >= floor.cuda


def choose(context: Context, choose_stack: Callable[[Context], Stack]) -> Stack:
    """Return the usual stack, or a stack with a newer torch if the usual torch is too old for an adopted install."""
    stack = choose_stack(context)
    if not context.adopted or "torch" not in stack.chosen:
        return stack
    floor = _minimum_level(stack)

    def score(candidate: Stack) -> tuple[bool, bool]:
        return _TorchLevel.of(_build(candidate)).reaches(floor)

    for changes in _alternatives(context, floor):
        if all(score(stack)):
            break
        with suppress(Refusal):
            other = choose_stack(replace(context, settings=context.settings.with_values(changes)))
            stack = other if "torch" in other.chosen and score(other) > score(stack) else stack
    torch = stack.chosen["torch"]
    stack.chosen["torch"] = replace(torch, notes=(*torch.notes, *_downgrade_warning(stack, context.settings)))
    return stack


def replacement(stack: Stack) -> str | None:
    """Return a note for the step that adopts the install, if that step changes the version of torch."""
    installed = stack.context.adopted and stack.context.adopted.torch
    if not installed or "torch" not in stack.chosen or installed in (stack.chosen["torch"].version, _build(stack)):
        return None
    return f"torch {installed} is replaced by {_build(stack)}"


def _build(stack: Stack) -> str:
    return f"{stack.chosen['torch'].version}+{stack.chosen['torch'].variant}"


def _proved(stack: Stack) -> str | None:
    """Return the build of torch that labrig last put in this install."""
    adopted, last = stack.context.adopted, stack.context.installation.adoptions.get(stack.name)
    torch = last.parts.get("torch") if adopted and last and last.record["places"]["path"] == adopted.path else None
    return f"{torch['version']}+{torch['variant']}" if torch else None


def _minimum_level(stack: Stack) -> _TorchLevel:
    """Return the oldest acceptable torch. After adoption it is the proved torch, so that no updater moves the stack."""
    assert stack.context.adopted
    if proved := _proved(stack):
        return _TorchLevel.of(proved)
    installed = _TorchLevel.of(stack.context.adopted.torch or "")
    return replace(installed, cuda=max(installed.cuda, stack.chosen[stack.name].facts.get("oldest_cuda", 0)))


def _alternatives(context: Context, floor: _TorchLevel) -> Iterator[dict[str, str]]:
    """Yield changes of settings to try, the smallest first. What the site has set is never changed."""
    pinned = context.settings.pinned
    releases: list[dict[str, str]] = [{}]
    if not pinned("torch_version"):
        versions = sorted({row["version"] for row in context.catalogue.rows("torch")}, key=numbers)
        releases += [{"torch_version": version} for version in versions if numbers(version) >= floor.release]
    may_set_cuda = floor.cuda and not pinned("cuda_version") and not pinned("torch_variant")
    for release in releases:
        if release:
            yield release
        if may_set_cuda:
            yield release | {"cuda_version": str(floor.cuda)}


def _downgrade_warning(stack: Stack, settings: Settings) -> Iterator[Problem]:
    """Yield a warning if torch is downgraded. `settings` are the site's, without the changes that were tried."""
    adopted = stack.context.adopted
    if not adopted or not adopted.torch or all(_TorchLevel.of(_build(stack)).reaches(_TorchLevel.of(adopted.torch))):
        return
    place = f"under `environments: {{{stack.name}: ...}}`"
    remedy = (
        f"to keep the newer torch, leave {stack.name} out of the stack; "
        "to undo the downgrade later, run the backup's restore.py"
    )
    if pins := [name for name in ("torch_version", "torch_variant", "cuda_version") if settings.pinned(name)]:
        why = f"{pins[0]} is {settings[pins[0]]}"
        remedy = f"to keep the newer torch, set {pins[0]} to auto {place}"
    elif _proved(stack) == _build(stack):
        why = "that build was proved in this install"
        remedy = f"to keep the newer torch, set torch_version {place}"
    else:
        why = "the catalogue has no newer build that suits the GPU, the driver and the rest of the stack"
    message = f"{adopted.path} has torch {adopted.torch}, and will be downgraded to {_build(stack)}, because {why}"
    yield Problem("adopt-downgrade", message, remedy, needs_action=False)
