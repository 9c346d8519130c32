"""What `huggingface_models` adds to a plan, and which files of a repository it selects."""

import pytest

from labrig.errors import HostError
from labrig.plan.huggingface_entries import Selection, repositories

COMMIT = "a" * 40
BERT = [
    *("config.json", "model.safetensors", "pytorch_model.bin", "training_args.bin", "tf_model.h5", "rust_model.ot"),
    *("flax_model.msgpack", "onnx/model.onnx", "openvino/openvino_model.bin", "2_Dense/pytorch_model.bin"),
]


@pytest.mark.parametrize(
    ("paths", "selection", "expected"),
    [
        (BERT, Selection(), "config.json model.safetensors training_args.bin 2_Dense/pytorch_model.bin"),
        (BERT, Selection(exclude=("*.safetensors", "2_Dense/", "tr*")), "config.json pytorch_model.bin"),
        (BERT, Selection(include=("*.json", "onnx/")), "config.json onnx/model.onnx"),
        (BERT, Selection(("*.bin",), ("*/*",)), "pytorch_model.bin training_args.bin"),
        (["config.json", "onnx/model.onnx"], Selection(), "config.json onnx/model.onnx"),
    ],
    ids=["default", "exclude", "include", "both", "only onnx"],
)
def test_a_selection_leaves_out_copies_of_the_weights_unless_they_are_asked_for(paths, selection, expected):
    assert selection.apply(paths) == expected.split()


def test_a_pattern_that_matches_nothing_is_an_error():
    with pytest.raises(HostError, match=r"no file matches \*\.gguf"):
        Selection(include=("*.json", "*.gguf")).apply(BERT)


def test_the_first_revision_stands_in_for_main_unless_main_is_listed():
    def refs(*entries):
        return [repository.refs for repository in repositories([{"huggingface_models": entries}])]

    pinned, tagged = ({"repo": "lab/tiny", "revision": revision} for revision in (COMMIT, "v1"))
    assert refs(pinned, tagged) == [("main",), ("v1",)]
    assert refs(pinned, tagged, "lab/tiny") == [(), ("v1",), ("main",)]


def test_a_host_gets_the_models_of_all_its_environments_once(plan):
    course = {"huggingface_models": ["lab/tiny", {"repo": "lab/tiny", "include": ["onnx/"]}, "lab/large"]}

    planned = plan(stack=["torch"], huggingface_models=["lab/tiny"], environments={"course": course})

    names = [step["name"] for step in planned["steps"] if step["name"].startswith("Share")]
    assert names == ["Share the model lab/tiny", "Share the model lab/large"]


def test_an_environments_variables_depend_only_on_whether_the_host_has_models(plan):
    elsewhere = {"course": {"huggingface_models": ["lab/large"]}}

    assert plan(stack=["torch"])["env"] == {}
    for settings in ({"huggingface_models": ["lab/tiny"]}, {"environments": elsewhere}):
        assert plan(stack=["torch"], **settings)["env"] == {"LABRIG_HF_CACHE": "/opt/labrig/huggingface"}


def test_a_cache_for_another_system_is_refused(plan):
    planned = plan(os="windows-11", huggingface_models=["lab/tiny"], huggingface_cache="/srv/models")

    assert "huggingface_cache is /srv/models, which is not an absolute path on" in planned["problems"][0]["message"]
