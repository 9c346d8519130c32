import json

import pytest

from labrig.credentials import redact, secrets_to_hide
from labrig.errors import InputError
from labrig.inputs.lock import Lock
from labrig.plan.holds import settings_key
from labrig.shared.url_tokens import masked
from labrig.site.site import Site
from labrig.transport import processes
from tests.sites import SiteFolder
from worker import logs


@pytest.mark.parametrize("redactor", [redact, logs.redact])
@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("git+https://lab:p@ss@git.invalid/a.git@main", "git+https://git.invalid/a.git@main"),
        ("https://lab:pa/ss@files.invalid/a.whl", "https://files.invalid/a.whl"),
        ("https://token@git.invalid:8443/a@b", "https://git.invalid:8443/a@b"),
        ("http://git.invalid:8080/a.git@main", "http://git.invalid:8080/a.git@main"),
        ("`https://files.invalid/a.zip?sig=x&b=y`: gone", "`https://files.invalid/a.zip?...`: gone"),
        ("is it https://files.invalid? Ask me@lab", "is it https://files.invalid? Ask me@lab"),
    ],
)
def test_redaction_removes_only_the_secrets_from_a_url(redactor, text, shown):
    assert redactor(text) == redactor(shown) == shown


@pytest.mark.parametrize("name", ["ansible_password", "ansible_become_pass", "ansible_private_key_passphrase"])
def test_a_password_that_looks_like_a_template_is_not_quoted(tmp_path, name):
    folder = SiteFolder.new(tmp_path / "site")
    folder.hosts(ws={name: "hunter{%2"})
    with pytest.raises(InputError, match=name) as raised:
        Site(folder.root).connection("ws")
    assert "hunter" not in str(raised.value)


@pytest.mark.parametrize("command", ["yes", "cat /dev/zero >&2"])
def test_a_command_with_endless_output_is_stopped(command):
    with pytest.raises(processes.TooMuchOutput):
        processes.run_locally(command, (), lambda _: None)


@pytest.mark.parametrize(
    ("setting", "changes_key"),
    [
        ("llama_server_api_key={}", False),
        ("huggingface_token={}", False),
        ("llama_cpp_source=https://lab:{}@git.example/llama.git", False),
        ("python_packages=tool @ https://lab:{}@files.example/tool.zip", False),
        ("llama_cpp_source=https://lab:word@git.example/{}.git", True),
        ("llama_cpp_ref={}", True),
    ],
)
def test_the_world_readable_key_of_a_hold_does_not_depend_on_secrets(folder, setting, changes_key):
    folder.hosts(ws={})
    first_key, second_key = (
        settings_key(Site(folder.root, data=[setting.format(word)]).settings("ws")) for word in ("one", "other")
    )
    assert (first_key != second_key) == changes_key


@pytest.mark.parametrize(
    ("url", "is_hidden"),
    [
        ("https://files.example/Zk3mQ9vTx2LpW7ab/team/tool.zip", True),
        ("https://files.example/aB-cD_eF3gH-iJkL_mN4/team/", True),
        ("https://files.example/t/word/tool.zip", True),
        ("https://files.example/0b9c1d52-7f3e-4a61-9d20-5c8e7a14f6b3/simple", True),
        ("https://files.example/releases/v1.2.3-windows.post4/tool.zip", False),
        (f"https://files.example/archive/{'0a' * 20}/tool.zip", False),
        ("https://github.com/Zk3mQ9vTx2LpW7ab/tool.git", False),
    ],
)
def test_a_path_segment_is_masked_if_it_looks_like_a_token(url, is_hidden):
    assert (masked(url) != url, masked(masked(url))) == (is_hidden, masked(url))


