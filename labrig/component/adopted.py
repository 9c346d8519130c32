"""Recognises the install that `<application>_adopt` names, by the catalogue's layouts."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace

from labrig.catalogue import Catalogue, Row
from labrig.component.choices import Choice, Packages, Proof
from labrig.errors import Refusal
from labrig.machine.adoptable import Adoptable
from labrig.shared.checkouts import Mode
from labrig.systems.base import System


@dataclass(frozen=True)
class Adopted:
    """An existing install of an application, which labrig adopts.

    `checkout` has the application's code, and `prefix` has its Python. `torch` is the installed version, if any. The
    versions are unknown on a described machine.
    """

    path: str
    checkout: str
    prefix: str
    interpreter: str
    python_version: str | None
    is_embedded: bool
    torch: str | None = None

    def choice(self, proof: Proof, modes: Sequence[Mode]) -> Choice:
        """Return the application's choice. Its proof runs with the install's Python, and must write nothing there.

        The proof gets the option `checkout`, and the `mode` and `arguments` of each of `modes` in turn until it passes.
        """
        return Choice(
            "adopt",
            f"the stack goes into the existing install in {self.path}",
            "adopted",
            evidence="documented",
            install=Packages(),
            proof=replace(proof, options={**proof.options, "checkout": self.checkout}),
            facts={"modes": modes},
        )


def recognise(application: str, setting: str, path: str, system: System, catalogue: Catalogue) -> Adopted:
    machine, path = system.machine, system.machine.expand(path)
    rows = [row for row in catalogue.rows("layouts") if application in row["applications"]]

    def refusal(code: str, detail: str, remedy: str) -> Refusal:
        return Refusal(f"adopt-{code}", f"{setting} is {path or '/'}, {detail}", remedy)

    def adopted(row: Row, python: str, probed: Adoptable) -> Adopted:
        prefix, is_embedded = system.path(path, python), python in probed.embedded
        program = "python.exe" if is_embedded else "Scripts/python.exe" if machine.windows else "bin/python"
        checkout = system.path(path, *filter(None, [posixpath.dirname(row["program"])]))
        python_version, torch = probed.paths.get(python), probed.torch_versions.get(python)
        return Adopted(path, checkout, prefix, system.path(prefix, program), python_version, is_embedded, torch)

    if not system.is_absolute(path) or path.startswith("\\\\"):
        remedy = "give an absolute path on a local disk of the host, set for each system or for each host"
        raise refusal("no-folder", f"which is not an absolute local path on {machine.release}", remedy)
    if machine.described:
        return adopted(rows[0], rows[0]["pythons"][0], Adoptable())
    probed = machine.adoptable.get(path, Adoptable())
    if probed.is_hidden:
        remedy = (
            "let labrig's account search each parent folder (setfacl -m u:ACCOUNT:x), or use sudo without a password"
        )
        raise refusal("hidden", "which labrig's account may not read", remedy)
    if probed.is_owned_by_root:
        remedy = "give the folder to the account that runs the application"
        raise refusal("owner", "which belongs to root, and labrig never runs an adopted install as root", remedy)
    if not probed.exists:
        raise refusal(
            "no-folder",
            "which is not a folder on the host",
            f"correct {setting}, or set it only for hosts that have the install",
        )

    matching_rows = [row for row in rows if row["program"] in probed.paths]
    for row in matching_rows:
        if python := next(filter(probed.paths.get, row["pythons"]), None):
            return adopted(row, python, probed)
    layouts = " or ".join(f"{row['program']} and {row['pythons'][0]}" for row in rows)
    if matching_rows:
        missing = f"no working Python in {' or '.join(matching_rows[0]['pythons'])}"
        raise refusal("no-python", f"which has {missing}", f"name the folder that has {layouts}")
    raise refusal("not-an-install", f"which has no {application}", f"name the folder that has {layouts}")
