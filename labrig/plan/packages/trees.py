"""Describes an application's source trees to the lock and to a host's worker."""

from dataclasses import asdict, replace

from labrig.component.jobs import as_locked
from labrig.inputs.lock import SOURCE, Pin
from labrig.plan.stack import Stack
from labrig.shared.checkouts import Checkout, Tree
from labrig.shared.digest import key_of
from labrig.shared.records import PartRecord


def checkouts_of(stack: Stack) -> dict[str, Checkout]:
    """Return the stack's checkouts, with the locked hashes of their archives."""
    checkouts = {}
    for name, choice in stack.chosen.items():
        if isinstance(choice.install, Checkout):
            trees = (replace(tree, source=as_locked(tree.source, stack.lock)) for tree in choice.install.trees)
            checkouts[name] = replace(choice.install, trees=tuple(trees))
    return checkouts


def contents_key(checkout: Checkout) -> str:
    """Return a key of all that the packages of a checkout depend on."""
    return key_of(list(map(_content, checkout.trees)), checkout.packages)


def setup_key(checkout: Checkout) -> str:
    """Return a key of the rest of a checkout, whose change also calls for a new generation."""
    return key_of(asdict(checkout.launch), checkout.files)


def _content(tree: Tree) -> list[object]:
    edits = [asdict(edit) for patch in tree.patches for edit in patch.edits]
    return [tree.folder, tree.source.identity, tree.requirements, tree.ignored, edits, *tree.more_requirements]


def source_pins(checkout: Checkout, live_part: PartRecord) -> list[Pin]:
    """Return pins with the commits of a checkout's branches, and the hashes that a host has found for its archives."""
    hashes = live_part.get("archives", {})
    return [
        Pin(SOURCE, source.asked, {"commit": source.commit} if source.commit else {"sha256": hashes[source.identity]})
        for source in (tree.source for tree in checkout.trees)
        if source.asked and (source.commit or source.identity in hashes)
    ]