def test_a_lock_with_a_token_still_matches_and_is_rewritten_without_the_token(tmp_path):
    asked = {"requirements": ["tool @ https://files.example/s3cret/tool.zip?key=s3cret"]}
    pins = [{"name": "packages", "asked": asked, "chosen": {"tool": "1.0"}}]
    (path := tmp_path / "labrig.lock").write_text(json.dumps({"format": 1, "pins": pins}))

    Lock(path).add([])

    assert "s3cret" not in path.read_text()
    assert Lock(path).chosen("packages", asked) == [{"tool": "1.0"}]
    assert Lock(path).chosen("packages", {"requirements": ["tool @ https://files.example/other/tool.zip"]}) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("inventory/a.ini", "ws ansible_password=my s3cret"),
        ("inventory/a.ini", "[lab]\nansible_password=s3cret"),
        ("inventory/a.ini", "[all:children]\nansible_password = s3cret"),
        ("inventory/a.ini", "[all:vars]\nansible_password s3cret"),
        ("inventory/a.yml", "all: {hosts: {ws: ansible_become_password=s3cret}}"),
        ("inventory/a.yml", "all: {ansible_become_password=s3cret}"),
        ("group_vars/all.yml", "huggingface_token:s3cret"),
        ("group_vars/all.yml", "ansible_become_password=s3cret"),
        ("group_vars/all.yml", "ansible_password: *s3cret"),
        ("group_vars/all.yml", "llama_server_api_key: '{{s3cret}}'"),
        ("group_vars/all.yml", "llama_server_api_key: '{% s3cret %}'"),
        ("ansible.cfg", "[defaults]\npassword s3cret"),
    ],
)
def test_a_syntax_error_does_not_quote_a_secret(folder, name, text):
    folder.write(name, text)
    with pytest.raises(InputError, match=rf"{name}:\d") as raised:
        Site(folder.root).check(["localhost"])
    assert "s3cret" not in str(raised.value)


def test_the_listing_of_an_inventory_has_no_secret(folder):
    names = ["ansible_password", "ansible_ssh_pass", "ansible_private_key_passphrase", "labrig_huggingface_token"]
    nested = {"llama_cpp_models": [{"token": "s3cret"}], "proxy_url": "http://me:s3cret@proxy.invalid"}
    folder.hosts(ws=dict.fromkeys([*names, "llama_server_api_key"], "s3cret") | nested | {"ansible_user": "admin"})
    listed = folder.run("labrig", "inventory", "--list").stdout
    assert ("s3cret" in listed, "admin" in listed) == (False, True)
    folder.hosts(ws=dict.fromkeys([*names, "ansible_become_password"], "s3cret") | {"ansible_user": "admin"})
    listed = folder.run("pyinfra", "inventory.py", "debug-inventory").stderr
    assert ("s3cret" in listed, "admin" in listed) == (False, True)


@pytest.mark.parametrize(
    "settings",
    [
        *({name: "SECRET"} for name in ("llama_server_api_key", "huggingface_token", "ansible_become_password")),
        {"llama_cpp_models": [{"repo": "a/b", "file": "c.gguf", "token": "SECRET"}]},
        {"python_index_url": "https://lab:SECRET@index.invalid/simple"},
        {"python_packages": ["a @ git+https://SECRET@git.invalid/a.git"]},
    ],
)
def test_a_secret_that_renders_as_empty_is_an_error(folder, monkeypatch, settings):
    folder.write("group_vars/all.yml", json.dumps(settings).replace("SECRET", "{{ lookup('env', 'LAB_KEY') }}"))
    with pytest.raises(InputError, match=r"empty.*set that environment variable"):
        Site(folder.root).check(["localhost"])
    monkeypatch.setenv("LAB_KEY", "s3cret")
    Site(folder.root).check(["localhost"])


def test_a_secret_can_be_optional(folder):
    folder.settings(**dict.fromkeys(["huggingface_token", "ansible_password"], "{{ lookup('env', 'UNSET') or none }}"))
    Site(folder.root).check(["localhost"])
    assert Site(folder.root).settings("localhost")["huggingface_token"] is None


@pytest.mark.parametrize(
    "settings",
    [
        {"runtime_env": {"HF_TOKEN": "s3cret"}},
        {"environments": {"course": {"runtime_env": {"WANDB_API_KEY": "s3cret"}}}},
        {"runtime_env": {"HUB": "hf_s3cret" + "x" * 28}},
        {"ollama_env": {"HTTPS_PROXY": "http://me:s3cret@proxy.invalid"}},
        {"comfyui_args": ["--database-url", "https://me:s3cret@db.invalid"]},
        {"comfyui_args": ["--hub-token=s3cret"]},
        {"comfyui_args": ["--password", "s3cret"]},
        {"llama_cpp_build_args": ["-DAPI_TOKEN:STRING=s3cret"]},
        {"runtime_env": {"DATA": "https://files.invalid/data?sig=s3cret"}},
        {"runtime_env": {"TRACKER": "{{ logins.token }}"}, "logins": {"token": "s3cret"}},
        {"llama_cpp_build_args": ["-DHF_TOKEN=s3cret"]},
        {"chocolatey_source": "https://me:s3cret@feed.invalid/api/v2"},
        {"runtime_env": {"PIP_INDEX_URL": "https://index.invalid/t/s3cret/simple"}},
        {"runtime_env": {"TRACKER": "{{ vault_tracker }}"}, "vault_tracker": "s3cret"},
        {"runtime_env": {"TRACKER": "{{ login }}"}, "login": "lab:{{ lookup('env', 'LAB_TOKEN') }}"},
        {"environments": {"course": {"runtime_env": {"TRACKER": "{{ lookup('env', 'LAB_TOKEN') }}"}}}},
    ],
)
def test_a_world_readable_setting_refuses_a_secret(folder, settings, monkeypatch):
    monkeypatch.setenv("LAB_TOKEN", "s3cret")
    folder.settings(**settings)
    with pytest.raises(InputError, match="every user of a host can read") as raised:
        Site(folder.root).check(["localhost"])
    assert "s3cret" not in str(raised.value)


