"""Models on real hosts, from a hub on loopback."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml

from labrig.fetch.archives import Chunk
from tests.hub import REPO, Hub, model, sha256
from tests.locking.proxy import PASSWORD, behind, proxying

TOKEN = "hf_token123"
MODELS = "/opt/labrig/models"
SPLIT = {f"q4/big-0000{number}-of-00003.gguf": model(f"part {number}") for number in (1, 2, 3)}


@pytest.fixture
def hub():
    with Hub(TOKEN) as hub:
        hub.commit({"one.gguf": model("one"), **SPLIT})
        yield hub


@pytest.fixture
def declare(site, hub):
    shutil.copytree(Path(__file__).parents[1] / "model_user", site.root, dirs_exist_ok=True)

    def declare(*models, **more):
        hubs = {"huggingface_url": hub.url, "huggingface_token": TOKEN}
        site.settings(**{"stack": ["model-user"], "llama_cpp_models": list(models), **hubs, **more})

    return declare


def hashes(host):
    lines = host.run(f"cd {MODELS} && sha256sum *", "student").splitlines()
    return {name: digest for digest, name in map(str.split, lines)}


def seen_by_the_task(site, name):
    return json.loads(site.json("plan")[name]["components"]["model-user"]["why"])


def test_a_host_fetches_locks_and_keeps_models(site, host, hub, declare):
    site.hosts(ws=host.variables())
    (site.root / "own.gguf").write_bytes(model("own"))
    first = hub.commits["main"]
    hub.cuts = [30_000]
    split = {"repo": REPO, "file": next(iter(SPLIT))}
    declare(split, {"url": f"{hub.store}/plain/one.gguf?key=query123", "name": "plain"}, "own.gguf")

    output = site.deploy()

    wanted = {name.removeprefix("q4/"): sha256(content) for name, content in SPLIT.items()}
    wanted |= {"plain.gguf": sha256(model("one")), "own.gguf": sha256(model("own"))}
    assert hashes(host) == wanted
    assert hub.transfers() == [None, "bytes=30000-", None, None, None]
    assert {request.authorization for request in hub.requests if request.server == "store"} == {None}
    assert seen_by_the_task(site, "ws")["big"] == [f"{MODELS}/big-00001-of-00003.gguf", 1, {"architecture": "llama"}]
    written = "".join(path.read_text("latin-1") for path in site.root.glob(".labrig/**/*.*"))
    for secret in (TOKEN, "query123"):
        assert secret not in output + written + (site.root / "labrig.lock").read_text()
        assert not host.succeeds(
            f"grep -r {secret} /opt/labrig || journalctl --output cat | grep -v grep | grep {secret}"
        )

    sessions, requests = host.sessions_of("admin"), len(hub.requests)
    site.deploy()
    assert (host.sessions_of("admin"), len(hub.requests)) == (sessions + 1, requests)

    # The branch moves on, and a part is lost: the host gets the locked bytes of that part alone.
    hub.commit(dict.fromkeys(first, model("newer")))
    host.run(f"rm {MODELS}/big-00002-of-00003.gguf")
    hub.requests.clear()
    declare(split)
    site.deploy()
    assert hashes(host) == wanted
    assert hub.transfers() == [None]


def test_a_model_for_two_hosts_is_downloaded_once_and_an_interrupted_upload_resumes(site, boot, hub, declare):
    hosts = {"one": boot(), "two": boot(f"--tmpfs={MODELS}:size=100m")}
    site.hosts(**{name: host.variables() for name, host in hosts.items()})
    content = model("large", kilobytes=(Chunk.BYTES >> 10) + 100)
    hub.commit({"large.gguf": content})
    declare({"repo": REPO, "file": "large.gguf"}, llama_cpp_models_via="controller", rollout_canary="none")

    assert f"and {MODELS} has 100 MB free" in site.deploy(expect=1)
    assert hashes(hosts["one"]) == {"large.gguf": sha256(content)}
    (pin,) = (pin for pin in yaml.safe_load((site.root / "labrig.lock").read_text())["pins"] if pin["name"] == "source")
    assert pin["chosen"]["sha256"] == [sha256(content)]

    # As if an earlier delivery had been cut off.
    hosts["two"].run(
        f"mount -o remount,size=500m {MODELS}; cat >>$(echo {MODELS}/.unfinished/*)", stdin=content[: 100 << 20]
    )
    output = site.deploy()
    assert "sending the file, 100 of 128 MB" in output
    assert "sending the file, 0 of" not in output
    assert hashes(hosts["two"]) == {"large.gguf": sha256(content)}
    assert hub.transfers() == [None]


@pytest.mark.slow
def test_models_come_through_a_proxy_and_from_the_wheelhouse_when_offline(site, host, hub, declare):
    site.hosts(ws=host.variables())
    hub.commit({f"{name}.gguf": model(name) for name in ("host", "controller", "offline")})
    site.env = {name: value for name, value in site.env.items() if not name.lower().endswith("_proxy")}
    declare()
    site.deploy()

    with proxying() as proxy:
        for via in ("host", "controller"):
            declare(f"{behind(hub.store)}/plain/{via}.gguf", llama_cpp_models_via=via, proxy_url=proxy.url)
            assert PASSWORD not in site.deploy()
        assert set(proxy.seen) == {"/plain/host.gguf", "/plain/controller.gguf"}

    hub.requests.clear()
    (site.root / "wheels").mkdir()
    declare({"repo": REPO, "file": "offline.gguf"}, offline=True, wheelhouse="wheels")
    assert "offline, and the wheelhouse has no copy" in site.deploy(expect=1)
    assert "Fetch the model offline" in site.run("labrig", "bundle", "wheels", expect=3).stdout
    (site.root / "wheels/offline.gguf").write_bytes(model("offline"))
    site.deploy()
    assert hashes(host) == {f"{name}.gguf": sha256(model(name)) for name in ("host", "controller", "offline")}
    assert not hub.requests


@pytest.mark.slow
def test_a_small_file_from_hugging_face_is_downloaded_and_locked_to_a_commit(site, host, declare):
    site.hosts(ws=host.variables())
    entry = {"repo": "HuggingFaceTB/SmolLM2-135M-Instruct", "file": "config.json"}
    site.settings(stack=["model-user"], llama_cpp_models=[entry])
    site.deploy()
    host.run(f"rm {MODELS}/config.json")

    site.deploy()

    assert json.loads(host.run(f"cat {MODELS}/config.json"))["model_type"] == "llama"
    assert re.search(r"commit: [0-9a-f]{40}\n", (site.root / "labrig.lock").read_text())


@pytest.mark.slow
def test_windows_downloads_a_remote_model_and_is_sent_a_local_model(site, pc, hub, declare):
    site.hosts(pc=pc.variables())
    site.write("own & odd/a.txt", "").with_name("m\u00f6del %1.gguf").write_bytes(model("own"))
    hub.cuts = [30_000]
    declare({"repo": REPO, "file": next(iter(SPLIT))}, "own & odd/m\u00f6del %1.gguf")

    site.deploy()

    lines = pc.run("cd /C:/labrig/models && sha256sum *").splitlines()
    assert [line.split()[0] for line in lines] == [*map(sha256, SPLIT.values()), sha256(model("own"))]
    assert seen_by_the_task(site, "pc")["m_del__1"][0] == r"C:\labrig\models\m_del__1.gguf"
    sessions = pc.sessions_of("admin")
    site.deploy()
    assert pc.sessions_of("admin") == sessions + 1
