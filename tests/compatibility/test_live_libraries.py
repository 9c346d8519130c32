"""A live library is kept when labrig is upgraded, even if a new host would get a wheel or skip the library."""

import json
from dataclasses import replace

import pytest

from labrig.apply.described import describe
from labrig.component.context import RunState
from labrig.machine.installation import Generation, Installation
from labrig.plan.planner import Planner
from labrig.site.site import Site
from tests.compatibility.stored import HERE
from tests.sites import SiteFolder

SAMPLES = json.loads((HERE / "libraries/8a777e4.json").read_text())


def plan_of(tmp_path, name, has_lock=True, without=(), **changes):
    folder, sample = SiteFolder.new(tmp_path / "site"), SAMPLES[name]
    description = sample["machine"] | {"vars": sample["machine"].get("vars", {}) | changes}
    records = {
        slot: record | {"parts": {part: stored for part, stored in record["parts"].items() if part not in without}}
        for slot, record in sample["records"].items()
    }
    pins = [
        {"name": part, "asked": stored["asked"], "chosen": stored["pin"]}
        for record in records.values()
        for part, stored in record["parts"].items()
        if stored["pin"]
    ]
    folder.write("labrig.lock", {"format": 1, "pins": pins if has_lock else []})
    site = Site(folder.root)
    machine, settings = describe(site, folder.write("ws.yml", description))
    live = {("default", slot): Generation(f"default/{slot}-1", record, {}) for slot, record in records.items()}
    root = "C:\\labrig" if machine.windows else "/opt/labrig"
    machine = replace(machine, installations={root: Installation(live=live)})
    return Planner(site.root, site.catalogue, site.tasks, site.lock).plan(machine, settings, {}, RunState())


@pytest.mark.parametrize("has_lock", [True, False])
@pytest.mark.parametrize("name", SAMPLES)
def test_no_live_library_is_built_downloaded_or_dropped(tmp_path, name, has_lock):
    plan = plan_of(tmp_path, name, has_lock)

    components = plan.environments["default"].components
    live = {part for record in SAMPLES[name]["records"].values() for part in record["parts"]}
    assert {part: components[part]["how"] for part in live} == dict.fromkeys(live, "keep")
    assert not [step.name for step in plan.steps if step.makes or "the default environment" in step.name]
    assert plan.estimate.compile_minutes == 0


def test_a_library_that_auto_adds_to_a_live_stack_is_optional(tmp_path):
    name = next(name for name in SAMPLES if name != "windows")

    plan = plan_of(tmp_path, name, without=["xformers"])

    (download,) = (step for step in plan.steps if step.name == "Download xformers")
    assert download.optional == ("default/xformers",)


def test_a_live_host_switches_once_and_recompiles_its_libraries_beyond_the_time_limit(tmp_path):
    plan = plan_of(tmp_path, "windows", torch_version="2.13.0")

    names = [step.name for step in plan.steps]
    assert "Compile flash-attn" in names
    assert sum(name in ("Update the default environment", "Repair the default environment") for name in names) == 1
    assert plan.estimate.compile_minutes > 30
