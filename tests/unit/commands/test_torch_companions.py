"""The index decides the versions of torchvision, torchaudio and Triton, and the lock then pins them."""

import shutil

import pytest

from tests.locking.helpers import changes, lock_text, pins
from tests.locking.index import serving
from tests.locking.torch_family import locked_releases, publish, use_indexes

MACHINE = ("--machine", "ws.yml")
CU126 = {"os": "debian-13", "pci": ["10de:2204"], "driver": "550.10"}
CU130 = CU126 | {"driver": "580.95"}
PC = {"os": "windows-11", "pci": ["10de:2204"], "driver": "581.10"}
RADEON = {"os": "ubuntu-24.04", "pci": ["1002:744c"]}


@pytest.fixture
def index(tmp_path):
    with serving(tmp_path / "index") as index:
        publish(index, "torch 2.14.1", "torchvision 0.29.1", "torchvision 0.29.2", "torchaudio 2.11.1", "app 1.0")
        yield index


@pytest.fixture
def lock(folder, index, vendor):
    def lock(machine, *arguments, expect=0, **settings):
        folder.settings(**use_indexes(folder, vendor, index))
        folder.write("ws.yml", machine | {"vars": {"stack": ["torch"], **settings}})
        return folder.json("lock", *MACHINE, *arguments, expect=expect)["ws"]

    return lock


def packages(document):
    return {pin["name"]: pin["value"] for pin in document["locked"] if pin["kind"] == "package"}


def test_the_newest_release_of_the_right_build_that_suits_torch_is_locked(folder, lock, vendor):
    publish(vendor, "torch 2.14.1+cu126", "torch 2.14.1+cpu", "torchaudio 2.11.0+cu126", "torchaudio 2.11.1+cpu")
    others = ("0.28.0+cu126", "0.29.1+cu130", "0.29.2", "0.29.2+cu132", "0.30.0+cu126 torch>=2.15")
    publish(vendor, *(f"torchvision {version}" for version in ("0.29.1+cu126", *others)))

    lock(CU126)

    assert locked_releases(folder) == {"torch==2.14.1+cu126", "torchvision==0.29.1+cu126", "torchaudio==2.11.0+cu126"}
    assert "0.29.2" not in lock_text(folder)


def test_another_variants_torchvision_is_never_taken(lock, vendor):
    publish(vendor, "torch 2.14.1+cu126", "torchvision 0.29.2+cu130", "torchvision 0.29.2", "torchaudio 2.11.0+cu126")

    (problem,) = lock(CU126, expect=1)["problems"]

    assert "torchvision" in problem["message"]


def test_a_torch_without_the_stable_abi_gets_its_own_torchaudio(lock, vendor):
    publish(vendor, "torch 2.10.0+cu128", "torchvision 0.25.0+cu128", "torchaudio 2.10.0+cu128")
    publish(vendor, "torchaudio 2.11.0+cu128")  # like the real wheel, it declares no torch requirement

    assert packages(lock(CU126, torch_version="2.10"))["torchaudio"] == "2.10.0"


def test_the_default_index_is_tried_first_for_torchs_default_cuda(lock):
    assert packages(lock(CU130))["torchvision"] == "0.29.2"  # the default index lacks torchaudio 2.11.0


def test_the_default_index_supplies_the_releases_for_torchs_default_cuda_if_it_has_them(lock, index):
    publish(index, "torchaudio 2.11.0")

    assert packages(lock(CU130)) == {"torch": "2.14.1", "torchvision": "0.29.1", "torchaudio": "2.11.0"}


def test_the_matching_build_is_chosen_among_amds_builds_and_pre_releases(folder, lock, vendor):
    publish(vendor, "torch 2.14.0+rocm10.1.0", "torchvision 0.29.0a0+rocm10.1.0", "torchvision 0.29.2+rocm10.2.0")
    publish(
        vendor,
        *(f"torchaudio {version}" for version in ("2.11.0+rocm10.1.0", "2.11.0.2+rocm10.1.0", "2.11.1+rocm10.2.0")),
    )

    lock(RADEON, rocm_version="10.1")

    assert locked_releases(folder) >= {"torchvision==0.29.0a0+rocm10.1.0", "torchaudio==2.11.0.2+rocm10.1.0"}


