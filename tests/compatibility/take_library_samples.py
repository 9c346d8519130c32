"""Saves the generation records that labrig would write on GPU machines, because no test host has a GPU.

Usage: python take_library_samples.py FILE
"""

import json
import sys
import tempfile
from pathlib import Path
from unittest.mock import Mock

import yaml

from labrig.apply.described import plan_described
from labrig.shared.requests import dump
from labrig.site.scaffold import write_site
from labrig.site.site import Site

ADA = {"os": "ubuntu-24.04", "pci": ["10de:2684"], "driver": "580.95.05"}
MACHINES = {
    "all-compiled": ADA,
    "xformers-from-an-index": ADA | {"vars": {"torch_version": "2.10.0"}},
    "upstreams-wheel": ADA | {"vars": {"torch_version": "2.8.0", "stack": ["flash-attn"]}},
    "community-wheel": ADA | {"vars": {"community_wheels": True}},
    "ampere": ADA | {"os": "rocky-9", "pci": ["10de:2230"]},
    "hopper": ADA | {"pci": ["10de:2335"]},
    "radeon": {"os": "ubuntu-24.04", "pci": ["1002:744c"]},
    "windows": {"os": "windows-11", "pci": ["10de:2c02"], "driver": "581.10"},
}


def record_of(request):
    parts, packages = {}, {}
    for name, part in request["parts"].items():
        parts[name] = {
            key: part[key] for key in ("version", "variant", "pin", "asked", "proof", "artefact") if part[key]
        }
        parts[name]["source"] = "somewhere"
        packages |= dict(line.split("==") for line in part["constraints"] if line.count("==") == 1)
    return {"format": 1, "key": request["key"], "parts": parts, "packages": packages, "files": {}}


def records_of(root, description):
    (root / "ws.yml").write_text(yaml.safe_dump(description))
    remote = Mock()
    for step in plan_described(Site(root), root / "ws.yml").plan.steps:
        if step.name.endswith("the default environment") and "-publish-" not in step.key:
            step.run(remote)
    return {request.slot: record_of(dump(request)) for (_, _, request), _ in remote.job.call_args_list}


def main(file):
    with tempfile.TemporaryDirectory() as folder:
        write_site(root := Path(folder, "site"))
        samples = {
            name: {"machine": machine, "records": records_of(root, machine)} for name, machine in MACHINES.items()
        }
    Path(file).write_text(json.dumps(samples) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
