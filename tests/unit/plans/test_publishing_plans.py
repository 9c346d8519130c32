"""Which environments get ipykernel, a kernel and a module."""

import json

import pytest

from labrig.component.context import RunState
from labrig.machine.parse import parse_probe
from labrig.plan.planner import Planner
from labrig.site.site import Site
from tests.unit.probes import probe_output

JUPYTER, LMOD = {"command jupyter": "/usr/bin/jupyter"}, {"lmod": "/etc/lmod/modules"}
PYTHON = {"python /usr/bin/python3.12": "3.12.3\nTrue"}
ADDED_BEFORE = {
    "root /opt/labrig": "writable",
    "ledger published-default": json.dumps({"format": 1, "files": {}, "key": "old", "adds_ipykernel": True}),
}
NUMPY = {"stack": [], "python_packages": ["numpy"]}


@pytest.fixture
def planned(folder):
    def planned(sections, **settings):
        folder.hosts(ws={})
        folder.settings(**settings)
        site = Site(folder.root)
        planner = Planner(site.root, site.catalogue, site.tasks, site.lock)
        plan = planner.plan(parse_probe(probe_output(PYTHON | sections)), site.settings("ws"), {}, RunState())
        assert plan.status != "refused", plan.problems
        return plan

    return planned


def writes(plan):
    return [step.name.removeprefix("Write the ") for step in plan.steps if "-publish-" in step.key]


@pytest.mark.parametrize(
    ("sections", "settings", "is_added", "is_kernel"),
    [
        ({}, {"stack": ["torch"]}, False, False),
        ({}, {"stack": [], "python_packages": ["ipykernel"]}, False, False),
        ({}, {"stack": [], "jupyter_kernel": True}, True, True),
        ({}, {"stack": [], "python_packages": ["JupyterLab>=4"]}, False, True),
        ({}, NUMPY | {"environments": {"hub": {"python_packages": ["jupyterhub"]}}}, True, True),
        ({"file /opt/tljh": ""}, NUMPY, True, True),
        (JUPYTER, {"stack": ["torch"]}, True, True),
        (JUPYTER, {"stack": []}, False, False),
        (JUPYTER, NUMPY | {"jupyter_kernel": False}, False, False),
        (JUPYTER, NUMPY | {"offline": True}, False, False),
        (JUPYTER, {"stack": [], "python_packages": ["ipykernel<7"], "offline": True}, False, True),
        (ADDED_BEFORE, NUMPY | {"offline": True}, True, True),
        (ADDED_BEFORE, NUMPY | {"jupyter_kernel": False}, False, False),
        (ADDED_BEFORE, {"stack": []}, False, False),
    ],
)
def test_the_default_environment_gets_ipykernel_and_a_kernel(planned, sections, settings, is_added, is_kernel):
    plan = planned(sections, **settings)

    assert plan.stacks[0].context.settings["python_packages_extra"] == ["ipykernel"] * is_added
    assert ("Jupyter kernel for the default environment" in writes(plan)) == is_kernel


def test_an_environment_without_python_packages_gets_only_a_module(plan):
    settings = {"stack": ["llama.cpp"], "modulefiles_path": "/srv/modules"}
    steps = plan(**settings, environments={"lab": {"stack": [], "python_packages": ["notebook"]}})["steps"]

    titles = [step["name"] for step in steps if step["name"].startswith("Write the")]
    assert titles == [
        "Write the module for the default environment",
        "Write the Jupyter kernel and module for the lab environment",
    ]


def test_an_applications_environment_gets_no_kernel_by_itself(plan):
    steps = plan(stack=["torch", "comfyui"], python_packages=["jupyterlab"])["steps"]

    assert [step["name"] for step in steps if "kernel" in step["name"]] == [
        "Write the Jupyter kernel for the default environment"
    ]


@pytest.mark.parametrize(
    ("sections", "settings", "written", "notes"),
    [
        (LMOD, {}, ["module for the default environment"], []),
        (LMOD, {"modulefiles_path": None}, [], []),
        (LMOD | {"account": "1000\n/home/me\nno\n/usr/bin"}, {}, [], []),
        ({"lmod": ""}, {}, [], ["modules-folder-unknown"]),
        ({"lmod": ""}, {"modulefiles_path": "/opt/modules"}, ["module for the default environment"], []),
        (
            JUPYTER,
            {"environments": {"ML": {}, "ml": {}}},
            ["Jupyter kernel for the default environment", "Jupyter kernel for the ML environment"],
            ["kernel-name-taken"],
        ),
    ],
)
def test_what_cannot_be_published_is_left_out(planned, sections, settings, written, notes):
    plan = planned(sections, **NUMPY, **settings)

    assert writes(plan) == written
    assert [problem.code for problem in plan.problems] == notes
