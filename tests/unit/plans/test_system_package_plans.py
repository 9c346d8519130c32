"""Plans of `system_packages` for probed and described machines."""

import pytest

from labrig.removal.model import Removal
from labrig.removal.record import Additions, Packages
from tests.unit.probes import plan_probed

STUDENT = {"account": "1000\n/home/me\nno\n/usr/bin"}


def titles(planned):
    return [step["name"] for step in planned["steps"]]


@pytest.mark.parametrize(("os", "title"), [("debian-13", "a"), ("rocky-10", "D"), ("windows-11", "c")])
def test_each_package_manager_gets_its_own_list(plan, os, title):
    lists = {"apt": ["a"], "dnf": ["D"], "chocolatey": ["C"]}
    planned = plan(os=os, stack=[], system_packages=lists, environments={"course": {"system_packages": ["x"]}})

    assert titles(planned) == ["Create C:\\labrig"] * (os == "windows-11") + [f"Install {title}, x"]


@pytest.mark.parametrize(
    ("sections", "settings", "reason", "remedy"),
    [
        (STUDENT, {}, "no administrator rights", "`apt install ffmpeg`"),
        ({}, {"offline": "true"}, "offline", "`apt install ffmpeg`"),
        ({"os-release": "ID=arch"}, {}, "package manager of arch", "under the keys"),
    ],
)
def test_a_host_that_cannot_install_is_refused_only_for_what_it_lacks(folder, sections, settings, reason, remedy):
    folder.hosts(ws={})
    folder.settings(stack=[], system_packages=["ffmpeg", "jq"])

    (problem,) = plan_probed(folder.root, sections | {"providers": "jq jq"}, settings)["problems"]
    assert reason in problem["message"]
    assert remedy in problem["remedy"]
    assert plan_probed(folder.root, sections | {"providers": "jq jq\nffmpeg ffmpeg"}, settings)["status"] == "ok"


@pytest.mark.parametrize("name", ["all", "packages.config"])
def test_a_name_that_chocolatey_reads_as_something_else_is_refused(plan, name):
    assert plan(os="windows-11", stack=[], system_packages=[name])["problems"][0]["code"] == "system-package-name"


@pytest.mark.parametrize(
    ("name", "package", "title"),
    [
        ("ffmpeg", "ffmpeg", "Remove ffmpeg"),
        ("python3-numpy", "python3-numpy", "Remove python3-numpy"),
        ("libglib2.0-0", "libglib2.0-0t64", "Stop keeping libglib2.0-0 installed"),
        *((name, name, f"Stop keeping {name} installed") for name in ("git", "python3-dev", "nvidia-open", "hipcc")),
    ],
)
def test_a_dropped_package_stays_if_labrig_may_rely_on_it(folder, name, package, title):
    folder.hosts(ws={})
    folder.settings(stack=[])
    record = f"listed {name} /opt/labrig\nlisted-package {package} /opt/labrig"

    assert titles(plan_probed(folder.root, {"added-packages": record, "providers": f"{name} {package}"})) == [title]


def test_a_removal_purges_only_what_labrig_installed_for_itself():
    lines = ["format 1", "package cmake", "installed cmake", "installed libpq5:amd64"]
    lines += ["listed db /opt/my root", "listed-package db /opt/my root", "listed-dependency libpq5 /opt/my root"]
    present, removal = ["cmake", "db", "libpq5:amd64"], Removal("/opt/my root")

    Additions(lines).decide(removal, Packages(present, present, (), ("cmake", "db"), list), with_driver=False)

    assert (sorted(removal.names_to_remove("package")), removal.purge) == (present, ["cmake"])
    assert removal.forget == lines[1:]
