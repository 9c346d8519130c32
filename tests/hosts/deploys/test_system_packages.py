"""`system_packages` under real apt and dnf, with small packages from a repository on the host."""

import pytest

from tests.hosts import images
from tests.hosts.drivers.test_nvidia_under_dnf import turn_into
from tests.hosts.nspawn import free_port
from tests.hosts.vendor_repository import FOLDER, VendorRepository
from tests.sites import SiteFolder

RECORD = "/var/lib/labrig/added"
# As PostgreSQL's package does.
DELETES_DATA_ON_PURGE = {"/DEBIAN/postrm": '#!/bin/sh\n[ "$1" != purge ] || rm -f /srv/data\n'}


@pytest.fixture
def apt_host(boot, site):
    """A host whose only repository is its own, since Debian's lists take seconds to fetch for each install."""
    host = boot(packages=images.WITH_PACKAGING)
    repository = VendorRepository(host, free_port())
    repository.add_deb("own", "libstore1", "1")
    repository.add_deb("own", "store", "1", DELETES_DATA_ON_PURGE, depends="libstore1")
    repository.add_deb("own", "libcodec1t64", "1", control="Provides: libcodec1 (= 1)\n")
    repository.add_deb("own", "player", "1", control="Provides: viewer\nRecommends: theirs\n")
    repository.add_deb("own", "rival", "1", control="Provides: viewer\nConflicts: player\n")
    repository.add_deb("own", "theirs", "1", depends="libcodec1")
    repository.add_deb("own", "cmake", "1")
    repository.sign_debs("own", "own")
    host.write("/etc/apt/sources.list", f"deb [trusted=yes] {repository.url}/own ./\n")
    host.run("echo precious >/srv/data")
    site.hosts(ws=host.variables())
    return host


def installed(host, *names):
    listing = host.run("dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p'").split()
    return [name for name in names if name in listing]


def test_packages_are_installed_restored_and_removed_without_their_data(apt_host, site):
    host = apt_host
    site.settings(
        stack=[], system_packages=["store", "git"], environments={"course": {"system_packages": ["libcodec1"]}}
    )
    assert "Install store, libcodec1" in site.deploy()
    assert len(installed(host, "store", "libstore1", "libcodec1t64")) == 3
    sessions = host.sessions_of("admin")
    site.deploy()
    assert host.sessions_of("admin") == sessions + 1

    host.run("dpkg --remove store")
    assert "the system package store is not installed" in site.run("labrig", "status", expect=3).stdout
    site.settings(stack=[], system_packages={"apt": ["store", "git", "libcodec1", "cmake"], "dnf": ["other"]})
    site.deploy()
    assert installed(host, "store", "cmake") == ["store", "cmake"]

    host.run("apt-get install -y theirs")
    site.settings(stack=[])
    printed = site.deploy()
    assert "libcodec1t64 stays: another installed package needs it" in printed
    assert "cmake stays: labrig, the driver or the system may rely on it" in printed
    assert installed(host, "store", "libstore1", "libcodec1t64", "git", "cmake") == ["libcodec1t64", "git", "cmake"]
    assert site.json("plan")["ws"]["status"] == "ok"

    site.settings(stack=[], system_packages=["store"])
    site.deploy()
    host.run("dpkg --purge theirs")
    site.run("labrig", "remove", "-y")
    assert installed(host, "store", "libstore1", "libcodec1t64", "git", "cmake") == ["git"]
    assert host.run("cat /srv/data") == "precious"
    assert not host.succeeds(f"ls {RECORD}")


def test_a_wrong_name_or_a_conflict_changes_nothing(apt_host, site):
    host = apt_host
    site.settings(stack=[], system_packages=["store", "st.re", "ffmpegg"])
    assert "apt has no package named st.re, ffmpegg" in site.deploy(expect=1)
    site.settings(stack=[], system_packages=["viewer"])
    assert "name one of player, rival" in site.deploy(expect=1)
    assert not host.succeeds(f"ls {RECORD} || dpkg -s store")

    host.run("apt-get install -y rival")
    site.settings(stack=[], system_packages=["player"])
    assert "installing player would remove rival" in site.deploy(expect=1)
    host.run("dpkg --remove rival")
    site.deploy()
    assert installed(host, "player", "theirs") == ["player"]

    site.settings(stack=[], system_packages=["rival"])
    site.deploy()
    assert installed(host, "player", "rival") == ["rival"], "the list's own package makes way"


