"""`labrig lock` and `labrig bundle` for described machines, against indexes on loopback."""

import json
import shutil
import tarfile
from dataclasses import replace

import pytest

from labrig.apply.described import Described
from labrig.errors import HostError, InputError
from labrig.fetch.downloads import download
from labrig.fetch.indexes import Indexes, Query
from labrig.fetch.resolving import Resolver
from labrig.inputs.lock import Lock, Pin
from labrig.locking.resolution import Resolution
from labrig.locking.targets import TargetPlanner, Targets
from labrig.machine.installation import Generation, Installation
from labrig.shared.requests import PackagesRequest, Part
from labrig.shared.specs import default_index
from labrig.site.site import Site
from tests.hosts.helpers import commit_all
from tests.locking.helpers import HERE, add_engine, changes, lock_text, pins, sha256
from tests.locking.index import serving
from tests.sites import REPOSITORY

MACHINE = ("--machine", "ws.yml")
DRIVERS = {"old": "570.10", "new": "595.10"}


def nvidia_machine(driver, component="engine"):
    return {"os": "debian-13", "pci": ["10de:2204"], "driver": driver, "vars": {"stack": [component]}}


@pytest.fixture
def index(tmp_path):
    with serving(tmp_path / "index") as index:
        index.publish("app", "1.0", "gear")
        index.publish("gear", "1.0")
        yield index


@pytest.fixture
def site(folder, index):
    shutil.copytree(REPOSITORY / "tests/hosts/small_stack", folder.root, dirs_exist_ok=True)
    folder.write("ws.yml", {"os": "debian-13"})
    folder.write("group_vars/cpu.yml", {"stack": [], "python_packages": ["app"]})
    folder.settings(python_index_url=index.url.replace("//", "//user:token123@"))
    # A stand-in for uv's wheel, which is quicker to copy than the real wheel.
    wheel = index.publish("uv", "9.9")
    row = {"version": "9.9", "oldest_usable": "9", "platform": "manylinux2014_x86_64", "sha256": sha256(wheel)}
    folder.write("catalogue/uv.yml", {"uv": [row | {"source": "a test", "date": "2026-12-25", "evidence": "run"}]})
    return folder


def test_only_an_upgrade_changes_versions_and_only_of_the_named_packages(site, index):
    site.run("labrig", "lock", *MACHINE)
    first = lock_text(site)
    assert pins(site, "hashes") == [
        {f"{name}==1.0": [sha256(next(index.folder.glob(f"{name}/*")))] for name in ("app", "gear")}
    ]
    assert "127.0.0.1" not in first
    assert "token123" not in first

    index.publish("app", "2.0", "gear")
    index.publish("gear", "2.0")
    assert site.json("lock", *MACHINE)["ws"]["status"] == "ok"
    preview = site.run("labrig", "lock", "--upgrade", "--dry", *MACHINE).stdout
    assert preview.count("1.0 -> 2.0") == 2
    assert lock_text(site) == first

    assert changes(site.json("lock", "--upgrade", "gear", *MACHINE)["ws"]) == {("package", "gear"): ("1.0", "2.0")}
    assert pins(site, "packages") == [{"app": "1.0", "gear": "2.0"}]
    assert list(pins(site, "hashes")[0]) == ["app==1.0", "gear==2.0"]


def test_a_changed_file_is_accepted_only_when_an_upgrade_names_the_package(site, index):
    site.run("labrig", "lock", *MACHINE)
    first, changed = lock_text(site), index.publish("gear", "1.0", text=" and more")
    index.publish("app", "2.0", "gear")

    for arguments in ([], ["--upgrade"]):
        assert (
            "gear==1.0 is not the file that was locked"
            in site.run("labrig", "lock", *MACHINE, *arguments, expect=1).stdout
        )
        assert lock_text(site) == first

    site.run("labrig", "lock", "--upgrade", "gear", *MACHINE)
    assert pins(site, "hashes")[0]["gear==1.0"] == [sha256(changed)]


def test_each_driver_gets_its_own_build_from_an_upgrade(site, vendor):
    both = ("--machine", "old.yml", "--machine", "new.yml")
    for name, driver in DRIVERS.items():
        site.write(f"{name}.yml", nvidia_machine(driver))
    add_engine(site, vendor, ("1.0", "cu12", "500"))
    site.run("labrig", "lock", *both)

    def planned():
        engines = [host["components"]["engine"] for host in site.json("plan", *both).values()]
        return [f"{engine['version']}+{engine['variant']}" for engine in engines]

    add_engine(site, vendor, ("2.0", "cu13", "580"), ("2.0", "cu12", "500"), ("1.0", "cu12", "500"))
    assert planned() == ["1.0+cu12", "1.0+cu12"]
    site.run("labrig", "lock", "--upgrade", "engine", *both)
    assert planned() == ["2.0+cu12", "2.0+cu13"]
    assert len(pins(site, "engine")) == 2


