"""Ollama's proof on Vulkan, against a stand-in that reports any devices."""

import json
import os
import subprocess
import sys

import pytest

from tests.sites import REPOSITORY

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in is a script")

FIRST, SECOND, THIRD = "0000:03:00.0", "0000:07:00.0", "0000:09:00.0"
LAVAPIPE = {"description": "llvmpipe (LLVM 19.1.7, 256 bits)"}
INTEGRATED = {"description": "Intel(R) Arc(tm) Graphics (MTL)", "type": "iGPU"}
TESLA = {"description": "Tesla P40"}


def arc(address="", **more):
    return {"description": "Intel(R) Arc(tm) A750 Graphics (DG2)", "pci_id": address, **more}


@pytest.fixture
def failure(tmp_path):
    program = tmp_path / "bin/ollama"
    program.parent.mkdir()
    program.write_text(f"#!{sys.executable}\n{(REPOSITORY / 'tests/hosts/fake_ollama.py').read_text()}")
    program.chmod(0o755)

    def failure(addresses, devices, **env):
        cards = [{"vendor": "intel", "address": address, "integrated": False} for address in addresses]
        options = {"generation": str(tmp_path), "backend": "vulkan", "version": None, "cards": cards}
        env |= {"PYTHONPATH": str(REPOSITORY / "files"), "FAKE_VULKAN": json.dumps(devices)}
        command = [sys.executable, "-B", "-m", "proofs.ollama", json.dumps(options)]
        output = subprocess.check_output(command, cwd=tmp_path, env=env, text=True, timeout=60)
        last = json.loads(output.rpartition("@@check ")[2])
        assert last["name"] == "generation" or not last["passed"]
        return None if last["passed"] else last["message"]

    return failure


@pytest.mark.parametrize("other", [LAVAPIPE, INTEGRATED, TESLA])
def test_no_other_device_stands_in_for_a_card_or_fails_its_proof(failure, other):
    assert f"it offers {other['description']}" in failure([FIRST], [other])
    assert failure([FIRST], [other | {"generates": "wrong"}, arc(FIRST)]) is None


def test_a_second_card_that_computes_wrongly_is_found(failure):
    assert "model generated 'wrong'" in failure([FIRST, SECOND], [arc(FIRST), arc(SECOND, generates="wrong")])


def test_cards_are_told_apart_by_address_where_both_sides_have_one_and_else_counted(failure):
    assert f"nothing ran on the GPU at {SECOND}" in failure([FIRST, SECOND], [arc(FIRST), arc(THIRD)])
    assert failure([FIRST, SECOND], [arc(), arc()]) is None
    assert "offers 1 of the 2" in failure([None, None], [arc(FIRST)])


def test_a_number_that_selects_another_device_does_not_prove_the_card(failure):
    assert "GGML_VK_VISIBLE_DEVICES=0 made Ollama use" in failure(
        [FIRST, SECOND], [arc(FIRST), arc(SECOND, filter_id=0)]
    )


def test_a_site_may_hide_some_cards_but_not_all(failure):
    devices = [arc(FIRST), arc(SECOND), LAVAPIPE]

    assert failure([FIRST, SECOND], devices, GGML_VK_VISIBLE_DEVICES="1") is None
    assert "it offers llvmpipe" in failure([FIRST, SECOND], devices, GGML_VK_VISIBLE_DEVICES="2")
