"""Makes the zip file that a host runs: the worker, labrig-env, the proofs and the packages that those import."""

import base64
import importlib.util
import io
import zipfile
from functools import cache
from pathlib import Path

from labrig.resources import shipped_and_site_files

_FILES = ("__main__.py", "worker/**/*.py", "worker/templates/*.*", "proofs/*.py", "labrig_env/*.py")
_PACKAGES = ("labrig.shared", "dacite", "tomli")
_RUN_FROM_INPUT = (
    "import base64, pathlib, runpy, sys, tempfile; folder = tempfile.TemporaryDirectory(); "
    "kit = pathlib.Path(folder.name, 'kit.zip'); kit.write_bytes(base64.b64decode(sys.stdin.read())); "
    "runpy.run_path(str(kit), run_name='__main__')"
)


def piped_call(site: Path, python: str, *arguments: str) -> tuple[list[str], str]:
    """Return the words and the input of a worker's command that brings its own zip, and writes nothing in the root."""
    return [python, "-ISB", "-c", _RUN_FROM_INPUT, *arguments], base64.b64encode(worker_zip(site)).decode()


@cache
def worker_zip(site: Path) -> bytes:
    """Return the zip file, with the site's own proofs. The same files give the same bytes."""
    files = {
        name: path for pattern in _FILES for name, path in shipped_and_site_files(site, f"files/{pattern}").items()
    }
    for package in _PACKAGES:
        spec = importlib.util.find_spec(package)
        assert spec
        for path in sorted(Path(str(spec.origin)).parent.glob("*.py")):
            files["/".join([*package.split("."), path.name])] = path
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(zipfile.ZipInfo("labrig/__init__.py"), "")
        for name, path in files.items():
            archive.writestr(zipfile.ZipInfo(name.removeprefix("files/")), path.read_bytes())
    return content.getvalue()
