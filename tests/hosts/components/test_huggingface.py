"""`huggingface_models` on real hosts, with the real huggingface_hub."""

import json
import re

import pytest
import yaml

from tests.hosts import images
from tests.hosts.helpers import NO_NETWORK
from tests.hub import REPO, Hub, sha256

TOKEN = "hf_token123"
CACHE = "/opt/labrig/huggingface"
FOLDER = f"{CACHE}/models--lab--tiny"
WEIGHTS = b"weights" * 10_000
FILES = {
    "config.json": b"{}",
    "model.safetensors": WEIGHTS,
    "pytorch_model.bin": b"the same, pickled",
    "tf_model.h5": b"the same, for TensorFlow",
    "pooling/a b.json": b"{}",
    "empty": b"",
}
SHARED, OWN = "sentence-transformers/all-MiniLM-L6-v2", "distilbert/distilgpt2"
READ = f"""
from huggingface_hub import hf_hub_download
print(open(hf_hub_download("{REPO}", "model.safetensors")).read(7))
"""
READ_DIRECTLY = f"""
import os
from huggingface_hub import hf_hub_download
path = hf_hub_download("{REPO}", "model.safetensors", cache_dir=os.environ["LABRIG_HF_CACHE"], local_files_only=True)
print(open(path).read(7))
"""


@pytest.fixture
def hub():
    with Hub(TOKEN) as hub:
        hub.commit(FILES)
        yield hub


def python(host, script, variables="", command="/opt/labrig/bin/python"):
    """Run a script as the student. The variables let huggingface_hub use a cache in front of the real hub."""
    variables = f"SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt HF_HUB_DISABLE_XET=1 {variables}"
    return host.run(f"{variables} {command} -", "student", script.encode())


def locked_commits(site):
    pins = yaml.safe_load((site.root / "labrig.lock").read_text())["pins"]
    return [pin["chosen"]["commit"] for pin in pins if pin["name"] == "source"]


def test_two_hosts_share_one_download_of_a_gated_model_that_is_locked_and_repaired(site, boot, hub):
    one, two = boot(), boot()
    site.hosts(one=one.variables(), two=two.variables())
    settings = {"stack": [], "python_packages": ["huggingface_hub"], "huggingface_models": [REPO]}
    settings |= {"huggingface_url": hub.url, "huggingface_token": TOKEN, "rollout_canary": "none"}
    site.settings(**settings)
    (first,) = hub.commits.keys() - {"main"}

    output = site.deploy()

    assert hub.transfers() == [None]
    assert locked_commits(site) == [first]
    assert TOKEN not in output
    for host in (one, two):
        files = host.run(f"cd {FOLDER}/snapshots/{first} && find -L . -type f -printf '%P\\n' | sort", "student")
        assert files.splitlines() == ["config.json", "empty", "model.safetensors", "pooling/a b.json"]
        assert not host.succeeds(f"grep -r {TOKEN} /opt/labrig")
        assert host.run(f"find {CACHE} -writable", "student") == ""
    # The student has no token, so the hub refuses, and huggingface_hub takes the file from the cache.
    assert python(one, READ, f"HF_ENDPOINT={hub.url}") == "weights"
    sessions, requests = one.sessions_of("admin"), len(hub.requests)
    site.deploy()
    assert (one.sessions_of("admin"), len(hub.requests)) == (sessions + 1, requests)

    # The branch moves on, and the hosts are damaged. They get the locked files, from the controller's cache.
    second = hub.commit(FILES | {"model.safetensors": b"trained" * 10_000})
    one.run(f"echo tuned >{FOLDER}/blobs/{sha256(WEIGHTS)}")
    two.run(f"rm -r {CACHE}")
    assert "model.safetensors has changed" in site.run("labrig", "status", expect=3).stdout
    site.deploy()
    assert len(hub.requests) == requests
    assert [python(host, READ, "HF_HUB_OFFLINE=1") for host in (one, two)] == ["weights"] * 2
    assert one.run(f"cat {FOLDER}/.labrig/changed/*") == "tuned"

    # A new commit reaches the student under the same name, and needs no new generation.
    generation = one.live("python")
    assert second[:12] in site.run("labrig", "lock", "--upgrade", "huggingface_models").stdout
    site.deploy()
    assert locked_commits(site) == [second]
    assert python(one, READ, "HF_HUB_OFFLINE=1") == "trained"
    assert one.live("python") == generation
    assert set(one.run(f"ls {FOLDER}/snapshots").split()) == {first, second}

    site.settings(**settings | {"huggingface_models": [{"repo": REPO, "revision": first}]})
    site.deploy("-y", "--limit", "one")
    assert python(one, READ, "HF_HUB_OFFLINE=1") == "weights"
    assert hub.transfers() == [None, None]


