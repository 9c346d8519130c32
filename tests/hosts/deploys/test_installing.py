"""labrig installed outside its checkout."""

import subprocess
import sys

import pytest

from tests.sites import SCRIPTS, SiteFolder

pytestmark = pytest.mark.installs_uv


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_labrig_provisions_a_host(origin, repository, host, tmp_path):
    def uv(*arguments):
        subprocess.run([SCRIPTS / "uv", "--quiet", *arguments], cwd=tmp_path, check=True)

    if origin == "wheel":
        uv("build", "--python", sys.executable, "--out-dir", "dist", repository)
    uv("venv", "--python", sys.executable, "venv")
    uv("pip", "install", "--python", "venv", next(tmp_path.glob("dist/*.whl"), f"git+file://{repository}"))
    scripts = tmp_path / "venv" / "bin"
    subprocess.run([scripts / "labrig", "init", "lab"], cwd=tmp_path, check=True)
    site = SiteFolder(tmp_path / "lab", scripts)
    site.hosts(ws=host.variables())
    assert {"torch", "llama.cpp"} < site.json("plan")["ws"]["components"].keys()
    site.settings(stack=[], python_packages=["six"])

    site.deploy()

    assert host.succeeds("/opt/labrig/bin/python -c 'import six'", "student")
    assert site.json("verify")["ws"]["checks"][0]["passed"]
