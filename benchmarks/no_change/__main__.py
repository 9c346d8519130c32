"""Time deploys that have nothing to do, against other tools and on large fleets.

Usage, as root: python -m benchmarks.no_change [--hosts 10] [--fleets 100 1000] [--runs 3]
"""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from benchmarks.no_change import contenders, state
from benchmarks.no_change.lab import converged_lab


def main():
    parser = argparse.ArgumentParser(description="Times deploys that have nothing to do.")
    parser.add_argument("--hosts", type=int, default=10, help="real hosts, on which the rivals run")
    parser.add_argument("--fleets", type=int, nargs=2, default=(100, 1000), help="two counts of aliases of those")
    parser.add_argument("--runs", type=int, default=3, help="of each contender; the larger fleet has one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, converged_lab(Path(folder), options.hosts) as lab:
        against_rivals(lab, options.runs)
        at_scale(lab, *options.fleets, options.runs)


def against_rivals(lab, runs):
    rivals = contenders.rivals(lab)
    labrig = contenders.Labrig(lab)
    # This also leaves each contender's bytecode compiled.
    with state.drifted(lab.machines[0]) as drifts:
        for contender in (labrig, *rivals):
            missed = drifts - contender.changes_on(next(iter(lab.hosts)))
            assert not missed, f"{contender.name} does not notice: {missed}"
    labrig_seconds, *rival_seconds = median_seconds(lab, [labrig, *rivals], runs)
    for rival, seconds in zip(rivals, rival_seconds, strict=True):
        print(f"  labrig is {seconds / labrig_seconds:.1f} times as fast as {rival.name}")


def at_scale(lab, fewer, more, runs):
    lab.name_hosts(fewer)
    labrig_seconds, floor = median_seconds(lab, [contenders.Labrig(lab), contenders.ParallelSsh(lab)], runs)
    print(f"  labrig takes {labrig_seconds / floor:.2f} times the floor")
    lab.name_hosts(more)
    print_heading(lab)
    run = contenders.Labrig(lab).run()
    print(f"  labrig: {run.seconds:.1f} s, {run.cpu_seconds:.1f} s of CPU, {run.megabytes:.0f} MB at its peak")
    print(f"  a host takes {(run.seconds / more) / (labrig_seconds / fewer):.2f} times as long as among {fewer}")


def print_heading(lab):
    print(f"\n{len(lab.hosts)} hosts, from a load average of {os.getloadavg()[0]:.1f}", flush=True)


def median_seconds(lab, programs, runs):
    """Return each contender's median time. Contenders take turns, so that a change in load affects them all."""
    print_heading(lab)
    rounds = [[contender.run() for contender in programs] for _ in range(runs)]
    medians = []
    for contender, contender_runs in zip(programs, zip(*rounds, strict=True), strict=True):
        seconds = [run.seconds for run in contender_runs]
        medians.append(statistics.median(seconds))
        print(
            f"  {contender.name:24} {medians[-1]:6.2f} s ({min(seconds):.2f} to {max(seconds):.2f}), "
            f"{statistics.median(run.cpu_seconds for run in contender_runs):.2f} s of CPU",
            flush=True,
        )
    return medians


if __name__ == "__main__":
    main()
