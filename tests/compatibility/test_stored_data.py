"""Data that earlier versions stored is read, and changes no host. The samples are never edited; see take_samples.py."""

import json

import pytest
import yaml

from labrig.component.context import RunState
from labrig.fetch.build_cache import BuildCache
from labrig.fetch.resolving import Resolver
from labrig.inputs.manifest import Manifest
from labrig.machine.parse import parse_probe
from labrig.output.status import status_of
from labrig.plan.planner import Planner
from labrig.plan.rollback import plan_rollback
from labrig.removal.record import Additions
from labrig.schedule.outcome import Outcome
from labrig.site.site import Site
from labrig_env.personal import Personal
from labrig_env.stack import Stack
from tests.compatibility.stored import SAMPLES, probed
from tests.unit.probes import probe_output
from worker.build import artefacts
from worker.generations import leases
from worker.generations.history import History


def samples_with(pattern):
    found = [sample for sample in SAMPLES if any(sample.glob(pattern))]
    assert found
    return pytest.mark.parametrize("sample", found, ids=lambda sample: sample.name)


def planned(folder, sections, *data):
    site, machine = Site(folder.root, data=data), parse_probe(probe_output(sections))
    settings = site.settings("ws")
    sources, run_state = Resolver(site, network=False).sources(settings), RunState(BuildCache.of(site.root, settings))
    return Planner(site.root, site.catalogue, site.tasks, site.lock).plan(
        machine, settings, sources, run_state
    ), machine


def how_by_component(plan):
    return {name: plan.environments["default"].components[name]["how"] for name in ("python", "units", "greeter")}


def test_there_is_a_lock_of_each_format():
    assert {yaml.safe_load((sample / "site/labrig.lock").read_text())["format"] for sample in SAMPLES} >= {1, 2}


@samples_with("site/labrig.lock")
def test_a_rewritten_lock_changes_only_its_format_number(folder):
    lock = Site(folder.root).lock
    before = lock.path.read_text()
    lock.rewrite(lock.pins)
    assert lock.path.read_text() == before.replace("format: 1\n", "format: 2\n")


@samples_with("host/opt/labrig/generations/*")
def test_live_generations_are_kept_and_the_lock_gains_nothing(folder, sample):
    sections = probed(sample) | {"hold": ""}
    version = json.loads(sections["record default/python"])["packages"]["humanize"]

    plan, machine = planned(folder, sections, f"units_version={version}")

    assert set(how_by_component(plan).values()) == {"keep"}
    locked = Site(folder.root).lock
    assert [pin.name for pin in plan.pins if pin not in locked.pins] in (
        [],
        ["hashes"],
    )  # the lock has them in a larger pin
    status = status_of(Outcome(plan), machine)
    assert (status["components"]["units"]["version"], status["components"]["units"]["checks"]) == (version, 1)
    assert {finding["code"] for finding in status["drift"]} <= {"behind"}


@samples_with("site/builds/*")
def test_a_cached_build_serves_a_new_host(folder, sample):
    sections = probed(sample)
    plan, _ = planned(folder, {name: sections[name] for name in ("os-release", "libc", "python /usr/bin/python3.13")})
    assert how_by_component(plan)["greeter"] == "cache"
    assert BuildCache(folder.root / "builds", 1).get_verified(plan.artefacts[0], pytest.fail)


@samples_with("host/opt/labrig/cache/builds/*")
def test_a_stored_build_unpacks(root, tmp_path):
    (name,) = artefacts.stored(root)
    assert artefacts.is_intact(root, name)
    assert artefacts.unpack(root, name, tmp_path / "out")["source"]["name"] == "greeter"
    assert (tmp_path / "out/bin/greet").read_bytes().startswith(b"\x7fELF")


@samples_with("host/var/lib/labrig/added")
def test_the_record_of_system_additions_is_read(sample):
    assert Additions((sample / "host/var/lib/labrig/added").read_text().splitlines()).names("account") == ["labrig"]


@samples_with("host/opt/labrig/live/.hold.json")
def test_a_held_host_stays_held(folder, sample, root):
    assert planned(folder, probed(sample))[0].status == "held"
    assert History(root).undone("default/python") == ["default/python-2"]


@pytest.mark.parametrize("sample", SAMPLES[:1], ids=lambda sample: sample.name)
def test_generations_without_a_history_file_can_be_rolled_back(sample):
    (move,) = plan_rollback(parse_probe(probe_output(probed(sample))).installations["/opt/labrig"]).moves
    assert (move.live.name, move.earlier.name) == ("default/python-2", "default/python-1")


@samples_with("host/home/student/mine")
def test_a_personal_environment_and_its_lease_are_read(sample, root):
    personal = Personal.open(Stack(root), root.parent.parent / "home/student/mine")
    (lease,) = leases.all_of(root)
    assert (lease.generation, lease.marker.name) == (personal.record["generation"], personal.marker.name)
    assert Stack(root).generation(lease.generation).record["key"] == personal.record["key"]
    (probed_lease,) = parse_probe(probe_output(probed(sample))).installations["/opt/labrig"].labrig_env.leases
    assert probed_lease.folder == "/home/student/mine"


@samples_with("site/bundle/*")
def test_a_bundles_manifest_is_read(folder):
    manifest = Manifest(folder.root / "bundle")
    assert manifest.hosts["ws"]["complete"]
    assert set(manifest.hosts["ws"]["files"]) == manifest.files.keys()


@samples_with("site/runs/*")
def test_a_run_record_makes_a_report(folder):
    assert folder.json("report", "-o", "page.html")["ws"]["components"]["units"]["version"] == "4.12.0"
    assert "4.12.0" in (folder.root / "page.html").read_text()
