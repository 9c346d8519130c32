"""Generations share identical files, and nothing that changes one generation reaches another."""

import itertools
import os
import shutil
import subprocess
import time
import zipfile
from pathlib import Path

import pytest

from tests.hosts import adoptable
from tests.hosts.helpers import NO_NETWORK, download, write_wheel
from tests.hosts.nspawn import free_port
from worker.install.uv_cache import LIMIT_BYTES

PYTHON = "/opt/labrig/bin/python"
MODULE = "humanize/number.py"
BYTECODE = "humanize/__pycache__/number.*.pyc"
MARK = "import humanize.number as number; print(getattr(number, 'MARK', None))"
BUILD_SYSTEM = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = "import shutil\ndef build_wheel(folder, *_, **__):\n    shutil.copy('{wheel}', folder); return '{wheel}'\n"


def inodes(host, *folders, file=MODULE):
    return [host.run(f"stat -c %i {folder}/lib/*/site-packages/{file}") for folder in folders]


def shared_with_generations(host, folder):
    """Return the inodes that both the folder and a generation have."""
    inside, generations = (
        set(host.run(f"find '{path}' -type f -printf '%i\\n'").split()) for path in (folder, "/opt/labrig/generations")
    )
    assert inside
    return inside & generations


def test_a_change_and_a_second_environment_take_packages_and_bytecode_without_the_index(small_site, host):
    write_wheel(small_site.root / "wheels", "extra", {"extra.py": ""})
    settings = {"stack": ["units"], "python_packages": ["pygments"]}
    small_site.settings(**settings)
    small_site.deploy()
    first = host.live("python")
    host.run("rm -r /opt/labrig/cache/uv/archive-v*")

    settings |= {"python_packages": ["pygments", "six"], "environments": {"course": {"python_packages": ["idna"]}}}
    small_site.settings(**settings)
    output = small_site.deploy()

    assert "from earlier generations" in output
    folders = first, host.live("python"), host.live("python", "course")
    assert len(set(inodes(host, *folders))) == len(set(inodes(host, *folders, file=BYTECODE))) == 1
    assert not host.succeeds("ls -d /opt/labrig/cache/uv/archive-v*/*/humanize"), "nothing is downloaded again"
    assert not shared_with_generations(host, "/opt/labrig/cache")
    small_site.run("labrig", "verify")

    # Commands and tracebacks name their own generation, and the bytecode is valid there.
    small_site.settings(**settings | {"python_packages": ["pygments", "tomli"]}, keep_generations=1)
    small_site.deploy()
    assert host.generations() == ["python-3"]
    assert "Pygments version" in host.run("/opt/labrig/bin/pygmentize -V", "student")
    file = host.run(f"{PYTHON} -c 'import humanize; print(humanize.intcomma.__code__.co_filename)'", "student")
    assert file.startswith(host.live("python"))
    assert "number.cpython-313.pyc matches" in host.run(f"{PYTHON} -v -c 'import humanize' 2>&1", "student")


def test_a_large_wheel_of_the_wheelhouse_is_installed_again_after_it_has_left_the_cache(site, host):
    write_wheel(site.root / "wheels", "large", {"large.py": "", "large.txt": " " * (LIMIT_BYTES + 1)})
    site.hosts(ws=host.variables())
    site.settings(stack=[], python_packages=["large"], offline=True, wheelhouse="wheels")
    site.deploy()
    host.run(f"rm -r {host.live('python')}")

    site.deploy()

    assert host.succeeds(f"{PYTHON} -c 'import large'", "student")


def test_a_patch_reaches_no_other_generation_and_ends_with_its_setting(small_site, host):
    small_site.settings(stack=["units"])
    small_site.deploy()
    plain = host.live("python")
    small_site.write("number.py", host.run(f"cat {plain}/lib/*/site-packages/{MODULE}") + "\nMARK = 'patched'\n")
    small_site.settings(stack=["units"], units_installed_patches=[{"src": "number.py", "dest": MODULE}])
    small_site.deploy()
    patched = host.live("python")

    assert [host.run(f'{folder}/bin/python -c "{MARK}"') for folder in (plain, patched)] == ["None", "patched"]
    assert len(set(inodes(host, plain, patched, file="humanize/time.py"))) == 1
    host.run(f"rm -r {plain} /opt/labrig/cache/uv/archive-v*")
    small_site.settings(stack=["units"], python_packages=["six"])
    small_site.deploy()
    assert host.run(f'{PYTHON} -c "{MARK}"') == "None"
    assert len(set(inodes(host, host.live("python"), patched, file="humanize/time.py"))) == 1
    assert host.run(f'{patched}/bin/python -c "{MARK}"') == "patched"


