"""Each machine of examples/lab, as described in its machines/ folder, gets the stack that the site intends."""

import pytest

from labrig.output.documents import plan_of
from tests.example_lab import LAB, group_variables, lab_site, plan_machine

LIBRARIES = {"torch", "triton", "flash-attn", "bitsandbytes"}
EXPECTED = {
    "ws01": {*LIBRARIES, "xformers", "sageattention", "llama.cpp"},
    "ws03": {*LIBRARIES, "flash-attn-4"},
    "ws07": {*LIBRARIES, "xformers", "sageattention", "llama.cpp"},
    "ws10": {*LIBRARIES, "llama.cpp"},
    "pc01": {"torch", "triton", "xformers", "sageattention"},
    "pc07": LIBRARIES,
    "gpu1": LIBRARIES,
    "gpu2": {*LIBRARIES, "flash-attn-3"},
    "studio1": {"comfyui"},
    "chat": {"llama.cpp"},
    "old1": {"ollama"},
    "node1": {"torch", "bitsandbytes", "llama.cpp"},
}


def test_the_expected_stacks_cover_all_hardware_in_the_lab():
    assert len(lab_site().inventory.hosts) == 30
    kinds = {group_variables(host)["hardware"] for host in lab_site().inventory.hosts}
    assert kinds == {group_variables(f"{name}.lab.example")["hardware"] for name in EXPECTED}
    assert kinds == {path.stem for path in LAB.glob("machines/*.yml")}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_machine_gets_its_stack(name, tmp_path):
    variables = group_variables(f"{name}.lab.example")

    for given in ({}, variables):
        plan = plan_of(plan_machine(variables["hardware"], given, tmp_path))
        assert plan["status"] == "changes", plan["problems"]

    assert EXPECTED[name] <= {
        component for component, planned in plan["components"].items() if planned["how"] != "skip"
    }
