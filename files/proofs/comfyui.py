"""Proves that ComfyUI starts on the right device, loads its nodes, and computes the chosen attention correctly."""

import re
from pathlib import Path

from proofs import web
from proofs.harness import check, expect, options

# SageAttention rounds to 8 bits.
_LIMITS = {"sage": 0.08, "float16": 4e-3, "float32": 1e-5}


def _database_flags() -> list[str]:
    """Return flags for a scratch database. Otherwise ComfyUI would open an adopted install's, or even move it."""
    flag, checkout = "--database-url", options().get("checkout")
    if checkout and flag in Path(checkout, "comfy", "cli_args.py").read_text(encoding="utf-8"):
        return [flag, f"sqlite:///{Path('proof.db').resolve()}"]
    return []


def main() -> None:
    web.add_plug_in("comfyui_node.py", "custom_nodes/labrig_proof.py")
    with web.running("main.py", "--base-directory", "--listen", "/system_stats", *_database_flags()) as started:
        answer = started.json("/system_stats")
    with check("device") as result:
        device = answer["devices"][0]
        result.message = device["name"]
        web.expect_device(device["type"], "cpu" if options()["backend"] == "cpu" else "cuda")

    log = started.log.replace("\\", "/")
    for node in options().get("nodes", ()):
        with check(node):
            name = re.escape(node.rpartition("/")[2])
            reasons = re.findall(rf"Cannot import .*/{name} .*", log)
            is_loaded = re.search(rf"\d seconds: .*/{name}\s*$", log, re.MULTILINE)
            expect(is_loaded, "\n".join(["ComfyUI did not load it", *reasons]))

    mode, report = options()["mode"], started.report
    with check("attention", report["dtype"]) as result:
        result.kernel = report["function"]
        expect(report["function"] == f"attention_{mode}", f"it uses {report['function']}, not {mode} attention")
        fell_back = mode != "pytorch" and report["used_torch"]
        expect(not fell_back, "\n".join([f"{mode} attention fell back to torch's", *report["complaints"]]))
        expect(not report["used_cpu"], f"{mode} attention fell back to the CPU")
        result.expect_error_below(report["error"], _LIMITS.get(mode) or _LIMITS[report["dtype"]])


main()