def test_a_student_loads_a_real_model_by_name_and_fetches_another(site, host):
    site.hosts(ws=host.variables())
    site.settings(stack=[], python_packages=["huggingface_hub"], huggingface_models=[SHARED])
    load = f"""
import os
from huggingface_hub import hf_hub_download
print(os.path.realpath(hf_hub_download("{SHARED}", "model.safetensors")))
"""

    site.deploy()

    host.run("/opt/labrig/bin/python -c 'import json' && test ! -e .cache/huggingface", "student")
    blob = python(host, load)
    assert re.fullmatch(f"{CACHE}/models--[^/]+/blobs/[0-9a-f]{{64}}", blob)
    assert not host.succeeds(f"echo >>{blob} || rm -f {blob} || mv {CACHE}/models--* .", "student")
    own = python(host, f"import huggingface_hub as hub; print(hub.hf_hub_download('{OWN}', 'config.json'))")
    assert json.loads(host.run(f"cat {own}", "student"))["model_type"] == "gpt2"
    assert int(host.run("du -sm .cache/huggingface | cut -f 1", "student")) <= 2

    # The hub's own tools can refresh and delete the student's links, and the shared files stay.
    manage = f"""
import huggingface_hub as hub
hub.hf_hub_download("{SHARED}", "config.json", force_download=True)
cache = hub.scan_cache_dir()
cache.delete_revisions(*(revision.commit_hash for repo in cache.repos for revision in repo.revisions)).execute()
print(len(cache.repos), cache.warnings, len(hub.scan_cache_dir().repos))
"""
    assert python(host, manage).splitlines()[-1] == "2 [] 0"
    assert site.json("plan")["ws"]["steps"] == []

    host.run("labrig-env new ~/mine", "student")
    host.run(NO_NETWORK)
    assert python(host, load, "HF_HOME=~/elsewhere", "mine/bin/python") == blob


@pytest.mark.slow
def test_hosts_that_mount_one_folder_both_get_the_model_and_an_offline_site_uses_the_cache(site, boot, hub, tmp_path):
    (tmp_path / "export").mkdir(0o755)
    mount = f"={tmp_path / 'export'}:/srv/models"
    hosts = {"one": boot(f"--bind{mount}"), "two": boot(f"--bind{mount}"), "reader": boot(f"--bind-ro{mount}")}
    site.hosts(**{name: host.variables() for name, host in hosts.items()})
    settings = {"stack": [], "huggingface_models": [REPO], "huggingface_cache": "/srv/models", "rollout_canary": "none"}
    site.settings(**settings, huggingface_url=hub.url, huggingface_token=TOKEN)

    (tmp_path / "export").chmod(0o1777)
    assert "another account could change /srv/models" in site.deploy("-y", "--limit", "one", expect=1)
    assert not hub.transfers()
    (tmp_path / "export").chmod(0o755)
    site.deploy("-y", "--limit", "one,two")
    site.deploy()
    assert [plan["steps"] for plan in site.json("plan").values()] == [[]] * 3

    hub.requests.clear()
    site.settings(**settings | {"huggingface_cache": "auto"}, huggingface_url=hub.url, offline=True)
    site.deploy("-y", "--limit", "one")
    assert hosts["one"].run(f"head -c 7 {FOLDER}/snapshots/*/model.safetensors", "student") == "weights"
    assert not hub.requests
    site.run("labrig", "remove", "-y", "--limit", "one")
    assert hosts["one"].run("ls /opt/labrig") == "huggingface"


@pytest.mark.slow
@pytest.mark.xdist_group("stack")
def test_transformers_loads_a_shared_model_online_and_with_no_network(site, boot):
    host = boot(images.kept_cache("stack"))
    site.hosts(ws=host.variables())
    site.settings(stack=["torch"], python_packages=["transformers"], huggingface_models=[SHARED])
    similarities = f"""
from transformers import AutoModel, AutoTokenizer
tokenizer, model = AutoTokenizer.from_pretrained("{SHARED}"), AutoModel.from_pretrained("{SHARED}")
cat, kitten, tax = (model(**tokenizer(word, return_tensors="pt"))[0].mean(1)[0] for word in ("cat", "kitten", "tax"))
print(bool(cat @ kitten > 2 * cat @ tax))
"""

    site.deploy()

    assert python(host, similarities) == "True"
    assert int(host.run("du -sm .cache/huggingface | cut -f 1", "student")) <= 2
    host.run(f"rm -r ~student/.cache; {NO_NETWORK}")
    unaware = host.attempt("/opt/labrig/bin/python -", "student", similarities.encode())
    assert unaware.stdout == "True\n"
    assert "/resolve/" not in unaware.stderr, "no single file is asked for, though the hub's listing is"
    assert python(host, similarities, "HF_HUB_OFFLINE=1") == "True"


@pytest.mark.slow
def test_windows_gets_a_model_in_a_protected_folder(site, pc, hub):
    site.hosts(pc=pc.variables())
    hubs = {"huggingface_url": hub.url, "huggingface_token": TOKEN, "huggingface_cache": "C:\\shared models"}
    site.settings(stack=[], python_packages=["huggingface_hub"], huggingface_models=[REPO], **hubs)
    weights = "'/C:/shared models'/models--lab--tiny/snapshots/*/model.safetensors"

    site.deploy()
    pc.run(f"rm {weights}")
    assert "model.safetensors is missing" in site.deploy()

    assert pc.run(f"sha256sum <{weights}").split()[0] == sha256(WEIGHTS)
    assert site.json("plan")["pc"]["steps"] == []
    # Wine has no junctions, so the hook fails there. The import must still work, and so must the shared cache itself.
    pc.put(r"C:\rig\read.py", READ_DIRECTLY)
    assert pc.cmd(r"C:\labrig\bin\python C:\rig\read.py") == "weights"
