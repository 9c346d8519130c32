"""labrig deletes only what it has a record of making."""

import json
import shutil

import pytest
from hypothesis import strategies as st

from tests.hosts.helpers import download
from tests.properties import drawn

pytestmark = pytest.mark.installs_uv

# Many of these names look like labrig's own.
NAMES = (
    *("thesis", "notes.txt", "a b", "new\nline", "é", "-rf", ".hidden", "mine-1", "python-40", "2026-01-02-run.log"),
    *(
        "20260101-120000-train.log",
        "kit-mine.zip",
        "uv-mine",
        "cpython-mine",
        "cuda-13.0",
        "lock",
        "bench",
        "preflight",
    ),
    *("status.json", "results.json", "a.sha256", "a.tar.gz", "six-1.0-py3-none-any.whl.txt", "a+b+c", "labrig-env.old"),
)
FOLDERS = (
    *("", "bin", "cache", "cache/builds", "cache/sources", "cache/uv", "envs", "generations", "generations/default"),
    *("holds", "jobs", "lib", "live", "live/default", "logs", "path", "python", "services", "state", "toolkits"),
    *("tools", "w", "wheelhouse", "work", "generations/default/greeter-1", "generations/default/python-1"),
    *("generations/default/python-1/bin", "generations/default/python-1/lib/python3.13/site-packages/humanize"),
)
SCATTER = """
import json, os, pathlib, sys
made = []
for name in json.load(sys.stdin):
    path = pathlib.Path("/opt/labrig", name)
    if not os.path.lexists(path) and not any(parent.is_file() for parent in path.parents):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine\\n")
        made.append(name)
for name in made:
    for path in [path := pathlib.Path("/opt/labrig", name), *path.parents][:3]:
        os.utime(path, (0, 0))
print(json.dumps(made))
"""
LIST = """
import json, pathlib
root = pathlib.Path("/opt/labrig")
print(json.dumps({str(p.relative_to(root)): p.read_text("latin-1") for p in root.rglob("*") if not p.is_dir()}))
"""


def test_foreign_files_anywhere_in_the_install_root_survive_pruning_and_removal(small_site, host):
    def deploy(version, greeting):
        shutil.rmtree(small_site.root / "wheels", ignore_errors=True)
        download(small_site.root / "wheels", f"humanize=={version}")
        settings = {"units_version": version, "greeter_options": {"NUMBER": greeting} if greeting else {}}
        small_site.settings(stack=["units", "greeter"], keep_generations=1, wheelhouse="wheels", **settings)
        return small_site.deploy()

    cmake = small_site.root / "greeter/CMakeLists.txt"
    cmake.write_text(cmake.read_text() + "message(STATUS ${NUMBER} .)\n")
    deploy("4.10.0", None)
    below = st.lists(st.sampled_from(NAMES), min_size=1, max_size=2)
    cases = [*drawn(st.tuples(st.sampled_from(FOLDERS), below), 600), ("work", ["thesis", "bench"])]
    names = ["/".join(filter(None, [folder, *rest])) for folder, rest in cases]
    names += [f"{folder}/own/file".lstrip("/") for folder in FOLDERS]
    host.write("/srv/scatter.py", SCATTER)
    foreign_files = dict.fromkeys(
        json.loads(host.run("python3 /srv/scatter.py", stdin=json.dumps(names).encode())), "mine\n"
    )
    assert len(foreign_files) > 300

    deploy("4.11.0", "2")

    assert not host.succeeds("ls /opt/labrig/generations/default/python-1/pyvenv.cfg")
    assert not host.succeeds("ls /opt/labrig/wheelhouse/humanize-4.10.0*")
    assert host.run("/opt/labrig/bin/greet; labrig-env run -- python -c 'import humanize'", "student") == "hello world"
    small_site.run("labrig", "verify")

    small_site.run("labrig", "remove", "-y")

    assert json.loads(host.run("python3 -", stdin=LIST.encode())) == foreign_files


def test_old_foreign_folders_in_the_install_root_survive_a_compile_and_removal(small_site, host):
    small_site.settings(stack=["units"], install_root="/data")
    small_site.deploy()
    foreign_files = [f"/data/{folder}/thesis/notes" for folder in ("jobs", "services", "state", "wheelhouse", "work")]
    for path in foreign_files:
        host.write(path, "mine")
    host.run("touch -d '30 days ago' /data/*/thesis")

    small_site.settings(stack=["units", "greeter"], install_root="/data")
    small_site.deploy()
    assert host.succeeds(f"ls {' '.join(foreign_files)}")

    small_site.run("labrig", "remove", "-y")
    assert host.run("find /data -type f | sort").split() == foreign_files
