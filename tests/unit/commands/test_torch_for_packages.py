"""With no torch pinned, an environment gets the torch and the Python that suit its packages."""

import io
import json
import tarfile

import pytest
import yaml

from labrig.apply.described import plan_described
from labrig.component.needs import Question
from labrig.fetch.questions import IndexAnswers
from labrig.inputs.wanted import wanted_packages
from labrig.site.site import Site
from tests.locking.index import serving
from tests.locking.torch_family import ABOUT, publish, use_indexes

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


def publish_source(index, name, mark):
    """Publish release 1.0 without a wheel. Building it would create the file `mark`."""
    (index.folder / name).mkdir(exist_ok=True)
    with tarfile.open(index.folder / f"{name}/{name}-1.0.tar.gz", "w:gz") as archive:
        script = f"open({str(mark)!r}, 'w')".encode()
        entry = tarfile.TarInfo(f"{name}-1.0/setup.py")
        entry.size = len(script)
        archive.addfile(entry, io.BytesIO(script))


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
        (["tuner", "torch==2.8.0; sys_platform == 'win32'"], "2.14.1", "the preferred build for sm_86"),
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

    (problem,) = run("plan", machine=GTX_1080, python_packages=["modern==2.0"], expect=1)["problems"]
    assert "modern 2.0 needs torch >=2.15.0" in problem["message"]

    publish(index, "server 0.37 torch==2.15.0")
    (problem,) = run("plan", machine=GTX_1080, python_packages=["server"], expect=1)["problems"]
    assert "server 0.37 needs torch 2.15.0, but torch 2.15.0+cu132 has no kernels for" in problem["message"]

    (problem,) = run("plan", python_packages=["torch==2.8.0"], torch_version="2.14", expect=1)["problems"]
    assert "the packages ask for torch 2.8.0, but torch_version is 2.14" in problem["message"]


def test_a_dependency_without_a_wheel_is_not_built_and_does_not_hide_the_newest_release(run, index, tmp_path):
    publish(index, "server 0.37 torch==2.15.0 parser")
    publish_source(index, "parser", tmp_path / "built")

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


def test_a_changed_constraint_chooses_torch_again(run, folder):
    folder.write("requirements.txt", "-c pins.txt\nserver")
    for version, torch in (("0.1", "2.14.1"), ("0.36", "2.14.0")):
        folder.write("pins.txt", f"server=={version}")
        found = locked(run("lock", python_requirements=["requirements.txt"]))
        assert (found["server"], found["torch"]) == (version, torch)


def test_a_torch_that_was_chosen_for_the_packages_stays_when_the_catalogue_prefers_another(run, folder):
    run("lock", python_packages=["modern"])
    row = {"version": "2.15.0", "torchvision": "0.29.2", "torchaudio": "2.11.0", "python": ">=3.11"} | ABOUT
    folder.write("catalogue/newer.yml", json.dumps({"torch": [row | {"variants": ["cu132"], "default": "cu132"}]}))
    folder.settings(stack=[], environments={"course": {"stack": ["torch"], "python_packages": ["modern"]}})
    pins = yaml.safe_load((folder.root / "labrig.lock").read_text())
    pins["pins"] = [pin for pin in pins["pins"] if pin["name"] != "torch" or "needed" in pin["asked"]]
    folder.write("labrig.lock", pins)

    assert torch_of(folder.json("plan", *MACHINE)["ws"])[0] == "2.16.0"


def test_one_more_package_moves_no_other_for_a_described_machine(run, index):
    run("lock", python_packages=["server", "tuner"])
    publish(index, "server 0.37 torch==2.15.0", "tuner 2.0", "plain 1.0")

    found = locked(run("lock", python_packages=["server", "tuner", "plain", "plain>=1; python_version >= '3'"]))

    assert {"server": "0.36", "tuner": "1.0", "torch": "2.14.0", "plain": "1.0"}.items() <= found.items()


def test_a_live_release_without_a_wheel_is_not_taken_for_a_downgrade(folder, index, tmp_path):
    publish(index, "speed 0.3", "user 1.0 speed")
    publish_source(index, "speed", tmp_path / "built")
    folder.settings(stack=[], python_index_url=index.url, python_packages=["user"])
    context = plan_described(Site(folder.root), folder.write("ws.yml", RTX_3090)).plan.stacks[0].context

    question = Question(wanted_packages(context.settings), {}, "3.13", {"speed": "1.0"})

    assert IndexAnswers().versions(context, question) == {"speed": "1.0", "user": "1.0"}
