"""Passwords and tokens: every command line on a host is recorded, and all that a run leaves is searched."""

import shutil
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest

from labrig.catalogue import Catalogue
from tests.hosts import applications, images
from tests.hosts.access.drivers import publish_driver
from tests.hosts.depot import depot_in
from tests.hosts.fake_hardware import RTX_3090
from tests.hosts.helpers import download
from tests.locking.proxy import PASSWORD as PROXY_PASSWORD
from tests.locking.proxy import behind, proxying

pytestmark = pytest.mark.installs_uv

TOKEN = "Zk3mQ9vTx2LpW7ab"
# Each secret has one of these parts, which no quoting or encoding for a URL would change.
SECRETS = ("acc0untword", "keyphr4se", "dep0tword", "s1gnature", "pl41n-word", TOKEN, PROXY_PASSWORD)
ACCOUNT_PASSWORD, PASSPHRASE, DEPOT_PASSWORD = "it's an acc0untword $x", "a keyphr4se", "dep0tword/@:\"'$x"
DEPOT_LOGIN = f"lab:{quote(DEPOT_PASSWORD, safe='')}"
BACKEND = """import shutil
def build_wheel(folder, *_, **__):
    return shutil.copy("{0}", folder) and "{0}"
"""


def record_commands(host):
    host.write("/root/note.c", (Path(__file__).parents[1] / "note_command.c").read_text())
    host.run("install -m 666 /dev/null /commands && cc -shared -fPIC -o /usr/lib/note.so /root/note.c")
    host.write("/etc/ld.so.preload", "/usr/lib/note.so\n")


def assert_no_secret_leaks(host, site, output, *allowed_files):
    """Assert that no secret is in the output, in the site or on the host, except in files named in `allowed_files`."""
    assert [secret for secret in SECRETS if secret in output] == []
    patterns = "\n".join(SECRETS).encode()
    search = ["grep", "-rlFf", "-", "--exclude-dir=group_vars", "--exclude-dir=inventory", site.root, site.env["HOME"]]
    assert subprocess.run(search, input=patterns, capture_output=True, check=False).stdout == b""
    host.run("journalctl --sync; journalctl --no-pager >/tmp/journal")
    folders = "/commands /etc /home /opt /root /run /tmp /usr/local /var"
    found = host.attempt(f"grep -rlFf - -D skip {folders}", stdin=patterns).stdout.split()
    assert [path for path in found if Path(path).name not in allowed_files] == []


def with_login(url):
    return url.replace("://", f"://{DEPOT_LOGIN}@")


@pytest.fixture
def depot(tmp_path):
    with depot_in(tmp_path / "depot", f"lab:{DEPOT_PASSWORD}") as depot:
        yield depot


def test_no_secret_appears_in_command_lines_output_or_files(small_site, host, depot, tmp_path):
    site, url = small_site, with_login(depot.url)
    host.run("chpasswd", stdin=f"careful:{ACCOUNT_PASSWORD}".encode())
    record_commands(host)
    download(depot.folder / "uv", f"uv=={Catalogue.load(site.root).rows('uv')[0]['version']}")
    download(depot.folder / "humanize", "humanize==4.11.0")
    for name in ("setuptools", "wheel", "packaging"):
        download(depot.folder / name, name)
    direct, built = depot.publish("direct", "1.0"), depot.publish("cloned", "1.0")
    site.write("cloned/pyproject.toml", '[build-system]\nrequires = []\nbuild-backend = "b"\nbackend-path = ["."]')
    site.write("cloned/b.py", BACKEND.format(built.name))
    shutil.copy(built, site.root / "cloned")
    depot.publish_repository(site.root / "cloned", "cloned")
    with (site.root / "greeter/CMakeLists.txt").open("a") as project:
        project.write('message("a careless build says $ENV{http_proxy}")\n')
        project.write('message("and $ENV{PRIVATE}")\n')
        project.write('if(EXISTS "$ENV{NETRC}")\nfile(READ $ENV{NETRC} logins)\nmessage("${logins}")\nendif()\n')
    depot.publish_repository(site.root / "greeter", "greeter")
    shutil.make_archive(depot.folder / "doubler", "zip", site.root, "doubler")

    login = {"ansible_password": ACCOUNT_PASSWORD, "ansible_become_password": ACCOUNT_PASSWORD}
    site.hosts(ws=host.variables("careful") | login | {"ansible_ssh_private_key_file": None})
    with proxying() as proxy:
        settings = {
            "stack": ["units", "doubler", "greeter"],
            "proxy_url": proxy.url,
            "no_proxy": ["127.0.0.1", "localhost"],
            "python_index_url": url,
            "greeter_source": f"{url}/greeter.git",
            "doubler_source": f"{url}/doubler.zip?signature=s1gnature",
            "greeter_build_env": {"PRIVATE": "pl41n-word"},
            "doubler_build_env": {"REGISTRY_TOKEN": "s1gnature"},
            # Under another name, so that the index's login does not serve for it.
            "python_packages": [
                f"direct @ {url.replace('127.0.0.1', 'localhost')}/direct/{direct.name}",
                f"cloned @ git+{url}/cloned.git",
            ],
        }
        site.settings(**settings)
        output = site.run("labrig", "plan", "--json").stdout + site.deploy("-y", "-vvv", "--debug")
        assert host.run(
            "/opt/labrig/bin/python -c 'import cloned, direct, doubler' && /opt/labrig/bin/greet", "student"
        )
        logs = host.run("cat /opt/labrig/logs/*", "student")
        assert all(line in logs for line in ("a careless build says http://127.0.0.1", "and ...", 'password "..."'))

        # Then with a locked key, through failures that quote URLs, and on to the end of the installation.
        key = shutil.copy(images.KEY, tmp_path / "key")
        subprocess.run(["ssh-keygen", "-q", "-p", "-N", PASSPHRASE, "-f", key], check=True)
        login = {"ansible_ssh_private_key_file": str(key), "ansible_private_key_passphrase": PASSPHRASE}
        site.hosts(ws=host.variables("careful") | login | {"ansible_become_password": ACCOUNT_PASSWORD})
        for command in (["status"], ["verify"], ["lock"]):
            output += site.run("labrig", *command, "--json").stdout
        for change in (
            {"doubler_source": f"{behind(url)}/missing.zip?signature=s1gnature"},
            {"python_packages": [f"missing @ git+{url}/missing.git"]},
        ):
            site.settings(**settings | change)
            output += site.deploy("-y", "-vvv", "--debug", expect=1)
        output += site.run("labrig", "logs", "ws").stdout + site.run("labrig", "report", "--json").stdout
        site.run("labrig", "report")

    commands = host.run("cat /commands")
    for program in ("sudo -H -S", "useradd", "git fetch", "git-remote-http", " pip install ", "flock", "cc1"):
        assert program in commands
    assert_no_secret_leaks(host, site, output)