def test_a_switch_or_path_with_a_secret_like_name_is_accepted(folder):
    variables = {"HF_HUB_DISABLE_IMPLICIT_TOKEN": "1", "HF_TOKEN_PATH": "/run/token", "TOKENIZERS_PARALLELISM": "false"}
    variables |= {"HF_HOME": "/data/hf_cache_for_the_whole_lab", "VAULT_ADDR": "vault", "CLOUD_CREDENTIALS": "~/a.json"}
    folder.settings(runtime_env=variables)
    assert Site(folder.root).settings("localhost")["runtime_env"] == variables


def test_a_plan_hides_build_variables_other_than_compiler_options(plan):
    given = {"GH_PAT": "s3cret", "MIRROR_LOGIN": "s3cret", "MAX_JOBS": "3", "CFLAGS": "-O1"}
    shown = plan(stack=["llama.cpp"], llama_cpp_build_env=given)["components"]["llama.cpp"]["env"]
    assert shown == given | {"GH_PAT": "...", "MIRROR_LOGIN": "..."}


def test_no_command_shows_a_secret_from_any_setting(folder):
    url = "https://lab:s3cret@files.invalid/s3cretZk3mQ9vTx2LpW7"
    rules = Site(folder.root).schema["properties"]
    settings = {name: url for name in rules if name.endswith("_url")} | {"proxy_url": "http://lab:s3cret@proxy.invalid"}
    settings |= {
        name: f"{url}/tree.zip?key=s3cret" for name in rules if name.endswith("_source") and name != "driver_source"
    }
    settings |= {name: f"{url}/setup.exe?key=s3cret" for name in rules if name.endswith("_installer")}
    settings |= {name: {"PRIVATE": "s3cret"} for name in rules if name.endswith("_build_env")}
    settings |= {name: "s3cret" for name, rule in rules.items() if rule.get("writeOnly")}
    settings |= {
        "stack_extra": ["comfyui", "ollama"],
        "python_packages": ["tool @ https://files.invalid/s3cret/tool.zip?key=s3cret"],
        "comfyui_nodes": [{"source": f"{url}/node.zip?key=s3cret"}],
        "llama_cpp_models": [{"url": f"{url}/model.gguf?key=s3cret", "token": "s3cret"}],
    }
    folder.settings(**settings)
    refusal = folder.run("labrig", "check", expect=2).stderr  # not every component takes every setting
    settings |= {name: url.rpartition("/")[0] for name in rules if name.endswith("_repository_url")}
    del settings["chocolatey_source"]
    folder.settings(**{name: value for name, value in settings.items() if f": {name}: expected" not in refusal})
    machines = {
        "nvidia": ("ubuntu-24.04", "10de:2684"),
        "amd": ("rocky-9", "1002:744c"),
        "pc": ("windows-11", "10de:2684"),
    }
    described = [
        f"--machine={folder.write(f'{name}.yml', {'os': system, 'pci': [card]})}"
        for name, (system, card) in machines.items()
    ]

    commands = (["check"], ["inventory", "--list"], ["plan", *described], ["plan", "--json", *described])
    outputs = ["".join(folder.start("labrig", *command).communicate()) for command in commands]

    assert '"components"' in outputs[-1]
    assert [line for text in [refusal, *outputs] for line in text.splitlines() if "s3cret" in line] == []


