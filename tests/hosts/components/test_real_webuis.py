"""The real WebUIs on the real torch, from the sources that these variables name.

LABRIG_TEST_AUTOMATIC1111, LABRIG_TEST_FORGE, LABRIG_TEST_REFORGE: a folder, a URL or an archive, as `_source` takes
LABRIG_TEST_WEBUI_REPOSITORIES: a folder with checkouts, by the catalogue's names, to use in place of the catalogue's
"""

import os
from pathlib import Path

import pytest

from labrig.catalogue import Catalogue
from proofs.web import LOOPBACK, ask
from tests.hosts.applications.webui_user import running, use
from tests.hosts.nspawn import free_port
from tests.hosts.wine import from_conda_forge, made_once

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("stack")]


@pytest.fixture(params=["automatic1111", "forge", "reforge"])
def name(request):
    if not os.environ.get(variable := f"LABRIG_TEST_{request.param.upper()}"):
        pytest.skip(f"set {variable} to a folder, URL or archive of that WebUI")
    return request.param


def sources(site, name):
    source = os.environ[f"LABRIG_TEST_{name.upper()}"]
    settings = {f"{name}_source": str(Path(source).resolve()) if Path(source).exists() else source}
    if folder := os.environ.get("LABRIG_TEST_WEBUI_REPOSITORIES"):
        paths = [Path(folder, each).resolve() for each in Catalogue.load(site.root).rows(name)[0]["repositories"]]
        settings[f"{name}_repositories"] = {path.name: {"source": str(path)} for path in paths if path.exists()}
    return settings


def test_a_real_webui_serves_two_users_through_an_update_a_rollback_and_removal(name, site, boot, tmp_path):
    python = made_once("python", lambda folder: from_conda_forge(folder / "it", "python=3.11")) / "it"
    host = boot(f"--bind-ro={python}:/opt/older")
    settings = sources(site, name) | {"stack": [name], f"{name}_port": free_port()}
    settings["environments"] = {name: {"python_path": "/opt/older/bin/python3.11"}}
    site.hosts(ws=host.variables())
    site.settings(**settings)

    def greeting():
        with running(host, name, "student") as port:
            return ask(LOOPBACK, port, "/greeting")["text"]

    site.deploy()

    first = host.live("python", name)
    data = use(host, name, "student", tmp_path)
    use(host, name, "careful", tmp_path)

    site.settings(**settings, **{f"{name}_args": ["--theme", "dark"], f"{name}_service": True})
    site.deploy()
    assert host.live("python", name) != first
    assert ask(LOOPBACK, settings[f"{name}_port"], "/internal/ping") == {}
    assert greeting() == "hello student"

    site.run("labrig", "rollback", "-y")
    assert host.live("python", name) == first
    assert greeting() == "hello student"

    site.settings(stack=[])
    site.deploy()
    assert not host.succeeds(f"ls /opt/labrig/bin/{name}")
    assert host.run(f"find {data}/outputs -name '*.png'")