def test_a_token_in_a_urls_path_or_query_is_never_stored_or_shown(small_site, host, depot):
    site = small_site
    record_commands(host)
    depot.login = None
    for name in ("pl41n-word", TOKEN):
        (depot.folder / name).symlink_to(".")
    first, second = (depot.publish(name, "1.0").name for name in ("first", "second"))
    uv = Catalogue.load(site.root).rows("uv")[0]["version"]
    for name in ("humanize==4.11.0", "setuptools", "wheel", "packaging", f"uv=={uv}"):
        download(depot.folder / name.partition("=")[0], name)
    shutil.make_archive(depot.folder / "doubler", "zip", site.root, "doubler")
    (depot.folder / "tiny.bin").write_text("weights")
    shutil.copytree(Path(__file__).parents[1] / "model_user", site.root, dirs_exist_ok=True)
    packages = [f"first @ {depot.url}/pl41n-word/first/{first}", f"second @ {depot.url}/second/{second}?key=s1gnature"]
    settings = {
        "stack": ["units", "doubler", "model-user"],
        "python_packages": packages,
        "python_index_url": f"{depot.url}/{TOKEN}",
        "doubler_source": f"{depot.url}/{TOKEN}/doubler.zip",
        "llama_cpp_models": [{"name": "tiny", "url": f"{depot.url}/{TOKEN}/tiny.bin?key=s1gnature"}],
    }
    site.settings(**settings)

    output = site.run("labrig", "plan", "--json").stdout + site.deploy("-y", "-vvv", "--debug")

    host.run("/opt/labrig/bin/python -c 'import doubler, first, second'", "student")
    assert site.json("plan")["ws"]["status"] == "ok"
    for command in (["status"], ["verify"], ["lock"], ["bundle", "bundle"], ["report"], ["logs", "ws"]):
        done = site.run("labrig", *command, "--json" if command[0] != "logs" else "--limit=ws")
        output += done.stdout + done.stderr
    output += site.run("labrig", "inventory", "--list").stdout
    for change in (
        {"python_packages": [f"gone @ {depot.url}/pl41n-word/gone-1.0-py3-none-any.whl"]},
        {"python_packages": ["gone"], "python_index_url": f"http://127.0.0.1:9/{TOKEN}/simple"},
        {"doubler_source": f"{depot.url}/{TOKEN}/gone.zip"},
    ):
        site.settings(**settings | change)
        output += site.deploy("-y", "-vvv", "--debug", expect=1)
        output += "".join(site.start("labrig", "lock").communicate())
    assert " pip install " in host.run("cat /commands")
    assert not host.succeeds("ls /opt/labrig/cache/uv", "student")
    host.run("rm -r /opt/labrig/cache/uv")
    assert_no_secret_leaks(host, site, output)


def test_the_sudo_password_reaches_no_command_when_sudo_does_not_ask(small_site, host):
    """The scripts, the uploads, the jobs' requests and the lock all read standard input."""
    record_commands(host)
    small_site.hosts(ws=host.variables("admin") | {"ansible_become_password": ACCOUNT_PASSWORD})
    small_site.settings(stack=["greeter"])
    with (small_site.root / "deploy.py").open("a") as deploy:
        deploy.write("from pyinfra.operations import server\n")
        deploy.write("server.shell('cat >/tmp/nothing', _sudo=True)\n")
        deploy.write("server.shell('cat >/tmp/something', _sudo=True, _sudo_user='student', _stdin='input')\n")

    output = small_site.deploy("-y", "-vvv")

    assert host.run("/opt/labrig/bin/greet && cat /tmp/nothing /tmp/something") == "hello world\ninput"
    assert host.run("stat -c %U /tmp/something") == "student"
    assert_no_secret_leaks(host, small_site, output)