def test_no_user_and_no_service_can_change_a_shared_file(small_site, host, tmp_path):
    home = "/home/student/studio"
    adoptable.checkout(tmp_path / "studio", {"main.py": "import humanize"})
    adoptable.send(host, tmp_path / "studio", home, "student")
    host.run(f"python3 -m venv {home}/venv", "student")
    for site_files in (Path(adoptable.__file__).parent, Path(__file__).parents[1] / "echo_site"):
        shutil.copytree(site_files, small_site.root, dirs_exist_ok=True)
    settings = {"stack": ["units", "echo"], "echo_port": free_port(), "echo_key": "key"}
    small_site.settings(**settings)
    small_site.deploy()
    first = host.live("python")
    settings |= {"stack": ["units", "echo", "studio"], "studio_adopt": home, "python_packages": ["idna"]}
    small_site.settings(**settings)
    small_site.deploy()
    host.run("labrig-env new mine && mine/bin/pip install -q --ignore-installed idna", "student")

    assert len(set(inodes(host, first, host.live("python")))) == 1
    assert not shared_with_generations(host, "/home/student")
    for account in ("student", "labrig", "labrig-echo"):
        assert host.run(f"cd /; runuser -u {account} -- find /opt/labrig/generations -writable ! -type l") == ""
    host.run(f"echo 'MARK = 1' >>$(ls {home}/venv/lib/*/site-packages/{MODULE})", "student")
    assert host.run(f'{PYTHON} -c "{MARK}"') == "None"


def test_an_ordinary_accounts_own_root_has_no_hard_links(small_site, host):
    small_site.hosts(ws=host.variables("student"))
    for packages in ([], ["six"]):
        small_site.settings(stack=["units"], python_packages=packages)
        small_site.deploy()
    assert host.run("find ~/.local/share/labrig/generations -name number.py -printf '%n '", "student") == "1 1"


@pytest.mark.parametrize("file", [MODULE, BYTECODE])
def test_damage_to_a_shared_file_is_found_by_verify_and_mended_in_every_generation(small_site, host, file):
    for packages in ([], ["six"]):
        small_site.settings(stack=["units"], python_packages=packages, keep_generations=3, environments={"course": {}})
        small_site.deploy()
    # A failing disk changes neither the size nor the date.
    path = host.run(f"ls {host.live('python')}/lib/*/site-packages/{file}")
    host.run(
        f"touch -r {path} /tmp/date; printf ROT | dd of={path} bs=1 seek=30 conv=notrunc; touch -r /tmp/date {path}"
    )
    rotten = f"grep -rl ROT /opt/labrig/generations --include '{Path(file).name}' | wc -l"
    assert host.run(rotten) == "4"

    failed = [check for check in small_site.json("verify", expect=1)["ws"]["checks"] if check["name"] == "files"]
    assert [check["passed"] for check in failed] == [False, False]
    host.run(f"touch {Path(path).parents[file == BYTECODE]}/__init__.py")  # the probe sees this change
    assert "default/python-1" in [kept["name"] for kept in small_site.json("prune", "--dry")["ws"]["keep"]]
    assert "repaired 2 files in default/python-1" in small_site.deploy()

    assert host.run(rotten) == "0"
    small_site.run("labrig", "verify")
    small_site.run("labrig", "rollback", "-y")
    assert not host.succeeds(f"{PYTHON} -c 'import six'")
    assert host.succeeds(f"{PYTHON} -c 'import humanize'")


def test_generations_on_another_file_system_are_copied(small_site, host):
    download(small_site.root / "wheels", "humanize==4.11.0")
    small_site.settings(stack=["units"], wheelhouse="wheels")
    small_site.deploy()
    host.run(f"{NO_NETWORK}; cd /opt/labrig/generations; mkdir course; mount -t tmpfs -o mode=755 tmpfs course")
    small_site.settings(stack=["units"], wheelhouse="wheels", environments={"course": {}})

    assert "from earlier generations" in small_site.deploy()

    assert host.run("find /opt/labrig/generations -name number.py -printf '%n '") == "1 1"
    small_site.run("labrig", "verify")


def test_the_proofs_of_a_change_run_side_by_side(small_site, host):
    def waiting(own, other):
        return f"""import os, time
open("/tmp/{own}", "w").close()
met = any(os.path.exists("/tmp/{other}") or time.sleep(0.1) for _ in range(200))
with open("/tmp/met", "a") as file: print(met, file=file)
__version__ = "4.11.0"
"""

    write_wheel(small_site.root / "wheels", "patient", {"patient.py": waiting("patient", "units")})
    patch = {"src": small_site.write("wait.py", waiting("units", "patient")).name, "dest": "humanize/_version.py"}
    small_site.settings(
        stack=["units"], wheelhouse="wheels", python_packages=["patient"], units_installed_patches=[patch]
    )
    small_site.deploy()
    assert host.run("cat /tmp/met").split() == ["True", "True"]


