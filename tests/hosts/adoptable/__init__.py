"""Application installs like users' own, made on the controller from real wheels and unpacked on a host."""

import io
import shlex
import shutil
import subprocess
import sys
import tarfile
import zipfile

from tests.hosts.wine import downloads

USERS_FILES = ("models/mine.ckpt", "output/picture.png", "user/settings.json", "custom_nodes/mine/__init__.py")


def checkout(folder, files):
    for name, text in (dict.fromkeys(USERS_FILES, "# mine\n") | files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def embedded_python(folder, search_first, *requirements):
    """Make a Python like python.org's embeddable package: a zipped library, a ._pth file, no venv and no headers."""
    full = downloads() / "python"
    folder.mkdir(parents=True)
    libraries = (f"Library/bin/{name}*.dll" for name in ("lib", "ffi", "sqlite3"))
    for pattern in ("python*.exe", "*.dll", "DLLs/*.pyd", *libraries):
        for file in full.glob(pattern):
            shutil.copy(file, folder)
    with zipfile.ZipFile(folder / "python312.zip", "w") as library:
        for file in (full / "Lib").rglob("*.py"):
            name = file.relative_to(full / "Lib")
            if name.parts[0] not in ("venv", "ensurepip", "site-packages", "test", "idlelib", "tkinter"):
                # Wine lets only an administrator use a private temporary folder.
                library.writestr(str(name), file.read_bytes().replace(b"_os.mkdir(file, 0o700)", b"_os.mkdir(file)"))
    (folder / "python312._pth").write_text(f"{search_first}\npython312.zip\n.\nimport site\n")
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-compile", "--target", folder / "Lib/site-packages"]
    windows = ["--only-binary=:all:", "--platform=win_amd64", "--python-version=3.12"]
    subprocess.run([*pip, *windows, *requirements], check=True)


def send(host, folder, destination, owner):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        tar.add(folder, ".")
    unpack = f"mkdir -p {shlex.quote(destination)} && tar -x -C {shlex.quote(destination)}"
    host.run(f"runuser -u {owner} -- sh -c {shlex.quote(unpack)}", stdin=archive.getvalue())


def contents(host, destination, *without):
    """Return every folder, and every file with its hash."""
    pruned = " -o ".join(f"-name {name}" for name in ("__pycache__", *without))
    listing = rf"find . \( {pruned} \) -prune -o -type f -exec sha256sum {{}} + -o -print"
    return set(host.attempt(f"cd {shlex.quote(destination)} && {listing}").stdout.splitlines())
