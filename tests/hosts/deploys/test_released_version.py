"""A site and a host that the released labrig has made."""

import shutil
import subprocess

import pytest

from tests.hosts.helpers import compiles, write_wheel
from tests.sites import REPOSITORY, SiteFolder

pytestmark = pytest.mark.installs_uv

RELEASE = "8a777e4"
CONNECTORS = """[pyinfra.connectors]
labrig-ssh = labrig.apply.connectors:SshConnector
labrig-local = labrig.apply.connectors:LocalConnector
"""
WHEEL = "careless-1.0-py3-none-any.whl"
VERSION = "/opt/labrig/bin/python -c 'import humanize; print(humanize.__version__)'"


@pytest.fixture
def released(site, host, tmp_path):
    """Return the same site, with commands that run the released code."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=REPOSITORY, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip("this checkout lacks the release's commit")
    (tree := tmp_path / "release").mkdir()
    subprocess.run(["tar", "-x", "-C", tree], input=archive.stdout, check=True)
    # pyinfra finds labrig's connectors through the metadata of the first labrig on the path.
    (tree / "labrig-0.dist-info").mkdir()
    (tree / "labrig-0.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: labrig\nVersion: 0\n")
    (tree / "labrig-0.dist-info/entry_points.txt").write_text(CONNECTORS)
    shutil.copytree(REPOSITORY / "tests/compatibility/small_site", site.root, dirs_exist_ok=True)
    site.hosts(ws=host.variables())
    site = SiteFolder(site.root)
    site.env["PYTHONPATH"] = str(tree)
    (site.root / "labrig.id").unlink()
    return site


def test_a_site_and_host_made_by_the_release_deploy_verify_and_roll_back_with_nothing_rebuilt(released, site, host):
    write_wheel(site.root / "wheels", "careless", {"careless.py": ""}, wrongly_listed=["careless.py"])
    settings = {"stack": ["units", "greeter"], "python_packages": ["idna", "careless"], "wheelhouse": "wheels"}
    for version in ("4.10.0", "4.11.0"):
        released.settings(**settings, units_version=version)
        released.deploy()
    assert not host.succeeds("ls /opt/labrig/lib/owner.json")
    before = host.generations(), compiles(host), (site.root / "labrig.lock").read_text()

    assert site.json("plan")["ws"]["status"] == "ok"
    assert {"files", "import"} <= {check["name"] for check in site.json("verify")["ws"]["checks"]}
    assert [kept["name"] for kept in site.json("remove", "--dry")["ws"]["keep"]] == ["/opt/labrig/wheelhouse/" + WHEEL]
    host.run("touch -d 2020-01-01 /opt/labrig/generations/default/python-1/lib/notes")
    site.deploy()
    site.run("labrig", "verify")
    site.run("labrig", "rollback", "-y")

    assert host.run(VERSION, "student") == "4.10.0"
    assert (host.generations(), compiles(host), (site.root / "labrig.lock").read_text()) == before
    assert (site.root / "labrig.id").read_text().split()[-1] in host.run("cat /opt/labrig/lib/owner.json")

    # The release's generations are pruned and removed whole, except for what somebody has added.
    site.settings(**settings, units_version="4.12.0", keep_generations=1)
    site.deploy()
    assert host.generations() == ["greeter-1", "python-3"]
    site.run("labrig", "remove", "-y")
    assert host.run("find /opt/labrig ! -type d") == "/opt/labrig/generations/default/python-1/lib/notes"


def test_a_host_made_by_the_release_shares_files_at_its_next_change_and_keeps_its_generations_whole(
    released, site, host
):
    released.settings(stack=["units"], units_version="4.11.0", python_packages=["pygments"])
    released.deploy()
    old = host.live("python")
    contents = f"cd {old}; find lib bin -type f -exec sha256sum {{}} + | sort | sha256sum"
    before = host.run(contents)
    site.settings(stack=["units"], units_version="4.11.0", python_packages=["pygments", "six"])

    site.deploy()

    lexer = "lib/*/site-packages/pygments/lexer.py"
    assert host.run(f"stat -c %i {old}/{lexer}") == host.run(f"stat -c %i {host.live('python')}/{lexer}")
    disk = site.json("status")["ws"]["disk"]
    assert disk["earlier"] < disk["live"] / 10
    site.run("labrig", "rollback", "-y")
    assert (host.live("python"), host.run(contents)) == (old, before)
    assert all(check["passed"] for check in site.json("verify", expect=3)["ws"]["checks"])
