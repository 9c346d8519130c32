"""Consistency checks on the repository itself."""

import re
import subprocess
import sys
import zipfile

import pytest

from labrig.catalogue import EVIDENCE, Catalogue
from labrig.fetch.worker_zip import worker_zip
from labrig.site.scaffold import site_files
from tests.sites import REPOSITORY
from tools import reference


def test_every_catalogue_row_has_its_source():
    for rows in Catalogue.load(REPOSITORY).tables.values():
        for row in rows:
            assert row["source"]
            assert row["date"]
            assert row["evidence"] in EVIDENCE


def test_planning_does_not_load_pyinfra():
    program = "import sys, labrig.api, labrig.plan.planner, labrig.site.site; sys.exit('pyinfra' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", program]) == 0


def test_the_worker_zip_imports_on_a_bare_python(tmp_path):
    # import-linter cannot tell the standard library from the packages that are installed here.
    (path := tmp_path / "worker.zip").write_bytes(worker_zip(REPOSITORY))
    names = [name for name in zipfile.ZipFile(path).namelist() if name.startswith(("worker/", "labrig"))]
    modules = [
        name[:-3].replace("/", ".") for name in names if name.endswith(".py") and not re.search("templates|win", name)
    ]
    program = "import importlib, sys; sys.path.insert(0, sys.argv[1]); list(map(importlib.import_module, sys.argv[2:]))"
    assert "worker.dispatch" in modules
    subprocess.run([sys.executable, "-ISB", "-c", program, path, *modules], check=True)


@pytest.mark.parametrize("pattern", ["worker/templates/*.py", "worker/adoption/in_place.py", "patches/*.py"])
def test_standalone_files_import_only_the_standard_library(pattern):
    text = "\n".join(path.read_text() for path in (REPOSITORY / "files").glob(pattern))
    allowed = sys.stdlib_module_names | {"modules"}  # a WebUI's own package, for the file that is added to its tree
    assert set() < set(re.findall(r"(?m)^\s*(?:from|import) (\w+)", text)) <= allowed


def test_generated_files_are_current():
    for name, text in (site_files(REPOSITORY) | reference.pages()).items():
        assert (REPOSITORY / name).read_text() == text, "run `python -m tools.reference`"


@pytest.mark.parametrize("example", sorted(REPOSITORY.glob("examples/*/inventory")), ids=lambda path: path.parent.name)
def test_examples_are_valid(example, monkeypatch):
    monkeypatch.setenv("LLAMA_API_KEY", "key")
    subprocess.run([f"{sys.prefix}/bin/labrig", "check", "--strict"], cwd=example.parent, check=True)
