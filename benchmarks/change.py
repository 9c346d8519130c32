"""Measure the time and disk of a first deploy and of a change, with the real torch, against plain uv.

Usage, as root: python -m benchmarks.change [--stack torch] [--runs 3] [--phases]
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from tests.hosts import images
from tests.hosts.nspawn import Host
from tests.sites import SiteFolder

ROOT, PLAIN = "/opt/labrig", "/srv/plain"
# Each ratio's name, its two figures and its goal.
RATIOS = (
    ("first deploy / uv", "first deploy, s", "uv, s", 1.5),
    ("one more package / uv", "one more package, s", "uv, s", 1 / 3),
    ("root / one environment", "root, MB", "one environment, MB", 1.15),
    ("added by a change / one environment", "added by a change, MB", "one environment, MB", 0.02),
    ("added by a second environment / one", "added by a second environment, MB", "one environment, MB", 0.02),
)


def main():
    parser = argparse.ArgumentParser(description="Times a first deploy and a change, and measures their disk.")
    parser.add_argument("--stack", nargs="+", default=["torch"])
    parser.add_argument("--runs", type=int, default=3, help="each on a new host")
    parser.add_argument("--phases", action="store_true", help="print each line of a deploy with its time")
    options = parser.parse_args()
    with redirect_stdout(sys.stderr):
        runs = [measure(options.stack, options.phases) for _ in range(options.runs)]
    for name in runs[0]:
        print(f"{name:40}{summary([run[name] for run in runs], '.1f')}")
    for name, part, whole, goal in RATIOS:
        ratios = [run[part] / run[whole] for run in runs]
        verdict = "met" if statistics.median(ratios) <= goal else "missed"
        print(f"{name:40}{summary(ratios, '.3f')}, goal {goal:.3f}: {verdict}")


def summary(values, precision):
    return f"{statistics.median(values):{precision}} ({min(values):{precision}} to {max(values):{precision}})"


@contextmanager
def new_host():
    """Yield a host whose root and baseline are on the real disk, since a test host's own disk ignores `sync`."""
    with tempfile.TemporaryDirectory(dir=images.CACHE) as folder:
        binds = [f"--bind={folder}/{Path(path).name}:{path}" for path in (ROOT, PLAIN)]
        for path in (ROOT, PLAIN):
            Path(folder, Path(path).name).mkdir(mode=0o755)
        with Host(images.image(images.WITH_TOOLS), images.UV, *binds) as host:
            yield host, SiteFolder.new(Path(folder, "site"))


def measure(stack, phases):
    with new_host() as (host, site):
        site.hosts(ws=host.variables())
        del site.env["PYTHONDONTWRITEBYTECODE"]  # as a user runs it

        def deploy(**settings):
            site.settings(stack=stack, **settings)
            site.run("labrig", "check")  # leaves the controller's bytecode compiled
            return time_deploy(site, phases), megabytes(host, ROOT)

        first, after_first = deploy()
        record = json.loads(host.run(f"cat {host.live('python')}/generation.json"))
        change, after_change = deploy(python_packages=["six"])
        second, after_second = deploy(python_packages=["six"], environments={"course": {"python_packages": ["idna"]}})
        site.run("labrig", "verify")
        return {
            "uv, s": time_uv(host, record["packages"]),
            "first deploy, s": first,
            "one more package, s": change,
            "second environment, s": second,
            "one environment, MB": megabytes(host, f"{PLAIN}/venv"),
            "root, MB": after_first,
            "added by a change, MB": after_change - after_first,
            "added by a second environment, MB": after_second - after_change,
        }


def time_deploy(site, phases):
    os.sync()
    start = time.monotonic()
    with site.start("pyinfra", "inventory.py", "deploy.py", "-y") as run:
        lines = [f"{time.monotonic() - start:6.2f} {line}" for line in run.stderr]
    seconds = time.monotonic() - start
    if phases or run.returncode:
        print(*lines, sep="")
    assert run.returncode == 0
    return seconds


def time_uv(host, packages):
    """Time plain uv. It comes last, so that the first deploy has warmed whatever cache the index has."""
    uv = f"UV_CACHE_DIR={PLAIN}/cache UV_SYSTEM_CERTS=1 uv --quiet"
    pins = " ".join(f"{name}=={version}" for name, version in packages.items())
    host.run(f"{uv} venv {PLAIN}/venv")
    os.sync()
    start = time.monotonic()
    host.run(f"{uv} pip install --python {PLAIN}/venv --compile-bytecode {pins}")
    return time.monotonic() - start


def megabytes(host, folder):
    """Return the disk that a folder takes. du counts a file with several links once."""
    return int(host.run(f"du -sk {folder}").split()[0]) / 1024


if __name__ == "__main__":
    main()
