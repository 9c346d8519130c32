"""Proves that a WebUI starts without an error, serves its page, and samples a picture on the right device."""

import base64
import json
import os
from importlib.metadata import version

from proofs import web, webui_model
from proofs.harness import check, expect, options
from proofs.web_checks import check_log, check_page, expect_picture

_MODELS = web.DATA / "models"
_CHECKPOINT = _MODELS / "Stable-diffusion" / "labrig-proof.safetensors"
_SETTINGS, _PASSWORDS = web.DATA / "config.json", web.DATA / "passwords.txt"
_SIZE = (64, 64)
# The forms of the WebUI's own reports and of Python's logging, and Python's line for a thread that has crashed.
_ERRORS = r"^\*\*\* |^[\w ]+: \w+Error$|^(ERROR|CRITICAL)\b| - (ERROR|CRITICAL) - |^Exception in "
# The WebUI listens before it has added its API, and a request in between makes it crash.
_STARTED = "Startup time:"


def main() -> None:
    web.add_plug_in("webui_script.py", "extensions/labrig-proof/scripts/labrig_proof.py")
    webui_model.write(_CHECKPOINT)
    if options().get("checkout"):  # without labrig's patch, the live preview may download a model
        _SETTINGS.write_text(json.dumps({"live_previews_enable": False}), encoding="utf-8")
    _PASSWORDS.touch()
    os.environ["HF_HUB_OFFLINE"] = "1"
    flags = ("--data-dir", "--server-name")
    with web.running("launch.py", *flags, "/internal/ping", *_arguments(), after=_STARTED) as server:
        _check_device(server)
        _check_extensions(server)
        check_log(server, _ERRORS)
        check_page(server)
        _check_picture(server)


def _arguments() -> list[str]:
    """Return flags that override the site's, so that no shared model, setting or password decides the result."""
    values = {
        "--ckpt": _CHECKPOINT,
        "--ckpt-dir": _CHECKPOINT.parent,
        "--vae-dir": _MODELS / "VAE",
        "--lora-dir": _MODELS / "Lora",
        "--ui-settings-file": _SETTINGS,
        "--gradio-auth-path": _PASSWORDS,
        "--subpath": "",
    }
    arguments = ["--api", *(f"{flag}={value}" for flag, value in values.items())]
    if checkout := options().get("checkout"):
        # An adopted WebUI's own data folder is its tree, which Gradio therefore serves.
        arguments += ["--skip-install", f"--gradio-allowed-path={checkout}"]
    return arguments


def _check_device(server: web.Server) -> None:
    with check("device", "float32") as result:
        report = server.report
        result.message = f"torch {report['torch']} on {report['device']}"
        web.expect_device(report["device"], "cpu" if options()["backend"] == "cpu" else "cuda")
        found, meant = (text.partition("+")[0] for text in (report["torch"], version("torch")))
        expect(found == meant, f"the WebUI runs torch {found}, not {meant}")
        result.expect_error_below(report["error"], 2e-3)  # it turns TF32 on


def _check_extensions(server: web.Server) -> None:
    """Check the built-in extensions. An adopted WebUI's requirements are its owner's, so a failure is only reported."""
    with check("extensions") as result:
        loaded = server.json("/labrig/extensions")
        failed = [name for name, has_loaded in loaded.items() if not has_loaded]
        result.message = f"{len(loaded) - len(failed)} built-in extensions load"
        if failed:
            result.message += f", but not {', '.join(failed)}"
            causes = [line.strip() for line in server.log.splitlines() if "Error" in line]
            expect(options().get("checkout"), "\n".join([result.message, *causes[:12]]))


def _check_picture(server: web.Server) -> None:
    with check("picture") as result:
        width, height = _SIZE
        job = {"prompt": "a proof", "steps": 2, "sampler_name": "Euler", "seed": 1, "width": width, "height": height}
        images = server.json("/sdapi/v1/txt2img", job)["images"]
        if not images:
            server.fail("txt2img returned no image")
        expect_picture(base64.b64decode(images[0]), _SIZE)
        result.message = f"txt2img samples {width} x {height} pixels from a model with random weights"


main()
