"""What is left of an application's choice when `<application>_adopt` names an install that is there already."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from labrig.api import Checkout, Choice, Context, Problem

# The code, the plug-ins and the way to start it stay the owner's.
_FOR_MANAGED_ONLY = ("version", "source", "ref", "patches", "nodes", "repositories", "service")


def in_place(context: Context, managed: Choice) -> Choice:
    """`managed` is the choice that would install it anew."""
    assert context.adopted
    assert managed.proof
    assert isinstance(managed.install, Checkout)
    launch = managed.install.launch
    shared = tuple(_without_folders(launch.arguments))
    modes = [replace(mode, arguments=(*mode.arguments, *shared)) for mode in launch.modes]
    choice = context.adopted.choice(replace(managed.proof, options={**managed.proof.options, "nodes": []}), modes)

    last = context.installation.adoptions.get(context.task)
    proved = last.parts.get(context.task, {}).get("mode") if last else None
    mode = next((mode for mode in launch.modes if mode.name == proved), launch.modes[0])
    why = f"{choice.why}; {mode.name} attention takes {' '.join(mode.arguments) or 'no flag'}"
    notes = (*managed.notes, *_unused(context))
    return replace(choice, why=why, env=managed.env, notes=notes, facts={**managed.facts, **choice.facts})


def _without_folders(arguments: Sequence[str]) -> Iterator[str]:
    """Leave out each flag whose value is a folder of a managed install."""
    for word, following in zip(arguments, [*arguments[1:], ""], strict=True):
        if not any(it.startswith(("{data}", "{tree}")) for it in (word, following)):
            yield word


def _unused(context: Context) -> Iterator[Problem]:
    names = (f"{context.task}_{suffix}" for suffix in _FOR_MANAGED_ONLY)
    if unused := [name for name in names if name in context.settings.origins and context.settings.pinned(name)]:
        message = f"{context.task} is adopted, so it goes without {', '.join(unused)}"
        yield Problem("adopt-unused", message, "set that only for other hosts", needs_action=False)
