"""The proof of `python_packages`."""

from __future__ import annotations

from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from labrig.plan.choices import Proof
from labrig.plan.context import Context
from labrig.plan.jobs import IMPORTS, proof_request

_SECONDS_EACH = 300


def imports_proof(context: Context) -> dict[str, Any]:
    settings, manager = context.settings, context.system.manager_name
    packages = list(dict.fromkeys(canonicalize_name(Requirement(it).name) for it in settings["python_packages"]))
    rows = context.catalogue.rows("apt_libraries") if manager == "apt" else []
    options = {
        "packages": packages,
        "modules": {canonicalize_name(name): modules for name, modules in settings["python_imports"].items()},
        "seconds": _SECONDS_EACH,
        "has_gpu": bool(context.gpus),
        "manager": manager,
        "apt_packages": {library: name for row in reversed(rows) for library, name in row["packages"].items()},
    }
    return proof_request(Proof(IMPORTS, options, per_gpu=False, seconds=_SECONDS_EACH * (1 + len(packages))), context)