def test_reused_packages_are_as_uv_installed_them_whatever_else_changes(small_site, host):
    """`over` replaces a file of an earlier component's package, and has an empty folder."""
    files = {"over/__init__.py": "", "humanize/_version.py": "__version__ = 'over'"}
    write_wheel(small_site.root / "wheels", "over", files)
    with zipfile.ZipFile(small_site.root / "wheels/over-1.0-py3-none-any.whl", "a") as wheel:
        wheel.writestr("over/empty/", "")
    for other in ("six", "idna", "tomli"):
        small_site.settings(stack=["units"], wheelhouse="wheels", python_packages=["over", other])
        small_site.deploy()
        assert host.run(f"{PYTHON} -c 'import humanize, over.empty; print(humanize.__version__)'") == "over"
    small_site.run("labrig", "verify")

    metadata = "humanize-4.11.0.dist-info/METADATA"
    small_site.write("METADATA", "Metadata-Version: 2.1\nName: humanize\nVersion: 4.11.0\nSummary: patched\n")
    small_site.settings(stack=["units"])
    small_site.deploy()
    assert host.run(f"{PYTHON} -c 'import humanize; print(humanize.__version__)'") == "4.11.0"
    small_site.settings(stack=["units"], units_installed_patches=[{"src": "METADATA", "dest": metadata}])
    assert "from earlier generations" in small_site.deploy()
    assert "patched" in host.run(f"cat {host.live('python')}/lib/*/site-packages/{metadata}")
    small_site.run("labrig", "verify")


def test_a_url_is_reused_until_the_lock_moves_and_then_only_its_locked_file_is_installed(site, host, served):
    folder, url = served

    def publish(version, text):
        write_wheel(folder, "tool", {"tool.py": f"print('{text}')"}, version)
        wheel = f"tool-{version}-py3-none-any.whl"
        project = f'[project]\nname = "tool"\nversion = "{version}"\n'
        with zipfile.ZipFile(folder / "main.zip", "w") as archive:
            archive.write(folder / wheel, f"main/{wheel}")
            archive.writestr("main/pyproject.toml", project + BUILD_SYSTEM)
            archive.writestr("main/backend.py", BACKEND.format(wheel=wheel))
        os.utime(folder / "main.zip", (date := next(dates), date))

    dates = itertools.count(int(time.time()) - 10**7, 10)
    publish("1.0", "first")
    site.hosts(ws=host.variables())
    for other in ("six", "idna"):
        site.settings(stack=[], python_packages=[f"tool @ {url}/main.zip", other])
        site.deploy()
    assert len(set(inodes(host, "/opt/labrig/generations/default/python-1", host.live("python"), file="tool.py"))) == 1

    publish("2.0", "second")
    site.run("labrig", "lock", "--upgrade", "tool")
    locked = (folder / "main.zip").read_bytes()
    publish("2.0", "not locked")
    assert "is not the file that was locked" in site.deploy(expect=1)
    (folder / "main.zip").write_bytes(locked)
    site.deploy()
    assert host.run(f"{PYTHON} -m tool") == "second"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("mkfs.xfs"), reason="it needs xfsprogs")
def test_an_ordinary_accounts_own_root_gets_clones_on_xfs(small_site, boot, tmp_path):
    image, disk = tmp_path / "xfs.img", tmp_path / "xfs"
    disk.mkdir()
    subprocess.run(["mkfs.xfs", "-q", "-d", f"file,name={image},size=400m"], check=True)
    subprocess.run(["mount", "-o", "loop", image, disk], check=True)
    try:
        host = boot(f"--bind={disk}:/srv/xfs")
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)  # the host keeps its own mount
    host.run("chown student /srv/xfs")
    small_site.hosts(ws=host.variables("student"))
    write_wheel(small_site.root / "wheels", "large", {"large.py": "", "large.bin": os.urandom(15 << 20).hex()})
    used = []
    for other in ("six", "idna"):
        packages = ["large", other]
        small_site.settings(stack=[], install_root="/srv/xfs/labrig", wheelhouse="wheels", python_packages=packages)
        small_site.deploy()
        used.append(int(host.run("sync -f /srv/xfs; df -m --output=used /srv/xfs | tail -n 1")))

    assert used[1] - used[0] < 10
    first, second = host.run("ls /srv/xfs/labrig/generations/default/*/lib/*/site-packages/large.bin").split()
    assert not host.succeeds(f"printf X | dd of={first} conv=notrunc && cmp {first} {second}", "student")
    small_site.run("labrig", "verify")


def test_packages_with_equal_files_can_be_installed_again_after_a_failed_proof(small_site, host, served):
    """uv keeps one copy of such a file in its cache, and a large package leaves the cache while it is proved."""
    equal = "# equal\n" * 1000
    large = {"large/first.py": equal, "large/second.py": equal, "large/padding": " " * (257 << 20)}
    write_wheel(served[0], "large", large)
    write_wheel(served[0], "small", {"small.py": equal})
    packages = [f"{name} @ {served[1]}/{name}-1.0-py3-none-any.whl" for name in ("large", "small")]
    settings = {"stack": ["units"], "python_packages": packages}
    small_site.settings(**settings, units_fault="wrong")
    assert "the sum is wrong" in small_site.deploy(expect=1)

    small_site.settings(**settings)
    small_site.deploy()

    assert not host.run("find /opt/labrig/cache/uv -type f -user root")
    assert not shared_with_generations(host, "/opt/labrig/cache")
