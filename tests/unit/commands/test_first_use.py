"""What a new user meets first: the version, the files of a new site, and completion in shells and editors."""

import json
import re
import shutil
import subprocess
from importlib.metadata import version

import pytest
import yaml
from jsonschema import Draft7Validator

from labrig.site.scaffold import write_site
from labrig.site.site import Site
from tests.sites import REPOSITORY, SCRIPTS, SiteFolder


def test_version(folder):
    assert folder.run("labrig", "--version").stdout == f"labrig {version('labrig')}\n"


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("labrig ro", "rollback"),
        ("labrig lock --up", "--upgrade"),
        ("labrig catalogue c", "check"),
        ("labrig bench a", "attention"),
        ("labrig install --x", ""),
    ],
)
def test_bash_completes_commands_and_options(words, offered, tmp_path):
    script = f"""eval "$(labrig completion bash)"; COMP_WORDS=({words}); COMP_CWORD={words.count(" ")}
        $(complete -p labrig | awk '{{ print $(NF - 1) }}') labrig; echo "${{COMPREPLY[@]}}"
    """
    environment = {"PATH": f"{SCRIPTS}:/usr/bin:/bin"}
    done = subprocess.run(["bash", "-c", script], env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == (offered, "")


@pytest.mark.parametrize("name", ["group_vars/all.yml", "labrig.site.yml"])
def test_every_example_in_a_new_site_works_once_uncommented(name, tmp_path):
    site = SiteFolder(tmp_path / "lab")
    site.write("requirements.txt", "six")
    if name == "labrig.site.yml":
        site.write("hosts.ini", "localhost")
        site.write("ansible.cfg", "[defaults]\ninventory = hosts.ini")
    write_site(site.root)
    modeline, *lines = (site.root / name).read_text().splitlines()
    assert len(lines) < 36
    assert ((site.root / name).parent / modeline.partition("$schema=")[2]).is_file()

    site.write(name, re.sub(r"(?m)^# ", "", "\n".join(lines)))

    site.run("labrig", "check", "--strict")
    assert len(Site(site.root).settings("localhost").origins) == sum(bool(re.match(r"# \w", line)) for line in lines)


def test_the_schema_offers_every_setting_and_refuses_no_example(folder):
    schema = json.loads((folder.root / "labrig.schema.json").read_text())
    Draft7Validator.check_schema(schema)
    assert schema["properties"]["labrig_reboot"] == schema["properties"]["reboot"]
    assert "when-idle" in schema["definitions"]["reboot"]["examples"]
    assert "comfyui" in schema["definitions"]["stack"]["items"]["examples"]
    assert "reboot" not in schema["definitions"]["environments"]["additionalProperties"]["properties"]

    as_written = [path.read_text() for path in REPOSITORY.glob("examples/*/group_vars/*.yml")]
    for text in (
        *as_written,
        "python_version: 3.12\nreboot: no\nstack: torch\noffline: '{{ x }}'\nenvironments: {a: }",
    ):
        Draft7Validator(schema).validate(yaml.safe_load(text))


def test_init_updates_its_own_schema_and_no_other(folder):
    schema = folder.root / "labrig.schema.json"
    shutil.copytree(REPOSITORY / "examples/own-task", folder.root, dirs_exist_ok=True)

    assert re.findall("Wrote (.*)", folder.run("labrig", "init", ".").stdout) == [schema.name]
    assert "labrig_faiss_index" in json.loads(schema.read_text())["properties"]

    schema.write_text("{}")
    folder.run("labrig", "init", ".")
    assert schema.read_text() == "{}"


def test_a_misspelt_setting_is_not_taken_for_another_tools_variable(folder):
    folder.settings(stack_extr=["ollama"], reboot="sometimes")
    output = folder.run("labrig", "check", expect=2).stderr
    assert "reboot: expected" in output
    assert "prefix_only" not in output


def test_commands_say_what_is_missing(folder):
    assert "error: HOST: 'ws9' matches no host" in folder.run("labrig", "logs", "ws9", expect=2).stderr
    assert "No deploy has been recorded" in folder.run("labrig", "report", "--list").stderr
