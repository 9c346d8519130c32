"""An install root belongs to one site and one machine."""

import shutil

import pytest

from tests.sites import SiteFolder


def version(host, root="/opt/labrig"):
    return host.run(f"{root}/bin/python -c 'import six; print(six.__version__)'", "student")


def six(version):
    return {"python_packages": [f"six=={version}"]}


def codes(report):
    return [problem["code"] for problem in report["problems"]]


@pytest.fixture
def site(site):
    site.settings(stack=[], **six("1.16.0"))
    return site


def test_a_second_site_is_refused_and_a_clone_of_the_owning_site_is_accepted(site, host, tmp_path):
    site.hosts(ws=host.variables())
    clone = SiteFolder(shutil.copytree(site.root, tmp_path / "clone"))
    site.deploy()
    other = SiteFolder.new(tmp_path / "other")
    other.hosts(ws=host.variables())
    other.settings(stack=[], python_packages=["idna"])

    assert "belongs to another site" in other.deploy(expect=1)
    for command in ("remove", "rollback"):
        assert codes(other.json(command, "-y", expect=1)["ws"]) == ["root-of-another-site"]
    (other.root / "labrig.id").unlink()
    assert "belongs to another site" in other.deploy(expect=1)
    other.settings(stack=[], **six("1.16.0"))
    other.deploy()  # the other site asks for exactly what is installed
    other.settings(stack=[], python_packages=["idna"])
    assert "belongs to another site" in other.deploy(expect=1)
    assert version(host) == "1.16.0"

    clone.settings(stack=[], **six("1.17.0"))
    clone.deploy()
    assert version(host) == "1.17.0"

    # A clone that has not got the site's id yet is known by its lock.
    (clone.root / "labrig.id").unlink()
    clone.settings(stack=[], **six("1.15.0"))
    clone.deploy()
    assert (clone.root / "labrig.id").read_text() == (site.root / "labrig.id").read_text()

    host.run("rm /opt/labrig/lib/owner.json")
    other.deploy()
    assert "belongs to another site" in site.deploy(expect=1)


def test_hosts_that_share_a_home_folder_get_separate_install_roots(site, boot, tmp_path):
    (home := tmp_path / "home of student").mkdir()
    hosts = {name: boot(f"--bind={home}:/home/student") for name in ("one", "two")}
    hosts["one"].run("chown student /home/student")
    wanted = {"one": "1.16.0", "two": "1.17.0"}
    site.hosts(**{name: host.variables("student") | six(wanted[name]) for name, host in hosts.items()})

    site.deploy()

    plans = site.json("plan")
    assert [plan["status"] for plan in plans.values()] == ["ok", "ok"]
    assert {name: version(hosts[name], plan["install_root"]) for name, plan in plans.items()} == wanted

    (first,) = (name for name, plan in plans.items() if plan["install_root"].endswith("/labrig"))
    hosts[first].run("hostname renamed")
    assert site.json("plan", "--limit", first)[first]["install_root"] == plans[first]["install_root"]
    refused = site.json("plan", "--data", "install_root=~/.local/share/labrig", expect=1)
    assert [name for name, plan in refused.items() if "root-of-another-machine" not in codes(plan)] == [first]


def test_a_host_with_a_cloned_disk_keeps_its_install_root(site, host):
    site.hosts(ws=host.variables())
    site.deploy()
    host.run("hostname copy")
    site.hosts(copy=host.variables())

    site.deploy()

    assert host.live("python").endswith("python-1")
    assert '"machine": "copy-' in host.run("cat /opt/labrig/lib/owner.json")


def test_two_inventory_names_for_a_machine_need_equal_settings_or_separate_install_roots(site, host):
    site.hosts(ws=host.variables(), alias=host.variables() | six("1.17.0"))
    assert "ws are the same machine" in " ".join(site.deploy(expect=1).replace("ws and alias", "alias and ws").split())
    assert not host.succeeds("ls /opt/labrig")

    site.hosts(ws=host.variables(), alias=host.variables())
    site.deploy()
    assert host.run("ls /opt/labrig/generations/default") == "python-1"

    site.hosts(ws=host.variables() | six("1.17.0"), alias=host.variables())
    assert "are the same machine" in " ".join(site.deploy("-y", "--limit", "ws", expect=1).split())

    site.hosts(ws=host.variables() | six("1.17.0") | {"install_root": "/srv/second"}, alias=host.variables())
    site.deploy()
    assert (version(host), version(host, "/srv/second")) == ("1.16.0", "1.17.0")
    assert [plan["status"] for plan in site.json("plan").values()] == ["ok", "ok"]


@pytest.mark.parametrize(("user", "folder"), [("admin", "/srv"), ("student", "/home/student")])
def test_a_former_install_root_is_reported_until_removed(site, host, user, folder):
    site.hosts(ws=host.variables(user))
    site.settings(stack=[], install_root=f"{folder}/old", **six("1.16.0"))
    site.deploy()
    site.settings(stack=[], install_root=f"{folder}/new", **six("1.17.0"))

    assert f"{folder}/old still has a live stack" in site.deploy(expect=3)

    (problem,) = site.json("status", expect=3)["ws"]["problems"]
    site.run(*problem["remedy"].split("`")[1].split(), "-y")
    site.deploy()
    assert version(host, f"{folder}/new") == "1.17.0"
    site.run("labrig", "remove", "-y")
    assert not host.attempt("ls -d /var/lib/labrig /home/student/.labrig-roots /srv/* /home/student/*").stdout
