"""A fake host with an RX 6800. The real worker runs its jobs in a folder, with stand-ins for llama.cpp's programs."""

import json
import os
import sys
from pathlib import Path

import yaml

from labrig.component.context import RunState
from labrig.machine.parse import parse_probe
from labrig.plan.model import bench_of
from labrig.plan.planner import Planner
from labrig.shared.llama_cpp import FetchModel
from labrig.shared.requests import InstallBuild, dump, to_message
from labrig.site.site import Site
from tests.unit.probes import probe_output
from worker import state_files
from worker.dispatch import JOBS, load_job

USAGE = yaml.safe_load(Path(__file__).with_name("usage.yml").read_text())
DEVICES = """ggml_vulkan: 0 = AMD Radeon Graphics (radv) | uma: 1 | fp16: 1
ggml_vulkan: 1 = AMD Radeon RX 6800 (radv) | uma: 0 | fp16: 1
Available devices:
  ROCm0: AMD Radeon RX 6800 (16368 MiB, 16300 MiB free)
  Vulkan0: AMD Radeon Graphics (RADV RAPHAEL_MENDOCINO) (32000 MiB, 32000 MiB free)
  Vulkan1: AMD Radeon RX 6800 (RADV NAVI21) (16368 MiB, 16300 MiB free)"""
RATES = {"ROCm0 on": [2000, 80], "ROCm0 off": [1900, 75], "Vulkan1 on": [1500, 90], "Vulkan1 off": [1600, 100]}
FACTS = {"layers": 40, "head_size": 256, "value_head_size": 256, "kv_heads_in_all": 20}


class Radeon:
    def __init__(self, folder):
        self._folder, self.root = folder, folder.root.parent / "root"
        self._programs = self.root / "generations/default/llama.cpp-1/bin"
        self._programs.mkdir(parents=True)
        for name in ("llama-server", "llama-bench", "test-backend-ops"):
            (self._programs / name).write_text(
                f"#!{sys.executable} -IS\n" + Path(__file__).with_name("stand_in.py").read_text()
            )
            (self._programs / name).chmod(0o755)
        (self.root / "live/default").mkdir(parents=True)
        (self.root / "live/default/llama.cpp").write_text("default/llama.cpp-1")
        self.settings = {"stack": ["llama.cpp"], "install_root": str(self.root), "driver_manage": False}
        self.settings |= {"llama_cpp_models": ["https://models.example.org/big.gguf"], "llama_server_service": True}
        self.model = {"sha256": ["0" * 64], "commit": None, "megabytes": 8000, "facts": FACTS}
        self.sections = {
            "account": f"0\n/root\nyes\n{os.defpath}",
            "pci": "0000:01:00.0 1002:73bf amdgpu",
            "kfd 1": "simd_count 120\ngfx_target_version 100300\ndevice_id 29631\nlocation_id 256",
        }
        self.set_behaviour()

    def set_behaviour(self, version="pinned", **behaviour):
        behaviour = {"usage": USAGE[version], "devices": DEVICES, "crashes_at": None, "rates": RATES} | behaviour
        (self._programs / "behaviour.json").write_text(json.dumps(behaviour))

    def plan(self):
        self._folder.settings(**self.settings)
        sections = self.sections | {f"root {self.root}": "writable"}
        if (record := self._programs.with_name("generation.json")).exists():
            sections |= {
                "live default/llama.cpp": "default/llama.cpp-1",
                "record default/llama.cpp": record.read_text(),
            }
        sections |= {f"ledger {path.stem}": path.read_text() for path in self.root.glob("state/*.json")}
        site, machine = Site(self._folder.root), parse_probe(probe_output(sections))
        planner = Planner(site.root, site.catalogue, site.tasks, site.lock)
        return planner.plan(
            machine, planner.detect(machine, lambda detected: site.settings("ws", detected, {})), {}, RunState()
        )

    def deploy(self):
        """Run the llama.cpp and model steps, and return the remaining plan, in which the service has not started."""
        while True:
            plan = self.plan()
            steps = [
                step for step in plan.steps if step.key.startswith(("default-llama.cpp", "model-", "llama-inspection"))
            ]
            if not steps:
                return plan
            steps[0].run(self)

    def bench(self):
        while (step := bench_of(self.plan()).next_step()).replan:
            step.run(self)
        step.run(self)
        return bench_of(self.plan())

    def job(self, name, settings, request):
        if isinstance(request, InstallBuild):
            part = {key: value for key, value in dump(request.parts["llama.cpp"]).items() if key != "contents"}
            record = {"format": 1, "files": {}, "key": request.key, "env": request.env}
            record["parts"] = {"llama.cpp": part | {"source": None, "sha256": None}}
            self._programs.with_name("generation.json").write_text(json.dumps(record))
        elif isinstance(request, FetchModel):
            state_files.write(self.root, request.state_file, {"key": request.key, **self.model})
        else:
            _, handler = JOBS[type(request).__name__]
            handler(load_job(self.root / "jobs" / name, to_message(settings, request)))


def service_of(plan):
    return plan.stacks[0].chosen["llama.cpp"].service


def flags_of(plan):
    """Return the service's arguments that follow the model, the address and the port."""
    return " ".join(service_of(plan).arguments[8:])
