"""The plan for adopting an install, given what the probe found there."""

from dataclasses import replace

import pytest

from labrig.apply.described import describe
from labrig.component.context import RunState
from labrig.fetch.resolving import Resolver
from labrig.machine.adoptable import Adoptable
from labrig.machine.installation import Installation
from labrig.machine.state_files import StateFile
from labrig.plan.planner import Planner
from labrig.site.site import Site

PATH = r"D:\ComfyUI_windows_portable"
RTX_4070, GTX_1080 = "10de:2786", "10de:1b80"


@pytest.fixture
def portable(folder):
    def plan(python, torch=None, card=RTX_4070, driver=None, proved=None, locked=(), **settings):
        """Plan the adoption. `torch` is the installed torch; `proved` is an earlier adoption's version and variant."""
        settings = {"stack": ["comfyui"], "comfyui_adopt": PATH, **settings}
        site = Site(folder.root)
        description = {"os": "windows-11", "pci": [card], "driver": driver, "vars": settings}
        machine, host_settings = describe(site, folder.write("pc.yml", description))
        paths = {"ComfyUI/main.py": "", "python_embeded": python}
        if "reforge" in settings["stack"]:
            paths = {"webui/launch.py": "", "system/python": python}
        pythons = frozenset({"python_embeded", "system/python"})
        torch_versions = dict.fromkeys(pythons, torch) if torch else {}
        adoptable = {PATH: Adoptable(exists=True, paths=paths, embedded=pythons, torch_versions=torch_versions)}
        if proved:
            parts = {"torch": dict(zip(("version", "variant"), proved, strict=True), pin={}, asked=None, proof=None)}
            record = {"key": "earlier", "places": {"path": PATH}, "parts": parts, "files": {}}
            installation = Installation(
                exists=True, writable=True, state_files={"adopted-comfyui": StateFile(record, {})}
            )
            machine = replace(machine, installations={"C:\\labrig": installation})
        planner = Planner(site.root, site.catalogue, site.tasks, site.lock.draft(locked))
        sources = Resolver(site, network=False)
        return planner.plan(
            replace(machine, described=False, adoptable=adoptable),
            host_settings,
            sources.sources(host_settings),
            RunState(),
        )

    return plan


def test_the_stack_is_chosen_for_the_card_and_the_installs_python(portable):
    plan = portable("3.12", stack=["comfyui", "triton", "sageattention"], python_version="3.13")

    components = plan.environments["comfyui"].components
    assert (components["python"]["version"], components["torch"]["variant"][:2]) == ("3.12", "cu")
    assert plan.environments["default"].components["python"]["version"] == "3.13"
    assert components["comfyui"]["how"] == "adopt"
    assert "pytorch attention needs --use-pytorch-cross-attention" in components["comfyui"]["why"]
    assert [step.name.split()[1] for step in plan.steps[-2:]] == ["Back", "Measure"]


@pytest.mark.parametrize(
    ("python", "settings", "code"),
    [
        ("", {}, "adopt-no-python"),
        ("3.12", {"comfyui_adopt": "/home/ada/ComfyUI"}, "adopt-no-folder"),
        ("3.12", {"stack": ["forge"], "forge_adopt": PATH}, "adopt-not-an-install"),
        ("3.12", {"stack": []}, "adopt-unused"),
        ("3.12", {"comfyui_service": True}, "adopt-unused"),
    ],
)
def test_an_impossible_adoption_is_reported(portable, python, settings, code):
    assert code in [problem.code for problem in portable(python, **settings).problems]


def test_the_error_names_a_python_that_is_too_old(portable):
    assert portable("3.9").problems[0].message.startswith(f"comfyui_adopt is {PATH}, with Python 3.9: ")


def test_a_described_machine_is_assumed_to_have_the_install(plan):
    found = plan(RTX_4070, os="windows-11", stack=["comfyui"], comfyui_adopt=PATH)

    assert rf"Back up {PATH}\python_embeded" in found["steps"][-1]["name"]


def torch_of(plan, application="comfyui"):
    torch = plan.environments[application].components["torch"]
    return f"{torch['version']}+{torch['variant']}"


def notes(plan):
    return {problem.code: problem for problem in plan.problems}


@pytest.mark.parametrize(
    ("installed", "planned"),
    [
        (None, "2.14.1+cu130"),
        ("2.5.1+cu124", "2.14.1+cu130"),
        ("2.14.1+cu126", "2.14.1+cu130"),
        ("2.15.0+cu132", "2.15.0+cu132"),
        ("2.16.0.dev20261101+cu132", "2.16.0+cu132"),
        ("2.16.0", "2.16.0+cu132"),
    ],
)
def test_adoption_keeps_or_upgrades_the_installed_torch(portable, installed, planned):
    plan = portable("3.12", installed)

    assert (torch_of(plan), plan.problems) == (planned, [])


def test_a_webui_gets_the_nearest_torch_that_is_not_a_downgrade(portable):
    plan = portable("3.11", "2.10.0+cu128", stack=["reforge"], reforge_adopt=PATH, comfyui_adopt=None)

    assert torch_of(plan, "reforge") == "2.10.0+cu130"


@pytest.mark.parametrize(
    ("installed", "settings", "planned", "reason"),
    [
        ("2.14.1+cu130", {"torch_version": "2.10"}, "2.10.0+cu130", "torch_version is 2.10"),
        ("2.14.1+cu130", {"cuda_version": "12.6"}, "2.14.1+cu126", "cuda_version is 12.6"),
        ("2.99.0+cu140", {}, "2.14.1+cu130", "the catalogue has no newer build"),
        # triton-windows has no release for the install's torch.
        ("2.16.0+cu132", {"stack": ["comfyui", "triton"]}, "2.14.1+cu130", "the rest of the stack"),
        ("2.16.0+cu132", {"proved": ("2.14.1", "cu130")}, "2.14.1+cu130", "was proved in this install"),
    ],
)
def test_a_downgrade_is_in_the_plan_with_its_reason(portable, installed, settings, planned, reason):
    plan = portable("3.12", installed, driver="610.47", **settings)

    assert torch_of(plan) == planned
    assert f"has torch {installed}, and will be downgraded to {planned}" in notes(plan)["adopt-downgrade"].message
    assert reason in notes(plan)["adopt-downgrade"].message
    assert plan.steps[-1].why.endswith(f"torch {installed} is replaced by {planned}")


def test_the_torch_of_an_earlier_adoption_is_kept(portable):
    assert torch_of(portable("3.12", "2.15.0+cu132", proved=("2.15.0", "cu132"))) == "2.15.0+cu132"
    assert torch_of(portable("3.12", "2.1.2+cpu", proved=("2.15.0", "cu132"))) == "2.15.0+cu132"


def test_comfyui_gets_cuda_13_though_another_host_has_locked_an_older_build(portable):
    older = portable("3.12", driver="566.36")
    assert torch_of(older) == "2.14.1+cu126"
    assert notes(older)["older-cuda"].remedy.startswith("set driver_version, because CUDA 13 needs driver 580")

    assert torch_of(portable("3.12", driver="610.47", locked=[older.stacks[-1].pins["torch"]])) == "2.14.1+cu130"


def test_comfyui_takes_cuda_12_on_a_card_that_cuda_13_has_dropped(portable):
    plan = portable("3.12", "2.7.1+cu126", card=GTX_1080)

    assert (torch_of(plan), plan.problems) == ("2.14.1+cu126", [])
