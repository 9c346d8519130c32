"""Adapts an application's choice to an existing install, which `<application>_adopt` names."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from labrig.api import Checkout, Choice, Context, Problem

# The owner of an adopted install keeps control of its code, its plug-ins and how it starts.
_FOR_MANAGED_ONLY = ("version", "source", "ref", "patches", "nodes", "repositories", "service")


def adopted_choice(context: Context, managed: Choice) -> Choice:
    """Return the choice for the adopted install. `managed` is the choice that would install the application anew."""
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
    why = f"{choice.why}; {mode.name} attention needs {' '.join(mode.arguments) or 'no flag'}"
    notes = (*managed.notes, *_unused_settings_note(context))
    choice = replace(choice, remarks=managed.remarks, afterwards=managed.afterwards, attention=managed.attention)
    return replace(choice, why=why, env=managed.env, notes=notes, facts={**managed.facts, **choice.facts})


def _without_folders(arguments: Sequence[str]) -> Iterator[str]:
    """Leave out each flag whose value is a folder of a managed install."""
    for word, following in zip(arguments, [*arguments[1:], ""], strict=True):
        if not any("{data}" in text or "{tree}" in text for text in (word, following)):
            yield word


def _unused_settings_note(context: Context) -> Iterator[Problem]:
    names = (f"{context.task}_{suffix}" for suffix in _FOR_MANAGED_ONLY)
    if unused := [name for name in names if name in context.settings.origins and context.settings.pinned(name)]:
        message = f"{context.task} is adopted, so labrig ignores {', '.join(unused)}"
        yield Problem(
            "adopt-unused", message, "use these settings only for hosts that adopt no install", needs_action=False
        )