def test_an_upgrade_moves_a_live_host_though_the_old_entry_stays_for_an_older_driver(site, vendor):
    add_engine(site, vendor, ("1.0", "cu12", "500"))
    paths = [site.write(f"{name}.yml", nvidia_machine(driver)) for name, driver in DRIVERS.items()]
    site.run("labrig", "lock", "--machine", "old.yml")
    (pin,) = (pin for pin in Lock(site.root / "labrig.lock").pins if pin.name == "engine")
    part = {"version": "1.0", "variant": "cu12", "pin": pin.chosen, "asked": pin.asked, "proof": None}
    live = Generation("default/python-1", {"key": "", "files": {}, "parts": {"engine": part}}, {})
    add_engine(site, vendor, ("2.0", "cu13", "580"), ("1.0", "cu12", "500"))

    site.run("labrig", "lock", "--upgrade", "engine", "--machine", "old.yml", "--machine", "new.yml")

    upgraded = Site(site.root)
    planner, versions = TargetPlanner(upgraded, upgraded.lock, Resolver(upgraded, network=False)), []
    for target in Targets.of_described(upgraded, list(map(Described, paths))).targets:
        installations = {"/opt/labrig": Installation(live={("default", "python"): live})}
        plan = planner.plan(replace(target, machine=replace(target.machine, installations=installations)))
        versions.append(plan.environments["default"].components["engine"]["version"])
    assert versions == ["1.0", "2.0"]


def test_a_base_interpreters_packages_constrain_the_resolution_and_are_not_locked(index):
    index.publish("app", "2.0", "gear>=2")
    index.publish("gear", "2.0")
    request = PackagesRequest(
        parts={"gear": Part(constraints=("gear==0.9+vendor",))}, base_packages={"gear": "0.9+vendor"}
    )
    resolution = Resolution(Indexes("x86_64-manylinux_2_28", "3.12", index.url, None, False, ()), request, {}, {})

    resolution.install("app", [default_index(["app"])])

    assert resolution.versions == {"app": "1.0"}


def test_a_later_package_keeps_the_vendors_dependency_unless_it_needs_a_newer_version(site, index, vendor):
    add_engine(site, vendor, ("1.0", "cpu", "0"))
    index.publish("gear", "2.0")
    index.publish("tool", "1.0", "engine", "gear")
    index.publish("picky", "1.0", "engine", "gear>=2")

    for package, gear in (("tool", "1.0"), ("picky", "2.0")):
        site.run("labrig", "lock", *MACHINE, "--data", "stack=engine", "--data", f"python_packages={package}")
        assert pins(site, "packages")[-1] == {"engine": "1.0", "gear": gear, package: "1.0"}


def test_a_changed_archive_is_rebuilt_once_an_upgrade_names_the_component(site, index):
    shutil.make_archive(index.folder / "greeter", "zip", site.root, "greeter")
    site.write("group_vars/cpu.yml", {"stack": ["greeter"], "greeter_source": f"{index.url}/greeter.zip"})
    site.run("labrig", "lock", *MACHINE)
    first = site.json("plan", *MACHINE)["ws"]["components"]["greeter"]["build"]
    site.write("greeter/news.txt", "a new release under the old name")
    shutil.make_archive(index.folder / "greeter", "zip", site.root, "greeter")

    assert site.json("lock", "--upgrade", *MACHINE)["ws"]["status"] == "ok"
    site.run("labrig", "lock", "--upgrade", "greeter", *MACHINE)

    assert [pin["sha256"] for pin in pins(site, "source")] == [sha256(index.folder / "greeter.zip")]
    assert site.json("plan", *MACHINE)["ws"]["components"]["greeter"]["build"] != first


def test_bad_input_writes_no_lock_and_no_bundle(site):
    assert "did you mean greeter?" in site.run("labrig", "lock", "--upgrade", "greter", *MACHINE, expect=2).stderr
    site.run("labrig", "bundle", "wheels", "--machine", "missing.yml", expect=2)
    site.run("labrig", "bundle", ".", *MACHINE, expect=2)
    site.write("newer/labrig-bundle.json", '{"format": 2}')
    assert "has format 2" in site.run("labrig", "bundle", "newer", *MACHINE, expect=2).stderr

    assert not (site.root / "wheels").exists()
    assert not (site.root / "labrig.lock").exists()


