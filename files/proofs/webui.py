"""Proves that a WebUI starts, serves its page, and computes on the right device with the torch that it was given."""

from importlib.metadata import version

from proofs import web
from proofs.harness import check, expect, options


def main() -> None:
    web.add_plug_in("webui_script.py", "extensions/labrig-proof/scripts/labrig_proof.py")
    with web.running("launch.py", "--data-dir", "--server-name", "/internal/ping") as server:
        report = server.report
    with check("device", "float32") as result:
        result.message = f"torch {report['torch']} on {report['device']}"
        web.expect_device(report["device"], "cpu" if options()["backend"] == "cpu" else "cuda")
        found, meant = (text.partition("+")[0] for text in (report["torch"], version("torch")))
        expect(found == meant, f"it runs torch {found}, not {meant}")
        result.expect_error_below(report["error"], 2e-3)  # it turns TF32 on


main()
