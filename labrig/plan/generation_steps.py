"""Names and explains the steps that make generations, as in `Update the default environment: + peft 0.19.1`."""

from collections.abc import Iterator
from dataclasses import replace

from labrig.inputs.wanted import wanted_packages
from labrig.listing import first_few
from labrig.machine.installation import Generation
from labrig.plan.change_text import as_text
from labrig.plan.changes import between, contents_of, planned_contents, requested_packages
from labrig.plan.model import Change, EnvironmentPlan, NewGeneration, SlotPlan
from labrig.plan.needs import EXTRAS
from labrig.plan.parts import IMPORTS, release_name
from labrig.plan.stack import Stack
from labrig.shared.records import ProofRecord, ProofRun

_CHANGES_SHOWN = 8
GPUS_CHANGED = "the GPUs in use have changed"


def environment_title(name: str) -> str:
    return f"the {name} environment"


def verb_for(live: Generation) -> str:
    return "Repair" if live.damage() else "Update"


def explain_generations(stack: Stack, environment: EnvironmentPlan, slot: SlotPlan) -> None:
    """Start the `why` of each step that makes a generation with what the generation changes."""
    reasons: dict[str, list[str]] = {}
    made: list[Change] = []  # by the first of two generations
    for new in slot.new_generations:
        live = [new.live] if new.live else []
        after = planned_contents(stack, environment, live)
        changes = [change for change in between(stack.name, contents_of(live), after) if _belongs_to(new, change, slot)]
        changes = [change for change in changes if change not in made]
        made += changes
        requested = {*wanted_packages(stack.context.settings).names, *requested_packages(live)}
        reasons[new.step_key] = [as_text(changes, requested, shown=_CHANGES_SHOWN), *_other_causes(new)]

    by_key = {new.step_key: new for new in slot.new_generations}
    for steps in (slot.steps, slot.later_steps):
        for position, step in enumerate(steps):
            if step.key in by_key:
                why = "; ".join(dict.fromkeys(filter(None, [*reasons[step.key], step.why])))
                steps[position] = replace(step, why=why or _last_resort(by_key[step.key], slot))


def _belongs_to(new: NewGeneration, change: Change, slot: SlotPlan) -> bool:
    if change.kind == "package":
        is_added_later = change.name not in new.parts and change.name in slot.generations[-1]
        return new.has_packages and not is_added_later
    component = change.name.partition("/")[0]
    return change.kind != "variable" and component in {*new.parts, *(new.live.parts if new.live else ())}


def _other_causes(new: NewGeneration) -> Iterator[str]:
    """Yield the reasons for a new generation that no version shows."""
    if not (live := new.live):
        return
    if not new.is_adopted and (damage := live.damage()):
        yield f"the live generation is damaged: {first_few(damage, 2)}"
    for name, part in new.parts.items():
        if not (old := live.parts.get(name)):
            continue
        if _gpus_of(old["proof"]) != _gpus_of(part.proof):
            yield GPUS_CHANGED
        if release_name(old["version"], old["variant"]) == release_name(part.version, part.variant):
            if old.get("artefact", "") != part.artefact:
                yield f"{name} needs another build"
            elif old.get("contents", "") != part.contents:
                yield f"the sources or patches of {name} have changed"
    # The values are left out, since a step's reason is stored in the run's record.
    before = live.record.get("env", new.env)
    if names := sorted(name for name in {*before, *new.env} if before.get(name) != new.env.get(name)):
        yield f"the {'variables' if names[1:] else 'variable'} {first_few(names, 3)} will change"


def _gpus_of(proof: ProofRecord | None) -> list[ProofRun]:
    return [run for run in proof["runs"] if run["gpu"]] if proof and proof.get("script") != IMPORTS else []


def _last_resort(new: NewGeneration, slot: SlotPlan) -> str:
    """Return the reason if the key has changed through an input that the live generation does not record."""
    if not new.has_packages:
        return f"a setting of {slot.slot} has changed"
    old, part = new.live.parts.get(EXTRAS) if new.live else None, new.parts.get(EXTRAS)
    if _imported_packages(old["proof"] if old else None) != _imported_packages(part.proof if part else None):
        return "the list of packages has changed"
    for name, part in new.parts.items():
        if part.checkout:
            return f"a setting of {name} or a package requirement has changed"
    return "a package requirement, a package index or python_path has changed"


def _imported_packages(proof: ProofRecord | None) -> object:
    return proof.get("options", {}).get("packages") if proof else None
