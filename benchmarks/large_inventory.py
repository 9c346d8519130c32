"""Measure how the cost of reading a site grows from 1,000 hosts to 10,000.

Usage: python -m benchmarks.large_inventory

The work is that of `labrig check` and `labrig inventory --list` together, less what a site of one host costs. CPU time
is the least of three runs, and memory is the peak that tracemalloc sees. A ratio of 10 is linear.
"""

import json
import tempfile
import time
import tracemalloc
from pathlib import Path

from labrig.site.site import Site
from tests.sites import SiteFolder

SIZES, RUNS, HOSTS_IN_A_RACK = (1, 1_000, 10_000), 3, 20


def write_site(root: Path, size: int, form: str) -> None:
    """Write a site where each host has variables, a host_vars file, and a Jinja setting that uses the host's name."""
    site, names = SiteFolder.new(root), [f"ws{number}" for number in range(size)]
    racks = {f"rack{start}": names[start : start + HOSTS_IN_A_RACK] for start in range(0, size, HOSTS_IN_A_RACK)}
    lines = ["lab:", "  children:"] if form == "yml" else ["[lab:children]", *racks]
    for rack, hosts in racks.items():
        if form == "yml":
            lines += [
                f"    {rack}:",
                "      hosts:",
                *(f"        {host}: {{ansible_port: 22, tag: {host}}}" for host in hosts),
            ]
        else:
            lines += [f"[{rack}]", *(f"{host} ansible_port=22 tag={host}" for host in hosts)]
        site.write(f"group_vars/{rack}.yml", "python_version: 3.12")
    for host in names:
        site.write(f"host_vars/{host}.yml", "keep_generations: 3")
    (root / "inventory/hosts.yml").unlink()
    site.write(f"inventory/hosts.{form}", "\n".join(lines))
    site.write("group_vars/ada.yml", "cuda_version: 13.0")
    site.settings(install_root="/srv/{{ inventory_hostname }}", build_hosts=["rack0"], rollout_canary=["ws0"])


def seconds_to_read(root: Path) -> float:
    start = time.process_time()
    site = Site(root)
    hosts = site.select([])
    site.check(hosts)
    json.dumps(site.inventory.ansible_listing(hosts))
    return time.process_time() - start


def cost(root: Path) -> tuple[float, float]:
    """Return the seconds of CPU time and the peak megabytes that reading the site takes."""
    seconds = min(seconds_to_read(root) for _ in range(RUNS))
    tracemalloc.start()
    seconds_to_read(root)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return seconds, peak / 2**20


def main() -> None:
    for form in ("yml", "ini"):
        with tempfile.TemporaryDirectory() as folder:
            roots = [Path(folder, str(size)) for size in SIZES]
            for root, size in zip(roots, SIZES, strict=True):
                write_site(root, size, form)
            seconds, megabytes = zip(*map(cost, roots), strict=True)
        print(f"{form}: CPU {_describe_growth(*seconds, 's')}; memory {_describe_growth(*megabytes, 'MB')}")


def _describe_growth(base: float, small: float, large: float, unit: str) -> str:
    return f"{small - base:.2f} and {large - base:.2f} {unit}, ratio {(large - base) / (small - base):.1f}"


if __name__ == "__main__":
    main()
