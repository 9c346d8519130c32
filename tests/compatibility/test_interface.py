"""Commands give the same output for sites that were written against an earlier interface."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
import yaml

from labrig.site.site import Site
from tests.sites import SiteFolder

HERE = Path(__file__).parent
CASES = {name: yaml.safe_load((HERE / f"{name}.yml").read_text()) for name in ("interface", "fleet")}


def restricted_to(expected, found):
    """Return `found` without the keys that `expected` lacks, which a later labrig may add."""
    if isinstance(expected, dict) and isinstance(found, dict):
        return {key: restricted_to(expected[key], found[key]) for key in expected if key in found}
    if isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        return list(map(restricted_to, expected, found))
    return expected if expected == "..." else found


@pytest.mark.parametrize(("name", "command"), [(name, command) for name in CASES for command in CASES[name]])
def test_a_commands_output_and_exit_code_are_unchanged(tmp_path, name, command):
    site, case = SiteFolder(shutil.copytree(HERE / name, tmp_path / "site")), CASES[name][command]
    site.env["HF_TOKEN"] = "token"

    printed = site.run("labrig", *shlex.split(command), expect=case.get("exits", 0)).stdout

    assert restricted_to(case.get("json"), json.loads(printed or "null")) == case.get("json")


def test_every_setting_of_the_sample_fleet_still_exists():
    # labrig assumes that an unknown variable belongs to another tool, so `check` would not notice a removed setting.
    written = {name for file in HERE.glob("fleet/*_vars/*") for name in yaml.safe_load(file.read_text())}
    assert "ollama_port" in written
    assert written <= Site(HERE / "fleet").schema["properties"].keys()
