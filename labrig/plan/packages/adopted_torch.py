"""Chooses an adopted install's stack so that its torch does not get older, and says so where it must."""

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
class _Level:
    """A release of torch, and the major version of its CUDA, which is 0 if it has none or that is unknown."""

    release: tuple[int, ...] = ()
    cuda: int = 0

    @classmethod
    def of(cls, build: str) -> _Level:
        """`build` is a version such as 2.9.1+cu130."""
        cuda = re.search(r"\+cu(\d+)\d\b", build)
        return cls(numbers(build)[:3], int(cuda[1]) if cuda else 0)

    def reaches(self, floor: _Level) -> tuple[bool, bool]:
        return self.release >= floor.release, not self.cuda or self.cuda >= floor.cuda


def choose(context: Context, choose_stack: Callable[[Context], Stack]) -> Stack:
    """The usual stack, unless its torch is too old for an adopted install and a stack on a newer torch can be had."""
    stack = choose_stack(context)
    if not context.adopted or "torch" not in stack.chosen:
        return stack
    floor = _floor(stack)

    def merit(it: Stack) -> tuple[bool, bool]:
        return _Level.of(_build(it)).reaches(floor)

    for changes in _alternatives(context, floor):
        if all(merit(stack)):
            break
        settings = replace(context.settings, values={**context.settings.values, **changes})
        with suppress(Refusal):
            other = choose_stack(replace(context, settings=settings))
            stack = other if "torch" in other.chosen and merit(other) > merit(stack) else stack
    torch = stack.chosen["torch"]
    stack.chosen["torch"] = replace(torch, notes=(*torch.notes, *_downgrade(stack, context.settings)))
    return stack


def replacement(stack: Stack) -> str | None:
    """For the step that adopts the install, if that step changes the version of its torch."""
    own = stack.context.adopted and stack.context.adopted.torch
    if not own or "torch" not in stack.chosen or own in (stack.chosen["torch"].version, _build(stack)):
        return None
    return f"torch {own} is replaced by {_build(stack)}"


def _build(stack: Stack) -> str:
    return f"{stack.chosen['torch'].version}+{stack.chosen['torch'].variant}"


def _proved(stack: Stack) -> str | None:
    """The build of torch that labrig last put in this very install."""
    adopted, last = stack.context.adopted, stack.context.installation.adoptions.get(stack.name)
    torch = last.parts.get("torch") if adopted and last and last.record["places"]["path"] == adopted.path else None
    return f"{torch['version']}+{torch['variant']}" if torch else None


def _floor(stack: Stack) -> _Level:
    """Once an install has been adopted, the torch that was proved in it counts, so that no updater moves the stack."""
    assert stack.context.adopted
    if proved := _proved(stack):
        return _Level.of(proved)
    own = _Level.of(stack.context.adopted.torch or "")
    return replace(own, cuda=max(own.cuda, stack.chosen[stack.name].facts.get("oldest_cuda", 0)))


def _alternatives(context: Context, floor: _Level) -> Iterator[dict[str, str]]:
    """Changes of settings to try, the smallest first. What the site has set is never changed."""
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


def _downgrade(stack: Stack, settings: Settings) -> Iterator[Problem]:
    """`settings` are the site's, without the changes that were tried."""
    adopted = stack.context.adopted
    if not adopted or not adopted.torch or all(_Level.of(_build(stack)).reaches(_Level.of(adopted.torch))):
        return
    place = f"under `environments: {{{stack.name}: ...}}`"
    remedy = f"to keep the newer torch, leave {stack.name} out of the stack; afterwards, restore.py brings it back"
    if pins := [name for name in ("torch_version", "torch_variant", "cuda_version") if settings.pinned(name)]:
        why = f"{pins[0]} is {settings[pins[0]]}"
        remedy = f"to keep the newer torch, set {pins[0]} to auto {place}"
    elif _proved(stack) == _build(stack):
        why = "that build was proved in this install"
        remedy = f"to keep the newer torch, set torch_version {place}"
    else:
        why = "the catalogue has no newer build that suits the card, the driver and the rest of the stack"
    message = f"{adopted.path} has torch {adopted.torch}, and is downgraded to {_build(stack)}, since {why}"
    yield Problem("adopt-downgrade", message, remedy, needs_action=False)
