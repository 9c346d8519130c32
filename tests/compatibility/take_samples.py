"""Saves the data that a labrig version stores, as samples that every later version must read.

Usage, as root: python -m tests.compatibility.take_samples NAME [BIN]

BIN is the folder with the programs of the version to sample; the default is this checkout's. The script deploys
small_site/ to a test host, upgrades the host, and runs whichever of `bundle`, `labrig-env` and `rollback` exist.
"""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.hosts import images
from tests.hosts.nspawn import Host
from tests.sites import SCRIPTS, SiteFolder

HERE = Path(__file__).parent
HOST_PATHS = (
    "opt/labrig/generations/*/*/generation.json opt/labrig/live/*/[!.]* opt/labrig/live/.*.json opt/labrig/holds/*+* "
    "opt/labrig/cache/builds/* var/lib/labrig/added home/student/mine/labrig-env.json"
)
SITE_PATHS = ("labrig.lock", "group_vars/all.yml", ".labrig/runs/*.json", "bundle/labrig-bundle.json", "builds/*")


def run_commands(site, host):
    settings = {"stack": ["units", "greeter"], "build_cache": "builds"}
    for version in ("4.11.0", "4.12.0"):
        site.settings(**settings, units_version=version)
        site.deploy()
    commands = site.run("labrig", "--help").stdout
    if "bundle" in commands:
        site.run("labrig", "bundle", "bundle")
    if host.succeeds("command -v labrig-env"):
        host.run("labrig-env new mine", "student")
    if "rollback" in commands:
        site.run("labrig", "rollback", "-y")


def save_samples(site, host, samples, host_paths=HOST_PATHS):
    (samples / "host").mkdir(parents=True)
    archive = subprocess.check_output([*host.ssh("root"), f"cd / && tar -c $(ls -d {host_paths} 2>/dev/null)"])
    subprocess.run(["tar", "-x", "--no-same-owner", "-C", samples / "host"], input=archive, check=True)
    for path in (path for pattern in SITE_PATHS for path in site.root.glob(pattern)):
        # Git would ignore a folder named .labrig.
        copy = samples / "site" / path.relative_to(site.root).as_posix().removeprefix(".labrig/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    for path in samples.rglob("*.json"):
        text = path.read_text().replace(json.dumps(str(site.root))[1:-1], "/srv/site")
        path.write_text(text.replace(f"@{socket.gethostname()}", "@controller"))


def main(name, scripts=SCRIPTS):
    with tempfile.TemporaryDirectory() as folder, Host(images.image(images.WITH_TOOLS)) as host:
        root = Path(shutil.copytree(HERE / "small_site", Path(folder, "site")))
        site = SiteFolder(root, Path(scripts))
        site.run("labrig", "init", ".")
        site.hosts(ws=host.variables())
        run_commands(site, host)
        save_samples(site, host, HERE / "samples" / name)


if __name__ == "__main__":
    main(*sys.argv[1:])
