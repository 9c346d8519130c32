"""Proves that ComfyUI starts on the right device, loads its nodes and its page, and makes a picture."""

import re
from pathlib import Path

from proofs import comfyui_picture, web, web_checks
from proofs.harness import check, expect, options

# SageAttention rounds to 8 bits.
_LIMITS = {"sage": 0.08, "float16": 4e-3, "float32": 1e-5}
# Older releases print no level, so their errors are known by their words.
_ERRORS = r"\[(ERROR|CRITICAL)\]|(IMPORT|PRESTARTUP) FAILED|^Failed to initialize"
_USER_STYLE = r"/user\.css$"  # the page names it, and a user may write it


def _flags() -> list[str]:
    """Return the flags that keep the proof out of every real folder and database, whatever the site's flags name."""
    flags = ["--verbose", "INFO", *comfyui_picture.model_flags()]
    for kind in ("input", "output", "temp", "user"):
        (web.DATA / kind).mkdir(exist_ok=True)
        flags += [f"--{kind}-directory", str(web.DATA / kind)]
    checkout = options().get("checkout")
    if not checkout or "--database-url" in Path(checkout, "comfy", "cli_args.py").read_text(encoding="utf-8"):
        flags += ["--database-url", f"sqlite:///{web.DATA / 'user' / 'comfyui.db'}"]
    return flags


def _keep_manager_offline() -> None:
    """ComfyUI-Manager fetches its lists as it starts, and logs an error on a host with no network."""
    settings = web.DATA / "user" / "__manager" / "config.ini"
    settings.parent.mkdir(parents=True)
    settings.write_text("[default]\nnetwork_mode = offline\n", encoding="utf-8")


def _check_nodes(log: str) -> None:
    for node in options().get("nodes", ()):
        with check(node):
            name = re.escape(Path(node).name)
            reasons = re.findall(rf"Cannot import .*/{name} .*", log)
            is_loaded = re.search(rf"\d seconds: .*/{name}\s*$", log, re.MULTILINE)
            expect(is_loaded, "\n".join(["ComfyUI did not load the node", *reasons]))


def _check_attention(server: web.Server) -> None:
    mode, report = options()["mode"], server.report
    with check("attention", report["dtype"]) as result:
        result.kernel = report["function"]
        expect(report["function"] == f"attention_{mode}", f"ComfyUI uses {report['function']}, not {mode} attention")
        fell_back = mode != "pytorch" and report["used_torch"]
        expect(not fell_back, "\n".join([f"{mode} attention fell back to torch's", *report["complaints"]]))
        expect(not report["used_cpu"], f"{mode} attention fell back to the CPU")
        result.expect_error_below(report["error"], _LIMITS.get(mode) or _LIMITS[report["dtype"]])


def main() -> None:
    web.add_plug_in("comfyui_node.py", "custom_nodes/labrig_proof.py")
    flags = _flags()
    _keep_manager_offline()
    comfyui_picture.write_models()
    with web.running("main.py", "--base-directory", "--listen", "/system_stats", *flags) as server:
        with check("device") as result:
            device = server.json("/system_stats")["devices"][0]
            result.message = device["name"]
            web.expect_device(device["type"], "cpu" if options()["backend"] == "cpu" else "cuda")
        _check_nodes(server.log.replace("\\", "/"))
        _check_attention(server)
        web_checks.check_page(server, server.json("/extensions"), optional=_USER_STYLE)
        with check("node list") as result:  # the page asks for it as it opens, and each node then describes itself
            result.message = f"{len(server.json('/object_info'))} nodes"
        comfyui_picture.check_picture(server)
        web_checks.check_log(server, _ERRORS)


main()
