"""Reading the GPU targets out of real binaries."""

import zipfile

import pytest

from labrig.catalogue import Catalogue
from tests.sites import REPOSITORY
from worker.build import gpu_code

pytestmark = pytest.mark.xdist_group("releases")

BITSANDBYTES = Catalogue.load(REPOSITORY).rows("bitsandbytes")[0]


def test_gpu_targets_are_read_from_the_xformers_wheel(wheel, tmp_path):
    (tmp_path / "xformers.whl").write_bytes(wheel("xformers", "0.0.35").read_bytes())

    targets = gpu_code.targets_of(tmp_path.rglob("*"))

    assert targets == {"sm_75", "sm_80", "compute_80", "sm_90"}, "as its cpp_lib.json says"
    assert gpu_code.lacking(["sm_61", "sm_89", "sm_120", "gfx1100"], targets) == ["sm_61", "gfx1100"]
    assert gpu_code.lacking(["sm_89", "sm_120"], targets - {"compute_80"}) == ["sm_120"]


@pytest.mark.parametrize(
    ("library", "expected"),
    # AMD's compiler compressed the ROCm library's code, so its targets cannot be read.
    [("cuda126", set(BITSANDBYTES["binaries"]["cuda"]["12.6"])), ("rocm64", {gpu_code.UNKNOWN}), ("cpu", set())],
)
def test_gpu_targets_are_read_from_the_bitsandbytes_libraries(wheel, tmp_path, library, expected):
    with zipfile.ZipFile(wheel("bitsandbytes", BITSANDBYTES["version"])) as archive:
        archive.extract(f"bitsandbytes/libbitsandbytes_{library}.so", tmp_path)

    assert {name for name in gpu_code.targets_of(tmp_path.rglob("*")) if not name.startswith("compute")} == expected
