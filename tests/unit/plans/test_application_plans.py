"""Which environment, torch, attention and sources an application gets."""

import pytest

from labrig.apply.described import plan_described
from labrig.component.loader import load_tasks
from labrig.errors import InputError
from labrig.output.documents import plan_of
from labrig.shared import requirements
from labrig.site.site import Site
from tests.sites import REPOSITORY

GTX_1080, RTX_4090, H200, RTX_5090 = "10de:1b80", "10de:2684", "10de:2335", "10de:2b85"
RX_6700, RX_7900, RX_9070 = "1002:73df", "1002:744c", "1002:7550"


def components_of(planned, application="comfyui"):
    return planned["environments"][application]["components"]


def refusal(planned):
    assert planned["status"] == "refused"
    return planned["problems"][0]["message"]


@pytest.fixture
def choice(folder):
    """Return a function that gives an application's Choice for a machine with the given cards."""

    def choice(name, *pci, **settings):
        machine = folder.write("ws.yml", {"os": "debian-13", "pci": list(pci), "vars": {"stack": [name], **settings}})
        return plan_described(Site(folder.root), machine).plan.stacks[-1].chosen[name]

    return choice


def test_an_application_is_opt_in_and_does_not_change_the_default_environment(plan):
    without, planned = plan(RTX_4090), plan(RTX_4090, stack_extra=["comfyui", "forge"])

    assert without["environments"] == {}
    assert planned["components"] == without["components"] | {
        name: components_of(planned, name)[name] for name in ("comfyui", "forge")
    }
    assert list(plan(RTX_4090, stack=["comfyui"])["components"]) == ["comfyui"]


def test_a_sites_application_does_not_reorder_the_libraries(folder):
    before = list(load_tasks(folder.root).components)
    source = "from labrig.api import Application\nclass A(Application):\n    name, needs = 'a', ('xformers',)\n"
    folder.write("tasks/a.py", f"{source}    def choose(self, context): ...\n")

    after = load_tasks(folder.root)

    libraries = [name for name in before if name not in after.applications]
    assert list(after.components)[: len(libraries)] == libraries


def test_comfyui_shares_the_builds_of_the_stack(plan):
    planned = plan(H200, stack_extra=["comfyui"], python_packages=["jupyter"])

    for name in ("flash-attn", "flash-attn-3", "xformers", "sageattention"):
        assert components_of(planned)[name]["build"] == planned["components"][name]["build"]
    steps = [step["name"] for step in planned["steps"]]
    assert sum("Compile sageattention" in name for name in steps) == 1
    assert not any(name.startswith("comfyui:") and "python_packages" in name for name in steps)
    assert components_of(planned).keys().isdisjoint(["llama.cpp", "bitsandbytes"])


@pytest.mark.parametrize(
    ("cards", "settings", "modes"),
    [
        ([], {}, ["pytorch"]),
        ([RTX_4090], {}, ["pytorch"]),
        ([RTX_4090], {"stack": "auto", "stack_extra": ["comfyui"]}, ["pytorch"]),
        ([RTX_4090], {"comfyui_attention": "sage"}, ["sage"]),
        ([RTX_4090], {"comfyui_attention": "pytorch", "stack_extra": ["xformers"]}, ["pytorch"]),
    ],
)
def test_comfyuis_attention_modes_follow_the_stack_and_the_settings(choice, cards, settings, modes):
    launch = choice("comfyui", *cards, **settings).install.launch

    assert [mode.name for mode in launch.modes] == modes
    assert ("--cpu" in launch.arguments) == (not cards)


@pytest.mark.parametrize("system", ["ubuntu-24.04", "windows-11"])
def test_flash_attention_on_a_radeon_adds_the_library_and_its_variable(plan, system):
    planned = plan(RX_7900, os=system, stack=["comfyui", "triton"], comfyui_attention="flash")

    assert planned["components"]["comfyui"]["variant"] == "flash"
    assert planned["environments"]["comfyui"]["env"]["FLASH_ATTENTION_TRITON_AMD_ENABLE"] == "TRUE"


def test_an_unavailable_attention_library_refuses_the_host(plan):
    assert "xformers needs an NVIDIA GPU" in refusal(plan(RX_7900, stack=["comfyui"], comfyui_attention="xformers"))
    planned = plan(RTX_5090, stack=["comfyui"], comfyui_attention="sage", sageattention_version="3")
    assert "SageAttention 1 and 2" in refusal(planned)


@pytest.mark.parametrize(
    ("system", "cards", "application", "torch"),
    [
        ("ubuntu-24.04", [], "automatic1111", "2.7.1+cpu"),
        ("ubuntu-24.04", [GTX_1080], "automatic1111", "2.7.1+cu126"),
        ("ubuntu-24.04", [RTX_5090], "forge", "2.7.1+cu128"),
        ("windows-11", [RTX_5090], "reforge", "2.9.1+cu130"),
        ("ubuntu-24.04", [RX_9070], "forge", "2.7.1+rocm6.3"),
        ("ubuntu-24.04", [RX_6700], "forge", "2.13.0+rocm10.0.0"),
        ("windows-11", [RX_7900], "automatic1111", "2.13.0+rocm10.0.0"),
    ],
)
def test_a_webui_gets_a_python_and_torch_that_suit_the_webui_and_the_card(plan, system, cards, application, torch):
    found = components_of(
        plan(*cards, os=system, stack=[application], python_version="3.13", torch_version="2.14"), application
    )

    assert (found["python"]["version"], "{version}+{variant}".format(**found["torch"])) == ("3.11", torch)


