"""How `comfyui_attention: auto` decides, given what is live and what was measured."""

from dataclasses import replace
from datetime import datetime, timedelta, timezone

import pytest

from labrig.apply.described import describe
from labrig.apply.measurements import Measurements
from labrig.component.context import RunState
from labrig.machine.installation import Generation, Installation
from labrig.machine.state_files import StateFile
from labrig.plan.model import attention_benches
from labrig.plan.parts import part_of
from labrig.plan.planner import Planner
from labrig.shared.attention import SHAPES
from labrig.site.site import Site

RTX_4090, RTX_3090 = "10de:2684", "10de:2204"
LIBRARIES = {"flash": "flash-attn", "xformers": "xformers", "sage": "sageattention"}
MEASURE = "comfyui: Measure attention"


def timings(spread=0.01, error=1e-4, **speeds):
    """Return timings in which each mode has one speed, or one for each shape. None is a shape that did not run."""
    for mode, speed in {"torch": 1, **speeds}.items():
        for shape, at_shape in zip(SHAPES, speed if isinstance(speed, list) else [speed] * len(SHAPES), strict=True):
            timing = {"shape": shape["name"], "library": LIBRARIES.get(mode, mode), "dtype": shape["dtype"]}
            figures = {"spread": spread, "relative_error": {"torch": 1e-4, "sage": 0.04}.get(mode, error)}
            yield timing | ({"seconds": 1 / at_shape, **figures} if at_shape else {"message": "it does not fit"})


class Studio:
    """A host with ComfyUI and every library that suits it."""

    def __init__(self, folder, pci=RTX_4090, driver="580.95.05", **settings):
        settings = {"stack_extra": ["comfyui"], **settings}
        description = {"os": "ubuntu-24.04", "pci": [pci], "driver": driver, "vars": settings}
        site = Site(folder.root)
        self.machine, self._settings = describe(site, folder.write("ws.yml", description))
        self._planner = Planner(site.root, site.catalogue, site.tasks, site.lock)

    def plan(self, **run_state):
        return self._planner.plan(self.machine, self._settings, {}, RunState(**run_state))

    def make_live(self, mode="pytorch", modes=None, **changed_parts):
        plan = self.plan()
        stack = plan.stacks[-1]
        parts = {name: vars(part_of(name, stack)) | changed_parts.get(name, {}) for name in stack.chosen}
        parts["comfyui"] |= {"mode": mode, "modes": modes or list(dict.fromkeys([mode, "pytorch"]))}
        live = {("comfyui", "python"): Generation("comfyui/python-1", {"key": "", "files": {}, "parts": parts}, {})}
        installation = replace(self.machine.installation_at(plan.root), live=live)
        self.machine = replace(self.machine, installations={plan.root: installation})
        return self

    @property
    def key(self):
        return attention_benches(self.plan())[0].key

    def measure(self, **figures):
        record = {
            "key": self.key,
            "host": "ws9",
            "shapes": SHAPES,
            "timings": list(timings(**figures)),
            "failure": None,
        }
        ((root, installation),) = self.machine.installations.items()
        measured = Installation(live=installation.live, state_files={"attention-comfyui": StateFile(record)})
        self.machine = replace(self.machine, installations={root: measured})
        return record

    def choice(self):
        plan = self.plan()
        modes = plan.stacks[-1].chosen["comfyui"].install.launch.modes
        return [mode.name for mode in modes], plan.environments["comfyui"].components["comfyui"]["why"]


def measuring_steps(plan):
    return [step.name for step in plan.steps if step.measures]


@pytest.mark.parametrize(
    ("live", "figures", "modes", "reason"),
    [
        (
            "pytorch",
            {"flash": 1.2, "xformers": 1.5},
            ["xformers", "flash"],
            "1.50x the speed of torch's own (flash 1.20x)",
        ),
        ("pytorch", {"flash": 1.04, "xformers": 0.7}, [], "more than 5% faster (flash 1.04x, xformers 0.70x)"),
        ("pytorch", {"flash": 1.1, "spread": 0.15}, [], "more than 15% faster"),
        ("pytorch", {"flash": [0.5, 2, 8, 0.01]}, ["flash"], "2.00x the speed"),  # training does not count
        ("pytorch", {"flash": [2, 2, None, 2]}, [], "flash did not run at the shape of Wan video"),
        ("pytorch", {"torch": [1, 1, None, None], "flash": [2, 2, None, None]}, ["flash"], "2.00x the speed"),
        ("pytorch", {"torch": None, "flash": 2}, [], "could not be compared"),
        ("pytorch", {"flash": 2, "error": 0.01}, [], "flash has an error of 1.0e-02 at the shape of SDXL"),
        ("pytorch", {"sage": 2}, [], "sage 2.00x but the stack does not list sageattention"),
        ("flash", {"flash": 1.01, "xformers": 1.05}, ["flash"], "1.01x the speed"),
        ("flash", {"flash": 1.2, "xformers": 1.3}, ["xformers", "flash"], "1.30x the speed"),
        ("flash", {"torch": None, "flash": 2}, ["flash"], "could not be compared"),
        ("flash", {"flash": 0.99}, [], "(flash 0.99x)"),
        ("flash", {"flash": 2, "error": 0.01}, [], "has an error"),
    ],
)
def test_the_fastest_accurate_mode_wins_by_more_than_noise(folder, live, figures, modes, reason):
    studio = Studio(folder).make_live(live)
    studio.measure(**figures)

    order, why = studio.choice()

    assert order == [*modes, "pytorch"]
    assert why.startswith(f"with {order[0]} attention")
    assert reason in why
    assert not measuring_steps(studio.plan())
    assert studio.make_live(order[0], order).choice()[0] == order


