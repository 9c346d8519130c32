"""Mends the damaged files of other generations from a new generation. Damage to a shared file is in all of them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from labrig.shared.requests import Request
from worker import file_lists, system
from worker.generations import integrity, layout
from worker.job import Job
from worker.sharing import sealed
from worker.sharing.sealed import Sealed


def mend_others(job: Job[Request], good: Path) -> None:
    """Give every other generation a copy of each file that is damaged there, and that `good` has as it should be."""
    generations = {generation.folder: generation for generation in sealed.generations(job.root)}
    source = generations.pop(good)
    for generation in generations.values():
        generation.prepare()
        expected = integrity.expected_hashes(generation.folder)
        damaged = {*integrity.damaged_files(generation.folder), *_touched(generation, expected)}
        found = integrity.hashes_of(good, map(source.own_name, damaged))
        mended = 0
        for name in sorted(damaged):
            try:
                if (digest := found[source.own_name(name)]) and digest in expected.get(name, ()):
                    _restore(generation, name, good / source.own_name(name))
                elif file_lists.is_bytecode(name):  # bytecode names its own generation, and Python does without it
                    (generation.folder / name).unlink()
                else:
                    continue
                mended += 1
            except OSError as error:  # Windows replaces no library that is loaded
                job.note(f"{generation.folder / name} could not be repaired: {error}")
        if mended:
            name = f"{generation.folder.parent.name}/{generation.folder.name}"
            job.phase(f"repaired {mended} file{'s' * (mended > 1)} in {name}")


def _touched(generation: Sealed, names: Iterable[str]) -> Iterator[str]:
    """Yield the files that the probe takes for damaged by their date or mode, whatever their content."""
    listed_at = (generation.folder / file_lists.LIST).stat().st_mtime_ns
    files, proved = file_lists.files_in(generation.folder), generation.record["files"]
    for name in names:
        if (status := files.get(name)) and not file_lists.is_bytecode(name):
            is_as_proved = proved.get(name) in (None, layout.fingerprint(status))
            if not is_as_proved or status.st_mtime_ns > listed_at:
                yield name


def _restore(generation: Sealed, name: str, good: Path) -> None:
    """Replace a file by a copy, with a date that the probe does not take for a change."""
    path = generation.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = generation.folder / ".mending"
    draft.unlink(missing_ok=True)
    listed_at = (generation.folder / file_lists.LIST).stat().st_mtime_ns
    proved = generation.record["files"].get(name, "").split()
    date = int(proved[2]) * 10**9 if len(proved) == 3 else min(listed_at, generation.sealed_at)
    try:
        system.copy_file(str(good), str(draft))
        os.utime(draft, ns=(date, date))
        system.flush(generation.folder)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
