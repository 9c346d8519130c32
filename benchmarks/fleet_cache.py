"""Measure how much sooner a host gets llama.cpp from the fleet's cache than by compiling.

Usage, as root: python -m benchmarks.fleet_cache

Two fresh test hosts that have the build tools are deployed, one after the other. Each time is that of the
whole `pyinfra` run, from connecting to the end of the proof.
"""

import tempfile
import time
from pathlib import Path

from tests.hosts import images
from tests.hosts.nspawn import Host
from tests.sites import SiteFolder


def main() -> None:
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        site = SiteFolder.new(Path(folder, "site"))
        site.settings(stack=["llama.cpp"])
        for name, how in (("builder", "build"), ("served", "cache")):
            with Host(images.image(images.WITH_TOOLS)) as host:
                site.hosts(**{name: host.variables()})
                assert site.json("plan")[name]["components"]["llama.cpp"]["how"] == how
                start = time.monotonic()
                site.deploy()
                seconds[name] = time.monotonic() - start
    builder, served = seconds.values()
    print(f"builder {builder:.0f} s, served from the cache {served:.1f} s: {builder / served:.0f} times as fast")


if __name__ == "__main__":
    main()
