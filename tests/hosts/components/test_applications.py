"""ComfyUI, as a small repository of its shape, and the applications' services."""

import json

import pytest

from proofs.web import ask
from tests.hosts import images
from tests.hosts.applications import HERE, comfyui_settings, repository, stub_opencv_libraries, torch_index, wheel
from tests.hosts.applications.webuis import webui_settings
from tests.hosts.helpers import write_wheel
from tests.hosts.nspawn import free_port

DATA = "labrig-data/comfyui"


@pytest.fixture
def host(boot):
    return stub_opencv_libraries(boot())


@pytest.fixture
def comfyui(site, served):
    return comfyui_settings(site, served)


def state(host, user="student"):
    return json.loads(host.run("/opt/labrig/bin/comfyui --quick-test-for-ci", user))


def torch_of(host, environment):
    return host.run(f"/opt/labrig/envs/{environment}/bin/python -c 'import torch; print(torch.__version__)'")


def test_comfyui_is_installed_upgraded_rolled_back_and_removed(site, boot, comfyui):
    host = stub_opencv_libraries(boot(f"--bind-ro={site.root / 'ComfyUI'}:/srv/ComfyUI"))
    url = f"file://{site.root}/ComfyUI"
    host.run(f"git config --system safe.directory '*'; git config --system url./srv/ComfyUI.insteadOf {url}")
    host.write("/opt/shared/checkpoints/lab.safetensors", "weights")
    site.hosts(ws=host.variables())
    comfyui |= {"comfyui_source": url, "diffusion_models_path": "/opt/shared"}
    site.settings(**comfyui, comfyui_args=["--preview-method", "a $b 'c'"])

    site.deploy()

    assert host.run("ls /opt/labrig/bin") == "comfyui"
    host.run(f"mkdir -p {DATA}/custom_nodes && echo 'import six' >{DATA}/custom_nodes/own.py", "student")
    found = state(host)
    assert (found["nodes"], found["checkpoints"]) == (["own.py", "text-node"], ["lab.safetensors"])
    assert found["preview"] == "a $b 'c'"
    assert state(host, "admin")["nodes"] == ["text-node"]
    assert not host.succeeds(f"ls /home/admin/{DATA}", "student")
    assert host.run("find /opt/labrig/bin /opt/labrig/envs /opt/labrig/generations -writable", "student") == ""
    sessions = host.sessions_of("admin")
    site.deploy()
    assert host.sessions_of("admin") == sessions + 1
    checks = {check["name"]: check for check in site.json("verify")["ws"]["checks"] if check["component"] == "comfyui"}
    assert list(checks) == [
        "start",
        "device",
        "custom_nodes/text-node",
        "attention",
        "page",
        "node list",
        "picture",
        "log",
    ]
    assert checks["page"]["message"] == "3 scripts and styles load"
    assert checks["attention"]["kernel"] == "attention_pytorch"

    # A branch that has moved changes nothing until the lock does.
    main = (HERE / "comfyui/main.py").read_text().replace('"first"', '"second"')
    requirements = (HERE / "comfyui/requirements.txt").read_text().replace("4.11.0", "4.12.0")
    repository("comfyui", site.root / "ComfyUI", {"main.py": main, "requirements.txt": requirements})
    assert site.json("plan")["ws"]["status"] == "ok"
    site.run("labrig", "lock", "--upgrade", "comfyui")
    assert "humanize: 4.12.0" in (site.root / "labrig.lock").read_text()
    site.deploy()
    found = state(host)
    assert (found["release"], found["humanize"], found["nodes"]) == ("second", "4.12.0", ["own.py", "text-node"])
    assert host.run("find /opt/labrig/generations/comfyui -name cli_args.py -printf '%n '") == "2 2", "it is shared"
    site.run("labrig", "rollback", "-y")
    assert state(host)["release"] == "first"

    site.settings(stack=[])
    assert site.json("plan")["ws"]["components"]["comfyui"]["how"] == "remove"
    site.deploy()
    assert host.run("ls /opt/labrig/bin") == ""
    assert host.run(f"cat {DATA}/output/starts.txt", "student").split() == ["started"] * 3


