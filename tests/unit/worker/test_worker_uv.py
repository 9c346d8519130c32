"""The worker's installs under a lock's hashes, with the real uv and small wheels."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from uv import find_uv_bin

from labrig.shared.requests import PackagesRequest
from labrig.shared.specs import Index, default_index
from tests.jobs import new_job
from tests.locking.helpers import sha256
from tests.locking.index import serving
from worker import system
from worker.install import hashes, installing


@pytest.fixture
def index(tmp_path):
    with serving(tmp_path / "index") as index:
        yield index


@pytest.fixture
def job(tmp_path, index, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000, raising=False)  # root would need the build account
    (tmp_path / "wheelhouse").mkdir()
    subprocess.run([find_uv_bin(), "venv", "-q", "--python", sys.executable, tmp_path / "venv"], check=True)
    return new_job(tmp_path, tmp_path, PackagesRequest(), index=index.url, wheelhouse=True, offline=True)


def add_to_wheelhouse(job, wheel):
    return sha256(job.root / shutil.move(wheel, job.root / "wheelhouse"))


def install(job, *indexes):
    venv = job.root / "venv"
    installing.install(job, "it", indexes, ["--python", system.venv_python(venv)], venv)


def test_a_local_version_in_the_wheelhouse_is_not_mistaken_for_the_plain_release(job, index):
    plain = add_to_wheelhouse(job, index.publish("engine", "1.0"))
    add_to_wheelhouse(job, index.publish("engine", "1.0+rocm"))

    install(job, default_index(["engine===1.0"]))

    assert job.request.hashes == {"default": {"engine==1.0": [plain]}}


@pytest.mark.parametrize("matches_vendor_hash", [False, True])
def test_a_fallback_records_the_hashes_of_files_that_differ_from_the_vendors(job, index, matches_vendor_hash):
    engine, gear = (
        add_to_wheelhouse(job, index.publish("engine", "1.0", "gear")),
        add_to_wheelhouse(job, index.publish("gear", "1.0")),
    )
    job.request.hashes["vendor"] = {"gear==1.0": [gear if matches_vendor_hash else "0" * 64]}

    install(job, Index("the vendor", ("engine==1.0+cu13",), index.url), default_index(["engine===1.0"]))

    recorded = {"engine==1.0": [engine]} | ({} if matches_vendor_hash else {"gear==1.0": [gear]})
    assert job.request.hashes["default"] == recorded


def test_an_install_without_a_fallback_must_match_the_vendors_hash(job, index):
    add_to_wheelhouse(job, index.publish("gear", "1.0"))
    job.request.hashes["vendor"] = {"gear==1.0": ["0" * 64]}

    with pytest.raises(hashes.ChangedFile):
        install(job, default_index(["gear"]))


def test_a_file_for_another_system_is_ignored_and_this_systems_file_must_match_its_hash(job, index):
    job.settings = replace(job.settings, wheelhouse=False, offline=False)
    portable, other = index.publish("gear", "1.0"), index.publish("gear", "1.0", tag="py3-none-macosx_11_0_arm64")
    elsewhere = f"gear @ {index.url}/gear/{other.name} ; sys_platform == 'darwin'"
    both = default_index([f"gear[more] @ {index.url}/gear/{portable.name} ; sys_platform != 'darwin'", elsewhere])

    install(job, default_index([elsewhere]))
    assert job.request.hashes == {"default": {}}

    job.request.hashes["default"] = {"gear==1.0": ["0" * 64]}
    with pytest.raises(hashes.ChangedFile):
        install(job, both)

    job.request.hashes.clear()
    install(job, both)
    assert job.request.hashes == {"default": {"gear==1.0": [sha256(portable)]}}
