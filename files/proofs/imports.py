"""Proves that each of `python_packages` can be imported, each module in a separate process."""

import importlib.metadata
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from proofs.harness import check, expect, options
from proofs.modules import main_modules

_WORKERS = 4
_ERROR = "@@error "
# The script calls os._exit, since a package can start threads that never end.
_IMPORT = f"""
import importlib, os, sys
try:
    importlib.import_module(sys.argv.pop())
except Exception as error:
    print({_ERROR!r} + type(error).__name__ + ":", " ".join(str(error).split()), flush=True)
    os._exit(1)
os._exit(0)
"""
_MISSING_LIBRARY = re.compile(r"([\w.+-]+\.so[\d.]*): cannot open shared object file")
_NEEDS_A_DISPLAY = re.compile(r"DISPLAY|(?i:(no|a|to|open|the) ?(such|X|X11)? ?display|DisplayName|X(11)? server)")
_NEEDS_A_GPU = re.compile(r"(?i)cuda|nvidia|nvml|gpu|rocm|amdhip|\bhip\b")
_GPU_IS_FULL = re.compile(r"(?i)(cuda|hip).*(out of memory|busy or unavailable)")


class Result(NamedTuple):
    package: str
    module: str
    error: str = ""

    @property
    def unmet_need(self) -> str:
        """Return what the module needs that a proof cannot provide but a user may have, or "" if nothing."""
        # A folder can have any name, and a missing library says more than the words around it.
        libraries = " ".join(_MISSING_LIBRARY.findall(self.error))
        words = libraries or re.sub(r"\S*[/\\]\S*", "", self.error)
        if _GPU_IS_FULL.search(words) or (not options()["has_gpu"] and _NEEDS_A_GPU.search(words)):
            return "a GPU"
        if libraries:
            return ""
        pending = (re.split("[-_.]", name)[0] for name in options().get("pending", ()))
        if self.error.startswith(("ModuleNotFoundError", "ImportError")) and any(name in words for name in pending):
            return "a library that is still to be compiled"
        if self.error.startswith(("OSError", "FileNotFoundError")) and str(Path.home()) in self.error:
            return "a file in the user's home"
        return "a display" if _NEEDS_A_DISPLAY.search(words) else ""


def try_import(package: str, module: str) -> Result:
    command, seconds = [sys.executable, "-B", "-c", _IMPORT, module], options()["seconds"]
    try:
        done = subprocess.run(command, input=b"", capture_output=True, timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        return Result(package, module, f"the import did not finish in {seconds} seconds")
    if not done.returncode:
        return Result(package, module)
    error = done.stdout.decode("utf-8", "replace").partition(_ERROR)[2].strip()
    stderr_tail = " ".join(done.stderr.decode("utf-8", "replace").splitlines()[-5:])
    return Result(package, module, (error or f"Python ended with status {done.returncode}: {stderr_tail}")[:600])


def missing_libraries(result: Result) -> list[str]:
    """Return the missing libraries. The loader names only the first, and ldd finds others that the catalogue knows."""
    names = _MISSING_LIBRARY.findall(result.error)
    files = importlib.metadata.files(result.package) or []
    if names and (libraries := [str(file.locate()) for file in files if file.suffix == ".so"][:20]):
        with suppress(OSError):
            listing = subprocess.run(["ldd", *libraries], capture_output=True, text=True, check=False).stdout
            names += [name for name in re.findall(r"(\S+) => not found", listing) if name in options()["apt_packages"]]
    return list(dict.fromkeys(names))


def remedy(result: Result) -> str:
    if not (libraries := missing_libraries(result)):
        return (
            f"if {result.package} is not meant to be imported as {result.module}, "
            "name the right module in python_imports"
        )
    lack, known = f"the host lacks {', '.join(libraries)}", options()["apt_packages"]
    if options()["manager"] == "dnf":
        return f"{lack}; run `dnf install {' '.join(repr(f'{lib}()(64bit)') for lib in libraries)}`"
    if options()["manager"] != "apt":
        return f"{lack}; install the missing libraries with the system's package manager"
    if unknown := [lib for lib in libraries if lib not in known]:
        return f"{lack}; run `apt-file search {unknown[0]}` to find the package that provides it"
    return f"{lack}; run `apt install {' '.join(dict.fromkeys(known[lib] for lib in libraries))}`"


def modules_of(package: str) -> list[str]:
    try:
        files = importlib.metadata.files(package) or []
    except importlib.metadata.PackageNotFoundError:  # its marker is for other systems
        return []
    chosen: list[str] = options()["modules"].get(package, main_modules(package, [file.as_posix() for file in files]))
    return chosen


def dependencies_in_files() -> set[str]:
    """Return the packages of requirements files that another of the packages needs.

    A frozen file lists every dependency, and some cannot be imported by themselves.
    """
    needed: set[str] = set()
    for package in options()["packages"]:
        with suppress(importlib.metadata.PackageNotFoundError):
            lines = [
                line for line in importlib.metadata.requires(package) or () if "extra" not in line.partition(";")[2]
            ]
            needed |= {re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", line)[0]).lower() for line in lines}
    return needed.intersection(options().get("from_files", ())).difference(options()["modules"])


def main() -> None:
    dependencies = dependencies_in_files()
    packages = [package for package in options()["packages"] if package not in dependencies]
    wanted = [(package, module) for package in packages for module in modules_of(package)]
    with ThreadPoolExecutor(_WORKERS) as pool:
        results = list(pool.map(lambda pair: try_import(*pair), wanted))
    failed = [result for result in results if result.error and not result.unmet_need]
    with check("import") as report:
        lines = [line for result in failed for line in (f"import {result.module}: {result.error}", remedy(result))]
        expect(not failed, "\n".join(lines))
        names = [
            result.module + f" (imported until it needed {result.unmet_need})" * bool(result.error)
            for result in results
        ]
        report.message = ", ".join(names) or "the packages have no module"


main()
