"""A stand-in for the attention benchmark, whose timings a test sets."""

import json
from pathlib import Path

FOLDER = "/srv/bench"
WITH_FAKE_BENCH = {"runtime_env": {"PYTHONPATH": FOLDER}}


def set_speeds(host, speeds):
    """Set each library's speed against torch's, or else "crash". `spread` and `full` describe the GPU.

    A shape's name holds the speeds and the `error` that differ at that shape.
    """
    host.write(f"{FOLDER}/sitecustomize.py", Path(__file__).with_name("sitecustomize.py").read_text())
    host.write(f"{FOLDER}/speeds.json", json.dumps(speeds))
    host.run(f"touch {FOLDER}/runs && chmod 666 {FOLDER}/runs")


def runs(host):
    """Return the account of each run of the benchmark."""
    return host.run(f"cat {FOLDER}/runs").split()
