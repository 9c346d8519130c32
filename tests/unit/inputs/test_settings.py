import codecs

import pytest
from jsonschema import Draft202012Validator

from labrig.errors import InputError
from labrig.site.site import Site

LAB = "[lab]\nws\n[nvidia]\nlisted\n"


@pytest.fixture
def read(folder):
    def read(text="", *data, host="localhost", detected=()):
        folder.write("group_vars/all.yml", text)
        site = Site(folder.root, data=data)
        site.check([host])
        return site.settings(host, detected)

    return read


def test_the_schema_is_valid_and_accepts_its_defaults(folder):
    schema = Site(folder.root).schema
    Draft202012Validator.check_schema(schema)
    Draft202012Validator(schema).validate({name: rule["default"] for name, rule in schema["properties"].items()})


def test_every_default_can_be_written_out(folder):
    defaults = Site(folder.root).settings("localhost").values
    rules = Site(folder.root).schema["properties"]
    folder.settings(**{name: rule["default"] for name, rule in rules.items() if not rule.get("x-reserved")})
    settings = Site(folder.root).settings("localhost")
    assert settings.values == defaults
    assert "llama_cpp_backend" in settings.origins


@pytest.mark.parametrize(
    ("text", "data", "name", "value"),
    [
        ("python_version: 3.10", [], "python_version", "3.10"),
        ("", ["python_version=3.10"], "python_version", "3.10"),
        ("wanted: 3.10\npython_version: '{{ wanted }}'", [], "python_version", "3.10"),
        ("llama_cpp_ref: 0755", [], "llama_cpp_ref", "0755"),
        (
            "runtime_env: {A: TRUE, B: 1.10, C: no, ON: ''}",
            [],
            "runtime_env",
            {"A": "TRUE", "B": "1.10", "C": "no", "ON": ""},
        ),
        ("llama_cpp_options: {A: OFF, B: null}", [], "llama_cpp_options", {"A": "OFF", "B": None}),
        ("", ["llama_cpp_options={A: ON}"], "llama_cpp_options", {"A": "ON"}),
        ("", ["stack=torch, llama.cpp"], "stack", ["torch", "llama.cpp"]),
        ("", ["stack=[]"], "stack", []),
        ("python_packages: numpy>=2,<3", [], "python_packages", ["numpy>=2,<3"]),
        ("runtime_env:\n  # A: b", [], "runtime_env", {}),
        ("a: [torch, torch]\nstack: '{{ a | unique }}'", [], "stack", ["torch"]),
        ("gpu_devices: [01:00.0]", [], "gpu_devices", ["01:00.0"]),
        ("offline: yes", ["offline=false"], "offline", False),
        ("labrig_offline: yes\noffline: no", [], "offline", True),
        ("labrig_offline: yes", ["offline=no"], "offline", False),
        ("labrig_prefix_only: true\nstack: lamp", [], "stack", "auto"),
        ("base: [torch]\nstack: \"{{ base + ['triton'] }}\"", [], "stack", ["torch", "triton"]),
        ("n: 2\nkeep_generations: '{{ n + 1 }}'", [], "keep_generations", 3),
        (
            "far: no\ninstall_root: \"/{{ 'a' if far else 'b' }}/{{ inventory_hostname }}\"",
            [],
            "install_root",
            "/b/localhost",
        ),
        ("llama_cpp_ref: \"{{ unset | default('main') }}\"", [], "llama_cpp_ref", "main"),
        ("runtime_env: {A: !unsafe '{{ a }}'}", [], "runtime_env", {"A": "{{ a }}"}),
        ("other: '{{ broken'\nsecret: !vault x\nodd: !custom y", [], "stack", "auto"),
    ],
)
def test_values_are_read_as_typed(read, text, data, name, value):
    assert read(text, *data)[name] == value


def test_ini_values_are_read_as_typed(folder, read):
    folder.write("inventory/more.ini", "ws python_version=3.10 runtime_env=\"{'A': 1.10}\" stack=torch,triton")
    settings = read(host="ws")
    assert (settings["python_version"], settings["runtime_env"], settings["stack"]) == (
        "3.10",
        {"A": "1.10"},
        ["torch", "triton"],
    )


