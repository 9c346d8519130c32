"""Kernels and modules, through Debian's jupyter_client and Lmod, as an ordinary user."""

import json
import shlex
from pathlib import Path

import pytest

from tests.hosts import images

KERNELS, MODULES = "/usr/local/share/jupyter/kernels", "/etc/lmod/modules/labrig"
AWKWARD = "/opt/my \"cuda\" \\n $HOME `id` '13' ]] é"
VERSION = "__import__('humanize').__version__"


@pytest.fixture
def host(boot):
    return boot(packages=images.WITH_JUPYTER_AND_LMOD)


def in_kernel(host, kernel, expression, user="student"):
    script = Path(__file__).with_name("run_in_kernel.py").read_bytes()
    return host.run(shlex.join(["python3", "-", kernel, expression]), user, script)


def in_login_shell(host, script, user="student"):
    return host.run(shlex.join(["bash", "-lec", script]), user).splitlines()


def kernels_of(host, user="student"):
    return sorted(json.loads(host.run("jupyter kernelspec list --json", user))["kernelspecs"].keys() - {"python3"})


def notes(site, *arguments):
    planned = site.json("plan", *arguments)["ws"]
    assert planned["status"] == "ok"
    return [problem["message"] for problem in planned["problems"] if problem["code"] == "published-file-taken"]


def test_every_user_gets_each_environment_as_a_kernel_and_a_module(small_site, host):
    variables = {"CUDA_HOME": AWKWARD, "CUDA_VISIBLE_DEVICES": "1"}
    course = {"Vision": {"units_version": "4.10.0", "runtime_env": variables}}
    small_site.settings(stack=["units"], environments=course)
    small_site.deploy()
    sessions = host.sessions_of("admin")
    small_site.deploy()
    assert host.sessions_of("admin") == sessions + 1

    assert kernels_of(host) == ["labrig-default", "labrig-vision"]
    assert in_kernel(host, "labrig-vision", f"{VERSION}, os.environ['CUDA_VISIBLE_DEVICES']") == "('4.10.0', '1')"
    version = f'python -c "print({VERSION})"'
    show = 'printf "%s\\n" "$CUDA_HOME" "${CUDA_VISIBLE_DEVICES-unset}"'
    script = f"""export CUDA_HOME=/mine
        module load labrig/Vision; {version}; {show}
        module load labrig/default; {version}; {show}
        module purge; module load labrig; {version}
        module unload labrig; command -v python || echo none"""
    assert in_login_shell(host, script) == ["4.10.0", AWKWARD, "unset", "4.11.0", "/mine", "unset", "4.11.0", "none"]

    host.run(f"rm -r {KERNELS}/labrig-default && echo 'error()' >>{MODULES}/Vision.lua")
    drift = small_site.run("labrig", "status", expect=3).stdout
    assert "labrig-default/kernel.json is missing" in drift
    assert "Vision.lua has changed" in drift

    small_site.settings(stack=["units"], units_version="4.9.0", environments={"Vision": course["Vision"]})
    small_site.deploy()
    assert in_kernel(host, "labrig-default", VERSION) == "'4.9.0'"
    assert in_login_shell(host, f"module load labrig/Vision; {version}") == ["4.10.0"]

    small_site.settings(stack=["units"], units_version="4.9.0")
    small_site.deploy()
    assert host.run(f"ls {KERNELS} {MODULES}").split() == [
        f"{MODULES}:",
        "default.lua",
        f"{KERNELS}:",
        "labrig-default",
    ]
    small_site.run("labrig", "remove", "-y")
    assert not host.succeeds(f"ls -d /usr/local/share/jupyter || ls -d {MODULES} || ls -d /opt/labrig")
    assert host.succeeds("ls -d /etc/lmod/modules")


@pytest.mark.slow
def test_the_files_of_other_people_and_of_other_roots_are_left_alone(small_site, host):
    kernel, other = f"{KERNELS}/labrig-default/kernel.json", ("--data", "install_root=/opt/other")
    host.write(kernel, "{}")
    small_site.settings(stack=["units"])
    small_site.deploy()
    assert notes(small_site) == [f"{kernel} was not written by labrig, so labrig leaves it alone"]
    assert host.run(f"cat {kernel}") == "{}"

    host.run(f"rm {kernel}")
    small_site.deploy()
    assert notes(small_site) == []

    small_site.deploy("-y", *other, expect=3)  # the first root is now a former root
    assert f"{kernel} already belongs to the environment default of /opt/labrig" in notes(small_site, *other)
    small_site.run("labrig", "remove", "-y", *other)
    assert "/opt/labrig/path/labrig-env" in host.run(f"cat {kernel}")

    host.write(f"{MODULES}/default.lua", "-- mine")
    small_site.run("labrig", "remove", "-y")
    assert host.run(f"find {KERNELS} {MODULES} -type f") == f"{MODULES}/default.lua"


def test_a_personal_root_has_its_kernel_and_module_in_the_home_folder(small_site, host):
    small_site.hosts(ws=host.variables("student"))
    small_site.settings(stack=["units"], modulefiles_path="/etc/lmod/modules")
    assert f"cannot be written: {MODULES}: Permission denied" in small_site.deploy(expect=1)
    small_site.settings(stack=["units"], modulefiles_path="~/modules")
    small_site.deploy()

    assert (kernels_of(host), kernels_of(host, "admin")) == (["labrig-default"], [])
    assert in_kernel(host, "labrig-default", VERSION) == "'4.11.0'"
    script = "module use ~/modules; module load labrig; command -v python"
    assert in_login_shell(host, script) == ["/home/student/.local/share/labrig/bin/python"]
    assert "already has the kernel" in host.run("~/.local/share/labrig/path/labrig-env kernel", "student")

    small_site.run("labrig", "remove", "-y")
    assert kernels_of(host) == []
    assert not host.succeeds("ls -d modules", "student")
