"""examples/ansible-repository on three hosts, with the real packages and the real model."""

import shutil

import pytest

from tests.hosts.images import KEY
from tests.sites import REPOSITORY, SiteFolder

SUDO_PASSWORD = "the-example-sudo-password"
MODEL = "sentence-transformers/all-MiniLM-L6-v2"
OFFLINE = "env HF_HUB_OFFLINE=1"


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def desks(boot):
    desks = [boot() for _ in range(3)]
    for desk in desks:
        desk.run("useradd --create-home --groups sudo ops && chpasswd", stdin=f"ops:{SUDO_PASSWORD}".encode())
    return desks


@pytest.fixture
def lab(tmp_path, desks):
    """The repository. The administrator's ~/.ssh/config leads its host names to the test hosts."""
    lab = SiteFolder(shutil.copytree(REPOSITORY / "examples/ansible-repository", tmp_path / "lab"))
    entries = (f"Host ws0{at}.lab.example\nHostName 127.0.0.1\nPort {desk.port}\n" for at, desk in enumerate(desks, 1))
    lab.write("../home/.ssh/config", "".join(entries))
    shutil.copy(KEY, tmp_path / "home/.ssh/lab")
    return lab


@pytest.mark.slow
def test_two_courses_reach_three_hosts_and_no_file_is_edited(lab, desks, tmp_path):
    before = files_of(lab.root)

    printed = lab.deploy("-y", "--data", "stack=[]")  # three copies of torch would take too long

    assert before.items() <= files_of(lab.root).items()
    tokenise = f"import transformers; print(transformers.AutoTokenizer.from_pretrained('{MODEL}').tokenize('A cat'))"
    draw = "import graphviz, numpy, tabulate; print(graphviz.Source('digraph {a}').pipe('plain').split()[0].decode())"
    for desk in desks:
        assert desk.run(f'{OFFLINE} /opt/labrig/envs/nlp/bin/python -c "{tokenise}"', "student") == "['a', 'cat']"
        assert desk.run(f'/opt/labrig/envs/statistics/bin/python -c "{draw}"', "student") == "graph"
    assert not desks[0].succeeds(f"grep -rqs {SUDO_PASSWORD} /opt/labrig/logs /opt/labrig/jobs /var/log /tmp /home")
    assert SUDO_PASSWORD not in printed
    assert not [path for path, content in files_of(tmp_path).items() if SUDO_PASSWORD.encode() in content]
    assert "3 up to date" in lab.run("labrig", "plan", "-e", "stack=[]").stdout
    lab.run("labrig", "lock", "--check", "-e", "stack=[]")


@pytest.mark.slow
def test_a_students_script_loads_the_shared_model_by_name(lab, desks):
    lab.run("labrig", "deploy", "-y")

    script = (lab.root / "courses/nlp/similarity.py").read_bytes()
    for desk in desks:
        assert (
            desk.run(f"{OFFLINE} /opt/labrig/envs/nlp/bin/python -", "student", script)
            == "The kitten naps on the sofa."
        )
