"""Which operators each real xformers wheel selects, with the torch that it was built for. No kernel runs."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from labrig.catalogue import Catalogue
from labrig.component.context import Context
from tests.sites import REPOSITORY, SCRIPTS
from tests.upstream.conftest import RELEASES
from worker import system
from worker.build import patching

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("releases")]

CATALOGUE = Catalogue.load(REPOSITORY)
WITHOUT_FA3 = ["fa2", "fa2", "cutlass"]


@pytest.mark.parametrize("row", CATALOGUE.rows("xformers"), ids=lambda row: row["version"])
def test_xformers_selects_fa3_as_the_catalogue_says_and_falls_back_on_blackwell_once_patched(
    tmp_path, monkeypatch, row
):
    env = os.environ | {"UV_CACHE_DIR": str(RELEASES / "uv"), "UV_SYSTEM_CERTS": "1"}
    install = ["pip", "install", "-p", tmp_path, "--link-mode"]
    for command in (
        ["venv", tmp_path],
        [*install, "symlink", f"torch=={row['built_for']}", "numpy"],
        [*install, "copy", f"xformers=={row['version']}"],
    ):
        subprocess.run([SCRIPTS / "uv", "--quiet", *command], env=env, check=True)

    def choices(target):
        command = [tmp_path / "bin/python", Path(__file__).with_name("xformers_choice.py"), target]
        return json.loads(subprocess.check_output(command))

    for target in ("sm_80", "sm_89", "sm_90"):
        assert choices(target) == (["fa3", "fa3", "cutlass"] if target in row["fa3_on"] else WITHOUT_FA3), target
    assert choices("sm_120") != WITHOUT_FA3, "otherwise xformers would need no patch"

    monkeypatch.setattr(system.linux, "is_administrator", lambda: False)
    context = Context(None, None, CATALOGUE, None, REPOSITORY, (), None, None, task="xformers")
    names = ("no FA3 on Blackwell", "a fallback on Blackwell", "log the kernel")
    patches = [patch for name in names for patch in context.patches(name, row["version"])]
    patching.apply(patches, system.site_packages(tmp_path), print)
    assert choices("sm_120") == WITHOUT_FA3
