"""Saves labrig's state files for models, services, measurements and adopted installs as samples.

Usage, as root: PYTHONPATH=files python -m tests.compatibility.take_state_files NAME

The real worker takes the measurements, on a stand-in for llama.cpp. The other files come from a test host.
"""

import json
import shutil
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from unittest import mock

from labrig.errors import ExitCode
from labrig.output import records
from labrig.schedule.outcome import Outcome
from tests.compatibility.stored import HERE, add_tasks_with_state_files
from tests.compatibility.take_samples import save_samples
from tests.hosts import images
from tests.hosts.nspawn import Host, free_port
from tests.hub import REPO, Hub, model
from tests.sites import SiteFolder
from tests.unit.llama import Radeon

INSTALL = "/home/student/sketch"
HOST_PATHS = (
    "opt/labrig/generations/*/*/generation.json opt/labrig/live/*/[!.]* opt/labrig/state/* "
    f"opt/labrig/services/*/private/proved.json var/lib/labrig/added {INSTALL[1:]}/venv/labrig-backup/original"
)
# The install has a package of its own, which labrig must replace.
MAKE_THE_INSTALL = f"""
mkdir {INSTALL} && cd {INSTALL} && touch main.py && python3 -m venv --without-pip venv
cd venv/lib/python3*/site-packages && mkdir humanize-0.1.dist-info
echo 'OWN = True' >humanize.py
printf 'Metadata-Version: 2.1\\nName: humanize\\nVersion: 0.1\\n' >humanize-0.1.dist-info/METADATA
echo humanize.py,, >humanize-0.1.dist-info/RECORD
"""


def deploy_sample(site, host, hub):
    host.run(MAKE_THE_INSTALL, "student")
    hub.commit({"tiny.gguf": model("tiny")})
    site.settings(
        stack=["echo", "model-user", "sketch"],
        echo_port=free_port(),
        huggingface_url=hub.url,
        llama_cpp_models=[{"repo": REPO, "file": "tiny.gguf"}],
        units_version="4.11.0",
        sketch_adopt=INSTALL,
    )
    site.deploy()


def measure(folder, site):
    """Add the record of a run with measurements to `site`, and return the measurements' state files."""
    radeon_site = SiteFolder.new(folder / "site")
    radeon_site.hosts(ws=None)
    radeon = Radeon(radeon_site)
    with mock.patch("os.geteuid", return_value=1000):  # root would need the build account
        radeon.deploy()
        radeon.bench()
    outcomes = {"ws": Outcome(radeon.plan())}
    record = json.dumps(records.of_run(outcomes, {}, datetime.now().astimezone(), ExitCode.OK))
    records.write(site.root, json.loads(record.replace(str(radeon.root), "/opt/labrig")))
    return radeon.root.glob("state/llama-*")


def main(name):
    samples = HERE / "ledgers" / name
    with tempfile.TemporaryDirectory() as folder, Host(images.image(images.WITH_TOOLS)) as host, Hub() as hub:
        site = SiteFolder.new(Path(folder, "site"))
        shutil.copytree(HERE / "small_site", site.root, dirs_exist_ok=True)
        add_tasks_with_state_files(site.root)
        site.hosts(ws=host.variables())
        deploy_sample(site, host, hub)
        measured = measure(Path(folder, "radeon"), site)
        save_samples(site, host, samples, HOST_PATHS)
        for path in measured:
            shutil.copyfile(path, samples / "host/opt/labrig/state" / path.name)


if __name__ == "__main__":
    main(*sys.argv[1:])
