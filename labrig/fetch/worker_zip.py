"""Makes the zip file that a host runs: the worker, labrig-env, the proofs and the packages that those import."""

import importlib.util
import io
import zipfile
from functools import cache
from pathlib import Path

from labrig.resources import shipped_and_site_files

_FILES = ("__main__.py", "worker/**/*.py", "worker/templates/*.*", "proofs/*.py", "labrig_env/*.py")
_PACKAGES = ("labrig.shared", "dacite", "tomli")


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