def test_a_lock_of_format_1_keeps_every_pin_when_rewritten_in_format_2(tmp_path):
    path = shutil.copy(HERE / "format-1.lock", tmp_path / "labrig.lock")
    sample = Lock(path).pins
    assert {pin.name for pin in sample} == {"packages", "python", "source", "units"}

    Lock(path).add([Pin("other", {}, {"version": "1"})])
    Lock(path).add([Pin("hashes", {"index": "default"}, {"a==1": ["0" * 64]})])
    assert "format: 2" in path.read_text()
    assert [pin for pin in Lock(path).pins if pin.name not in ("other", "hashes")] == sample


def test_a_lock_that_a_deploy_wrote_meanwhile_is_not_overwritten(tmp_path):
    lock = Lock(tmp_path / "labrig.lock")
    Lock(lock.path).add([Pin("a", {}, {"version": "1"})])
    with pytest.raises(InputError, match="changed while"):
        lock.rewrite([])


def test_files_are_chosen_for_the_hosts_platform(index):
    for tag in ("cp312-cp312-win_amd64", "cp312-cp312-manylinux_2_28_x86_64", "cp313-cp313-win_amd64"):
        index.publish("native", "1.0", "gear; sys_platform == 'win32'", tag=tag)

    found = Indexes("x86_64-pc-windows-msvc", "3.12", index.url, None, False, ()).resolve(Query(["native"]))

    names = [file.name for release in found for file in release.files]
    assert names == ["gear-1.0-py3-none-any.whl", "native-1.0-cp312-cp312-win_amd64.whl"]


def test_a_bundle_resumes_and_lists_what_it_cannot_carry(site, index):
    project = site.root.parent / "fork"
    shutil.copytree(site.root / "greeter", project)
    commit = commit_all(project)
    fork = {"greeter_source": f"file://{project}", "greeter_ref": "main"}
    site.write("group_vars/cpu.yml", {"stack": ["greeter"], "python_packages": ["app"], "wheelhouse": "wheels"} | fork)

    host = site.json("bundle", "wheels", *MACHINE, expect=3)["ws"]

    wheels, archive = site.root / "wheels", f"sources/{commit}/commit.tar.gz"
    assert host["files"] == [
        "app-1.0-py3-none-any.whl",
        "gear-1.0-py3-none-any.whl",
        archive,
        "uv-9.9-py3-none-any.whl",
    ]
    assert [problem["message"].split()[1] for problem in host["not_carried"]] == ["gcc,", "Python"]
    with tarfile.open(wheels / archive) as tar:
        assert "source/greet.c" in tar.getnames()
    manifest = (wheels / "labrig-bundle.json").read_text()
    assert {name: file["sha256"] for name, file in json.loads(manifest)["files"].items()} == {
        name: sha256(wheels / name) for name in host["files"]
    }
    assert "token123" not in manifest

    shutil.rmtree(project)
    partial = (wheels / "app-1.0-py3-none-any.whl").rename(wheels / ".app-1.0-py3-none-any.whl.part")
    partial.write_bytes(partial.read_bytes()[:100])
    (wheels / "gear-1.0-py3-none-any.whl").write_text("damaged")
    output = site.run("labrig", "bundle", "wheels", *MACHINE, expect=3).stderr

    assert output.count("downloading") == 2
    assert "/app/app-1.0-py3-none-any.whl bytes=100-" in index.requests
    assert (wheels / "labrig-bundle.json").read_text() == manifest
    assert all(sha256(wheels / name) == file["sha256"] for name, file in json.loads(manifest)["files"].items())


def test_a_bundle_removes_superseded_wheels_and_keeps_the_users_wheels(site, index):
    (wheels := site.root / "wheels").mkdir()
    shutil.move(index.publish("private", "1.0"), wheels)
    site.write("group_vars/cpu.yml", {"stack": [], "python_packages": ["app", "private"], "wheelhouse": "wheels"})
    site.run("labrig", "bundle", "wheels", *MACHINE, expect=3)
    index.publish("app", "2.0")
    site.write("group_vars/cpu.yml", {"stack": [], "python_packages": ["app"], "wheelhouse": "wheels"})

    site.run("labrig", "lock", "--upgrade", *MACHINE)
    site.run("labrig", "bundle", "wheels", *MACHINE, expect=3)

    assert sorted(wheel.name.partition("-py3")[0] for wheel in wheels.glob("*.whl")) == [
        "app-2.0",
        "private-1.0",
        "uv-9.9",
    ]


