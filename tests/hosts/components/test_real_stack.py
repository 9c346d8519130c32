"""The real torch, bitsandbytes and llama.cpp.

The hosts share one download and build cache, which is kept between runs, so llama.cpp is compiled only
when its recipe or the code that builds it has changed.
"""

import base64

import pytest

from labrig.catalogue import Catalogue
from tests.hosts import images
from tests.hosts.helpers import NO_NETWORK, download, prove, read_until

pytestmark = [pytest.mark.xdist_group("stack"), pytest.mark.installs_uv]

COMPONENTS = {"python", "torch", "bitsandbytes", "llama.cpp"}


@pytest.fixture
def shared_cache():
    return images.kept_cache("stack")


def assert_proved(report):
    assert report["status"] == "ok"
    assert {check["component"] for check in report["checks"]} == COMPONENTS
    assert all(check["passed"] for check in report["checks"])


@pytest.mark.slow
def test_a_bare_host_gets_the_real_stack_over_ssh_and_damage_is_repaired(boot, shared_cache, site):
    host = boot(shared_cache, packages=images.BARE)
    assert not host.succeeds("command -v python3 || command -v cc || command -v uv")
    site.hosts(ws=host.variables())

    product = "import bitsandbytes, torch; print(int(torch.ones(3) @ torch.ones(3)))"
    compiles = site.json("plan")["ws"]["components"]["llama.cpp"]["how"] == "build"

    with site.start("pyinfra", "inventory.py", "deploy.py", "-y") as run:
        read_until(run, "compiling with" if compiles else "default/python-1 is live")
        assert host.run(f"/opt/labrig/bin/python -c '{product}'", "student") == "3"
        assert not compiles or host.succeeds("ls /opt/labrig/work/llama.cpp-*/running")
        print(run.stderr.read())

    assert run.returncode == 0
    assert_proved(site.json("verify")["ws"])
    assert "Available devices" in host.run(". /opt/labrig/bin/activate && llama-server --list-devices", "student")
    assert host.run("find /opt/labrig/bin /opt/labrig/live /opt/labrig/generations -writable", "student") == ""

    compiled = "import torch; print(int(torch.compile(lambda x: (x + 1).sum(), fullgraph=True)(torch.ones(3))))"
    assert host.run(f"/opt/labrig/bin/python -c '{compiled}'", "student") == "6"

    # A deploy with nothing to do runs a single command.
    lock, before = (site.root / "labrig.lock").read_text(), host.sessions_of("admin")
    site.deploy()
    assert host.sessions_of("admin") == before + 1
    assert (site.root / "labrig.lock").read_text() == lock

    # Two options from popular guides that the real tree ignores, one of them without any warning from CMake.
    output = site.deploy("-y", "--data", "llama_cpp_options={GGML_HIPBLAS: ON, LLAMA_CURL: ON}", expect=1)
    assert "ignores the CMake option GGML_HIPBLAS, LLAMA_CURL" in output

    # Each repair replaces its own generation, with no compiler. Only a large package has to be downloaded again.
    host.run(f"cp /etc/resolv.conf /tmp; {NO_NETWORK}; echo 'exit 1' >/usr/bin/cmake")
    python, llama = host.live("python"), host.live("llama.cpp")
    host.run(f"rm {llama}/bin/llama-server")
    assert "bin/llama-server is missing" in site.deploy()
    assert host.live("python") == python
    assert host.live("llama.cpp") != llama

    llama = host.live("llama.cpp")
    host.run(f"/opt/labrig/tools/uv-* pip uninstall --python {python}/bin/python bitsandbytes")
    host.run("cat /tmp/resolv.conf >/etc/resolv.conf")
    assert "site-packages/bitsandbytes is missing" in site.deploy()
    assert host.live("python") != python
    host.run(NO_NETWORK)
    assert host.live("llama.cpp") == llama
    assert host.run(f"/opt/labrig/bin/python -c '{product}'", "student") == "3"

    # A build that computes on the processor does not pass for a CUDA build, with or without all its tools.
    pretend = """sed -i 's/\\["cpu"\\], "fork": false/["cuda"], "fork": true/' /srv/pretender/generation.json"""
    host.run(f"cp -r {llama} /srv/pretender && {pretend}")
    assert "lists no cuda device" in prove(host, "/srv/pretender", "llama.cpp", "/opt/labrig/bin/python")[-1]["message"]
    host.run("rm /srv/pretender/bin/test-backend-ops")
    assert (
        "did not run on a cuda device"
        in prove(host, "/srv/pretender", "llama.cpp", "/opt/labrig/bin/python")[-1]["message"]
    )

    # A stand-in for upstream's release archive: this very build, laid out as upstream does and without its tests.
    archive = Catalogue.load(site.root).row("llama_cpp_archives", system="linux", backend="cpu")["files"][0]
    pack = f"tar cz -C {llama}/bin --exclude 'test-*' --transform 's,^\\.,llama-b1,' . | base64"
    site.write("wheels/.keep", "").with_name(archive).write_bytes(base64.b64decode(host.run(pack)))
    site.deploy("-y", "--data", "build_policy=prebuilt-only", "--data", "wheelhouse=wheels")
    assert host.live("llama.cpp") != llama
    assert not host.succeeds("ls /opt/labrig/bin/test-backend-ops")
    assert "Available devices" in host.run("/opt/labrig/bin/llama-server --list-devices", "student")
    assert archive in (site.root / "labrig.lock").read_text()

    # The build is relocatable: it needs nothing from where it was made or first installed.
    host.run(f"cp -r {llama}/bin /srv/moved && rm -r /opt/labrig/generations/default/llama.cpp-*")
    assert "Available devices" in host.run("/srv/moved/llama-server --list-devices", "student")


@pytest.mark.slow
def test_an_offline_host_uses_its_existing_torch(boot, shared_cache, site):
    """The host is like a vendor's image: a Python with torch in it, uv, a compiler, and no network."""
    host = boot(shared_cache, images.UV)
    release = Catalogue.load(site.root).rows("torch")[0]["version"]
    uv = "UV_CACHE_DIR=/opt/labrig/cache/vendor UV_SYSTEM_CERTS=1 uv --quiet"
    host.run(
        f"{uv} venv /opt/vendor && {uv} pip install -p /opt/vendor --link-mode symlink torch=={release} numpy packaging"
    )
    host.run(f"touch /tmp/before; {NO_NETWORK}")
    download(site.root / "wheels", "bitsandbytes==" + Catalogue.load(site.root).rows("bitsandbytes")[0]["version"])
    site.hosts(ws=host.variables())
    site.settings(
        stack=["bitsandbytes"],
        offline=True,
        wheelhouse="wheels",
        python_path="/opt/vendor/bin/python",
        torch_version="existing",
    )

    site.deploy()

    where = "import bitsandbytes as b, torch, importlib.metadata as m; "
    where += "print(torch.__file__, b.__file__, len(m.files('torch')))"
    torch, bitsandbytes, files = host.run(f'/opt/labrig/bin/python -c "{where}"', "student").split()
    assert torch.startswith("/opt/vendor/")
    assert bitsandbytes.startswith("/opt/labrig/generations/")
    assert int(files) > 1000
    assert host.run("find /opt/vendor -newer /tmp/before") == ""
    assert site.json("verify")["ws"]["status"] == "ok"
