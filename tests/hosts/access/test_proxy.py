"""Hosts and a controller that reach their sources only through a proxy, and work under sudo."""

import shutil
import subprocess

import pytest

from labrig.catalogue import Catalogue
from tests.hosts.access.drivers import publish_driver
from tests.hosts.fake_hardware import RTX_3090
from tests.hosts.helpers import NO_NETWORK, commit_all, download
from tests.locking.helpers import add_engine
from tests.locking.index import serving
from tests.locking.proxy import PASSWORD, behind, proxying

pytestmark = pytest.mark.installs_uv


@pytest.fixture
def proxy():
    with proxying() as proxy:
        yield proxy


def assert_no_password(site, host, output):
    assert PASSWORD not in output
    assert subprocess.call(["grep", "-r", "--exclude-dir=group_vars", PASSWORD, site.root]) == 1
    assert PASSWORD not in host.run("journalctl --sync; journalctl --no-pager")
    assert host.attempt("grep -rlf - /opt /var/log /etc /tmp", stdin=PASSWORD.encode()).stdout == ""


def test_packages_sources_and_python_come_through_the_proxy(small_site, host, proxy, tmp_path):
    site = small_site
    host.run(NO_NETWORK)
    with serving(tmp_path / "index") as index, serving(tmp_path / "vendor") as vendor:
        download(index.folder / "uv", f"uv=={Catalogue.load(site.root).rows('uv')[0]['version']}")
        index.publish("app", "1.0")
        add_engine(site, vendor, ("1.0", "cpu", "0"))  # under its own address, which no_proxy names
        shutil.make_archive(index.folder / "greeter", "zip", site.root, "greeter")
        url = behind(index.url)
        site.env["PIP_TRUSTED_HOST"] = "outside.invalid"
        settings = {"proxy_url": proxy.url, "no_proxy": ["127.0.0.1"], "python_index_url": url}
        stack = {"stack": ["engine", "greeter"], "python_packages": ["app"], "greeter_source": f"{url}/greeter.zip"}
        site.settings(**settings, **stack)

        output = site.deploy() + site.run("labrig", "plan", "--json").stdout
        assert host.run("/opt/labrig/bin/python -c 'import app, engine' && /opt/labrig/bin/greet") == "hello world"

        commit_all(site.root / "greeter")
        subprocess.run(["git", "clone", "--quiet", "--bare", site.root / "greeter", index.folder / "fork"], check=True)
        subprocess.run(["git", "-C", index.folder / "fork", "update-server-info"], check=True)
        output += site.run(
            "labrig", "lock", "--data", f"greeter_source={url}/fork", "--data", "greeter_ref=main"
        ).stdout
        output += site.run("labrig", "bundle", "wheels").stdout
        assert "/fork/info/refs" in proxy.seen
        assert (site.root / "wheels/app-1.0-py3-none-any.whl").exists()

        # The mirror has no Python to give, but it is the one that is asked.
        site.settings(**settings, **stack, python_version="3.12", python_mirror_url=f"{url}/pythons")
        output += site.deploy(expect=1)
        assert any(path.startswith("/pythons/") and "cpython-3.12" in path for path in proxy.seen)
    assert_no_password(site, host, output)


@pytest.mark.parametrize("manager", ["apt", "dnf"])
def test_a_key_and_system_packages_come_through_the_proxy(lab, site, proxy, manager):
    host, repository = lab(RTX_3090, "nvidia")
    host.run(NO_NETWORK)
    repository.url = behind(repository.url)
    publish_driver(host, repository, manager)
    site.settings(stack=[], proxy_url=proxy.url)

    output = site.deploy("-y", "--data", f"nvidia_repository_url={repository.url}", expect=3)

    assert "a reboot is pending" in output
    assert host.succeeds("ls /usr/bin/nvidia-smi")
    assert {path.rpartition(".")[2] for path in proxy.seen} >= {"pub", "deb" if manager == "apt" else "rpm"}
    assert_no_password(site, host, output)
