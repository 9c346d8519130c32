"""The keys of generations, builds and services. A host rebuilds whatever gets a new key.

keys.yml changes only when a component is meant to change, as with a new release in the catalogue. To write it
again, run `python -m tests.compatibility.test_keys`.
"""

import re
import tempfile
from pathlib import Path

import pytest
import yaml

from tests.example_lab import LAB, group_variables, plan_machine

KEYS = Path(__file__).with_name("keys.yml")
MACHINES = sorted(path.stem for path in LAB.glob("machines/*.yml"))
HOSTS = ("ws01", "ws03", "ws07", "ws10", "pc01", "pc07", "gpu1", "gpu2", "studio1", "chat", "old1", "node1")
CASES = [*MACHINES, *(f"{machine} from source" for machine in MACHINES), *HOSTS]


def keys_of(case, folder):
    if case in HOSTS:
        variables = group_variables(f"{case}.lab.example")
    else:
        variables = {"hardware": case.split()[0]} | ({"build_policy": "source"} if " " in case else {})
    plan = plan_machine(variables["hardware"], variables, folder).plan
    names = {*plan.artefacts, *(step.key.split()[-1] for step in plan.steps)}
    return sorted(name for name in names if re.search("-[0-9a-f]{16}", name))


@pytest.mark.parametrize("case", CASES)
def test_an_example_machine_keeps_its_keys(case, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert keys_of(case, tmp_path) == yaml.load(KEYS.read_bytes(), yaml.CSafeLoader)[case]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        KEYS.write_text(yaml.safe_dump({case: keys_of(case, Path(scratch)) for case in CASES}, sort_keys=False))
