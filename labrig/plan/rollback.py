"""Works out what undoing a host's last change would move."""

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

# Where no history says which switches were one run's, those this close together are taken to be.
_ONE_RUN_SECONDS = 3600
_BY_SETTINGS = "put the earlier settings and labrig.lock back, and deploy"


@dataclass(frozen=True)
class Move:
    """`pointer` is `environment/slot`. It has no `live` if the change removed it, and no `earlier` if it added it."""

    pointer: str
    live: Generation | None
    earlier: Generation | None

    def by_name(self) -> PointerMove:
        return PointerMove(self.pointer, *(side.name if side else None for side in (self.live, self.earlier)))


@dataclass(frozen=True)
class Rollback:
    """`time` is that of the change that it undoes, and `changes_left` how many the history has before that one."""

    moves: tuple[Move, ...]
    time: int
    changes_left: int

    def step(self, context: Context, signature: Signature) -> Step:
        hold: HoldRecord = {"format": RECORD_FORMAT, "settings": settings_key(context.settings), **signature}
        request = RollBack(tuple(move.by_name() for move in self.moves), self.changes_left, hold)
        return Step("rollback", "Roll back", "it was asked for", job(context, "rollback", request))


def plan_rollback(installation: Installation) -> Rollback:
    live = {"/".join(place): generation for place, generation in installation.live.items()}
    changes = installation.history.get("changes", [])
    for number, change in reversed(list(enumerate([_unrecorded_change(installation), *changes], start=-1))):
        # A rollback that was cut short has moved some already.
        before = {it: name for it, name in change["before"].items() if name != (live[it].name if it in live else None)}
        if before and (any(before.values()) or live.keys() - before.keys()):
            moves = [Move(it, live.get(it), _intact(name, installation)) for it, name in sorted(before.items())]
            return Rollback(tuple(moves), change["time"], max(number, 0))
        if before:
            break  # it is the first install
    reason = "no earlier stack is kept" if live else "labrig has installed nothing there"
    raise Refusal("nothing-earlier", f"there is nothing to go back to: {reason}", _BY_SETTINGS)


def _intact(name: str | None, installation: Installation) -> Generation | None:
    if not name:
        return None
    if not (generation := installation.stored.get(name)):
        message = f"there is nothing to go back to: {name} has been pruned"
        raise Refusal("nothing-earlier", message, f"{_BY_SETTINGS}; a higher keep_generations keeps more")
    if damage := generation.damage():
        raise Refusal("earlier-damaged", f"{name} is damaged: {', '.join(damage[:3])}", _BY_SETTINGS)
    return generation


def _unrecorded_change(installation: Installation) -> Change:
    """The last one that the generations themselves tell of, for those that a labrig without a history made."""
    switches = list(_switches(installation))
    last = max((time for time, _, _ in switches), default=0)
    return {"time": last, "before": {it: name for time, it, name in switches if last - time <= _ONE_RUN_SECONDS}}


def _switches(installation: Installation) -> Iterator[tuple[int, str, str]]:
    """When each pointer came to its present inputs, and the generation that it had before."""
    for place, live in installation.live.items():
        pointer, since = "/".join(place), live.record.get("proved", 0)
        for number in range(int(live.name.rpartition("-")[2]) - 1, 0, -1):
            if not live.record or not (older := installation.stored.get(f"{pointer}-{number}")) or not older.record:
                continue
            if older.inputs != live.inputs:
                yield since, pointer, older.name
                break
            since = older.record["proved"]
