"""With no torch pinned, an environment gets the torch and the Python that suit its packages."""

import io
import tarfile

import pytest

from tests.locking.index import serving
from tests.locking.torch_family import publish, use_indexes

RTX_3090 = {"os": "debian-13", "pci": ["10de:2204"], "driver": "580.95"}
GTX_1080 = RTX_3090 | {"pci": ["10de:1b06"]}
MACHINE = ("--machine", "ws.yml")


@pytest.fixture
def index(tmp_path):
    with serving(tmp_path / "index") as index:
        publish(index, *(f"torch {version}" for version in ("2.8.0", "2.14.0", "2.14.1", "2.15.0", "2.16.0")))
        publish(index, "torchvision 0.29.0", "torchvision 0.29.1", "torchvision 0.29.2", "torchaudio 2.11.0")
        publish(index, "server 0.1 torch", "server 0.35 torch==2.8.0", "server 0.36 torch==2.14.0 torchvision==0.29.0")
        publish(index, "tuner 1.0 torch>=2", "modern 1.0 torch", "modern 2.0 torch>=2.15", "wrapper 1.0 server")
        yield index


@pytest.fixture
def run(folder, index, vendor):
    def run(command, *arguments, machine=RTX_3090, expect=0, **course):
        folder.settings(**use_indexes(folder, vendor, index), stack=["torch"], environments={"course": course})
        folder.write("ws.yml", machine)
        return folder.json(command, *MACHINE, *arguments, expect=expect)["ws"]

    return run


def torch_of(plan):
    torch = plan["environments"]["course"]["components"]["torch"]
    return torch["version"], torch["why"]


def locked(document, environment="course"):
    pins = (pin for pin in document["locked"] if (pin["environment"], pin["kind"]) == (environment, "package"))
    return {pin["name"]: pin["value"] for pin in pins}


@pytest.mark.parametrize(
    ("packages", "version", "why"),
    [
        (["server"], "2.14.0", "server 0.36 needs torch 2.14.0"),
        (["server==0.35"], "2.8.0", "server 0.35 needs torch 2.8.0"),
        (["torch", "tuner", "wrapper"], "2.14.0", "tuner 1.0, wrapper 1.0 need torch 2.14.0"),
        (["modern"], "2.16.0", "modern 2.0 needs torch >=2.15.0"),
        (["torch<2.9", "server"], "2.8.0", "the packages ask for torch <2.9"),
        (["tuner", "torch==2.8.0; sys_platform == 'win32'"], "2.14.1", "the preferred build with kernels for sm_86"),
    ],
)
def test_the_plan_names_the_torch_and_the_reason(run, packages, version, why):
    plan = run("plan", python_packages=packages)
    assert torch_of(plan)[0] == version
    assert torch_of(plan)[1].startswith(why)
    assert plan["components"]["torch"]["version"] == "2.14.1"


def test_the_choice_is_locked_and_moves_only_with_an_upgrade(run, index):
    first = run("lock", python_packages=["server"])
    assert {"server": "0.36", "torch": "2.14.0", "torchvision": "0.29.0"}.items() <= locked(first).items()
    assert locked(first, "default")["torch"] == "2.14.1"

    publish(index, "server 0.37 torch==2.15.0")
    index.requests.clear()
    assert torch_of(run("plan", python_packages=["server"])) == ("2.14.0", "server 0.36 needs torch 2.14.0")
    assert not index.requests
    assert locked(run("lock", "--upgrade", "torch", python_packages=["server"]))["torch"] == "2.14.0"

    upgraded = run("lock", "--upgrade", "server", python_packages=["server"])
    assert {"server": "0.37", "torch": "2.15.0"}.items() <= locked(upgraded).items()
    assert torch_of(run("plan", python_packages=["server"]))[0] == "2.15.0"


def test_a_need_that_the_card_cannot_meet_refuses_the_host_unless_an_older_release_will_do(run, index):
    assert torch_of(run("plan", machine=GTX_1080, python_packages=["modern"]))[0] == "2.14.1"

    publish(index, "server 0.37 torch==2.15.0")
    (problem,) = run("plan", machine=GTX_1080, python_packages=["server"], expect=1)["problems"]
    assert "server 0.37 needs torch 2.15.0, but torch 2.15.0+cu132 has no kernels for" in problem["message"]

    (problem,) = run("plan", python_packages=["torch==2.8.0"], torch_version="2.14", expect=1)["problems"]
    assert "the packages ask for torch 2.8.0, but torch_version is 2.14" in problem["message"]


def test_a_dependency_without_a_wheel_is_not_built_and_does_not_hide_the_newest_release(run, index, tmp_path):
    publish(index, "server 0.37 torch==2.15.0 parser")
    (index.folder / "parser").mkdir()
    with tarfile.open(index.folder / "parser/parser-1.0.tar.gz", "w:gz") as archive:
        script = f"open({str(tmp_path / 'built')!r}, 'w')".encode()
        entry = tarfile.TarInfo("parser-1.0/setup.py")
        entry.size = len(script)
        archive.addfile(entry, io.BytesIO(script))

    assert torch_of(run("plan", python_packages=["server"]))[0] == "2.15.0"
    assert not (tmp_path / "built").exists()


def test_a_silent_index_gives_a_warning_and_the_usual_torch(folder):
    folder.settings(stack=["torch"], python_packages=["server"], python_index_url="http://127.0.0.1:1")
    folder.write("ws.yml", RTX_3090)
    done = folder.run("labrig", "plan", *MACHINE)
    assert "the package index gave no answer" in done.stderr
    assert "torch 2.14.1" in done.stdout


def test_a_files_python_is_taken_for_its_environment_alone(run, folder):
    folder.write("environment.yml", "dependencies: [python=3.11, pytorch]")

    plan = run("plan", python_requirements=["environment.yml"])

    python = plan["environments"]["course"]["components"]["python"]
    assert (python["version"], python["why"]) == ("3.11", "environment.yml asks for Python 3.11")
    assert plan["components"]["python"]["version"] == "3.13"