def test_a_bundle_keeps_the_same_file_each_time_if_two_indexes_share_a_file_name(site, vendor):
    add_engine(site, vendor, ("1.0", "cpu", "0"))
    site.write("other.yml", {"os": "debian-13", "vars": {"stack": ["engine"], "python_packages": []}})
    command = ("bundle", "wheels", *MACHINE, "--machine", "other.yml")
    gear, manifest = site.root / "wheels/gear-1.0-py3-none-any.whl", site.root / "wheels/labrig-bundle.json"
    states = []

    for _ in range(2):
        assert all(gear.name in host["files"] for host in site.json(*command, expect=3).values())
        states.append((lock_text(site), sha256(gear), json.loads(manifest.read_text())["files"][gear.name]["sha256"]))

    assert states[0] == states[1]
    assert states[0][1] == states[0][2]
    assert len({files["gear==1.0"][0] for files in pins(site, "hashes")}) == 2


def test_an_offline_site_needs_no_copy_of_a_file_for_another_system(index, tmp_path):
    shutil.move(index.publish("gear", "1.0"), tmp_path)
    indexes = Indexes("x86_64-manylinux_2_28", "3.12", None, tmp_path, True, ())
    app = f"app @ {index.url}/app/app-1.0-py3-none-any.whl"

    assert list(map(str, indexes.resolve(Query(["gear", f"{app} ; sys_platform == 'win32'"])))) == ["gear==1.0"]
    with pytest.raises(HostError):
        indexes.resolve(Query([f"{app} ; sys_platform == 'linux'"]))
    assert not index.requests


def test_a_bundle_carries_a_toolkit_that_comes_as_wheels(site, index):
    shutil.copytree(REPOSITORY / "tests/hosts/toolkit_user", site.root, dirs_exist_ok=True)
    site.write("ws.yml", nvidia_machine(DRIVERS["new"], "toolkit-user"))
    steps = [step["name"] for step in site.json("plan", *MACHINE)["ws"]["steps"]]
    version = next(step for step in steps if "cuda-toolkit[" in step).partition("==")[2]
    wheel = index.publish("cuda_toolkit", version, "gear")
    wheel.parent.rename(index.folder / "cuda-toolkit")

    host = site.json("bundle", "wheels", *MACHINE, expect=3)["ws"]

    assert {wheel.name, "gear-1.0-py3-none-any.whl"} < set(host["files"])
    assert not any("cuda-toolkit" in problem["message"] for problem in host["not_carried"])


def test_a_download_restarts_from_a_bad_partial_file_and_refuses_a_wrong_hash(index, tmp_path):
    wheel, url = index.publish("gear", "1.0"), f"{index.url}/gear/gear-1.0-py3-none-any.whl"
    (tmp_path / ".good.part").write_text("something else")

    download(url, tmp_path / "good", sha256(wheel), {})
    with pytest.raises(HostError, match="has changed"):
        download(url, tmp_path / "bad", "0" * 64, {})

    assert (tmp_path / "good").read_bytes() == wheel.read_bytes()
    assert not list(tmp_path.glob("*bad*"))


def test_a_bundle_gives_each_processor_its_own_wheels_and_its_own_uv(site, index):
    rows, wanted = [], {}
    for processor in ("x86_64", "aarch64"):
        platform = f"manylinux2014_{processor}"
        uv, native = (index.publish(name, "9.8", tag=f"py3-none-{platform}") for name in ("uv", "native"))
        rows.append({"version": "9.8", "oldest_usable": "9", "platform": platform, "sha256": sha256(uv)})
        wanted[processor] = [native.name, uv.name]
        site.write(f"{processor}.yml", {"os": "debian-13", "arch": processor, "vars": {"python_packages": ["native"]}})
    site.write(
        "catalogue/uv.yml", {"uv": [row | {"source": "a test", "date": "2027", "evidence": "run"} for row in rows]}
    )

    # The exit code is for Python, which a bundle does not carry.
    site.run("labrig", "bundle", "wheels", "--machine", "x86_64.yml", "--machine", "aarch64.yml", expect=3)

    hosts = json.loads((site.root / "wheels/labrig-bundle.json").read_text())["hosts"]
    assert {name: host["files"] for name, host in hosts.items()} == wanted
    x86, arm = pins(site, "hashes")
    assert set(x86["native==9.8"]).isdisjoint(arm["native==9.8"])
