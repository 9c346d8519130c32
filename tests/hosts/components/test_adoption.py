"""Installs that belong to a user get the stack in place. `studio` stands for ComfyUI here, and `units` for torch."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.hosts import adoptable
from tests.hosts.adoptable import contents
from tests.hosts.helpers import NO_NETWORK, compiles, download, read_until

MAIN = """\
import os, sys, humanize
assert os.name == "nt" or os.geteuid() == os.stat(__file__).st_uid
print(humanize.__version__, getattr(humanize, "PATCHED", False), os.environ.get("NAME"), flush=True)
sys.argv[1:] and input()
"""
PATCH = """\
--- a/humanize/__init__.py
+++ b/humanize/__init__.py
@@ -1,1 +1,2 @@
+PATCHED = True
 __all__ = [
--- /dev/null
+++ b/humanize/added.py
@@ -0,0 +1,1 @@
+ADDED = True
"""
HOME = "/home/student/my studio"
PYTHON = f"'{HOME}/venv/bin/python'"
START = f"{PYTHON} '{HOME}/main.py'"
PORTABLE = "/C:/studio é portable"


def with_studio(site, path):
    """Make the site adopt the install at `path`, and return a function that changes the settings."""
    shutil.copytree(Path(adoptable.__file__).parent, site.root, dirs_exist_ok=True)
    settings = {"stack": ["studio"], "studio_adopt": path, "runtime_env": {"NAME": "set"}}
    settings["units_installed_patches"] = [site.write("mark.diff", PATCH).name]

    def change_settings(**more):
        settings.update(more)
        site.settings(**settings)

    change_settings()
    return change_settings


@pytest.fixture
def change_settings(small_site, host, tmp_path):
    """Give the student an install in a private home folder, and return a function that changes the settings."""
    adoptable.checkout(tmp_path / "studio", {"main.py": MAIN})
    download(tmp_path / "studio/wheels", "humanize==4.9.0", "six==1.16.0")
    adoptable.send(host, tmp_path / "studio", HOME, "student")
    host.run(f"chmod 700 ~; cd '{HOME}' && python3 -m venv venv && venv/bin/pip install -q wheels/*", "student")
    return with_studio(small_site, HOME)


def run_updater(host):
    host.run(f"{PYTHON} -m pip install -q '{HOME}'/wheels/humanize*", "student")


def test_an_install_is_adopted_repaired_and_restored_from_its_backup(small_site, host, change_settings):
    before, user_files = contents(host, HOME), contents(host, HOME, "venv")
    change_settings(stack=["studio", "doubler"], environments={"studio": {"python_packages": ["python-dateutil"]}})

    small_site.deploy()

    assert host.run(START, "student") == "4.11.0 True set"
    # six is what dateutil needs, and the install's existing version is good enough.
    program = "import doubler, dateutil, six, humanize.added; print(doubler.built_for, six.__version__)"
    assert host.run(f"{PYTHON} -c '{program}'", "student") == "4.11.0 1.16.0"
    assert host.run(f"find '{HOME}' ! -user student; ls /opt/labrig/work") == ""
    sessions = host.sessions_of("admin")
    assert "Back up" not in small_site.deploy()
    assert host.sessions_of("admin") == sessions + 1

    host.run(f"cp /etc/resolv.conf /tmp; {NO_NETWORK}")
    run_updater(host)
    state = small_site.json("status", expect=3)["ws"]
    assert state["components"]["studio/units"]["version"] == "4.11.0"
    assert "humanize 4.11.0 has been replaced or removed" in state["drift"][0]["message"]
    small_site.deploy()
    assert host.run(START, "student") == "4.11.0 True set"
    host.run(f"sed -i /PATCHED/d '{HOME}'/venv/lib/*/site-packages/humanize/__init__.py", "student")
    assert "humanize/__init__.py has changed since the last deploy" in small_site.deploy()
    assert (host.run(START, "student"), compiles(host)) == ("4.11.0 True set", ["doubler"])

    host.run("cp /tmp/resolv.conf /etc")
    change_settings(stack=["studio"])
    small_site.deploy()
    assert not host.succeeds(f"{PYTHON} -c 'import doubler'", "student")
    assert contents(host, HOME, "venv") == user_files

    small_site.run("labrig", "remove", "-y")
    assert host.run(START, "student") == "4.11.0 True set"
    host.run(f"{PYTHON} '{HOME}/venv/labrig-backup/restore.py'", "student")
    # What the updater had installed, and what the owner had edited.
    assert len(host.run(f"ls -d '{HOME}'/venv/labrig-backup/changed-*/humanize").splitlines()) == 2
    host.run(f"rm -r '{HOME}'/venv/labrig-backup/changed-* && rmdir '{HOME}/venv/labrig-backup'")
    assert contents(host, HOME) == before


def test_a_failed_deferred_or_killed_adoption_leaves_the_install_as_before(small_site, host, change_settings):
    before = contents(host, HOME)
    change_settings(units_fault="wrong")
    assert "the sum is wrong" in small_site.deploy(expect=1)
    assert contents(host, HOME) == before

    change_settings(units_fault="hang")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*host.ssh("student"), f"cd '{HOME}' && venv/bin/python main.py wait"], **pipes) as running:
        assert running.stdout.readline() == "4.9.0 False None\n"
        assert "is in use" in small_site.deploy(expect=3)
        running.communicate("\n")
    assert contents(host, HOME) == before

    with small_site.start("pyinfra", "inventory.py", "deploy.py", "-y") as run:
        read_until(run, "proving units")
        host.run("kill -9 $(pgrep -f 'kit-.* wor[k] |proofs.unit[s]')")
        assert "the job was killed" in run.stderr.read()
    assert host.run(START, "student") == "4.11.0 True set"
    change_settings(stack=[])
    assert "restoring the backup" in small_site.deploy()
    assert contents(host, HOME) == before


def test_an_adopt_path_that_is_no_usable_install_is_refused(small_site, host, change_settings):
    host.run(f"cp -r '{HOME}' /srv/roots; mkdir /srv/bare; touch /srv/bare/main.py; chown student /srv/bare")
    host.run("ln -s /srv/roots ~/link", "student")

    def refusal(path, user):
        small_site.hosts(ws=host.variables(user))
        change_settings(studio_adopt=path)
        return small_site.json("plan", expect=1)["ws"]["problems"][0]["code"]

    assert refusal("/home/student/nothing", "admin") == "adopt-no-folder"
    assert refusal("/home/student", "root") == "adopt-not-an-install"
    assert refusal("/srv/bare", "admin") == "adopt-no-python"
    assert refusal("/srv/roots", "root") == refusal("/home/student/link", "root") == "adopt-owner"
    assert refusal(HOME, "careful") == "adopt-hidden"


@pytest.mark.slow
def test_a_portable_install_is_adopted_repaired_and_restored_on_windows(pc_site, pc, tmp_path):
    adoptable.checkout(tmp_path / "portable/studio", {"main.py": MAIN})
    adoptable.embedded_python(tmp_path / "portable/python_embeded", "../studio", "pip", "humanize==4.9.0")
    download(tmp_path / "portable/update", "humanize==4.10.0")
    adoptable.send(pc, tmp_path / "portable", PORTABLE, "admin")
    change_settings = with_studio(pc_site, PORTABLE[1:])
    before, user_files = contents(pc, PORTABLE), contents(pc, PORTABLE, "python_embeded")
    python = r'cd "C:\studio*" && python_embeded\python.exe -s'

    change_settings(units_fault="wrong")
    assert "the sum is wrong" in pc_site.deploy(expect=1)
    assert contents(pc, PORTABLE) == before
    change_settings(units_fault="none", environments={"studio": {"python_packages": ["markupsafe"]}})
    pc_site.deploy()

    assert pc.cmd(rf'{python} studio\main.py && python_embeded\python -c "import markupsafe._speedups"') == (
        "4.11.0 True set"
    )
    for file in ("include/Python.h", "libs/python312.lib"):
        pc.run(f"cmp /C:/rig/python/{file} '{PORTABLE}/python_embeded/{file}'")
    sessions = pc.sessions_of("admin")
    assert "Back up" not in pc_site.deploy()
    assert pc.sessions_of("admin") == sessions + 1

    pc.cmd(f"{python} -m pip install -q --no-index --find-links update humanize==4.10.0")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*pc.ssh("admin"), rf"{python} studio\main.py wait"], **pipes) as running:
        assert running.stdout.readline() == "4.10.0 False set\n"
        assert "is in use" in pc_site.deploy(expect=3)
        running.communicate("\n")
    assert "humanize 4.11.0 has been replaced or removed" in pc_site.deploy()
    assert pc.cmd(rf"{python} studio\main.py") == "4.11.0 True set"
    assert contents(pc, PORTABLE, "python_embeded") == user_files

    pc.cmd(rf"{python} python_embeded\labrig-backup\restore.py")
    backup = f"'{PORTABLE}/python_embeded/labrig-backup'"
    pc.run(f"ls {backup}/changed-*/humanize && rm -r {backup}/changed-* && rmdir {backup}")
    assert contents(pc, PORTABLE) == before
