"""A course's requirements files on a host, and what plan, status and rollback say about a change."""

import pytest

from tests.locking.helpers import changes, sha256
from tests.locking.index import serving

PYTHON = "/opt/labrig/bin/python"


@pytest.fixture
def index(tmp_path):
    with serving(tmp_path / "index") as index:
        index.publish("humanize", "4.11.0")
        for name, version in (("base", "1.0"), ("steady", "1.0")):
            index.publish(name, version)
        index.publish("app", "1.0", "base")
        yield index


def says(host, *modules):
    code = f"import {', '.join(modules)}; print({', '.join(f'{name}.says' for name in modules)})"
    return host.run(f"{PYTHON} -c '{code}'").split()


def test_a_file_with_constraints_hashes_and_a_private_index(small_site, host, index, tmp_path):
    index.publish("base", "2.0")
    index.publish("private", "9.0")  # a stranger's package of the same name
    with serving(tmp_path / "own") as own, serving(tmp_path / "links") as links:
        wheel = own.publish("private", "1.0")
        links.publish("linked", "1.0")
        small_site.env["COURSE_TOKEN"] = "s3cret-of-the-course"
        login = own.url.replace("://", "://course:${COURSE_TOKEN}@")
        options = f"--extra-index-url {login}\n-f {links.url}/linked/\n-c pins.txt\n"
        small_site.write("course/pins.txt", "base<2")
        small_site.settings(stack=[], python_index_url=index.url, python_requirements=["course/requirements.txt"])

        def ask_for(private):
            small_site.write("course/requirements.txt", f"{options}app\nlinked\nabsent; os_name == 'nt'\n{private}")

        ask_for(f"private==1.0.0 --hash=sha256:{'0' * 64}")
        assert "private==1.0 does not have a hash that python_requirements gives" in small_site.deploy(expect=1)
        ask_for("private")
        small_site.deploy()
        assert says(host, "base", "private", "linked") == ["1.0", "1.0", "1.0"]

        # The live generation has the package, and must not supply it against the hash.
        ask_for(f"private==1.0 --hash=sha256:{'0' * 64}")
        small_site.deploy(expect=1)
        ask_for(f"private==1.0 --hash=sha256:{sha256(wheel)}")
        small_site.run("labrig", "lock")
        small_site.deploy()
        small_site.run("labrig", "lock", "--check")

    assert not host.succeeds("grep -r s3cret-of-the-course /opt/labrig")
    assert not [
        file for file in small_site.root.parent.rglob("*") if file.is_file() and b"s3cret-of" in file.read_bytes()
    ]


def test_plan_status_and_rollback_name_the_packages(small_site, host, index):
    settings = {"stack": [], "python_index_url": index.url, "python_packages": ["app", "steady"]}
    small_site.settings(**settings)
    small_site.deploy()
    for name in ("base", "steady"):
        index.publish(name, "1.1")
    index.publish("tuner", "0.19.1", "base>1.0")
    small_site.settings(**settings, python_packages_extra=["tuner"], runtime_env={"COURSE": "nlp"})

    assert changes(small_site.json("plan")["ws"]) == {
        ("package", "tuner"): (None, "0.19.1"),
        ("package", "base"): ("1.0", "1.1"),
        ("variable", "COURSE"): (None, "nlp"),
    }
    printed = small_site.run("labrig", "plan").stdout
    assert "Changes in default: + tuner 0.19.1, + variable COURSE=nlp, base 1.0 -> 1.1" in printed
    small_site.run("labrig", "lock", "--check", expect=3)

    small_site.deploy()

    assert says(host, "tuner", "base", "steady") == ["0.19.1", "1.1", "1.0"]
    assert small_site.json("plan")["ws"]["changes"] == []
    small_site.run("labrig", "lock", "--check")
    assert "app 1.0, steady 1.0, tuner 0.19.1" in small_site.run("labrig", "status").stdout
    printed = small_site.run("labrig", "rollback", "--dry").stdout
    assert "- tuner 0.19.1, - variable COURSE=nlp, base 1.1 -> 1.0" in printed


def test_an_edited_requirements_file_ends_a_hold(small_site, host, index):
    small_site.settings(stack=[], python_index_url=index.url, python_requirements=["requirements.txt"])
    for lines in ("steady", "steady\napp"):
        small_site.write("requirements.txt", lines)
        small_site.deploy()
    small_site.run("labrig", "rollback", "-y")
    assert small_site.json("plan", expect=3)["ws"]["status"] == "held"

    small_site.write("requirements.txt", "base")

    assert changes(small_site.json("plan")["ws"]) == {
        ("package", "base"): (None, "1.0"),
        ("package", "steady"): ("1.0", None),
    }
