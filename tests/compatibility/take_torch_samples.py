"""Saves the data of a labrig version whose catalogue names the versions of torchvision, torchaudio and Triton.

Usage, as root: python -m tests.compatibility.take_torch_samples NAME BIN

BIN is the folder with that version's programs. The script deploys stand-in wheels to a test host. For GPU machines,
which no test host can be, it saves the lock that `labrig lock` writes and the key that the environment would get.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from labrig.catalogue import Catalogue
from tests.compatibility.take_samples import HERE, save_samples
from tests.hosts import images
from tests.hosts.helpers import download
from tests.hosts.nspawn import Host
from tests.locking.index import serving
from tests.locking.torch_family import publish, use_indexes
from tests.sites import SiteFolder

MACHINES = {
    "cu126": {"os": "debian-13", "pci": ["10de:2204"], "driver": "550.10"},
    "cu130": {"os": "ubuntu-24.04", "pci": ["10de:2684"], "driver": "580.95"},
    "radeon": {"os": "ubuntu-24.04", "pci": ["1002:744c"]},
    "windows": {"os": "windows-11", "pci": ["10de:2204"], "driver": "581.10"},
}
PRINT_STEPS = """
import sys, pathlib
from labrig.apply.described import plan_described
from labrig.site.site import Site
print(*(step.key for step in plan_described(Site(pathlib.Path.cwd()), pathlib.Path(sys.argv[1])).plan.steps))
"""


def publish_stand_ins(index, vendor):
    download(index.folder / "uv", f"uv=={Catalogue.load(HERE).rows('uv')[0]['version']}")
    publish(index, "app 1.0", "triton-windows 3.8.0.post29")
    for build in ("cpu", "cu126", "cu130"):
        needs = "" if build == "cpu" else " triton~=3.8.0;sys_platform=='linux'"
        publish(vendor, f"torch 2.14.1+{build}{needs}", f"torchvision 0.29.2+{build}", f"torchaudio 2.11.1+{build}")
    publish(vendor, "torch 2.13.0+rocm10.0.0", "torchvision 0.28.0+rocm10.0.0", "torchaudio 2.11.0.2+rocm10.0.0")
    publish(vendor, "triton 3.8.0")


def main(name, scripts):
    samples = HERE / "torch" / name
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder, "index")) as index,
        serving(Path(folder, "vendor")) as vendor,
        Host(images.image(images.WITH_TOOLS)) as host,
    ):
        publish_stand_ins(index, vendor)
        (root := Path(folder, "site")).mkdir()
        site = SiteFolder(root, Path(scripts))
        site.run("labrig", "init", ".")
        site.hosts(ws=host.variables())
        site.write("inventory/group_vars/all.yml", use_indexes(site, vendor, index))
        site.settings(stack=["torch"], python_packages=["app"])
        site.deploy()
        keys = {}
        for machine, description in MACHINES.items():
            path = site.write(f"{machine}.yml", description | {"vars": {"stack": ["torch", "triton"]}})
            site.run("labrig", "lock", "--machine", path)
            steps = subprocess.check_output([Path(scripts, "python"), "-c", PRINT_STEPS, path], cwd=root, text=True)
            keys[machine] = steps.partition("default-python-")[2].split()[0]
        for run in root.glob(".labrig/runs/*.json"):
            run.unlink()
        save_samples(site, host, samples)
        (samples / "keys.json").write_text(json.dumps(keys, indent=2) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
