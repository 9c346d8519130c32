"""The pages that start from a fresh clone, on a machine with only Python and git."""

import json

import pytest

from tests.hosts import images

pytestmark = pytest.mark.installs_uv


def test_installing_and_the_first_steps(newcomer):
    reader = newcomer()

    reader.follow("getting-started/installation.md")
    reader.follow("../README.md")
    reader.follow("getting-started/first-steps.md")

    controller = reader.hosts["controller"]
    assert "_labrig_completion" in controller.run("bash -ic 'complete -p labrig'", "admin")
    assert not controller.succeeds("ls /opt/labrig")


@pytest.mark.xdist_group("stack")
def test_a_linux_pc(newcomer):
    reader = newcomer(images.kept_cache("stack"))

    reader.follow("guides/linux-pc.md")

    pc = reader.hosts["controller"]
    checks = json.loads(pc.run("cd labrig && .venv/bin/labrig verify --json", "admin"))["hosts"]["localhost"]["checks"]
    assert {check["component"] for check in checks} >= {"python", "torch", "bitsandbytes", "llama.cpp"}
    assert pc.run("cd labrig && git status --short", "admin") == "?? host_vars/\n?? labrig.id\n?? labrig.lock"
