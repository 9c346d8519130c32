"""Stand-ins for torch, its companions and Triton, in indexes on loopback."""

import json
import shutil
import tempfile
from pathlib import Path

from labrig.catalogue import Catalogue
from tests.hosts.applications import HERE as APPLICATIONS
from tests.hosts.applications import wheel
from tests.locking.helpers import pins

ABOUT = {"source": "a test", "date": "2026-12-25", "evidence": "documented"}


def publish(index, *releases):
    """Publish a wheel for each release. A release is written `name version`, followed by its requirements."""
    for name, version, *requires in map(str.split, releases):
        if (APPLICATIONS / "packages" / name).is_dir() and not requires:
            with tempfile.TemporaryDirectory() as folder:
                (index.folder / name).mkdir(exist_ok=True)
                shutil.move(wheel(Path(folder), name, version), index.folder / name)
        else:
            path = index.publish(name.replace("-", "_"), version, *requires)
            (index.folder / name).mkdir(exist_ok=True)
            path.rename(index.folder / name / path.name)


def use_indexes(site, vendor, default):
    """Point every torch build at `vendor`, so that no test leaves loopback, and return the default index's setting."""
    shipped = Catalogue.load(APPLICATIONS).rows("torch_variants")
    keys = ("name", "vendor", "runtime", "hip", "targets", "torch", "device_extras")
    rows = [{key: row[key] for key in keys if key in row} | ABOUT | {"index": vendor.url} for row in shipped]
    site.write("catalogue/torch.yml", json.dumps({"torch_variants": rows}))
    return {"python_index_url": default.url}


def locked_releases(site):
    """Return the releases that have hashes in the lock, with their local version labels."""
    return {release for hashes in pins(site, "hashes") for release in hashes}