@pytest.mark.parametrize(
    "settings",
    [
        {"llama_cpp_source": "https://git.invalid/TOKEN/llama.git"},
        {"python_packages": ["tool @ git+https://git.invalid/TOKEN/tool.git"]},
        {"comfyui_nodes": [{"source": "https://git.invalid/TOKEN/node"}]},
        {"environments": {"course": {"flash_attn_source": "https://git.invalid/TOKEN/flash.git"}}},
        {"nvidia_repository_url": "https://mirror.invalid/TOKEN/cuda"},
        {"rocm_repository_url": "https://mirror.invalid/TOKEN/rocm"},
    ],
)
def test_a_url_that_git_or_a_package_manager_shows_refuses_a_token_in_its_path(folder, monkeypatch, settings):
    monkeypatch.setenv("MIRROR_TOKEN", "s3cret/s3cret+")
    for token in (
        "{{ lookup('env', 'MIRROR_TOKEN') }}",
        "{{ lookup('env', 'MIRROR_TOKEN') | urlencode }}",
        "t/s3cret",
        "s3cretZk3mQ9vTx2LpW7",
    ):
        folder.write("group_vars/all.yml", json.dumps(settings).replace("TOKEN", token))
        with pytest.raises(InputError, match="shows to every user of a host") as raised:
            Site(folder.root).check(["localhost"])
        assert "s3cret" not in str(raised.value)
    for name in (
        "deeplearning2026",
        "Ubuntu2404Mirror",
        "RHEL9x86Cuda12",
        "Qwen3VL30BA3BInstruct",
        "0b9c1d52-7f3e-4a61-9d20-5c8e7a14f6b3",
    ):
        folder.write("group_vars/all.yml", json.dumps(settings).replace("TOKEN", name))
        Site(folder.root).check(["localhost"])


def test_a_plain_word_in_a_path_is_a_token_if_it_comes_from_a_secret(folder):
    url = "https://files.invalid/sesame/llama.zip"
    pins = [{"name": "source", "asked": {"location": url}, "chosen": {"sha256": "0" * 64}}]
    path = folder.write("labrig.lock", json.dumps({"format": 1, "pins": pins}))
    folder.settings(llama_cpp_source=url.replace("sesame", "{{ files_token }}"), files_token="sesame")
    site = Site(folder.root)
    site.check(["localhost"])

    site.lock.add([])

    assert "sesame" not in path.read_text() + redact(url)
    assert site.lock.chosen("source", {"location": url}) == [{"sha256": "0" * 64}]


def test_a_host_receives_only_its_own_secrets_to_redact(folder):
    def settings(word):
        index = f"https://lab:{word}-pass%2Fword@index.invalid/t/{word}-token/simple"
        variables = {"PRIVATE": f"{word}-value", "GPU": "cuda", "PYTORCH_ROCM_ARCH": "gfx1030;gfx1100"}
        return {"python_index_url": index, "llama_cpp_build_env": variables}

    folder.hosts(first=settings("first"), second=settings("second"))
    Site(folder.root).check(["first", "second"])

    assert dict(secrets_to_hide({"nested": [settings("first")]})) == {
        "index.invalid/t/first-token": "index.invalid/t/...",
        "/first-token": "/...",
        **dict.fromkeys(["first-pass%2Fword", "first-pass/word", "first-value"], "..."),
    }


def test_ordinary_values_beside_secrets_are_accepted(folder):
    source = "https://{{ vault_user }}:{{ vault_token }}@git.invalid/ci/llama.git"
    arguments = [
        "--auth=none",
        "--eos-token",
        "</s>",
        "--max-token",
        "50000",
        "--use-token",
        "--api-key-file",
        "/etc/k",
    ]
    course = {"llama_cpp_source": source, "runtime_env": {"PROJECT": "science"}, "comfyui_args": arguments}
    course["llama_cpp_build_args"] = ["-DAUTH=openssl", "-DREPO=https://lab@dev.azure.invalid/lab/tool"]
    folder.settings(vault_user="ci", vault_token="s3cret", environments={"course": course})
    Site(folder.root).check(["localhost"])


def test_a_secret_among_a_compilers_arguments_is_in_no_plan_or_log(plan):
    given = {"CMAKE_ARGS": "-DFAST=ON -DHUB_TOKEN=s3cret-argument"}
    assert plan(stack=["llama.cpp"], llama_cpp_build_env=given)["components"]["llama.cpp"]["env"] == {
        "CMAKE_ARGS": "..."
    }
    assert ("s3cret-argument", "...") in secrets_to_hide(given)


@pytest.mark.parametrize("start", ["https://files.invalid:8443", "files.invalid:8443", "files.invalid", "GET "])
def test_a_token_is_hidden_however_a_program_names_its_server(folder, start):
    folder.settings(llama_cpp_source="https://files.invalid:8443/Qp7xN2vK9mTa4ZrB/llama.zip")
    Site(folder.root).check(["localhost"])
    assert redact(f"{start}/Qp7xN2vK9mTa4ZrB/llama.zip: not found") == f"{start}/.../llama.zip: not found"