def test_a_users_packages_and_a_nodes_files_are_private_and_follow_an_update(site, host, served, comfyui):
    folder, url = served
    site.hosts(ws=host.variables())
    site.settings(**comfyui, keep_generations=1)
    site.deploy()
    own = write_wheel(folder, "own", {"own.py": ""}, needs=["torch", "humanize"])
    greedy = write_wheel(folder, "greedy", {"greedy.py": ""}, needs=["torch==2.7.1"])
    # This node installs what it needs in each of the ways that ComfyUI-Manager and the nodes' own scripts do.
    installer = f"""
import subprocess, sys
for pip in ([sys.executable, "-m", "pip"], [sys.executable, "-m", "uv", "pip"], ["pip"]):
    install = [*pip, "install", "--no-index", "--find-links", "{url}/torch/"]
    assert subprocess.call([*install, "{url}/{greedy.name}"], stdout=sys.stderr) != 0
    assert subprocess.call([*install, "{url}/{own.name}"], stdout=sys.stderr) == 0
"""
    host.run(f"mkdir -p {DATA}/custom_nodes; cat >{DATA}/custom_nodes/installer.py", "student", installer.encode())

    found = json.loads(host.run("/opt/labrig/bin/comfyui --enable-manager --quick-test-for-ci", "student"))

    assert (found["nodes"], found["manager"]) == (["installer.py", "text-node"], True)
    assert found["python"] == f"/home/student/{DATA}/venv/bin/python"
    where = f"{DATA}/venv/bin/python -c 'import own, torch; print(own.__file__, torch.__file__)'"
    own_file, torch_file = host.run(where, "student").split()
    assert own_file.startswith(f"/home/student/{DATA}/venv/")
    assert torch_file.startswith(host.live("python", "comfyui"))
    state(host, "admin")
    assert not host.succeeds(where, "admin")
    host.run(f"cd {DATA}; ls user/comfyui.db custom_nodes/text-node/log; rm custom_nodes/installer.py", "student")
    host.run(f"echo mine >{DATA}/custom_nodes/text-node/settings.json", "student")

    before = host.live("python", "comfyui")
    commit = repository("node", site.root / "text-node", {"web/text.js": "// second"})
    site.settings(**comfyui | {"comfyui_nodes": [{"source": "text-node", "ref": commit}]}, keep_generations=1)
    site.deploy()

    assert not host.succeeds(f"ls {before}/generation.json"), "a user's venv keeps no generation"
    assert state(host)["nodes"] == ["text-node"]
    assert host.run(where, "student").split()[1].startswith(host.live("python", "comfyui"))
    assert host.run(f"cd {DATA}/custom_nodes/text-node; cat settings.json web/text.js", "student") == "mine\n// second"

    # A first start that was cut short is finished, and a venv of the user's own making is left alone.
    host.run(f"cd {DATA}/venv; rm constraints.txt lib/*/site-packages/_labrig_personal.pth", "admin")
    assert state(host, "admin")["python"] == f"/home/admin/{DATA}/venv/bin/python"
    host.run(f"rm -r {DATA}/venv; python3 -m venv --without-pip {DATA}/venv", "admin")
    start = host.attempt("/opt/labrig/bin/comfyui --quick-test-for-ci", "admin")
    assert "that labrig did not create" in start.stderr
    assert json.loads(start.stdout)["nodes"] == ["text-node"]
    start = host.attempt("LABRIG_APP_DATA=/opt/mine /opt/labrig/bin/comfyui", "student")
    assert (start.returncode, "cannot prepare /opt/mine" in start.stderr) == (1, True)


def test_comfyuis_proof_fails_on_a_broken_page_a_bad_picture_or_an_error_in_the_log(site, host, comfyui):
    site.hosts(ws=host.variables())
    # The proof must not need the log level or the folders that the site gives its users.
    site.settings(**comfyui, comfyui_args=["--verbose", "ERROR", "--output-directory", "/srv/closed"])
    site.deploy()
    tree = f"{host.live('python', 'comfyui')}/app"

    def failure(file, old, new):
        host.run(f"cd {tree}; cp {file} /tmp/whole; sed -i 's|{old}|{new}|' {file}; ! cmp {file} /tmp/whole")
        checks = json.loads(host.attempt("labrig-env check -e comfyui comfyui --json", "student").stdout)["checks"]
        host.run(f"cp /tmp/whole {tree}/{file}")
        (failed,) = [check for check in checks if not check["passed"]]
        return f"{failed['name']}: {failed['message']}"

    assert failure("web/index.html", "page.js", "gone.js").splitlines() == [
        "page: 1 of the page's 3 scripts and styles do not load",
        "404 for /gone.js",
    ]
    assert failure("server.py", "), 64)", "), 0)") == "picture: the image is blank"
    assert failure("server.py", '"numpy"', '"other"').startswith("picture: KSampler failed: ")
    assert "[ERROR] Failed to initialize database" in failure("main.py", "create table", "make table")


