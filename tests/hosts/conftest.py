import functools
import http.server
import os
import shutil
import subprocess
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.hosts import images
from tests.hosts.fake_hardware import add_kernel, pci_tree
from tests.hosts.helpers import commit_all
from tests.hosts.nspawn import Host, free_port
from tests.hosts.vendor_repository import VendorRepository
from tests.hosts.wine import WindowsHost
from tests.sites import REPOSITORY, SiteFolder


@pytest.fixture(scope="session", autouse=True)
def _hosts_can_run():
    missing = [name for name in ("mmdebstrap", "systemd-nspawn", "ssh", "micromamba") if not shutil.which(name)]
    if os.geteuid() != 0 or missing:
        reason = f"the test hosts need {', '.join(missing) if os.geteuid() == 0 else 'root'}"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture
def boot(request):
    """Return a function that starts a host for one test.

    Installing uv takes a third of a small first deploy. So hosts come with uv, unless the test is marked `installs_uv`.
    """
    uv = [] if request.node.get_closest_marker("installs_uv") else [images.UV]
    with ExitStack() as hosts:
        yield lambda *arguments, packages=images.WITH_TOOLS, suite=images.STABLE: hosts.enter_context(
            Host(images.image(packages, suite), *uv, *arguments)
        )


@pytest.fixture
def host(boot):
    return boot()


@pytest.fixture
def site(tmp_path):
    return SiteFolder.new(tmp_path / "site")


@pytest.fixture
def small_site(site, host):
    """One host, `ws`, and a stack of two small components that stand in for torch and llama.cpp."""
    shutil.copytree(Path(__file__).parent / "small_stack", site.root, dirs_exist_ok=True)
    site.hosts(ws=host.variables())
    site.settings(stack=["units", "greeter"])
    return site


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A git repository of the working tree as it is now, committed or not."""
    copy = tmp_path_factory.mktemp("repository")
    copy.chmod(0o755)  # a host's ordinary accounts clone it
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=REPOSITORY, text=True).split("\0"):
        if (REPOSITORY / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, copy / name)
    commit_all(copy)
    return copy


@pytest.fixture
def host_with_llama_cpp(boot, site):
    """A host with the real llama.cpp live, from the kept cache."""
    host = boot(images.kept_cache("stack"))
    site.hosts(ws=host.variables())
    site.settings(stack=["llama.cpp"])
    site.deploy()
    return host


@pytest.fixture
def served(tmp_path):
    """A folder, and its URL on loopback."""
    folder = tmp_path / "served"
    folder.mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def lab_image():
    """A test module replaces this fixture to give `lab` another system."""
    return {"packages": images.WITH_PACKAGING}


@pytest.fixture
def lab(boot, lab_image, site, tmp_path):
    """Starts `ws` with one card, and a repository on it that the site names as its mirror."""

    def lab(pci, vendor, *arguments):
        host = boot(pci_tree(tmp_path, pci), *arguments, **lab_image)
        add_kernel(host)
        repository = VendorRepository(host, free_port())
        mirror = {
            f"{vendor}_repository_url": repository.url,
            f"{vendor}_repository_fingerprint": repository.fingerprint,
        }
        site.hosts(ws=host.variables() | mirror)
        site.settings(stack=[])
        return host, repository

    return lab


@pytest.fixture
def pc():
    with WindowsHost() as host:
        yield host


@pytest.fixture
def pc_site(site, pc):
    """As `small_site`, with one Windows host, `pc`."""
    for stack in ("small_stack", "wine/site"):
        shutil.copytree(Path(__file__).parent / stack, site.root, dirs_exist_ok=True)
    site.hosts(pc=pc.variables())
    site.settings(stack=["units"])
    return site
