"""Runs one host's plan until a fresh plan has no steps left."""

import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from datetime import datetime, timezone
from itertools import groupby, takewhile

import gevent
from gevent.lock import Semaphore
from gevent.pool import Group
from pyinfra.api import Host

from labrig.apply.build_coordinator import BuildCoordinator
from labrig.apply.fleet import Fleet
from labrig.apply.host_mutex import HostMutex
from labrig.apply.progress import Progress
from labrig.apply.remote import Remote
from labrig.errors import Deferred, HostError, PlanAgain, Rejected
from labrig.output import console
from labrig.schedule.outcome import Timing
from labrig.work.steps import REBOOT, Step


def converge(fleet: Fleet, coordinator: BuildCoordinator, host: Host) -> None:
    outcome, start = fleet.outcomes[host.name], time.monotonic()
    with fleet.isolate_failure(host.name), coordinator.participating(host):
        start = time.monotonic()  # the wait for a slot does not count as the host's time
        with fleet.locked(host.name) as mutex:
            # The host's turn can come hours after its plan. By then another run may have done the work or rolled
            # the work back, a job may have begun, or the window may have closed.
            coordinator.probe_again(host)
            _StepRunner(fleet, coordinator, host, mutex).run()
    outcome.seconds = time.monotonic() - start
    if outcome.failure:
        style = console.STYLES.get(outcome.status, "red")
        console.progress(host.name, f"{outcome.status}: {outcome.headline}", style)
        # Plan again, so that what went live before the failure reaches the lock file too.
        failure = outcome.status, outcome.failure
        if outcome.done and outcome.status != "unreachable":
            with fleet.isolate_failure(host.name):
                fleet.probe_and_plan(host)
            outcome.stop(*failure)


class _StepRunner:
    """Runs a host's steps and probes again. The host is done only when a new plan has no steps."""

    def __init__(self, fleet: Fleet, coordinator: BuildCoordinator, host: Host, mutex: HostMutex) -> None:
        self._fleet, self._coordinator, self._host, self._mutex = fleet, coordinator, host, mutex
        self._outcome = fleet.outcomes[host.name]
        self._finished: set[str] = set()
        self._retried: set[str] = set()

    def run(self) -> None:
        fleet, outcome = self._fleet, self._outcome
        while outcome.plan and (steps := outcome.steps_to_try()):
            if steps[0].key in self._finished:
                outcome.step = steps[0].name
                raise HostError("the step ran, but is still needed", [steps[0].why])
            if key := steps[0].measures:
                with fleet.measurements.turn(key):
                    self._plan_again()  # a like host may have measured meanwhile, or a job may have begun
                    if [step.key for step in outcome.steps_to_try()[:1]] == [steps[0].key]:
                        self._run_steps(outcome.steps_to_try()[:1])
            else:
                self._run_steps(list(takewhile(lambda step: not step.measures, steps)))
        if outcome.environment_failures:
            step, error = min(outcome.environment_failures, key=lambda failure: isinstance(failure[1], Deferred))
            outcome.step = step.name
            raise error

    def _run_steps(self, steps: Sequence[Step]) -> None:
        """Run steps for as long as their plan is valid, and plan again."""
        assert self._outcome.plan
        remote = Remote(self._host, self._fleet.site, self._fleet.machines[self._host.name], self._outcome.plan)
        for batch in _batches(steps):
            if not self._run_batch(batch, remote) or batch[-1].replan:
                break
        self._outcome.step = None
        self._plan_again()

    def _plan_again(self) -> None:
        self._mutex.ensure()
        self._fleet.probe_and_plan(self._host)

    def _run_batch(self, batch: Sequence[Step], remote: Remote) -> bool:
        """Run the steps, and return whether the plan is still valid. After a failure, no further step starts."""
        failures: list[tuple[Step, Exception]] = []
        installing = Semaphore()

        def attempt(step: Step) -> None:
            gevent.joinall([builds[artefact] for artefact in step.awaits if artefact in builds])
            with installing if step.awaits else nullcontext():
                try:
                    if not failures:
                        subject = step.name if step.makes and len(builds) > 1 else ""
                        self._run_step(step, remote, Progress(self._host.name, subject))
                except Exception as error:
                    failures.append((step, error))

        builds: dict[str | None, gevent.Greenlet] = {}
        if len(batch) == 1:
            attempt(batch[0])
        else:
            group = Group()
            try:
                greenlets = [group.spawn(attempt, step) for step in batch]
                builds |= {step.makes: greenlet for step, greenlet in zip(batch, greenlets, strict=True) if step.makes}
                group.join()
            finally:
                group.kill(block=False)

        for step, error in failures:
            if not isinstance(error, PlanAgain) or step.key in self._retried:
                self._outcome.step = step.name
                raise error
        for step, _ in failures:
            self._retried.add(step.key)
            self._finished.clear()  # the damaged file may be the output of a finished step
        return not failures

    def _has_other_work(self, step: Step) -> bool:
        environments = {name for remaining in self._outcome.steps_to_try() for name in remaining.environments}
        return bool(step.environments and (self._outcome.environment_failures or environments - set(step.environments)))

    def _run_step(self, step: Step, remote: Remote, progress: Progress) -> None:
        outcome, name = self._outcome, self._host.name
        if step not in outcome.steps_to_try():
            return
        self._mutex.ensure()
        remote = remote.with_reporter(progress.report)
        outcome.step, start, succeeded = step.name, time.monotonic(), False
        if outcome.plan and outcome.plan.disturbs(step):
            outcome.disturbed_at = outcome.disturbed_at or datetime.now(timezone.utc)
        heartbeat = gevent.spawn(progress.run_heartbeat, step)
        try:
            with self._coordinator.slots.busy(name):
                gevent.sleep(0)
                if step.makes:
                    self._coordinator.ensure_build(name, step, remote)
                else:
                    step.run(remote)
            succeeded = True
        except PlanAgain as error:
            if isinstance(error, Rejected):
                self._coordinator.reject(name, error)
            progress.report(
                f"{error}; {error.evidence[0]}" if isinstance(error, Rejected) and error.evidence else str(error)
            )
            raise
        except HostError as error:
            if step.measures and type(error) in (HostError, Deferred):
                progress.report(f"left to a later deploy: {error}")
                outcome.postponed[step.measures] = str(error)
            elif step.optional and type(error) is HostError:
                progress.report(f"leaving the component out: {error}")
                outcome.left_out |= dict.fromkeys(step.optional, error)
            elif type(error) in (HostError, Deferred) and self._has_other_work(step):
                progress.report(f"{error}; continuing with the other environments")
                outcome.environment_failures.append((step, error))
            else:
                raise
            return
        finally:
            heartbeat.kill()
            outcome.timings.append(Timing(step.name, time.monotonic() - start, succeeded))
        outcome.left_out = remote.left_out | outcome.left_out  # a failed compile says more than its missing wheel
        outcome.done.append(step.name)
        if step.is_a_check:
            outcome.passed.add(step.key)
        self._finished = self._finished - {REBOOT} | {step.key}  # any other step may call for one more reboot


def _batches(steps: Sequence[Step]) -> Iterator[list[Step]]:
    """Group consecutive builds and their installs, which run concurrently. Any other step is its own batch."""
    for is_concurrent, group in groupby(steps, lambda step: bool(step.makes or step.awaits)):
        batch = list(group)
        yield from [batch] if is_concurrent else ([step] for step in batch)