def test_a_custom_node_cannot_replace_torch_or_go_live_broken(site, host, served, comfyui):
    site.hosts(ws=host.variables())
    site.settings(**comfyui)
    site.deploy()
    live = host.live("python", "comfyui")

    def deploy_with(files, expect=1, **entry):
        commit = repository("node", site.root / "text-node", files)
        site.settings(**comfyui | {"comfyui_nodes": [{"source": "text-node", "ref": commit, **entry}]})
        return site.deploy(expect=expect)

    output = deploy_with({"requirements.txt": "six\ntorch==2.7.1\n"})
    assert "site_nodes/text-node/requirements.txt asks for torch==2.7.1" in output
    other = wheel(served[0], "torch", "2.14.1+cu130")
    assert "would replace torch" in deploy_with({"requirements.txt": f"six\ntorch @ {served[1]}/{other.name}\n"})
    same_version = wheel(served[0], "torch", "2.14.1+cpu")
    assert "would replace torch" in deploy_with({"requirements.txt": f"six\n{served[1]}/{same_version.name}\n"})
    assert "No module named 'six'" in deploy_with({"requirements.txt": ""})
    assert host.live("python", "comfyui") == live

    deploy_with({"requirements.txt": "six\ntorch==2.7.1\n"}, expect=0, ignore=["torch"])
    assert host.live("python", "comfyui") != live
    assert torch_of(host, "comfyui") == "2.14.1+cpu"


def test_application_services_have_private_data_and_restart_after_an_update(site, host, comfyui):
    comfyui |= webui_settings(site, "reforge") | {"stack": ["comfyui", "reforge"]}
    comfyui |= {"comfyui_service": True, "comfyui_port": free_port()}
    comfyui |= {"reforge_service": True, "reforge_port": free_port()}
    torch_index(site.root.parent / "served", "2.9.1")
    site.hosts(ws=host.variables())
    site.settings(**comfyui)

    def served():
        return ask("127.0.0.1", comfyui["comfyui_port"], "/system_stats")

    site.deploy()

    assert served()["nodes"] == ["text-node"]
    assert ask("127.0.0.1", comfyui["reforge_port"], "/internal/ping") == {}
    assert host.run("stat -c %U /opt/labrig/data/comfyui/output/starts.txt") == "labrig-comfyui"
    assert not host.succeeds("touch /opt/labrig/data/comfyui/custom_nodes/planted.py", "student")
    host.write("/opt/labrig/data/comfyui/custom_nodes/own.py", "")
    site.settings(**comfyui | {"comfyui_nodes": []})
    site.deploy()
    assert served()["nodes"] == ["own.py"]
    assert host.run("cat /opt/labrig/data/comfyui/output/starts.txt").split() == ["started"] * 2


@pytest.mark.slow
def test_comfyui_is_installed_and_starts_on_windows(site, pc, comfyui):
    site.hosts(pc=pc.variables())
    site.settings(**comfyui, comfyui_args=["--preview-method", "é & 100%"])

    site.deploy()

    found = json.loads(pc.cmd(r"C:\labrig\bin\comfyui --quick-test-for-ci").splitlines()[-1])
    assert (found["nodes"], found["preview"]) == (["text-node"], "é & 100%")
    sessions = pc.sessions_of("admin")
    site.deploy()
    assert pc.sessions_of("admin") == sessions + 1


@pytest.mark.slow
@pytest.mark.xdist_group("stack")
def test_comfyuis_attention_proof_catches_a_wrong_result_on_the_real_torch(site, boot, comfyui):
    host = boot(images.kept_cache("stack"))  # this host gets the real packages for OpenCV too
    site.hosts(ws=host.variables())
    site.settings(**comfyui | {"torch_index_url": None})
    site.deploy()
    assert host.succeeds("test -s /usr/lib/x86_64-linux-gnu/libGL.so.1")
    attention = f"{host.live('python', 'comfyui')}/app/comfy/ldm/modules/attention.py"

    def check(expect):
        checks = site.json("verify", expect=expect)["ws"]["checks"]
        return next(result for result in checks if (result["component"], result["name"]) == ("comfyui", "attention"))

    assert 0 < check(0)["relative_error"] < 1e-5
    host.run(f"sed -i 's/attention(q, k, v)/attention(q, v, k)/' {attention}")
    assert "the relative error is" in check(1)["message"]
