"""`labrig verify`: runs the checks under pytest, and shows the results."""

import contextlib
import io
import os
from typing import Any

import pytest
from rich.text import Text

from labrig.errors import ExitCode
from labrig.machine.installation import qualified
from labrig.output import console, documents
from labrig.output.kernels import short_name
from labrig.verify import checks
from labrig.verify.inspection import Check
from labrig.verify.verification import Verification

_HEADINGS = ("component", "check", "GPU", "type", "result", "error", "kernel or message")


def run_checks(verification: Verification) -> ExitCode:
    class Plugin:
        def pytest_configure(self, config: pytest.Config) -> None:
            config.stash[checks.VERIFICATION] = verification

    # A site's own pytest settings and plugins must not affect the checks.
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    os.environ.pop("PYTEST_ADDOPTS", None)
    isolation = ["-c", os.devnull, "--noconftest", "-p", "no:cacheprovider"]
    arguments = [checks.__file__, *isolation, "--capture=sys", "--import-mode=importlib"]
    with contextlib.redirect_stdout(io.StringIO()) as transcript:
        pytest_code = pytest.main(arguments, [Plugin()])
    if pytest_code == pytest.ExitCode.INTERRUPTED:
        return ExitCode.INTERRUPTED
    code = ExitCode.worst(host.exit_code for host in verification.hosts.values())
    if pytest_code != pytest.ExitCode.OK and code == ExitCode.OK:
        console.line(transcript.getvalue())
        return ExitCode.FAILED
    return code


def document(verification: Verification) -> dict[str, Any]:
    hosts = {
        name: {"status": host.status, "checks": host.checks, "problems": documents.problems(host.problems)}
        for name, host in verification.hosts.items()
    }
    return documents.frame(hosts)


def show(verification: Verification) -> None:
    for name, host in verification.hosts.items():
        console.show_heading(name, host.status, stderr=False)
        if host.checks:
            console.table(map(_row, host.checks), _HEADINGS, stderr=False)
        console.show_problems(host.problems, stderr=False)


def _row(check: Check) -> list[str | Text]:
    error = "" if check["relative_error"] is None else f"{check['relative_error']:.1e}"
    result = "ok" if check["passed"] else "deferred" if check["deferred"] else "failed"
    detail = ": ".join(filter(None, [short_name(check["kernel"] or ""), check["message"]]))
    name = qualified(check["environment"], check["component"])
    labels = [name, check["name"], check["gpu"] or "", check["dtype"] or ""]
    return [*labels, console.status_text(console.NOT_PROVED if check["skipped"] else result), error, detail]
