"""A library that is compiled against another, patched before and after, or downloaded instead."""

import difflib
import shutil
import tarfile
import zipfile

import pytest

from tests.hosts.helpers import NO_NETWORK, compiles
from tests.locking.helpers import changes

PYTHON = "/opt/labrig/bin/python"


@pytest.fixture
def site(site):
    def diff(name, project, file, old, new):
        before = (site.root / project / file).read_text()
        lines = (text.splitlines(keepends=True) for text in (before, before.replace(old, new)))
        site.write(name, "".join(difflib.unified_diff(*lines, f"a/{file}", f"b/{file}")))
        return name

    site.diff = diff
    return site


def evaluate(host, expression):
    return host.run(f"{PYTHON} -c 'import doubler; print({expression})'", "student")


def test_a_change_rebuilds_only_the_components_that_depend_on_the_change(small_site, host):
    settings = {"stack": ["doubler", "greeter"]}

    def compiled_after(**changes):
        host.run("rm -f /tmp/compiles")
        settings.update(changes)
        small_site.settings(**settings)
        small_site.deploy()
        return compiles(host)

    assert compiled_after() == ["doubler", "labrig"]
    assert compiled_after(units_version="4.10.0") == ["doubler"]
    assert evaluate(host, "doubler.built_for") == "4.10.0"
    assert compiled_after(doubler_patches=[small_site.diff("1.diff", "doubler", "doubler.c", "upstream", "us")]) == [
        "doubler"
    ]
    assert evaluate(host, "doubler.maker") == "us"
    assert compiled_after(greeter_patches=[small_site.diff("2.diff", "greeter", "greet.c", "world", "lab")]) == [
        "labrig"
    ]
    assert host.run("/opt/labrig/bin/greet") == "hello lab"
    assert compiled_after(doubler_options={"MOOD": "configured"}) == ["doubler"]
    assert evaluate(host, "doubler.MOOD") == "configured"
    assert compiled_after(python_packages=["six"], doubler_build_env={"MAX_JOBS": "1"}) == []
    assert compiled_after(units_version="4.11.0", doubler_patches=[], doubler_options={}) == []


def test_a_lost_installed_patch_is_reapplied_and_never_reaches_the_cache_or_other_generations(small_site, host):
    small_site.settings(stack=["doubler"])
    small_site.deploy()
    plain = host.live("python")
    small_site.write("whole.py", '__version__ = "4.11.0"\nMARK = "our own"\n')
    mood = small_site.diff("mood.diff", "doubler", "doubler.py", "plain", "patched")
    small_site.settings(
        stack=["doubler"],
        doubler_installed_patches=[mood],
        units_installed_patches=[{"src": "whole.py", "dest": "humanize/_version.py"}, {"src": mood, "versions": "<4"}],
    )

    patches = {
        name: values for (kind, name), values in changes(small_site.json("plan")["ws"]).items() if kind == "patch"
    }
    assert patches["doubler/mood.diff"][0] is None
    assert "mood.diff is for units <4, so it is not applied to 4.11.0" in small_site.deploy()

    assert evaluate(host, "doubler.MOOD") == "patched"
    assert not host.succeeds(f"grep -rE 'MARK = .our own|MOOD = .patched' /opt/labrig/cache/uv {plain}")

    # Undo the patch as a reinstall by hand would: deep in a package, where only the file's hash shows the change.
    host.run(NO_NETWORK)
    host.run(f"cp {plain}/lib/*/site-packages/humanize/_version.py {host.live('python')}/lib/*/site-packages/humanize")
    assert "humanize/_version.py has lost its patch" in small_site.deploy()
    assert host.run(f"{PYTHON} -c 'from humanize._version import MARK; print(MARK)'") == "our own"
    assert compiles(host) == ["doubler"]
    small_site.settings(stack=["doubler"])
    assert "- patch doubler/mood.diff" in small_site.run("labrig", "plan").stdout


@pytest.mark.parametrize("setting", ["doubler_patches", "doubler_installed_patches"])
def test_a_patch_that_does_not_apply_fails_the_deploy(small_site, host, setting):
    small_site.settings(stack=["doubler"])
    small_site.deploy()
    live = host.live("python")
    small_site.write("stale.diff", "--- a/doubler.py\n+++ b/doubler.py\n@@ -1 +1 @@\n-MOOD = 'old'\n+MOOD = 'new'\n")
    small_site.settings(stack=["doubler"], **{setting: ["stale.diff"]})

    output = small_site.deploy(expect=1)

    assert "the patch stale.diff does not apply" in output
    assert "MOOD = 'old'" in output
    assert host.live("python") == live


def test_a_library_that_auto_chose_and_that_does_not_compile_is_left_out(small_site, host):
    excluded = ["torch", "llama.cpp", "greeter"]
    small_site.settings(stack_exclude=excluded, doubler_build_env={"CFLAGS": "-include missing.h"})

    for _ in range(2):
        output = small_site.deploy(expect=3)
        assert "doubler is left out: the compile failed" in output
        assert "missing.h: No such file" in output
        assert host.live("python").endswith("python-1")

    small_site.settings(stack_exclude=excluded)
    small_site.deploy()
    assert evaluate(host, "doubler.twice(2)") == "4"


@pytest.mark.slow
def test_a_prebuilt_wheel_is_locked_and_a_changed_wheel_falls_back_to_a_compile(small_site, host, served):
    folder, url = served
    small_site.settings(stack=["doubler"])
    small_site.deploy()
    with tarfile.open(next(small_site.build_cache.iterdir())) as cached_build:
        (member,) = (member for member in cached_build if member.name.endswith(".whl"))
        wheel = folder / member.name.removeprefix("wheel/")
        wheel.write_bytes(cached_build.extractfile(member).read())

    def fresh_deploy():
        host.run("rm -rf /opt/labrig /tmp/compiles")
        shutil.rmtree(small_site.build_cache, ignore_errors=True)
        return small_site.deploy()

    small_site.settings(stack=["doubler"], doubler_wheel=f"{url}/{wheel.name}")
    fresh_deploy()
    assert compiles(host) == []
    assert wheel.name in (small_site.root / "labrig.lock").read_text()

    with zipfile.ZipFile(wheel, "a") as archive:
        archive.writestr("doubler.txt", "somebody changed the release")
    assert "the prebuilt doubler cannot be used" in fresh_deploy()
    assert compiles(host) == ["doubler"]
    assert small_site.json("plan")["ws"]["status"] == "ok"

    # The site's own wheel is taken on trust, until its proof shows that it was built for another version.
    small_site.settings(stack=["doubler"], doubler_source=str(wheel), units_version="4.10.0")
    assert "it was built for units 4.11.0" in small_site.deploy(expect=1)
