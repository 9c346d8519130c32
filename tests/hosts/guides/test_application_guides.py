"""The guides to model servers, ComfyUI, forks, a site's own tasks and a failed deploy."""

import json
import subprocess

import pytest
import yaml

from labrig.catalogue import Catalogue
from proofs.web import LOOPBACK, request
from tests import hub
from tests.hosts import applications, images, real_model
from tests.hosts.helpers import commit_all
from tests.hosts.nspawn import free_port
from tests.sites import REPOSITORY

# The hosts share this machine's network, so a second loopback address stands for the lab's network.
LAB_ADDRESS = "127.0.0.2"
MODEL_REPO, MODEL_FILE = "bartowski/SmolLM2-135M-Instruct-GGUF", "SmolLM2-135M-Instruct-Q8_0.gguf"
FORK_URL = "https://git.example.org/lab/llama.cpp.git"
# This compiles only llama-server's main function. The libraries and the other programs are in `built`.
FORK_PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(fork CXX)
option(GGML_LTO "" OFF)
file(COPY built/ DESTINATION bin PATTERN llama-server EXCLUDE)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
add_executable(llama-server tools/server/main.cpp)
target_link_directories(llama-server PRIVATE built)
target_link_libraries(llama-server llama-server-impl)
set_target_properties(llama-server PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${GGML_LTO})
foreach(program llama-cli llama-bench llama-quantize test-backend-ops)
    add_custom_target(${program})
endforeach()
"""


def set_up_lab(reader, hosts, **settings):
    """Give the reader the site of the guide to a new lab, with more settings."""
    for name, host in hosts.items():
        reader.add_host(name, host)
    inventory = {"workstations": {"hosts": dict.fromkeys(hosts), "vars": {"ansible_user": "admin"}}}
    terminal = reader.terminal()
    terminal.run("labrig init ~/lab")
    terminal.write("lab/inventory/hosts.yml", yaml.safe_dump(inventory))
    settings = {"stack": [], "python_packages": ["numpy"], **settings}
    terminal.write("lab/group_vars/all.yml", yaml.safe_dump(settings), append=True)


def deploy(reader):
    reader.terminal().run("(cd ~/lab && labrig deploy -y)")


@pytest.mark.xdist_group("stack")
def test_serving_a_model(reader, boot, host_with_llama_cpp, monkeypatch):
    ws01, port = boot(images.kept_cache("stack")), free_port()
    reader.hosts["controller"].run(f"echo '{LAB_ADDRESS} ws01' >>/etc/hosts")
    monkeypatch.setattr(hub, "REPO", MODEL_REPO)
    with hub.Hub() as hugging_face:
        hugging_face.commit({MODEL_FILE: real_model.converted_on(host_with_llama_cpp).read_bytes()})
        server = {"llama_server_port": port, "llama_server_threads": 1}
        set_up_lab(reader, {"ws01": ws01}, huggingface_url=hugging_face.url, **server)
        deploy(reader)

        reader.follow("guides/serving-a-model.md", replace={"9931": str(port), "0.0.0.0": LAB_ADDRESS})


def test_comfyui(reader, boot, served):
    folder, url = served
    applications.torch_index(folder, "2.14.1")
    ws01, port = applications.stub_opencv_libraries(boot()), free_port()
    set_up_lab(reader, {"ws01": ws01}, torch_index_url=url, comfyui_port=port, comfyui_source="~/ComfyUI")
    controller = reader.hosts["controller"]
    for shape, name in (("comfyui", "ComfyUI"), ("node", "lab/nodes/ComfyUI-KJNodes")):
        archive = subprocess.check_output(["tar", "-c", "--exclude=__pycache__", "-C", applications.HERE / shape, "."])
        controller.run(f"mkdir -p {name} && tar -x -C {name}", "admin", archive)
    controller.run("echo weights >sd15.safetensors", "admin")
    deploy(reader)

    reader.follow("guides/comfyui.md", replace={"[kjnodes]": "[nodes/ComfyUI-KJNodes]"})

    found = json.loads(ws01.run("/opt/labrig/bin/comfyui --quick-test-for-ci", "student"))
    assert (found["nodes"], found["checkpoints"]) == (["ComfyUI-KJNodes"], ["sd15.safetensors"])
    assert request(LOOPBACK, port, "/")[0] == 200


@pytest.fixture
def fork(host_with_llama_cpp, tmp_path):
    """A repository that builds in seconds: llama-server's real main file, and the rest of llama.cpp already built."""
    host, folder = host_with_llama_cpp, tmp_path / "fork"
    (folder / "built").mkdir(parents=True)
    built = subprocess.check_output([*host.ssh("root"), f"tar -c -C {host.live('llama.cpp')}/bin ."])
    subprocess.run(["tar", "-x", "-C", folder / "built"], input=built, check=True)
    source = images.CACHE / "stack/sources" / Catalogue.load(REPOSITORY).rows("llama_cpp")[0]["commit"]
    main = ["--strip-components=3", "--wildcards", "*/llama.cpp/tools/server/main.cpp"]
    subprocess.run(["tar", "-xf", source, "-C", folder, *main], check=True)
    (folder / "CMakeLists.txt").write_text(FORK_PROJECT)
    commit_all(folder)
    subprocess.run(["git", "-C", folder, "branch", "-m", "experiments"], check=True)
    return folder


@pytest.mark.xdist_group("stack")
def test_forks_and_patches(newcomer, boot, fork):
    mount = f"--bind-ro={fork}:/srv/fork"
    reader, hosts = newcomer(mount), {"ws01": boot(mount), "ws02": boot(mount)}
    reader.install_labrig()
    for machine in (reader.hosts["controller"], *hosts.values()):
        machine.run(f"git config --system safe.directory '*' && git config --system url./srv/fork.insteadOf {FORK_URL}")
    set_up_lab(reader, hosts)
    deploy(reader)

    def change_the_patched_lines():
        main = fork / "tools/server/main.cpp"
        main.write_text(main.read_text().replace("(argc, argv);", "(argc, argv) != 0;"))
        commit_all(fork)

    reader.follow("guides/forks-and-patches.md", before={"labrig lock --upgrade": change_the_patched_lines})

    for host in hosts.values():
        assert "the lab's build" in host.run("/opt/labrig/bin/llama-server --version 2>&1", "student")


def test_own_task(reader, boot):
    set_up_lab(reader, {"ws01": boot(), "ws02": boot()})
    deploy(reader)

    reader.follow("guides/own-task.md")

    reader.hosts["ws02"].run("/opt/labrig/bin/python -c 'import faiss'", "student")


def test_failed_deploy(reader, boot):
    set_up_lab(reader, {"ws01": boot(), "ws02": boot()})
    deploy(reader)

    reader.follow("guides/failed-deploy.md")

    reader.hosts["ws01"].run("/opt/labrig/bin/python -c 'import cv2'", "student")
