"""Finds the mode in which an application passes its proof."""

from collections.abc import Callable, Sequence

from labrig.shared.checkouts import Mode
from labrig.shared.errors import JobError
from worker.generations.candidates import Candidate


def prove_some_mode(candidate: Candidate, name: str, known: Sequence[Mode], configure: Callable[[Mode], None]) -> None:
    """Prove the modes whose parts are installed, in order, and keep the first mode that passes."""
    job, parts = candidate.job, candidate.record["parts"]
    modes = [mode for mode in known if mode.needs in (None, *parts)]
    parts[name]["modes"] = [mode.name for mode in known]
    for mode in modes:
        configure(mode)
        parts[name]["mode"] = mode.name
        candidate.add_proof_options(name, mode=mode.name)
        try:
            return candidate.prove(name)
        except JobError as error:
            if mode is modes[-1] or error.state != "failed":
                raise
            job.phase(f"{name} will run without {mode.name}: {error.evidence[0]}")
    raise JobError(f"{name} cannot run without {', '.join(str(mode.needs) for mode in known)}")
