"""Builds a machine's probe output from the sections in which the machine differs from a plain Ubuntu host."""

from labrig.component.context import RunState
from labrig.machine.parse import parse_probe
from labrig.output.documents import plan_of
from labrig.plan.planner import Planner
from labrig.schedule.outcome import Outcome
from labrig.site.site import Site

PLAIN = {
    "os-release": 'ID=ubuntu\nVERSION_ID="24.04"',
    "uname": "x86_64\n6.8.0-50-generic",
    "libc": "glibc 2.39",
    "cpus": "8",
    "cpu-flags": "flags : sse4_2 avx avx2",
    "memory": "MemTotal: 33554432 kB",
    "account": "0\n/root\nyes\n/usr/bin",
    "boot": "1000\n6.8.0-50-generic\n6.8.0-50-generic",
}


def probe_output(sections):
    return "@@labrig-probe\n" + "".join(f"@@{name}\n{text}\n" for name, text in (PLAIN | sections).items()) + "@@end\n"


def plan_probed(root, sections, settings=None, now=None):
    site = Site(root, data=[f"{name}={value}" for name, value in (settings or {}).items()])
    machine, planner = parse_probe(probe_output(sections)), Planner(root, site.catalogue, site.tasks, site.lock)
    host_settings = planner.detect(machine, lambda detected: site.settings("ws", detected, {}))
    return plan_of(Outcome(planner.plan(machine, host_settings, {}, RunState(now=now))))
