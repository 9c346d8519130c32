"""What `labrig lock` and `labrig bundle` write is what hosts then install."""

import shutil

import pytest

from labrig.catalogue import Catalogue
from tests.hosts.helpers import NO_NETWORK, commit_all, compiles, download
from tests.locking.helpers import add_engine, changes, lock_text, pins, sha256
from tests.locking.index import serving

pytestmark = pytest.mark.installs_uv


@pytest.fixture
def index(tmp_path, site):
    with serving(tmp_path / "index") as index:
        download(index.folder / "uv", f"uv=={Catalogue.load(site.root).rows('uv')[0]['version']}")
        yield index


@pytest.fixture
def vendor(tmp_path):
    with serving(tmp_path / "vendor") as vendor:
        yield vendor


def module_text(host, module):
    return host.run(f"/opt/labrig/bin/python -c 'import {module}; print({module}.says)'", "student")


def test_lock_upgrade_moves_a_package_a_component_and_a_forks_branch(small_site, boot, index, vendor):
    site, project = small_site, small_site.root / "greeter"
    first_commit = commit_all(project)
    host = boot(f"--bind-ro={project}:/srv/greeter")
    host.run(f"git config --system safe.directory '*'; git config --system url./srv/greeter.insteadOf file://{project}")
    site.hosts(ws=host.variables())
    fork = {"greeter_source": f"file://{project}", "greeter_ref": "main"}
    site.settings(stack=["engine", "greeter"], python_packages=["app"], python_index_url=index.url, **fork)
    add_engine(site, vendor, ("1.0", "cpu", "0"))
    index.publish("app", "1.0", "gear")
    site.run("labrig", "lock")
    locked = lock_text(site)

    index.publish("app", "2.0", "gear")
    add_engine(site, vendor, ("2.0", "cpu", "0"), ("1.0", "cpu", "0"))
    site.write("greeter/greet.c", (project / "greet.c").read_text().replace('"world"', '"again"'))
    second_commit = commit_all(project)
    site.deploy()
    assert (module_text(host, "app"), module_text(host, "engine"), host.run("/opt/labrig/bin/greet")) == (
        "1.0",
        "1.0+cpu",
        "hello world",
    )
    assert lock_text(site) == locked  # the host found nothing that the controller had not foreseen

    python = host.live("python")
    moved = changes(site.json("lock", "--upgrade", "greeter")["ws"])
    assert list(moved.values()) == [(first_commit, second_commit)]
    site.deploy()
    assert (host.run("/opt/labrig/bin/greet"), host.live("python")) == ("hello again", python)

    site.run("labrig", "lock", "--upgrade", "app")
    assert "the lock has other versions of app" in site.deploy()
    assert (module_text(host, "app"), module_text(host, "engine")) == ("2.0", "1.0+cpu")

    site.run("labrig", "lock", "--upgrade")
    locked = lock_text(site)
    site.deploy()
    assert (module_text(host, "engine"), module_text(host, "gear")) == ("2.0+cpu", "1.0 from the vendor")
    assert lock_text(site) == locked


def test_a_file_that_changed_after_being_locked_is_refused(small_site, host, boot, index, vendor):
    site = small_site
    add_engine(site, vendor, ("1.0", "cpu", "0"))
    app = index.publish("app", "1.0")
    site.settings(stack=["engine"], python_packages=["app==1.0"], python_index_url=index.url)
    site.deploy()
    assert {"app==1.0": [sha256(app)]} in pins(site, "hashes")
    locked, newcomer = lock_text(site), boot()
    site.hosts(ws=host.variables(), new=newcomer.variables())

    # The file is changed in the wheelhouse, although the index still has the right file.
    (site.root / "wheels").mkdir()
    shutil.move(index.publish("app", "1.0", text=" tampered"), site.root / "wheels")
    index.publish("app", "1.0")
    output = site.deploy("-y", "--data", "wheelhouse=wheels", "--limit", "new", expect=1)
    assert "app==1.0 from the wheelhouse is not the file that was locked" in output

    # The file is changed in the vendor's index, and the host has no copy.
    vendor.publish("engine", "1.0+cpu", "gear", text=" rebuilt")
    newcomer.run("rm -r /opt/labrig/cache")
    output = site.deploy("-y", "--limit", "new", expect=1)
    assert "engine==1.0+cpu from the vendor's index is not the file that was locked" in output
    assert not newcomer.succeeds("ls /opt/labrig/bin/python")

    # A host that has the locked files takes them from its earlier generation.
    site.hosts(ws=host.variables())
    site.deploy("-y", "--data", "wheelhouse=wheels", "--data", "runtime_env={A: b}")
    assert (module_text(host, "app"), module_text(host, "engine")) == ("1.0", "1.0+cpu")
    site.deploy()
    assert lock_text(site) == locked

    site.run("labrig", "lock", "--upgrade", "engine")
    assert "the lock has other file hashes for engine==1.0+cpu" in site.deploy()
    assert module_text(host, "engine") == "1.0+cpu rebuilt"

    # A package named by its URL is still the same release, and must be the same file.
    index.publish("app", "1.0", text=" tampered")
    output = site.deploy("-y", "--data", f"python_packages=app @ {index.url}/app/{app.name}", expect=1)
    assert "is not the file that was locked" in output


def test_a_bundle_provisions_a_host_that_can_reach_no_source(small_site, host, boot, vendor, tmp_path):
    site = small_site
    add_engine(site, vendor, ("1.0", "cpu", "0"))
    fork = shutil.move(site.root / "greeter", tmp_path / "fork")
    commit = commit_all(fork)
    shutil.make_archive(vendor.folder / "doubler-1.0", "gztar", site.root, "doubler")
    sources = {
        "greeter_source": f"file://{fork}",
        "greeter_ref": "main",
        "doubler_source": f"{vendor.url}/doubler-1.0.tar.gz",
    }
    sources["python_packages"] = [f"app @ {vendor.url}/app/{vendor.publish('app', '1.0').name}"]
    site.settings(stack=["engine", "doubler", "greeter"], offline=True, wheelhouse="wheels", **sources)

    lacking = site.json("bundle", "wheels", expect=3)["ws"]["not_carried"]

    assert [problem["code"] for problem in lacking] == ["unseen"]
    shutil.rmtree(fork)
    shutil.rmtree(vendor.folder)
    host.run(NO_NETWORK)
    vendor.requests.clear()
    archive = site.root / f"wheels/sources/{commit}/commit.tar.gz"
    whole = archive.read_bytes()
    archive.write_bytes(whole + b"more")
    assert "has changed" in site.deploy(expect=1)
    archive.write_bytes(whole)
    site.deploy()
    assert (host.run("/opt/labrig/bin/greet"), module_text(host, "engine")) == ("hello world", "1.0+cpu")
    assert (module_text(host, "app"), len(compiles(host))) == ("1.0", 2)
    assert vendor.requests == []

    # A new bundle carries the finished builds, to a lab that has neither the cache nor the lock.
    assert site.json("bundle", "wheels")["ws"]["not_carried"] == []
    shutil.rmtree(site.build_cache)
    (site.root / "labrig.lock").unlink()
    later = boot()
    later.run(NO_NETWORK)
    site.hosts(later=later.variables())
    site.deploy()
    assert later.run("/opt/labrig/bin/greet") == "hello world"
    assert compiles(later) == []
