#!/usr/bin/env python3
"""Runs labrig from a clone, on a machine that has only Python. It makes .venv beside this file.

python3 bootstrap.py install
python3 bootstrap.py deploy [pyinfra arguments]
python3 bootstrap.py test [--quick] [pytest arguments]

Afterwards `. .venv/bin/activate` puts labrig and pyinfra on PATH; on Windows, `.venv\\Scripts\\activate`.
"""

from __future__ import annotations

import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
OLDEST_PYTHON = (3, 10)
# The commands that the disposable test hosts need, and the Debian packages that have them.
TEST_HOST_TOOLS = {
    "mmdebstrap": "mmdebstrap",
    "systemd-nspawn": "systemd-container",
    "ssh": "openssh-client",
    "git": "git",
}


def run(*command: object, env: dict[str, str] | None = None) -> None:
    if status := subprocess.call([str(word) for word in command], cwd=ROOT, env=env):
        sys.exit(status)


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def apt_install(*packages: str) -> None:
    if not shutil.which("apt-get") or not (is_root() or shutil.which("sudo")):
        sys.exit(f"Have an administrator install {', '.join(packages)}, then run this again.")
    print(f"Installing {', '.join(packages)}", file=sys.stderr)
    apt = [*([] if is_root() else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.call([*apt, "update"])  # one dead repository need not stop the install
    run(*apt, "install", "-y", "--no-install-recommends", *packages)


def make_venv() -> None:
    # Debian and Ubuntu ship Python without the part that puts pip in a new environment.
    if not importlib.util.find_spec("ensurepip"):
        if uv := shutil.which("uv"):
            return run(uv, "venv", "--clear", "--seed", "--python", sys.executable, VENV)
        apt_install(f"python3.{sys.version_info.minor}-venv")
    return run(sys.executable, "-m", "venv", "--clear", VENV)


def install(extras: str) -> None:
    """Install labrig only when pyproject.toml has changed, so that a later run needs no network."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = VENV / f"installed{extras}"
    if not shutil.which("python", path=SCRIPTS) or not shutil.which("pip", path=SCRIPTS):
        make_venv()
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing labrig in {VENV}", file=sys.stderr)
        run(
            SCRIPTS / "python",
            "-m",
            "pip",
            "install",
            "--quiet",
            "--disable-pip-version-check",
            "--editable",
            f".{extras}",
        )
        stamp.write_text(wanted)


def install_only(arguments: list[str]) -> None:
    if arguments:
        sys.exit("`bootstrap.py install` takes no arguments.")
    install("")
    activate = SCRIPTS / "activate" if os.name == "nt" else f". {shlex.quote(str(SCRIPTS / 'activate'))}"
    print(f"labrig is installed. To put labrig on PATH in this shell, run: {activate}")


def deploy(arguments: list[str]) -> None:
    install("")
    command = [str(SCRIPTS / "pyinfra"), "inventory.py", "deploy.py", *arguments]
    if os.name == "nt":
        run(*command)
    else:
        os.chdir(ROOT)
        os.execv(command[0], command)  # so that Ctrl-C and the exit code are pyinfra's own


def test(arguments: list[str]) -> None:
    install("[test]")
    missing = [package for command, package in TEST_HOST_TOOLS.items() if not shutil.which(command)]
    if missing and is_root() and "--quick" not in arguments:
        apt_install(*missing, "debian-archive-keyring")
    run(SCRIPTS / "ruff", "check")
    run(SCRIPTS / "ruff", "format", "--check")
    run(SCRIPTS / "lint-imports", env=os.environ | {"PYTHONPATH": str(ROOT / "files")})
    for platform in ("linux", "win32"):
        run(SCRIPTS / "mypy", "--platform", platform, "--cache-dir", f".mypy_cache/{platform}")
    # The tests start labrig about a thousand times, and labrig writes no bytecode into a checkout.
    run(SCRIPTS / "python", "-m", "compileall", "-q", "labrig", "tasks")
    run(
        SCRIPTS / "pytest",
        # A host test spends much of its time waiting. Tests that share a cache are marked as one group.
        *("--numprocesses", 3 if "--quick" in arguments else 4, "--dist", "loadgroup"),
        *(["tests/unit", "tests/compatibility"] if "--quick" in arguments else []),
        *(argument for argument in arguments if argument != "--quick"),
    )


def main() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("labrig needs Python {}.{} or newer to run; the hosts need none.".format(*OLDEST_PYTHON))
    commands = {"install": install_only, "deploy": deploy, "test": test}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        print(__doc__, file=sys.stderr)
        sys.exit(0 if {"-h", "--help"} & set(sys.argv) else 2)
    try:
        commands[sys.argv[1]](sys.argv[2:])
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