def test_an_environment_named_after_an_application_overrides_its_defaults(choice, plan):
    environments = {"forge": {"python_version": "3.10", "torch_version": "2.8", "stack_extra": ["xformers"]}}

    found = components_of(plan(RTX_4090, stack=["forge"], environments=environments), "forge")

    assert [found[name]["version"] for name in ("python", "torch")] == ["3.10", "2.8.0"]
    assert choice("forge", RTX_4090, environments=environments).install.launch.modes[0].arguments == ("--xformers",)


def test_comfyui_nodes_get_folder_names_and_pinned_commits(choice, folder):
    commit = "1" * 40
    nodes = ["kjnodes", {"name": "florence2", "ref": commit}, "https://user:secret@git.invalid/lab/Tiles.git"]
    chosen = choice("comfyui", comfyui_nodes=nodes)

    trees = {tree.folder.removeprefix("site_nodes/"): tree.source for tree in chosen.install.trees[1:]}
    assert list(trees) == ["ComfyUI-KJNodes", "ComfyUI-Florence2", "Tiles"]
    assert (trees["ComfyUI-KJNodes"].commit, trees["ComfyUI-Florence2"].commit) == (chosen.pin["kjnodes"], commit)

    asked = {"system": "linux", "targets": ["cpu"]}
    pin = {"name": "comfyui", "asked": asked, "chosen": {**chosen.pin, "kjnodes": commit}}
    folder.write("labrig.lock", {"format": 1, "pins": [pin]})
    assert choice("comfyui", comfyui_nodes=["kjnodes"]).install.trees[1].source.commit == commit


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"comfyui_nodes": ["kj-nodes"]}, "the catalogue has the nodes kjnodes, florence2, not kj-nodes"),
        ({"comfyui_nodes": ["https://a.invalid/x.git", "https://b.invalid/x.zip"]}, "cannot have the folder 'x'"),
        ({"forge_repositories": {"BLEP": {"ref": "main"}}}, "not BLEP"),
        ({"forge_source": "https://a.invalid/forge-1-py3-none-any.whl"}, "is a wheel"),
    ],
)
def test_an_invalid_application_source_refuses_the_host(plan, settings, message):
    assert message in refusal(plan(stack=["comfyui", "forge"], **settings))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"comfyui_args": ["--listen=0.0.0.0"]}, "set comfyui_host"),
        ({"comfyui_args": ["--use-sage-attention"]}, "set comfyui_attention"),
        ({"comfyui_args": "--reserve-vram 2"}, "one word in each item"),
        ({"forge_args": ["--share"]}, "expected no --share"),
        ({"forge_args": ["--api-auth", "ada:secret"]}, "--api-auth holds a secret.*leave passwords to a proxy"),
        ({"forge_args": ["--gradio-auth=ada:secret"]}, "--gradio-auth holds a secret.*leave passwords to a proxy"),
        ({"forge_args": ["--api-auth ada:secret"]}, "found more after --api-auth(?!.*secret)"),
        ({"forge_host": "everywhere"}, "an IP address"),
        ({"comfyui_nodes": [{"name": "../up", "source": "https://a.invalid/x.git"}]}, "a name of letters"),
        ({"comfyui_nodes": ["nodes/missing"]}, "nodes/missing does not exist"),
        ({"comfyui_attention": "sage", "stack_exclude": ["sageattention"]}, "which is in stack_exclude"),
        ({"environments": {"new": {"stack": ["comfyui"]}}}, "always gets its own environment"),
    ],
)
def test_invalid_application_settings_are_input_errors(plan, settings, message):
    with pytest.raises(InputError, match=message):
        plan(**{"stack": ["comfyui", "forge"], **settings})


def test_a_service_listens_on_loopback_by_default(choice):
    assert choice("comfyui").service is None
    loopback = choice("comfyui", comfyui_service=True)
    assert (loopback.service.arguments, loopback.notes) == (("--listen", "127.0.0.1", "--port", "8188"), ())
    exposed = choice("forge", forge_service=True, forge_host="0.0.0.0")
    assert exposed.service.arguments[:2] == ("--server-name", "0.0.0.0")
    assert [note.code for note in exposed.notes] == ["open-service"]


def test_requirements_files_are_read_with_their_encodings_options_and_includes():
    main = "# a\r\n--index-url https://a.invalid\r\nTorch==2.1\r\nsix \\\r\n --hash=sha256:0\r\n-r more/b.txt # c\r\n"
    files = {"a.txt": main.encode("utf-16"), "more/b.txt": b"\xef\xbb\xbfx @ https://a.invalid/x.zip#y\n-r ../a.txt"}

    assert requirements.read("a.txt", ["torch"], files.get) == ["six", "x @ https://a.invalid/x.zip#y"]
    assert requirements.read("none.txt", [], files.get) == []


def test_the_example_has_fa3_and_sageattention_on_ada():
    examples = REPOSITORY / "examples"

    found = components_of(plan_of(plan_described(Site(examples / "comfyui-ada"), examples / "machines/ada.yml")))

    assert "use FlashAttention 3 on sm_89" in found["xformers"]["why"]
    assert (found["sageattention"]["version"], found["comfyui"]["variant"]) == ("2.2.0", "xformers")
