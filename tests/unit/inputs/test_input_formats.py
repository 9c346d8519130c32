"""Input in the forms that people save gives the same plan as the clean files, or a message that names the cause."""

import codecs
import json
from pathlib import Path

import pytest
import yaml

from labrig.apply.described import plan_described
from labrig.errors import InputError
from labrig.output.documents import plan_of
from labrig.site.site import Site
from tests.sites import SiteFolder

CASES = yaml.safe_load((Path(__file__).parents[1] / "spellings.yml").read_text())
CLEAN = {
    "inventory/hosts.yml": "lab:\n  vars:\n    owner: René\n",
    "inventory/hosts.ini": "[lab]\nws ansible_port=2222\n[lab:vars]\nansible_user=admin\n",
    "group_vars/all.yml": "stack:\n- torch\n- flash-attn\n- llama.cpp\n",
    "group_vars/ada.yml": "python_version: '3.10'\ndriver_hold: false\n",
    "group_vars/nvidia.yml": "wheelhouse: wheels/cuda\n",
    "ws.yml": "os: ubuntu-24.04\npci: ['8086:9a70', '10de:2684']\ndriver: '580.95.05'\n",
    "labrig.lock": "format: 1\npins:\n- name: python\n"
    "  asked: {system: linux, targets: [sm_89], python_version: '3.10'}\n"
    "  chosen: {version: '3.10', system: ubuntu-24.04}\n",
    "wheels/cuda/README": "",
}
WAYS_TO_SAVE = {
    "with a mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "PowerShell's >": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16, big end first": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "trailing tabs": lambda text: text.replace("\n", "\t\n").encode(),
    "no last line break": lambda text: text.rstrip().encode(),
}


def load_site(folder, files, save=str.encode):
    for name, text in (CLEAN | files).items():
        folder.write(name, "").write_bytes(save(text))
    site = Site(folder.root)
    site.check(site.select([]))
    return site


def planned(site):
    return plan_of(plan_described(site, site.root / "ws.yml")), site.lock.pins


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    site = load_site(SiteFolder.new(tmp_path_factory.mktemp("clean") / "site"), {})
    assert planned(site)[0]["components"]["python"]["version"] == "3.10"
    return planned(site), site.inventory.ansible_listing(["ws"])


def cases_with(key):
    return [name for name, case in CASES.items() if case.keys() == {"files", *filter(None, [key])}]


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_every_input_file_is_read_with_any_bom_line_ending_and_trailing_space(folder, clean, way):
    site = load_site(folder, {}, WAYS_TO_SAVE[way])
    assert (planned(site), site.inventory.ansible_listing(["ws"])) == clean


def test_another_code_page_is_refused_at_its_line(folder):
    with pytest.raises(InputError, match=r"inventory/hosts\.yml:3: expected UTF-8 text"):
        load_site(folder, {}, lambda text: text.encode("cp1252"))


@pytest.mark.parametrize("name", cases_with(None))
def test_an_equivalent_spelling_gives_the_same_plan(folder, clean, name):
    site = load_site(folder, CASES[name]["files"])
    assert planned(site) == clean[0]
    assert (list(site.inventory.hosts), site.warnings, site.near_misses) == (["ws"], {}, {})


@pytest.mark.parametrize("name", cases_with("says"))
def test_a_refusal_names_the_cause(folder, name):
    with pytest.raises(InputError) as caught:
        planned(load_site(folder, CASES[name]["files"]))
    assert CASES[name]["says"] in str(caught.value)


@pytest.mark.parametrize("name", cases_with("warns"))
def test_input_that_is_probably_misread_gets_a_warning(folder, name):
    ((message, fails_strict),) = load_site(folder, CASES[name]["files"]).warnings.items()
    assert CASES[name]["warns"] in message
    assert fails_strict


def test_a_variables_file_with_a_misspelt_host_or_group_name_gets_a_warning(folder):
    files = ("group_vars/labs.yml", "host_vars/pc01.yml", "host_vars/pc10.yml", "host_vars/10.0.0.2.yml")
    site = load_site(folder, dict.fromkeys(files, "") | {"inventory/more.ini": "pc1.lab.example\n10.0.0.1"})
    assert [(Path(message).name, fails_strict) for message, fails_strict in site.warnings.items()] == [
        ("labs.yml: not read; did you mean lab.yml?", False),
        ("pc01.yml: not read; did you mean pc1.lab.example.yml?", False),
    ]


@pytest.mark.parametrize(
    ("variable", "expected"),
    [
        ("ansible_usr=admin", "ansible_usr is not read; did you mean ansible_user?"),
        ("ansible_prot=22", "did you mean ansible_port?"),
        ("ansilbe_host=10.0.0.1", "did you mean ansible_host?"),
        ("ansible_become_passsword=word", "did you mean ansible_become_password?"),
        ("ansible_ssh_private_key_file=keys/lab", "keys/lab does not exist on the controller"),
    ],
)
def test_a_misspelt_connection_variable_or_missing_key_file_gets_a_warning(folder, variable, expected):
    ((message, fails_strict),) = load_site(folder, {"inventory/hosts.ini": f"ws {variable}"}).warnings.items()
    assert message.endswith(expected)
    assert not fails_strict


def test_ansibles_other_connection_variables_get_no_warning(folder):
    names = ("ssh_executable", "become_exe", "su_user", "su_pass", "winrm_port", "scp_extra_args", "python_interpreter")
    line = " ".join(f"ansible_{name}=x" for name in names)
    assert not load_site(folder, {"inventory/hosts.ini": f"ws {line}"}).warnings


def test_a_key_given_twice_is_an_error_only_when_strict(folder):
    folder.write("group_vars/all.yml", "offline: yes\noffline: no")
    assert "warning: group_vars/all.yml:2: offline is given twice" in folder.run("labrig", "check").stderr
    assert "error: group_vars/all.yml:2: offline is" in folder.run("labrig", "check", "--strict", expect=2).stderr


def test_variables_for_other_tools_pass_the_strict_check(folder):
    (folder.root / "inventory/hosts.yml").unlink()
    folder.write("inventory/cmdb", "#!/bin/sh\necho '{}'").chmod(0o755)
    folder.write("inventory/hosts.ini", "ws share=\\\\files\\home keys=\"{b'a': 1j}\"\n[all:vars]\nmotd=hello # there")
    folder.write(
        "group_vars/all.yml",
        r"""
        ansible_python_interpreter: /usr/bin/python3
        ansible_ssh_private_key_file: "{{ inventory_dir }}/../keys/{{ inventory_hostname }}"
        nginx_sites: [{name: "{{ item | mandatory }}", root: "D:\temp"}]
        backup_host: "{{ hostvars[groups['db'] | first].ansible_host }}"
        loop: "{{ loop }} {{ 9 ** 9 ** 9 }}"
        db_password: !vault "$ANSIBLE_VAULT;1.1;AES256"
        bucket: !Ref {name: logs}
        odd: [!!bool perhaps, !!timestamp soon, !!int "", 2026-02-30, =, <<, {2026-01-01: day, !!binary aGk=: bytes}]
        """,
    )
    folder.write("keys/ws", "")

    checked = json.loads(folder.run("labrig", "check", "--strict", "--json").stdout)

    assert (checked["hosts"], checked["warnings"]) == (["ws"], [])
    listed = json.loads(folder.run("labrig", "inventory", "--list").stdout)["_meta"]["hostvars"]["ws"]
    assert listed["loop"] == "{{ loop }} {{ 9 ** 9 ** 9 }}"
    assert Site(folder.root).connection("ws").pyinfra_data["ssh_key"] == str(folder.root / "inventory/../keys/ws")
