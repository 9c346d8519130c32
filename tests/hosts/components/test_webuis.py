"""The WebUIs, as small repositories of their shape."""

import json
import re
import shutil

import pytest

from proofs.web import LOOPBACK, ask
from tests.hosts.applications import stub_opencv_libraries, torch_index
from tests.hosts.applications.webui_user import running, use
from tests.hosts.applications.webuis import webui_settings
from tests.hosts.helpers import NO_NETWORK

RESTART_ONCE = """
import os
from modules import restart

print("restarted:", has_restarted := "SD_WEBUI_RESTARTING" in os.environ)
if not has_restarted:
    restart.restart_program()
"""


@pytest.fixture
def host(boot):
    return stub_opencv_libraries(boot())


@pytest.fixture
def settings_for(site, host, served):
    torch_index(served[0], "2.14.1", "2.7.1", "2.9.1")
    site.hosts(ws=host.variables())
    return lambda *names: webui_settings(site, *names) | {"stack": list(names), "torch_index_url": served[1]}


def state(host, name):
    host.run(f"/opt/labrig/bin/{name} --dump-sysinfo", "student")
    return json.loads(host.run(f"cat labrig-data/{name}/sysinfo.json", "student"))


@pytest.mark.slow
def test_each_webui_gets_a_separate_torch_and_installs_offline_from_a_bundle(site, host, served, settings_for):
    folder, url = served
    settings = settings_for("automatic1111", "forge")
    shutil.make_archive(folder / "forge", "zip", site.root, "forge")
    settings |= {"stack_extra": ["torch"], "forge_args": ["--api"], "forge_source": f"{url}/forge.zip"}
    site.settings(**settings)
    site.run("labrig", "bundle", "wheels", expect=3)  # some packages have no wheel, and the host builds those
    shutil.rmtree(folder)
    host.run(f"{NO_NETWORK}; mkdir -p /opt/labrig/models/diffusion/checkpoints")
    site.settings(**settings, offline=True, wheelhouse="wheels")

    assert "skipping the patch" not in site.deploy()

    assert host.run("/opt/labrig/bin/python -c 'import torch; print(torch.__version__)'") == "2.14.1+cpu"
    first, second = state(host, "automatic1111"), state(host, "forge")
    assert (first["torch"], first["use_cpu"], first["api"]) == ("2.7.1+cpu", ["all"], False)
    assert first["loads_pickles"]
    assert (second["always_cpu"], second["api"]) == (True, True)
    assert second["data_dir"] == "/home/student/labrig-data/forge"
    assert second["uploads"] == "/home/student/labrig-data/forge/tmp"
    assert all(path.startswith("/home/student/labrig-data/forge/tmp/") for path in second["written_later"])
    assert (second["ckpt_dir"], second["lora_dir"]) == ("/opt/labrig/models/diffusion/checkpoints", None)
    assert site.json("verify")["ws"]["status"] == "ok"


def test_users_make_pictures_and_install_extensions_that_outlast_an_update(site, host, settings_for, tmp_path):
    settings = settings_for("forge", "reforge")
    site.settings(**settings)
    assert "skipping the patch" not in site.deploy()

    data = use(host, "forge", "student", tmp_path)
    use(host, "forge", "careful", tmp_path)
    presets = use(host, "reforge", "student", tmp_path) + "/controlnet_presets"

    assert host.succeeds(f"test -d {presets} && test -f {data}/styles_integrated.csv")
    host.run(f"echo mine >{data}/styles_integrated.csv", "student")
    site.settings(**settings, forge_args=["--no-half"])
    site.deploy()
    with running(host, "forge", "student", "--skip-install") as port:
        assert ask(LOOPBACK, port, "/internal/sysinfo")["no_half"]
        assert ask(LOOPBACK, port, "/greeting") == {"text": "hello student", "has_restarted": False}
        assert ask(LOOPBACK, port, "/install-space") == [f"{data}/forge_spaces/example"] * 2
    assert host.run(f"cat {data}/styles_integrated.csv {data}/models/installs.txt").split() == ["mine", "installed"]


@pytest.mark.slow
def test_a_webui_that_starts_but_does_not_work_fails_its_proof(site, host, settings_for):
    site.settings(**settings_for("automatic1111"))
    script = "extensions-builtin/mobile/scripts/mobile.py"
    faults = [
        (script, "", "import joblib\n", "but not mobile.*No module named 'joblib'"),
        (script, "", "print('*** Error reading a file')\n", "the application's log has an error"),
        ("modules/cmd_args.py", 'action="append"', "type=lambda _: []", "403 for /file=.*script.js"),
        ("webui.py", 'linear_gradient("L")', 'new("L", (1, 1))', "the image is blank"),
    ]
    for name, right, wrong, evidence in faults:
        file = site.root / "automatic1111" / name
        text = file.read_text()
        file.write_text(text.replace(right, wrong, 1))
        assert re.search(evidence, site.deploy(expect=1), re.DOTALL)
        file.write_text(text)

    assert not host.succeeds("ls /opt/labrig/bin/automatic1111")


@pytest.mark.slow
def test_a_webui_is_proved_and_restarts_on_windows(site, pc, served):
    torch_index(served[0], "2.7.1")
    site.hosts(pc=pc.variables())
    settings = webui_settings(site, "automatic1111") | {"stack": ["automatic1111"], "torch_index_url": served[1]}
    site.settings(**settings | {"environments": {"automatic1111": {"python_version": "3.12"}}})

    assert "skipping the patch" not in site.deploy()

    pc.cmd(r"mkdir C:\data\extensions\restart\scripts")
    pc.put("C:/data/extensions/restart/scripts/restart.py", RESTART_ONCE)
    output = pc.cmd(r"set LABRIG_APP_DATA=C:\data&& C:\labrig\bin\automatic1111 --dump-sysinfo")
    assert re.findall("restarted: .*?e", output) == ["restarted: False", "restarted: True"]
