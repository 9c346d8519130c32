"""The real torch for Windows, and labrig itself running there."""

import json
import shutil

import pytest

from tests.hosts.wine import PWSH, WindowsHost, from_conda_forge

pytestmark = pytest.mark.slow


def test_the_real_torch_is_installed_and_proved_over_ssh(pc_site, pc):
    # Wine lacks the call with which OpenMP would place its threads.
    pc_site.settings(stack=["torch", "bitsandbytes"], runtime_env={"KMP_AFFINITY": "disabled"})

    pc_site.deploy()

    sessions = pc.sessions_of("admin")
    pc_site.deploy()
    assert pc.sessions_of("admin") == sessions + 1
    checks = pc_site.json("verify")["pc"]["checks"]
    assert {check["component"] for check in checks if check["passed"]} == {"python", "torch", "bitsandbytes"}
    assert pc.cmd(r'C:\labrig\bin\python -c "import torch; print(torch.__version__)"').endswith("+cpu")


def test_a_pc_provisions_itself_from_a_clone(repository):
    with WindowsHost(f"--bind-ro={repository}:/repository") as pc:
        pc.run(
            "runuser -u admin -- sh -c 'cd /C:/users/admin; cp -r /repository/. .; cp -r tests/hosts/small_stack/* .'"
        )
        pc.put("C:/users/admin/group_vars/all.yml", json.dumps({"stack": ["units"], "ansible_shell_executable": PWSH}))

        pc.cmd(r"C:\rig\python\python.exe bootstrap.py deploy -y")

        assert pc.cmd(r'C:\labrig\bin\python -c "import humanize; print(humanize.__version__)"') == "4.11.0"
        assert json.loads(pc.cmd(r".venv\Scripts\labrig plan --json"))["hosts"]["localhost"]["status"] == "ok"
        assert "units" in pc.cmd(r".venv\Scripts\labrig verify")
        pc.cmd(r".venv\Scripts\labrig status")


def test_uv_downloads_an_exact_python_version(pc_site, pc, served):
    """The archive is conda-forge's build, laid out like the archives that uv knows."""
    folder, url = served
    from_conda_forge(folder / "tree/python", "python=3.10.13", platform="win-64")
    shutil.copytree(folder / "tree/python/Library/bin", folder / "tree/python/DLLs", dirs_exist_ok=True)
    shutil.make_archive(folder / "python", "gztar", folder / "tree")
    build = {"name": "cpython", "arch": {"family": "x86_64", "variant": None}, "os": "windows", "libc": "none"}
    build |= {"major": 3, "minor": 10, "patch": 13, "prerelease": "", "variant": None, "sha256": None}
    pc.put(r"C:\builds.json", json.dumps({"cpython-3.10.13": build | {"url": f"{url}/python.tar.gz"}}))
    pc.cmd(r"reg add HKCU\Environment /v UV_PYTHON_DOWNLOADS_JSON_URL /d C:\builds.json")
    pc.cmd(r"reg delete HKLM\SOFTWARE\Python /f")
    pc_site.settings(stack=["units"], python_version="3.10.13")

    pc_site.deploy()

    assert pc.cmd(r"C:\labrig\bin\python --version") == "Python 3.10.13"
