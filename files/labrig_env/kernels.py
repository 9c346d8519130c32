"""Registers a Jupyter kernel for the user. The kernel starts through labrig-env, so the stack is activated for it."""

import os
import re
from pathlib import Path

from labrig.shared.files import read_json, write_json
from labrig.shared.publishing import KERNEL_MARK, kernel_spec
from labrig_env import packages
from labrig_env.errors import BadInput, Failure
from labrig_env.personal import Personal
from labrig_env.stack import Stack
from worker.generations import launchers

_MARK = "labrig-env"


def register(stack: Stack, environment: str, personal: Personal | None, name: str | None) -> None:
    label = personal.folder.name if personal else environment
    name = (name or f"labrig-{re.sub(r'[^A-Za-z0-9._-]+', '-', label)}").lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]*", name):
        raise BadInput(f"{name!r} is not a valid kernel name; use only letters, digits, dots, dashes and underscores")
    target = [str(personal.folder)] if personal else ["--environment", environment]
    file = _data_folder() / "kernels" / name / "kernel.json"
    spec, present = kernel_spec(str(launchers.labrig_env(stack.root)), target, label, {_MARK: target}), read_json(file)
    if KERNEL_MARK in present.get("metadata", {}) and present.get("argv") == spec["argv"]:
        print(f"Jupyter already has the kernel {name}, which labrig installed in {file.parent}")
        return
    if file.exists() and present.get("metadata", {}).get(_MARK) != target:
        raise BadInput(f"{file.parent} is already the kernel of another environment; choose another name with --name")

    _ensure_ipykernel(stack, environment, personal)
    write_json(file, spec)
    print(f"Added the Jupyter kernel {name} in {file.parent}")


def _ensure_ipykernel(stack: Stack, environment: str, personal: Personal | None) -> None:
    if "ipykernel" in packages.of_generation(personal.generation() if personal else stack.live_python(environment)):
        return
    if not personal:
        raise Failure(
            "the stack has no ipykernel. Ask an administrator to add it to python_packages, or create your "
            "own environment with `labrig-env new DIR` and then run `labrig-env kernel DIR`"
        )
    if "ipykernel" not in packages.owned(personal.folder):
        print(f"Installing ipykernel in {personal.folder}", flush=True)
        personal.install("ipykernel")


def _data_folder() -> Path:
    if chosen := os.environ.get("JUPYTER_DATA_DIR"):
        return Path(chosen)
    if os.name == "nt":
        return Path(os.environ["APPDATA"], "jupyter")
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share", "jupyter")
