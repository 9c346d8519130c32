"""Puts the stored samples back where labrig looks for them."""

import json
import shutil
from pathlib import Path

HERE = Path(__file__).parent
SAMPLES = sorted((HERE / "samples").iterdir())
STATE_FILE_SAMPLES = sorted((HERE / "ledgers").iterdir())


def restore_site(sample, root):
    for source in (HERE / "small_site", sample / "site"):
        shutil.copytree(source, root, dirs_exist_ok=True)
    if (root / "runs").exists():
        (root / ".labrig").mkdir()
        (root / "runs").rename(root / ".labrig/runs")


def add_tasks_with_state_files(root):
    for name in ("echo_site", "model_user"):
        shutil.copytree(HERE.parent / "hosts" / name, root, dirs_exist_ok=True)


def probed(sample):
    """Return the probe sections for the sample's host, as if no file there had changed."""
    root = sample / "host/opt/labrig"
    builds = [path.relative_to(root).as_posix() for path in root.glob("cache/builds/*.sha256")]
    sections = {
        "os-release": "ID=debian\nVERSION_ID=13",
        "libc": "glibc 2.41",
        "build-account": "labrig:x:999:999::/nonexistent:/usr/sbin/nologin",
        "python /usr/bin/python3.13": "3.13.5\nTrue\n/usr/lib/python3/dist-packages",
        "root /opt/labrig": "writable",
        "root-files": "\n".join(["lib/kit-0123456789abcdef.zip", *builds]),
    }
    for pointer in sorted(root.glob("live/*/*")):
        subject, name = f"default/{pointer.name}", pointer.read_text().strip()
        sections |= {f"live {subject}": name, **_generation(root / "generations" / name, subject)}
    for folder in sorted(root.glob("generations/*/*")):
        subject = folder.relative_to(root).as_posix()
        sections |= {f"stored {subject}": "", **_generation(folder, subject)}
    for path in sorted(root.glob("state/*.json")):
        watched = (f"{stamp}|{name}" for name, stamp in json.loads(path.read_text())["files"].items())
        sections |= {f"ledger {path.stem}": path.read_text(), f"watched {path.stem}": "\n".join(watched)}
    sections["holds"] = "\n".join(f"{path.name}|student|{path.read_text()}" for path in root.glob("holds/*"))
    return sections | {path.stem[1:]: path.read_text() for path in sorted(root.glob("live/.*.json"))}


def _generation(folder, subject):
    text = (folder / "generation.json").read_text()
    files = ("|".join([*f"{stamp} 0 0".split()[:3], path]) for path, stamp in json.loads(text)["files"].items())
    return {f"record {subject}": text, f"files {subject}": "\n".join(files)}
