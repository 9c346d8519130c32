"""A component that is installed in a Linux system itself, and not in a generation."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

from labrig.catalogue import Evidence
from labrig.component.base import Component
from labrig.component.choices import Choice
from labrig.component.context import Context
from labrig.errors import HostError, Problem, Unsuitable
from labrig.machine.system_components import PROOF, ROOT, USED_BY, VARIANT, ComponentRecord, PassedProof
from labrig.shared.digest import key_of
from labrig.shared.records import Check
from labrig.systems import linux
from labrig.systems.component_additions import forget_lines, recording_for
from labrig.work.steps import Remote, Step


@dataclass(frozen=True)
class Setup:
    """A system component's decision.

    steps: what the host still lacks
    inputs: whatever else than the version and the variant calls for a new proof when it changes
    before_proof: what a deploy does just before the proof, and `labrig verify` does not
    """

    why: str
    version: str | None = None
    variant: str | None = None
    evidence: Evidence | None = None
    steps: Sequence[Step] = ()
    notes: Sequence[Problem] = ()
    inputs: Sequence[object] = ()
    before_proof: Callable[[Remote], object] | None = None


class SystemComponent(Component):
    """A component made of system packages, files and units. Whatever its steps record goes when it leaves the stack."""

    auto = False

    used_by: ClassVar[tuple[str, ...]] = ()
    """The programs that run only while somebody uses the component. Its packages are not removed under them."""

    elsewhere: ClassVar[str] = "leave the component out of the stack of Windows hosts"
    """The remedy for a Windows host."""

    @abstractmethod
    def set_up(self, context: Context) -> Setup:
        """Return what the host lacks. Raise Unsuitable or Refusal, as `choose` would."""

    @abstractmethod
    def prove(self, context: Context, remote: Remote) -> list[Check]:
        """Use the component as its users would, leave nothing behind, and return the checks."""

    def record(self, context: Context) -> ComponentRecord:
        return context.machine.system_packages.components.get(self.name) or ComponentRecord(self.name)

    def choose(self, context: Context) -> Choice:
        if context.machine.windows:
            raise Unsuitable("needs-linux", "labrig sets up this component on Linux only", self.elsewhere)
        if not context.machine.account.administrator:
            remedy = f"log in as an administrator or set ansible_become: true, or put {self.name} in stack_exclude"
            raise Unsuitable("needs-administrator", "labrig has no administrator rights here", remedy)
        setup, record = self.set_up(context), self.record(context)
        key = key_of(setup.version, setup.variant, *setup.inputs)
        steps = list(setup.steps)
        if why := _why_prove(context, record, key, setup):
            prove = partial(self._prove_and_record, context, setup, key)
            steps.append(Step(f"prove-{self.name}-{key}", f"Prove {self.name}", why, prove))
        # The steps come last, so that their failure holds back neither the stack nor its services.
        steps = [replace(step, run=partial(self._run, context, setup, step), runs_last=True) for step in steps]
        choice = Choice("install" if steps else "keep", setup.why, setup.version, setup.variant, setup.evidence)
        return replace(choice, afterwards=tuple(steps), notes=tuple(setup.notes))

    def _run(self, context: Context, setup: Setup, step: Step, remote: Remote) -> None:
        """Run a step on the component's behalf. The last proof does not hold for what the step leaves."""
        record, own_remote = self.record(context), recording_for(self.name, remote)
        forget_lines(remote, record, [(PROOF, proof) for proof in record.values(PROOF)])
        if context.root not in record.roots:
            linux.record(own_remote, USED_BY, *self.used_by)
            linux.record(own_remote, ROOT, context.root)
        if setup.variant and setup.variant != record.variant:
            forget_lines(remote, record, [(VARIANT, variant) for variant in record.values(VARIANT)])
            linux.record(own_remote, VARIANT, setup.variant)
        step.run(own_remote)

    def _prove_and_record(self, context: Context, setup: Setup, key: str, remote: Remote) -> None:
        if setup.before_proof:
            setup.before_proof(remote)
        checks = self.prove(context, remote)
        failures = [f"{check['name']}: {check.get('message')}" for check in checks if not check["passed"]]
        if failures or not checks:
            evidence = "\n".join(failures).splitlines() or ["the proof checked nothing"]
            raise HostError(f"{self.name} failed its proof", evidence)
        now = int(context.run_state.now.timestamp()) if context.run_state.now else 0
        seconds = round(sum(check.get("seconds") or 0.0 for check in checks), 3)
        linux.record(remote, PROOF, str(PassedProof(key, setup.version, setup.variant, now, len(checks), seconds)))


def _why_prove(context: Context, record: ComponentRecord, key: str, setup: Setup) -> str | None:
    if not record.proof or context.root not in record.roots:
        return "the proof has not passed on this host yet"
    if setup.steps:
        return "the steps above change the component"
    return "the version, driver or hardware has changed since the last proof" if record.proof.key != key else None
