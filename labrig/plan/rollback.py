"""Plans the pointer moves that undo a host's last change."""

from collections.abc import Iterator
from dataclasses import dataclass

from labrig.component.context import Context
from labrig.component.jobs import job
from labrig.errors import Refusal
from labrig.machine.installation import Generation, Installation
from labrig.plan.holds import settings_key
from labrig.shared.records import RECORD_FORMAT, Change, HoldRecord, Signature
from labrig.shared.requests import PointerMove, RollBack
from labrig.work.steps import Step

# Without a history, switches that are this close together are taken to belong to one run.
_ONE_RUN_SECONDS = 3600
_REDEPLOY_REMEDY = "restore the earlier settings and labrig.lock, then deploy"


@dataclass(frozen=True)
class Move:
    """A move of the pointer `environment/slot`.

    `live` is None if the change removed the pointer, and `earlier` is None if the change added it.
    """

    pointer: str
    live: Generation | None
    earlier: Generation | None

    def by_name(self) -> PointerMove:
        return PointerMove(self.pointer, *(side.name if side else None for side in (self.live, self.earlier)))


@dataclass(frozen=True)
class Rollback:
    """The moves that undo the change made at `time`. The history has `changes_left` changes before that change."""

    moves: tuple[Move, ...]
    time: int
    changes_left: int

    def step(self, context: Context, signature: Signature) -> Step:
        hold: HoldRecord = {"format": RECORD_FORMAT, "settings": settings_key(context.settings), **signature}
        request = RollBack(tuple(move.by_name() for move in self.moves), self.changes_left, hold)
        return Step("rollback", "Roll back", "you asked for it", job(context, "rollback", request))


def plan_rollback(installation: Installation) -> Rollback:
    live = {"/".join(slot): generation for slot, generation in installation.live.items()}
    if not (last := _last_change(installation)):
        reason = "the host has no earlier generation" if live else "labrig has installed nothing on the host"
        raise Refusal("nothing-earlier", f"there is nothing to go back to: {reason}", _REDEPLOY_REMEDY)
    before, time, changes_left = last
    moves = [Move(pointer, live.get(pointer), _intact(name, installation)) for pointer, name in sorted(before.items())]
    return Rollback(tuple(moves), time, changes_left)


def rollback_targets(installation: Installation) -> tuple[str, ...]:
    """Return the generations that a rollback goes to, even if they are damaged, since a deploy can mend them."""
    last = _last_change(installation)
    return tuple(filter(None, last[0].values())) if last else ()


def _last_change(installation: Installation) -> tuple[dict[str, str | None], int, int] | None:
    """Return the pointers before the last change, its time, and the number of changes before it."""
    live = {"/".join(slot): generation.name for slot, generation in installation.live.items()}
    changes = installation.history.get("changes", [])
    for number, change in reversed(list(enumerate([_unrecorded_change(installation), *changes], start=-1))):
        # A rollback that was cut short has moved some pointers already.
        if before := {pointer: name for pointer, name in change["before"].items() if name != live.get(pointer)}:
            is_first_install = not any(before.values()) and not live.keys() - before.keys()
            return None if is_first_install else (before, change["time"], max(number, 0))
    return None


def _intact(name: str | None, installation: Installation) -> Generation | None:
    if not name:
        return None
    if not (generation := installation.stored.get(name)):
        message = f"there is nothing to go back to: {name} has been pruned"
        raise Refusal("nothing-earlier", message, f"{_REDEPLOY_REMEDY}; raise keep_generations to keep more")
    if damage := generation.damage():
        raise Refusal("earlier-damaged", f"{name} is damaged: {', '.join(damage[:3])}", _REDEPLOY_REMEDY)
    return generation


def _unrecorded_change(installation: Installation) -> Change:
    """Return the last change as inferred from the generations, for changes that the history lacks.

    Only live pointers are seen, so a component that such a change removed is not brought back.
    """
    switches = list(_switches(installation))
    last = max((time for time, _, _ in switches), default=0)
    last_run = [(pointer, name) for time, pointer, name in switches if last - time <= _ONE_RUN_SECONDS]
    return {"time": last, "before": dict(last_run)}


def _switches(installation: Installation) -> Iterator[tuple[int, str, str]]:
    """Yield when each pointer got its present inputs, the pointer, and the generation that it had before."""
    for slot, live in installation.live.items():
        pointer, since = "/".join(slot), live.record.get("proved", 0)
        for number in range(int(live.name.rpartition("-")[2]) - 1, 0, -1):
            if not live.record or not (older := installation.stored.get(f"{pointer}-{number}")) or not older.record:
                continue
            if older.inputs != live.inputs:
                yield since, pointer, older.name
                break
            since = older.record["proved"]
