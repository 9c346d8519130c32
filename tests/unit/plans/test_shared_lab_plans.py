"""The plans of `metrics`, and of the proof between GPUs."""

import pytest
import yaml

from labrig.apply.described import plan_described
from labrig.plan.parts import identity, part_of
from labrig.site.site import Site
from tests.unit.probes import plan_probed

RTX_4090 = "10de:2684"


def torch_part(folder, cards, **settings):
    description = {"os": "ubuntu-24.04", "pci": cards, "driver": "580.95.05", "vars": {"stack": ["torch"], **settings}}
    outcome = plan_described(Site(folder.root), folder.write("ws.yml", yaml.safe_dump(description)))
    return part_of("torch", outcome.plan.stacks[0])


def test_each_gpu_is_proved_alone_and_then_the_gpus_in_use_together(folder):
    addresses = ["0000:01:00.0", "0000:03:00.0"]

    proof = torch_part(folder, [RTX_4090] * 3, gpu_devices=addresses).proof

    assert [run["env"]["CUDA_VISIBLE_DEVICES"] for run in proof["runs"]] == ["0", "2"]
    assert proof["together"]["options"]["gpus"] == addresses
    assert [run["env"] for run in proof["together"]["runs"]] == [{"CUDA_VISIBLE_DEVICES": "0,2"}]
    assert "together" not in torch_part(folder, [RTX_4090]).proof


def test_the_proof_between_gpus_can_be_turned_off_and_rebuilds_nothing(folder):
    proved, unproved = (torch_part(folder, [RTX_4090] * 2, multi_gpu_proof=wanted) for wanted in (True, False))

    assert ("together" in proved.proof, "together" in unproved.proof) == (True, False)
    assert identity(proved) == identity(unproved)


def test_metrics_are_a_step_on_linux_and_a_note_on_windows(plan):
    assert "labrig.prom" in plan(metrics=True, stack=["torch"])["steps"][-1]["name"]
    windows = plan(os="windows-11", metrics=True, stack=[])
    assert (windows["status"], [problem["code"] for problem in windows["problems"]]) == ("ok", ["no-metrics"])


@pytest.mark.parametrize(
    ("sections", "reason"),
    [
        ({"account": "1000\n/home/ann\nno\n/usr/bin"}, "no administrator rights"),
        ({"python /home/ann/venv/bin/python": "3.12.3\nTrue"}, "a system Python"),
    ],
)
def test_root_runs_no_metrics_from_a_users_account_or_python(folder, sections, reason):
    settings = {"metrics": "true", "stack": "[]", "python_path": "/home/ann/venv/bin/python"}

    plan = plan_probed(folder.root, sections, settings)

    assert plan["steps"] == []
    assert reason in plan["problems"][0]["message"]


def test_the_plan_names_the_proof_between_gpus(plan):
    one, two = (plan(*[RTX_4090] * count, driver="580.95.05")["components"]["torch"]["why"] for count in (1, 2))

    assert ("all-reduce" in one, "all-reduce between the 2 GPUs" in two) == (False, True)
