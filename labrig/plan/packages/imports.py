"""The proof of `python_packages`."""

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from labrig.component.choices import Proof
from labrig.component.context import Context
from labrig.plan.parts import IMPORTS, proof_record
from labrig.shared.records import ProofRecord

_SECONDS_EACH = 300


def imports_proof(context: Context) -> ProofRecord:
    settings, manager = context.settings, context.system.manager_name
    packages = list(dict.fromkeys(canonicalize_name(Requirement(line).name) for line in settings["python_packages"]))
    rows = context.catalogue.rows("apt_libraries") if manager == "apt" else []
    options = {
        "packages": packages,
        "modules": {canonicalize_name(name): modules for name, modules in settings["python_imports"].items()},
        "seconds": _SECONDS_EACH,
        "has_gpu": bool(context.gpus),
        "manager": manager,
        "apt_packages": {library: name for row in reversed(rows) for library, name in row["packages"].items()},
    }
    return proof_record(Proof(IMPORTS, options, per_gpu=False, seconds=_SECONDS_EACH * (1 + len(packages))), ())
