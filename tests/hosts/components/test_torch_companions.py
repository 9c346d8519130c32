"""A deploy takes the torchvision and torchaudio that the index has, and nothing moves them afterwards."""

import pytest

from labrig.catalogue import Catalogue
from tests.hosts.fake_hardware import RTX_3090, add_cuda_library, add_running_driver, pci_tree
from tests.hosts.helpers import NO_NETWORK, download
from tests.locking.helpers import lock_text, pins
from tests.locking.index import serving
from tests.locking.torch_family import publish, use_indexes

LIST = "import importlib.metadata as m; print(*sorted(f'{d.name}=={d.version}' for d in m.distributions()))"


@pytest.fixture
def index(tmp_path, site):
    with serving(tmp_path / "index") as index:
        download(index.folder / "uv", f"uv=={Catalogue.load(site.root).rows('uv')[0]['version']}")
        publish(index, "torch 2.14.1", "torchvision 0.29.2", "torchaudio 2.11.1")
        publish(index, "app 1.0 torchvision", "picky 1.0 torchvision>=0.29.2")
        yield index


@pytest.fixture
def vendor(tmp_path):
    with serving(tmp_path / "vendor") as vendor:
        publish(vendor, "torch 2.14.1+cu126", "torchvision 0.29.1+cu126", "torchvision 0.29.2+cu130")
        yield vendor


@pytest.fixture
def host(boot, site, tmp_path):
    host = boot(pci_tree(tmp_path, RTX_3090))
    add_running_driver(host, "550.90.07")
    add_cuda_library(host)
    host.run(NO_NETWORK)
    site.hosts(ws=host.variables())
    return host


@pytest.fixture
def settings(site, index, vendor):
    return use_indexes(site, vendor, index) | {"stack": ["torch"], "driver_manage": False}


def installed(host):
    return set(host.run(f'/opt/labrig/bin/python -c "{LIST}"', "student").split())


def test_a_first_deploy_takes_the_companions_that_the_index_has_and_their_versions_stay_pinned(
    site, host, settings, index, vendor
):
    publish(vendor, "torchaudio 2.11.0+cu126")
    family = {"torch==2.14.1+cu126", "torchvision==0.29.1+cu126", "torchaudio==2.11.0+cu126"}
    site.settings(**settings)

    site.deploy()
    assert installed(host) == family
    assert pins(site, "packages") == [{"torch": "2.14.1", "torchaudio": "2.11.0", "torchvision": "0.29.1"}]

    publish(vendor, "torchvision 0.29.3+cu126")
    locked = lock_text(site)
    site.run("labrig", "lock")
    assert (lock_text(site), site.json("plan")["ws"]["steps"]) == (locked, [])

    site.settings(**settings, python_packages=["picky"])
    assert "torchvision==0.29.1+cu126" in site.deploy(expect=1)
    site.settings(**settings, python_packages=["app"])
    site.deploy()
    assert installed(host) == {*family, "app==1.0"}

    host.run(f"UV_DEFAULT_INDEX={index.url} labrig-env new mine", "student")
    refused = host.attempt(f"mine/bin/uv pip install --default-index {index.url} picky 2>&1", "student")
    assert "torchvision==0.29.1+cu126" in refused.stdout


@pytest.mark.slow
def test_a_variant_without_torchaudio_is_deployed_from_a_bundle(site, host, settings, vendor):
    site.settings(**settings)
    assert "torchaudio is left out" in site.deploy()
    assert site.json("verify")["ws"]["status"] == "ok"

    site.run("labrig", "bundle", "wheels")
    site.settings(**settings, wheelhouse="wheels", offline=True, runtime_env={"ANEW": "1"})
    publish(vendor, "torchaudio 2.11.0+cu126")
    assert "installed torch from the wheelhouse" in site.deploy()
    assert installed(host) == {"torch==2.14.1+cu126", "torchvision==0.29.1+cu126"}
