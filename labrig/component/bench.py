"""The benchmark that a task offers to `labrig bench`, and its last results on a host."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from labrig.work.steps import Step


@dataclass(frozen=True)
class Rate:
    mean: float
    deviation: float


@dataclass(frozen=True)
class Measurement:
    """The result of one way to run a component.

    It can be `chosen` only if it has `passed` its proof. Otherwise `message` gives the reason.
    """

    settings: Mapping[str, str]
    passed: bool
    message: str = ""
    chosen: bool = False
    rates: Mapping[str, Rate] = field(default_factory=dict)


@dataclass(frozen=True)
class Bench:
    """A component's benchmark, with the `measurements` that are still valid for the host.

    `measured` is their time in seconds since the epoch. `next_step` returns a step that measures again, or a step with
    `replan` that prepares for measuring. It raises Deferred if the host is not ready, and Refusal if the host can never
    be ready with its settings.
    """

    subject: str
    unit: str
    next_step: Callable[[], Step]
    measurements: tuple[Measurement, ...] = ()
    measured: int | None = None


@dataclass(frozen=True)
class AttentionUse:
    """How an application uses attention, for `labrig bench attention`.

    chosen: the component whose attention the application gets
    function: the function in the application's tree through which it calls torch's attention
    env: the variables that the application sets for torch as it starts
    """

    chosen: str
    function: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