def test_sageattention_competes_once_the_stack_names_it(folder):
    studio = Studio(folder, stack_extra=["comfyui", "sageattention"]).make_live()
    studio.measure(sage=2, flash=1.2)

    assert studio.choice()[0] == ["sage", "flash", "pytorch"]


def test_a_faster_mode_that_failed_the_proof_causes_no_further_generation(folder):
    order = ["xformers", "flash", "pytorch"]
    studio = Studio(folder).make_live("flash", order)
    studio.measure(xformers=2, flash=1.2)

    assert studio.choice() == (
        order,
        "with flash attention; flash was measured at 1.20x the speed of torch's own"
        " (xformers 2.00x but failed ComfyUI's proof)",
    )


@pytest.mark.parametrize(
    ("settings", "steps"),
    [
        ({}, [MEASURE]),
        ({"stack": ["comfyui"]}, []),
        ({"stack_exclude": ["flash-attn", "xformers"]}, []),
        ({"stack": ["comfyui", "sageattention"]}, [MEASURE]),
        ({"comfyui_attention": "flash"}, []),
        ({"gpu_vendor": "cpu"}, []),
    ],
)
def test_a_deploy_measures_only_when_auto_has_a_candidate(folder, settings, steps):
    assert measuring_steps(Studio(folder, **settings).plan()) == steps


def test_a_measurement_holds_for_the_same_card_driver_and_builds(folder):
    key = Studio(folder).make_live().key

    assert Studio(folder, comfyui_args=["--fast"]).make_live("flash").key == key
    assert Studio(folder, driver="580.126.09").make_live().key != key
    assert Studio(folder, pci=RTX_3090).make_live().key != key
    assert Studio(folder).make_live(xformers={"artefact": "xformers-another"}).key != key


def test_the_live_mode_stays_until_a_new_build_is_measured(folder):
    studio = Studio(folder).make_live("flash")
    studio.measure(flash=0.5)
    studio.make_live("flash", xformers={"artefact": "xformers-another"})

    assert (studio.choice()[0], measuring_steps(studio.plan())) == (["flash", "pytorch"], [MEASURE])


def test_a_busy_host_waits_unless_a_like_host_has_measured(folder):
    studio = Studio(folder).make_live()
    studio.machine = replace(studio.machine, drivers=replace(studio.machine.drivers, gpu_jobs=1))
    known = {studio.key: Studio(folder).make_live().measure(flash=2)}

    assert (measuring_steps(studio.plan()), studio.plan().problems) == ([], [])
    assert measuring_steps(studio.plan(measurements=known)) == ["comfyui: Copy the attention benchmark from ws9"]
    assert measuring_steps(studio.plan(measurements=known, postponed={studio.key: "the copy failed"})) == []


def test_a_gpu_that_the_benchmark_found_busy_is_tried_again_after_a_week(folder):
    studio, now = Studio(folder).make_live(), datetime.now(timezone.utc)
    studio.measure().update(timings=[], failure="the GPU has only 9 MB free", was_busy=True, time=int(now.timestamp()))

    assert measuring_steps(studio.plan(now=now + timedelta(days=6))) == []
    assert measuring_steps(studio.plan(now=now + timedelta(days=8))) == [MEASURE]


def test_a_record_without_its_modes_keeps_the_order_that_it_was_made_with(folder):
    studio = Studio(folder).make_live("flash")
    (installation,) = studio.machine.installations.values()
    del installation.live["comfyui", "python"].parts["comfyui"]["modes"]

    assert studio.choice()[0] == ["flash", "xformers", "pytorch"]


def test_a_measurement_in_a_newer_format_is_not_shared():
    record = {"format": 1, "key": "a", "time": 1, "timings": list(timings()), "failure": None}
    files = {"attention-a": StateFile(record), "attention-b": StateFile({"format": 99, "key": "b", "timings": [{}]})}
    measurements = Measurements()

    measurements.collect(Installation(state_files=files))

    assert list(measurements.known) == ["a"]