@pytest.mark.parametrize(("bom", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")])
def test_files_with_a_byte_order_mark_and_crlf_are_read(folder, bom, encoding):
    (folder.root / "group_vars/all.yml").write_bytes(bom + "runtime_env:\r\n  A: é\r\n".encode(encoding))
    assert Site(folder.root).settings("localhost")["runtime_env"] == {"A": "é"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\noffline: maybe", "group_vars/all.yml:2: offline: expected true or false, found 'maybe'"),
        ("stack:\n- torch\n- llamacpp", "all.yml:3: stack: expected one of .* did you mean llama.cpp"),
        ("keep_generations: 0", "all.yml:1: keep_generations: expected a whole number from 1"),
        ("python_version:", "all.yml:1: python_version: expected auto or a version such as 3.12, found nothing"),
        ("install_root: labrig", "expected auto or an absolute path"),
        ("runtime_env:\n  A: b\n  'x; y': z", "all.yml:3: runtime_env: expected the name of an environment variable"),
        ("environments:\n  old:\n    torch_verison: 2.8", "all.yml:3: environments.old: .* did you mean torch_version"),
        ("environments:\n  old:\n    python_version: two", "all.yml:3: environments.old.python_version: expected"),
        ("environments: {../up: {}}", "expected a name of letters"),
        ("environments: {old: {install_root: /x}}", "expected a setting that an environment can override"),
        ("python_packages: ['--index-url=x']", "all.yml:1: python_packages: expected a requirement"),
        ("wheelhouse: nowhere", "all.yml:1: wheelhouse: expected a path on the controller"),
        ("torch_version: existing", "all.yml:1: torch_version: `existing` expects python_path"),
        ("build_hosts: [nobody]", "build_hosts: 'nobody' matches no host"),
        ("torch_patches: [a.diff]", "torch_patches: expected nothing"),
        ("ansible_user: 'admin  # checked'", "expected a name with no comment after it"),
        ("wheelhouse: deploy.py", "expected a folder"),
        ("ansible_port: ssh", "all.yml:1: ansible_port: expected a whole number from 1 to 65535"),
        ("ansible_become_method: su", "ansible_become_method: expected sudo"),
        ("stack: '{{ missing }}'", "all.yml:1: stack: cannot render .* 'missing' is undefined"),
        ("a: '{{ stack }}'\nstack: '{{ a }}'", "cycle: stack -> a -> stack"),
        ("llama_cpp_ref: \"{{ ''.__class__.__mro__ }}\"", "unsafe"),
        ("llama_cpp_ref: \"{{ lookup('pipe', 'id') }}\"", r"only lookup\('env'"),
        ("llama_cpp_ref: !vault x", "no password was given"),
        ("stack: {{ a }}", "all.yml:1: expected a name; put quotes"),
        ("a: 1\n b: 2", "all.yml:2: not valid YAML"),
        ("a: &a [*a]", "refers to itself"),
        ("- torch", "all.yml:1: expected the file to hold `name: value` entries"),
    ],
)
def test_an_invalid_setting_is_located_and_explained(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ini", "ok\nws[3:1]", "a.ini:2: .* the range is empty"),
        ("a.ini", "ws[01:100]", "same width"),
        ("a.ini", "ws[0:99999999]", "at most 100,000 hosts"),
        ("a.ini", "ws[1-3]", "expected a range such as"),
        ("a.ini", "ws port", "a.ini:1: expected name=value"),
        ("a.ini", "[a:var]", r"a.ini:1: expected \[group\]"),
        ("a.ini", "[a:children]\nb", r"a.ini:2: b: expected a \[b\]"),
        ("a.ini", "[a:children]\nb\n[b:children]\na", "a.ini:4: .* cycle"),
        ("a.yml", "lab:\n  host:\n    ws:", "a.yml:2: host: expected hosts, vars or children"),
        ("a.yml", "lab:\n  hosts:\n  - ws", "a.yml:2: expected the hosts of lab to hold"),
    ],
)
def test_a_bad_inventory_is_located_and_explained(folder, name, text, message):
    folder.write(f"inventory/{name}", text)
    with pytest.raises(InputError, match=message):
        Site(folder.root)


def test_every_error_is_reported_even_in_a_file_that_no_host_uses_yet(folder, read):
    folder.write("group_vars/rdna2.yml", "llama_cpp_backend: metal")
    with pytest.raises(InputError) as caught:
        read("offline: 7")
    assert len(caught.value.messages) == 2


def test_detected_groups_rank_between_all_and_the_inventorys_groups(folder, read):
    folder.write("inventory/lab.ini", LAB + "[lab:vars]\nllama_cpp_ref=lab")
    folder.write("group_vars/linux.yml", "{torch_version: 2.8, python_version: 3.11}")
    folder.write(
        "group_vars/nvidia.yml", "{torch_version: 2.9, llama_cpp_ref: nvidia, gpu_arch: sm_86, ansible_user: nv}"
    )
    folder.write("group_vars/ada.yml", "torch_version: 2.10")

    settings = read("python_version: 3.12", host="ws", detected=["linux", "nvidia", "ada"])

    assert [settings[name] for name in ("python_version", "torch_version", "llama_cpp_ref")] == ["3.11", "2.10", "lab"]
    assert settings["gpu_arch"] == "auto"
    site = Site(folder.root)
    assert site.settings("listed")["gpu_arch"] == ["sm_86"]
    assert (site.connection("listed").pyinfra_data, site.connection("ws").pyinfra_data) == ({"ssh_user": "nv"}, {})


def test_the_command_line_overrides_an_environments_settings(read):
    settings = read("environments: {old: {torch_version: 2.8, python_version: 3.11}}", "torch_version=2.9")
    old = settings.environments()["old"]
    assert (old["torch_version"], old["python_version"]) == ("2.9", "3.11")


def test_ansibles_connection_variables_become_pyinfra_data(folder, monkeypatch):
    monkeypatch.setenv("SECRET", "0755")
    folder.write(
        "host_vars/localhost.yml",
        """
        ansible_connection: ssh
        ansible_ssh_host: "{{ inventory_hostname }}.example"
        ansible_port: "2222"
        ansible_private_key_file: keys/lab
        ansible_become: yes
        ansible_become_pass: "{{ lookup('env', 'SECRET') }}"
        ansible_ssh_common_args: -o StrictHostKeyChecking=no -J gate -X
        """,
    )
    site = Site(folder.root)
    connection = site.connection("localhost")

    assert not connection.local
    assert connection.pyinfra_data == {
        "ssh_hostname": "localhost.example",
        "ssh_port": 2222,
        "ssh_key": str(folder.root / "keys/lab"),
        "ssh_strict_host_key_checking": "no",
        "labrig_ssh_options": [("proxyjump", "gate")],
        "_sudo": True,
        "_sudo_password": "0755",
    }
    assert "ignores the SSH argument `-X`" in next(iter(site.warnings))


@pytest.mark.parametrize(
    ("limits", "hosts"),
    [(["lab"], ["ws"]), (["listed,ws"], ["ws", "listed"]), (["l*t*", "ws"], ["localhost", "ws", "listed"])],
)
def test_a_limit_selects_hosts_in_inventory_order(folder, limits, hosts):
    folder.write("inventory/lab.ini", LAB)
    assert Site(folder.root).select(limits) == hosts