def test_a_package_stays_while_another_root_lists_it(apt_host, site):
    host, other = apt_host, ("--data", "install_root=/opt/other")
    site.settings(stack=[], system_packages=["store", "player"])
    site.deploy()
    site.settings(stack=[], system_packages=["libstore1"])
    assert "Record that system_packages lists libstore1" in site.deploy("-y", *other)

    report = site.json("remove", "-y")["ws"]
    assert {"kind": "package", "name": "libstore1", "why": "/opt/other lists it too"} in report["keep"]
    assert installed(host, "store", "player", "libstore1") == ["libstore1"]

    site.run("labrig", "remove", "-y", *other)
    assert not host.succeeds(f"ls {RECORD} || dpkg -s libstore1")
    assert host.run("cat /srv/data") == "precious"


@pytest.mark.parametrize("dnf", ["dnf4", pytest.param("dnf5", marks=pytest.mark.slow)])
def test_packages_are_installed_and_removed_under_dnf(boot, site, dnf):
    host = (
        boot(packages=images.WITH_PACKAGING) if dnf == "dnf4" else boot(packages=images.WITH_DNF_5, suite=images.FORKY)
    )
    if dnf == "dnf5":
        host.run("ln -s dnf5 /usr/bin/dnf && sed -i 's/host-only/0/' /etc/dnf/libdnf5-plugins/local.conf")
    repository = VendorRepository(host, free_port())
    turn_into(host, repository, "rocky", "10.1")
    for name in ("libstore", "theirs", "optional"):
        repository.add_rpm("base", name, "1")
    repository.add_rpm("base", "libstore", "2")
    repository.add_rpm("base", "codec", "1")
    # The further lines of the spec file follow the requirement.
    repository.add_rpm("base", "store", "1", requires="libstore = 2, codec\nProvides: database\nRecommends: optional")
    repository.add_rpm("base", "successor", "1", requires="libstore\nObsoletes: theirs")
    repository.add_rpm("base", "rival", "1", requires="libstore\nConflicts: theirs")
    host.run(f"cd {FOLDER}/base/noarch && rpm --install --nosignature theirs-1* libstore-1*")
    site.hosts(ws=host.variables())

    def present():
        return sorted(host.run("rpm -qa --qf '%{NAME} '").split())

    site.settings(stack=[], system_packages=["database", "store-1"])
    assert "dnf has no package named store-1" in site.deploy(expect=1)
    for name in ("successor", "rival"):
        site.settings(stack=[], system_packages=[name])
        assert f"installing {name} would remove theirs" in site.deploy(expect=1)

    site.settings(stack=[], system_packages={"apt": ["other"], "dnf": ["database", "theirs"]})
    site.deploy()
    assert present() == ["codec", "libstore", "store", "theirs"]
    host.run("rpm --erase store")
    assert site.json("status", expect=3)["ws"]["drift"][0]["message"] == "the system package database is not installed"
    site.deploy()

    site.settings(stack=[], system_packages=["codec"])
    site.deploy()
    assert present() == ["codec", "libstore", "theirs"]
    site.run("labrig", "remove", "-y")
    assert present() == ["libstore", "theirs"]
    assert not host.succeeds(f"ls {RECORD}")


@pytest.mark.slow
def test_debians_postgresql_keeps_its_databases_when_it_leaves_the_list(boot, site):
    host = boot(packages=images.WITH_PYTHON)
    host.write("/usr/sbin/policy-rc.d", "#!/bin/sh\nexit 101\n", "755")  # the host shares this machine's ports
    site.hosts(ws=host.variables())
    site.settings(stack=[], system_packages=["postgresql", "libglib2.0-0", "jq"])
    site.deploy()
    assert installed(host, "postgresql", "libglib2.0-0t64", "jq") == ["postgresql", "libglib2.0-0t64", "jq"]

    site.settings(stack=[], system_packages=["jq"])
    site.deploy()
    assert installed(host, "postgresql", "postgresql-common", "libglib2.0-0t64", "jq") == ["libglib2.0-0t64", "jq"]
    site.run("labrig", "remove", "-y")
    assert installed(host, "libglib2.0-0t64", "jq") == []
    assert host.succeeds("ls /var/lib/postgresql/*/main/PG_VERSION")


def test_another_site_does_not_remove_the_packages(apt_host, site, tmp_path):
    site.settings(stack=[], system_packages=["store"])
    site.deploy()
    other = SiteFolder.new(tmp_path / "other")
    other.hosts(ws=apt_host.variables())
    other.settings(stack=[])

    assert "refused" in other.deploy(expect=1)
    assert installed(apt_host, "store")
