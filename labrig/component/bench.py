"""What a task offers to `labrig bench`, and what the host remembers of the last time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from labrig.work.steps import Step


@dataclass(frozen=True)
class Rate:
    mean: float
    deviation: float


@dataclass(frozen=True)
class Measurement:
    """One way to run a component. Only one that `passed` its proof can be the `chosen` one; `message` says why not."""

    settings: Mapping[str, str]
    passed: bool
    message: str = ""
    chosen: bool = False
    rates: Mapping[str, Rate] = field(default_factory=dict)


@dataclass(frozen=True)
class Bench:
    """`measurements` are those that still hold for the host, and `measured` is their time in seconds since the epoch.

    `next_step` measures anew, or prepares that if the step is one to `replan` after. It raises Deferred if the host
    is not ready, and Refusal if it never will be as it is set.
    """

    subject: str
    unit: str
    next_step: Callable[[], Step]
    measurements: tuple[Measurement, ...] = ()
    measured: int | None = None
