"""Each of labrig's own patches applies to every release that it is listed for, with Windows line endings too."""

import ast
import runpy
import tarfile
import zipfile
from types import SimpleNamespace

import pytest

from labrig.catalogue import Catalogue
from labrig.component.context import Context
from tests.sites import REPOSITORY
from worker import system
from worker.build import patching

pytestmark = pytest.mark.xdist_group("releases")

CATALOGUE = Catalogue.load(REPOSITORY)
FLASH_ATTN, XFORMERS = ({row["version"]: row for row in CATALOGUE.rows(table)} for table in ("flash_attn", "xformers"))
AS_ON_WINDOWS = pytest.mark.parametrize("as_on_windows", [False, True], ids=["LF", "CRLF and BOM"])


@pytest.fixture
def patched(tmp_path, monkeypatch, as_on_windows):
    """Return a function that patches the files that `read` gives, and returns their new texts."""
    monkeypatch.setattr(system.linux, "is_administrator", lambda: False)

    def patched(component, version, names, read):
        context = Context(None, None, CATALOGUE, None, REPOSITORY, (), None, None, task=component)
        patches = [patch for name in names for patch in context.patches(name, version)]
        originals = {
            edit.file: read(edit.file) for patch in patches for edit in patch.edits if edit.action == "replace"
        }
        for name, content in originals.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(
                b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n") if as_on_windows else content
            )
        texts = {}
        for path in patching.apply(patches, tmp_path, print):
            ast.parse(content := path.read_bytes())
            if as_on_windows and str(path.relative_to(tmp_path)) in originals:
                assert content.startswith(b"\xef\xbb\xbf")
                assert content.count(b"\n") == content.count(b"\r\n")
            texts[path.name] = content.decode()
        return texts

    return patched


def tar_reader(archive):
    def read(name):
        with tarfile.open(archive) as tar:
            return tar.extractfile(next(member for member in tar if member.name.partition("/")[2] == name)).read()

    return read


@AS_ON_WINDOWS
@pytest.mark.parametrize(
    ("name", "row"),
    [*(("flash-attn", row) for row in FLASH_ATTN.values()), ("xformers", XFORMERS["0.0.35"])],
    ids=lambda value: value if isinstance(value, str) else value["version"],
)
def test_the_cxx20_patch_replaces_every_cxx17_flag(patched, sdist, name, row):
    setup = patched(name, row["version"], ["c++20"], tar_reader(sdist(name, row["version"], row["sha256"])))["setup.py"]

    assert "c++17" not in setup
    assert setup.count("-std=c++20") >= 2, "for the host's compiler and for nvcc"


@AS_ON_WINDOWS
@pytest.mark.parametrize("version", ["2.8.3.post2", "2.8.3"])
def test_msvc_flags_are_not_passed_to_nvcc(patched, sdist, version):
    archive = sdist("flash-attn", version, FLASH_ATTN[version]["sha256"])

    setup = patched("flash-attn", version, ["flags for MSVC", "c++20"], tar_reader(archive))["setup.py"]

    (line,) = (line for line in setup.splitlines() if "/permissive-" in line)
    assert "compiler_c17_flag" in line
    assert '"cxx": compiler_c17_flag' in setup


@AS_ON_WINDOWS
def test_the_flash_attn_3_patches_select_cxx20_and_the_hosts_nvcc(patched, sdist):
    archive = sdist("flash-attn", "2.8.3", FLASH_ATTN["2.8.3"]["sha256"])  # it has the same commit's hopper/setup.py

    setup = patched("flash-attn-3", "3.0.0", ["c++20", "the host's nvcc"], tar_reader(archive))["setup.py"]

    assert "c++17" not in setup
    assert "download_and_copy(" in setup.partition("if False:")[2][:200]


@AS_ON_WINDOWS
@pytest.mark.parametrize("version", XFORMERS)
def test_the_blackwell_and_logging_patches_apply_to_xformers(patched, wheel, version):
    names = ["no FA3 on Blackwell", "a fallback on Blackwell", "log the kernel"]
    with zipfile.ZipFile(wheel("xformers", version)) as archive:
        texts = patched("xformers", version, names, archive.read)
        cutlass = texts.get("cutlass.py") or archive.read("xformers/ops/fmha/cutlass.py").decode()
        flash3 = archive.read("xformers/ops/fmha/flash3.py").decode()

    assert texts["dispatch.py"].count("@logging_changes") == 1
    assert "_USE_FLASH_ATTENTION_3 = False" in texts["dispatch.py"] or "CUDA_MAXIMUM_COMPUTE_CAPABILITY" in flash3
    assert "CUDA_MAXIMUM_COMPUTE_CAPABILITY = (9, 0)" not in cutlass


def test_the_kernel_is_logged_once_for_each_change(capsys):
    logging_changes = runpy.run_path(REPOSITORY / "files/patches/log_kernel.py")["logging_changes"]
    choose = logging_changes(
        lambda inp, _: SimpleNamespace(NAME={"half": "fa3F", "float": "cutlassF"}[inp.query.dtype])
    )

    for dtype in ("half", "half", "float", "float", "half"):
        choose(SimpleNamespace(query=SimpleNamespace(dtype=dtype, shape=[1])), False)

    assert [line.split()[4] for line in capsys.readouterr().err.splitlines()] == ["fa3F,", "cutlassF,", "fa3F,"]
