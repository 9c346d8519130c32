import base64
import hashlib
import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from labrig.shared.digest import key_of
from tests.hosts import images

NO_NETWORK = "echo 'nameserver 127.0.0.1' >/etc/resolv.conf"


def download(folder, *arguments):
    """Put what `pip download` gives into the folder. The files are kept in the tests' cache."""

    def fetch(draft):
        subprocess.run(
            [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", draft, *arguments], check=True
        )

    key = key_of(sys.version, list(map(str, arguments)))
    shutil.copytree(images.made_once(images.CACHE / "downloads" / key, fetch), folder, dirs_exist_ok=True)


def write_wheel(folder, name, files, version="1.0", needs=(), *, wrongly_listed=()):
    about, requires = f"{name}-{version}.dist-info", "".join(f"Requires-Dist: {need}\n" for need in needs)
    files = files | {
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = [f"{about}/RECORD,,"]
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path := folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        for file, text in files.items():
            digest = hashlib.sha256(b"other" if file in wrongly_listed else text.encode()).digest()
            record.append(f"{file},sha256={base64.urlsafe_b64encode(digest).decode().rstrip('=')},{len(text)}")
            archive.writestr(file, text)
        archive.writestr(f"{about}/RECORD", "\n".join(record))
    return path


def commit_all(folder):
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init", "-q", "-b", "main"], ["add", "-A"], ["commit", "-q", "-m", "test"]):
        subprocess.run([*git, *arguments], check=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


def read_until(run, words):
    for line in run.stderr:
        print(line, end="")
        if words in line:
            return line
    pytest.fail(f"the run ended without saying {words!r}")


def compiles(host):
    """A word for each compile that the small stack's projects have noted, sorted because compiles run side by side."""
    return sorted(host.attempt("cat /tmp/compiles").stdout.split())


def prove(host, generation, part, python="python3"):
    return json.loads(host.run(f"{python} -ISB {generation}/kit.zip prove {generation} {part}"))["checks"]
