"""State files that earlier versions wrote are still read. The samples are never edited; see take_state_files.py."""

import json
import os
import shutil

import pytest
import yaml

from labrig.component.context import RunState
from labrig.machine.parse import parse_probe
from labrig.machine.services import services_in
from labrig.plan.model import bench_of
from labrig.plan.planner import Planner
from labrig.site.site import Site
from tests.compatibility.stored import STATE_FILE_SAMPLES, add_tasks_with_state_files, probed
from tests.sites import SiteFolder
from tests.unit.llama import Radeon
from tests.unit.probes import probe_output
from worker import services, state_files, system
from worker.adoption import in_place

STATE_FILE_NAMES = ("adopted-sketch", "llama-bench", "llama-findings", "model-tiny", "service-echo")
GENERATION_RATES = [80, 75]
INSTALL = "/home/student/sketch"


@pytest.fixture(params=STATE_FILE_SAMPLES, ids=lambda sample: sample.name)
def sample(request):
    return request.param


@pytest.fixture
def sections(sample):
    return probed(sample) | {f"adoptable {INSTALL}": "exists\nmain.py|\nvenv|3.13"}


def planned(folder, sections, *data):
    add_tasks_with_state_files(folder.root)
    site = Site(folder.root, data=data)
    planner = Planner(site.root, site.catalogue, site.tasks, site.lock)
    return planner.plan(parse_probe(probe_output(sections)), site.settings("ws"), {}, RunState())


def steps(plan):
    return [step.name for step in plan.steps]


def test_a_model_is_not_fetched_again_and_stays_locked(folder, sections):
    assert "Fetch the model tiny" not in steps(planned(folder, sections))
    assert "Fetch the model tiny" in steps(planned(folder, sections | {"watched model-tiny": ""}))

    other_bytes = json.loads(sections["ledger model-tiny"]) | {"sha256": ["0" * 64]}
    plan = planned(folder, sections | {"ledger model-tiny": json.dumps(other_bytes)})
    assert "the hash of the host's file differs from the lock" in [step.why for step in plan.steps]


def test_stored_measurements_are_read(root, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000, raising=False)  # root would need the build account
    site = SiteFolder.new(tmp_path / "radeon/site")
    site.hosts(ws=None)
    radeon = Radeon(site)
    radeon.set_behaviour(rates={}, crashes_at=256)
    radeon.deploy()
    assert not any(measurement.rates for measurement in radeon.bench().measurements)

    # Make the stored measurements look as if they had been taken on this build.
    for name in ("llama-findings", "llama-bench"):
        identity = {
            key: value
            for key, value in state_files.read(radeon.root, name, dict).items()
            if key in ("asked", "generation")
        }
        (radeon.root / f"state/{name}.json").write_text(json.dumps(state_files.read(root, name, dict) | identity))

    measurements = bench_of(radeon.plan()).measurements
    assert [(measurement.passed, measurement.rates["generation"].mean) for measurement in measurements] == [
        (True, rate) for rate in GENERATION_RATES
    ]


def test_a_runs_measurements_make_a_report(folder):
    measurements = folder.json("report", "-o", "page.html")["ws"]["bench"]["measurements"]
    assert [measurement["rates"]["generation"]["mean"] for measurement in measurements] == GENERATION_RATES
    assert "flash attention off" in (folder.root / "page.html").read_text(encoding="utf-8")


def test_a_stored_service_is_recognised_and_can_be_removed(folder, sections):
    state = services_in(parse_probe(probe_output(sections)).installations["/opt/labrig"])["echo"]
    assert (state.generation, state.is_running, state.damage) == ("default/python-1", True, [])
    assert "Remove the service echo" in steps(planned(folder, sections, "echo_port=0"))


def test_a_service_starts_with_its_last_proved_definition(folder, root, monkeypatch):
    service = services.Service(root, "echo")
    shutil.copy(service.proved, service.definition)
    monkeypatch.setattr(system.Supervisor, "run", lambda _, words, home, env, censor: (words[-2:], env["ECHO_KEY"]))

    port = yaml.safe_load((folder.root / "group_vars/all.yml").read_text())["echo_port"]
    assert services.serve(str(root), "echo") == ([str(port), "hello"], "open-sesame")


def test_an_adopted_install_is_recognised_and_can_be_returned_to_its_owner(folder, sections):
    adoption = parse_probe(probe_output(sections)).installations["/opt/labrig"].adoptions["sketch"]
    assert (adoption.parts["units"]["version"], adoption.damage()) == ("4.11.0", [])
    assert f"Stop managing {INSTALL}" in steps(planned(folder, sections, "stack=echo"))


def test_an_adopted_installs_backup_is_restored(root):
    venv = root.parent.parent / INSTALL[1:] / "venv"
    assert "humanize" in in_place.Environment(venv).restore()
    assert (venv / "lib/python3.13/site-packages/humanize.py").read_text() == "OWN = True\n"


@pytest.mark.parametrize("name", STATE_FILE_NAMES)
def test_a_state_file_of_a_newer_format_is_refused_by_name(folder, sections, name):
    (problem,) = planned(folder, sections | {f"ledger {name}": '{"format": 99}'}).problems
    assert problem.message == f"the state file of {name} has format 99, which a newer labrig wrote"
