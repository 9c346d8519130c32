import json
from pathlib import Path

import pytest
import yaml

from labrig.errors import HostError
from labrig.machine.parse import parse_probe
from tests.unit.probes import plan_probed, probe_output

CASES = yaml.safe_load((Path(__file__).parents[1] / "machines.yml").read_text())


@pytest.mark.parametrize("name", CASES)
def test_a_probed_machine_gets_the_expected_plan(folder, name):
    case = CASES[name]

    planned = plan_probed(folder.root, case["probe"], case.get("settings"))

    assert planned["status"] == case.get("status", "changes")
    if "used" in case:
        assert [gpu["arch"] for gpu in planned["gpus"] if gpu["used"]] == case["used"]
    if "driver" in case:
        assert planned["driver"]["action"] == case["driver"]
    if "steps" in case:
        assert case["steps"] in planned["steps"][0]["name"]
    assert case.get("says", "") in json.dumps([planned[key] for key in ("problems", "steps", "driver")])
    assert {name: value for name, value in planned["env"].items() if "VISIBLE" in name or "HSA" in name} == case.get(
        "env", {}
    )


def test_truncated_probe_output_is_an_error():
    with pytest.raises(HostError, match="stopped before it finished"):
        parse_probe(probe_output({}).removesuffix("@@end\n"))
