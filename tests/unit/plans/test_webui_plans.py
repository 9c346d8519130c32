"""What a WebUI's checkout gets, and the model of its proof."""

import json
import math
import struct
from pathlib import PurePosixPath

import pytest

from labrig.apply.described import plan_described
from labrig.shared import requirements
from labrig.site.site import Site
from proofs import webui_model


@pytest.fixture
def reforge(folder):
    def choose(**settings):
        machine = folder.write("ws.yml", {"os": "debian-13", "vars": {"stack": ["reforge"], **settings}})
        return plan_described(Site(folder.root), machine).plan.stacks[-1].chosen["reforge"]

    return choose


@pytest.mark.parametrize(
    ("path", "is_refused"),
    [
        ("/home/ada/.local/labrig/app/script.js", False),
        ("/home/ada/.local/labrig/app/.git/config", True),
        ("/home/ada/labrig-data/reforge/.env", True),
        ("/home/ada/.ssh/id_rsa", True),
    ],
)
def test_gradio_may_serve_from_a_hidden_install_root_and_from_no_other_hidden_folder(reforge, path, is_refused):
    (patch,) = reforge(install_root="/home/ada/.local/labrig").installed_patches
    (edit,) = patch.edits

    names = {"Path": PurePosixPath, "__file__": "/home/ada/.local/labrig/lib/gradio/routes.py"}
    assert eval(edit.new, names | {"abs_path": PurePosixPath(path)}) == is_refused


def test_gradio_is_not_patched_in_an_ordinary_install_root(reforge):
    assert reforge().installed_patches == ()


def test_reforge_goes_without_its_own_build_of_pydantic_and_keeps_other_urls(reforge):
    tree = reforge().install.trees[0]
    others = ["https://git.invalid/other-1-py3-none-any.whl", "pydantic==2.8.2"]
    text = "\n".join(["https://git.invalid/v1/pydantic-1.10.15-py3-none-any.whl", *others]).encode()

    assert requirements.read(tree.requirements, tree.ignored, lambda _: text) == others


def test_the_earlier_row_of_reforge_can_still_be_chosen(reforge):
    assert (reforge().version, reforge(reforge_version="08175b4").version) == ("3b56b26", "08175b4")


def test_the_tensors_of_the_proofs_model_fill_its_file_and_have_values(tmp_path):
    webui_model.write(path := tmp_path / "model.safetensors")

    with path.open("rb") as file:
        header = json.loads(file.read(*struct.unpack("<Q", file.read(8))))
        top, end = file.tell(), 0
        for name, tensor in header.items():
            start, previous, end = tensor["data_offsets"][0], end, tensor["data_offsets"][1]
            assert (start, end - start) == (previous, 2 * math.prod(tensor["shape"]))
            file.seek(top + start)
            assert any(struct.unpack("<3e", file.read(6))) == name.endswith("weight")
    assert path.stat().st_size == top + end