@pytest.mark.slow
def test_no_secret_leaks_when_a_machine_provisions_itself_through_sudo(boot, repository, site):
    host = boot(f"--bind-ro={repository}:/mnt/labrig", f"--bind={site.root}:/mnt/site")
    shutil.copytree(Path(__file__).parents[1] / "small_stack", site.root, dirs_exist_ok=True)
    site.hosts(localhost={"ansible_become_password": ACCOUNT_PASSWORD})
    site.settings(stack=["greeter"])
    host.run("chpasswd && chown -R careful /mnt/site", stdin=f"careful:{ACCOUNT_PASSWORD}".encode())
    host.run("python3 -m venv /srv/venv && /srv/venv/bin/pip install --quiet --no-compile /mnt/labrig")
    record_commands(host)

    output = host.run("cd /mnt/site && /srv/venv/bin/pyinfra inventory.py deploy.py -y -vvv --debug 2>&1", "careful")

    assert host.run("/opt/labrig/bin/greet", "student") == "hello world"
    assert "sudo -H -S" in host.run("cat /commands")
    assert_no_secret_leaks(host, site, output)


@pytest.mark.parametrize("manager", ["apt", pytest.param("dnf", marks=pytest.mark.slow)])
def test_a_repositorys_password_is_stored_only_in_a_file_that_root_alone_can_read(lab, site, depot, manager):
    host, repository = lab(RTX_3090, "nvidia", f"--bind={depot.folder}:/srv/repository")
    publish_driver(host, repository, manager)
    record_commands(host)
    private = {"apt": "/etc/apt/auth.conf.d/labrig-nvidia.conf", "dnf": "/etc/yum.repos.d/labrig-nvidia.repo"}[manager]

    output = site.deploy("-y", "-vvv", "--data", f"nvidia_repository_url={with_login(depot.url)}", expect=3)

    assert host.succeeds("ls /usr/bin/nvidia-smi")
    assert host.run(f"stat -c '%a %U' {private}") == "600 root"
    assert_no_secret_leaks(host, site, output, Path(private).name)


def test_no_secret_leaks_from_the_urls_of_applications_torch_or_python(site, boot, depot):
    host = applications.stub_opencv_libraries(boot())
    record_commands(host)
    (depot.folder / TOKEN).symlink_to(".")
    url = with_login(depot.url)
    applications.torch_index(depot.folder, "2.14.1")
    for shape in ("comfyui", "node"):
        shutil.copytree(applications.HERE / shape, site.root / shape)
        depot.publish_repository(site.root / shape, shape)
    shutil.make_archive(depot.folder / "other", "zip", site.root, "node")
    site.hosts(ws=host.variables())
    settings = {
        "stack": ["comfyui"],
        "torch_index_url": f"{url}/{TOKEN}",
        "comfyui_source": f"{url}/comfyui.git",
        "comfyui_nodes": [f"{url}/node.git", {"name": "other", "source": f"{url}/{TOKEN}/other.zip?key=s1gnature"}],
    }
    site.settings(**settings)

    output = site.deploy("-y", "-vvv", "--debug")

    assert host.succeeds("/opt/labrig/bin/comfyui --quick-test-for-ci", "student")
    for failing in (
        {
            "stack": [],
            "python_packages": ["six"],
            "python_version": "3.11",
            "python_mirror_url": f"{url}/{TOKEN}/python",
        },
        {"stack": ["ollama"], "ollama_source": f"{url}/{TOKEN}/ollama"},
    ):
        site.settings(**failing)
        output += site.deploy("-y", "-vvv", "--debug", expect=1)
    output += site.run("labrig", "logs", "ws").stdout + site.run("labrig", "report", "--json").stdout
    host.run("rm -r /opt/labrig/cache/uv")
    assert_no_secret_leaks(host, site, output)


def test_no_secret_leaks_from_the_url_of_a_windows_installer(pc_site, pc, depot):
    pc.arrange("plug", "10de:2786", 1)
    (depot.folder / TOKEN).symlink_to(".")
    pc_site.settings(stack=[], nvidia_driver_installer=f"{with_login(depot.url)}/{TOKEN}/driver.exe?key=s1gnature")

    output = pc_site.deploy("-y", "-vvv", "--debug", expect=1)
    assert "could not be downloaded" in output
    pc.installer("nvidia", depot.folder / "driver.exe")
    output += pc_site.deploy("-y", "-vvv", "--debug")

    assert pc.calls(".*whql")
    output += pc_site.run("labrig", "logs", "pc").stdout + pc_site.run("labrig", "report", "--json").stdout
    assert_no_secret_leaks(pc, pc_site, output)
