"""Small trees with the shape of ComfyUI, a custom node and a WebUI, and wheels that stand in for torch."""

import shutil
import zipfile
from pathlib import Path

from labrig.catalogue import Catalogue
from tests.hosts.helpers import commit_all

HERE = Path(__file__).parent


def repository(shape, folder, files=None):
    """Commit a copy of the tree `shape`, with `files` written over the copy, and return the commit."""
    if not folder.exists():
        shutil.copytree(HERE / shape, folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name, text in (files or {}).items():
        (folder / name).write_text(text)
    return commit_all(folder)


def stub_opencv_libraries(host):
    """Create empty stubs of OpenCV's system libraries. Nothing here imports OpenCV, and the packages pull in Mesa."""
    host.run("cd /usr/lib/x86_64-linux-gnu && touch libGL.so.1 libgthread-2.0.so.0")
    return host


def wheel(folder, name, version, files=None):
    """Write a wheel of `packages/<name>` with `files` added or replaced, and return its path."""
    tree, dist_info = HERE / "packages" / name, f"{name}-{version}.dist-info"
    files = {path.relative_to(tree).as_posix(): path.read_text() for path in tree.rglob("*.py")} | (files or {})
    files[f"{dist_info}/METADATA"] = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    files[f"{dist_info}/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files[f"{dist_info}/RECORD"] = "".join(f"{file},,\n" for file in (*files, f"{dist_info}/RECORD"))
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path := folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        for file, text in files.items():
            archive.writestr(file, text)
    return path


def torch_index(folder, *versions, variant="cpu"):
    """Fill `folder` with an index that can be served as `torch_index_url`, and return the wheels."""
    releases = [Catalogue.load(folder).row("torch", version=version) for version in versions]
    return [
        wheel(folder / name, name, f"{release.get(name, release['version'])}+{variant}")
        for release in releases
        for name in ("torch", "torchvision", "torchaudio")
    ]


def comfyui_settings(site, served):
    """Return the settings for ComfyUI from a repository in the site, with a custom node."""
    folder, url = served
    torch_index(folder, "2.14.1", "2.7.1")
    repository("comfyui", site.root / "ComfyUI")
    repository("node", site.root / "text-node")
    return {
        "stack": ["comfyui"],
        "torch_index_url": url,
        "comfyui_source": "ComfyUI",
        "comfyui_ref": "main",
        "comfyui_nodes": [{"source": "text-node", "ref": "main"}],
    }