def test_a_missing_torchaudio_is_left_out_and_no_other_build_replaces_it(folder, lock, vendor):
    publish(vendor, "torch 2.14.1+cu126", "torchvision 0.29.1+cu126", "torchaudio 2.2.0")

    locked = lock(CU126)
    assert packages(locked) == {"torch": "2.14.1", "torchvision": "0.29.1"}
    assert "torchaudio is left out" in locked["problems"][0]["message"]
    assert "none.for.this.build" in str(lock(CU126, python_packages=["torchaudio"], expect=1)["problems"])

    publish(vendor, "torchaudio 2.11.0+cu126")
    assert not changes(lock(CU126))
    assert changes(lock(CU126, "--upgrade", "torch")) == {("package", "torchaudio"): (None, "2.11.0")}


def test_an_index_failure_fails_the_lock_instead_of_dropping_torchaudio(folder, lock, vendor):
    publish(vendor, "torch 2.14.1+cu126", "torchvision 0.29.1+cu126", "torchaudio 2.11.0+cu126")
    (vendor.folder / "torchaudio/index.html").write_text(
        '<a href="gone/torchaudio-2.11.0+cu126-py3-none-any.whl">x</a>'
    )

    assert lock(CU126, expect=1)["status"] == "failed"
    assert not pins(folder, "packages")


def test_versions_stay_locked_until_an_upgrade(lock, vendor):
    publish(vendor, "torch 2.14.1+cu126 triton~=3.8.0", "torchvision 0.29.1+cu126", "torchaudio 2.11.0+cu126")
    publish(vendor, "triton 3.8.1")
    stack = {"stack": ["torch", "triton"]}
    first = packages(lock(CU126, **stack))
    assert first["triton"] == "3.8.1"
    publish(vendor, "torchvision 0.29.3+cu126", "torchaudio 2.12.0+cu126", "triton 3.8.2")

    assert packages(lock(CU126, **stack)) == first
    assert packages(lock(CU126, **stack, python_packages=["app"])) == first | {"app": "1.0"}
    assert changes(lock(CU126, "--upgrade", "torchvision", **stack)) == {
        ("package", "torchvision"): ("0.29.1", "0.29.3")
    }
    assert changes(lock(CU126, "--upgrade", **stack)).keys() == {("package", "torchaudio"), ("package", "triton")}


def test_python_packages_can_choose_the_torchvision_version_but_a_dependency_cannot(lock, index, vendor):
    publish(vendor, "torch 2.14.1+cu126", "torchvision 0.29.1+cu126", "torchvision 0.29.3+cu126")
    publish(vendor, "torchaudio 2.11.0+cu126")
    publish(index, "picky 1.0 torchvision==0.29.2")

    assert lock(CU126, python_packages=["picky"], expect=1)["status"] == "failed"
    assert packages(lock(CU126, python_packages=["torchvision<0.29.3"]))["torchvision"] == "0.29.1"


@pytest.mark.parametrize(("version", "expected"), [("auto", "3.8.1.post30"), ("3.8.0.post28", "3.8.0.post28")])
def test_triton_for_windows_is_the_newest_of_its_series(lock, index, vendor, version, expected):
    publish(vendor, "torch 2.14.1+cu130", "torchvision 0.29.1+cu130", "torchaudio 2.11.0+cu130")
    publish(index, *(f"triton-windows {version}" for version in ("3.8.0.post28", "3.8.1.post30", "3.9.0.post30")))

    assert packages(lock(PC, stack=["torch", "triton"], triton_version=version))["triton-windows"] == expected


def test_a_wheelhouse_with_several_builds_supplies_the_matching_build(folder, lock, index, vendor):
    publish(vendor, "torch 2.14.1+cu126", "torchvision 0.29.1+cu126", "torchvision 0.29.2+cpu")
    (folder.root / "wheels").mkdir()
    for wheel in (*index.folder.glob("*/*.whl"), *vendor.folder.glob("*/*.whl")):
        shutil.move(wheel, folder.root / "wheels")

    lock(CU126, wheelhouse="wheels")

    assert locked_releases(folder) == {"torch==2.14.1+cu126", "torchvision==0.29.1+cu126"}
