"""Imported by each Python of a labrig environment as it starts, through a .pth file."""

import json
import os
import site
import sys
from contextlib import suppress

_CACHE = "labrig-cache"

if sys.platform == "win32":

    def _cache_folder() -> str:
        preferred = os.path.join(os.environ["LOCALAPPDATA"], _CACHE)
        os.makedirs(preferred, exist_ok=True)
        if preferred.isascii():
            return preferred
        # MIOpen and some compilers cannot open a path that is not ASCII.
        folder = _ascii_folder(os.path.join(preferred, "moved-to"))
        for name in ("TEMP", "TMP"):
            value = os.environ.get(name, "")
            if not value.isascii() and value.lower().endswith("\\appdata\\local\\temp"):  # as Windows sets it
                os.environ[name] = folder
        return folder

    def _ascii_folder(pointer: str) -> str:
        """Return a private folder with an ASCII path, which `pointer` remembers through a secret file in the folder.

        Anyone could make a folder of the same name once this folder is gone, but not the secret file.
        """
        with suppress(OSError, ValueError), open(pointer, encoding="ascii") as file:
            if os.path.isfile(secret := file.read()):
                return os.path.dirname(secret)
        import subprocess

        folder = os.path.join(os.environ["PROGRAMDATA"], f"{_CACHE}-{os.urandom(6).hex()}")
        os.mkdir(folder, 0o700)
        icacls = os.path.join(os.environ["SYSTEMROOT"], "System32", "icacls.exe")
        owner = f"{os.environ['USERDOMAIN']}\\{os.environ['USERNAME']}"
        command = [icacls, folder, "/inheritance:r", "/grant:r", f"{owner}:(OI)(CI)F"]
        if subprocess.run(command, input=b"", capture_output=True, check=False).returncode or os.listdir(folder):
            os.rmdir(folder)
            raise PermissionError(folder)
        secret = os.path.join(folder, os.urandom(16).hex())
        with open(secret, "x"), open(pointer, "w", encoding="ascii") as file:
            file.write(secret)
        return folder

else:

    def _cache_folder() -> str:
        """Return a private folder that is not mounted `noexec`, because the contents of a cache get run."""
        user, host = os.geteuid(), os.uname().nodename
        shared = [f"{parent}/{_CACHE}-{user}" for parent in ("/var/tmp", "/tmp")]
        for folder in (*shared, os.path.expanduser(f"~/.{_CACHE}-{host}"), f"/run/user/{user}/{_CACHE}-{user}"):
            with suppress(OSError):
                if os.statvfs(os.path.dirname(folder)).f_flag & os.ST_NOEXEC:
                    continue
                with suppress(FileExistsError):
                    os.mkdir(folder, 0o700)
                status, private_folder = os.lstat(folder), 0o040700
                if status.st_uid == user and status.st_mode & 0o170777 == private_folder:
                    return folder
        raise PermissionError(folder)


def _keep_caches_local(generation: str) -> None:
    """Point the GPU libraries' caches to a local folder, because hosts that share a home folder would race there."""
    caches = {
        "TRITON_CACHE_DIR": "triton",
        "TORCHINDUCTOR_CACHE_DIR": "inductor",
        "CUDA_CACHE_PATH": "cuda",
        "MIOPEN_CUSTOM_CACHE_DIR": "miopen",
        "MIOPEN_USER_DB_PATH": "miopen-db",
        # Given a folder, torch no longer keeps apart what it built for different versions.
        "TORCH_EXTENSIONS_DIR": "-".join(["extensions", *generation.split(os.sep)[-2:]]),
    }
    # What a parent process set in this way may have been for another account, generation or host.
    for inherited in os.environ.pop("LABRIG_CACHES", "").split(os.pathsep):
        name, _, value = inherited.partition("=")
        if name in caches and os.environ.get(name) == value:
            del os.environ[name]
    if "TRITON_HOME" in os.environ:
        del caches["TRITON_CACHE_DIR"]
    if unset := [name for name in caches if name not in os.environ]:
        folder = _cache_folder()
        chosen = {name: os.path.join(folder, caches[name]) for name in unset}
        os.environ.update(chosen, LABRIG_CACHES=os.pathsep.join(map("=".join, chosen.items())))


class _SharedModels:
    """An import hook that links the shared models into the user's cache, just before huggingface_hub looks there."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        # This module reads the variables that say where the user's cache is, so a script has set them by now.
        if name == "huggingface_hub.constants":
            with suppress(Exception):  # huggingface_hub then downloads the models as usual
                __import__("_labrig_huggingface").link_models(os.environ["LABRIG_HF_CACHE"])


with open(__file__.removesuffix(".py") + ".json", encoding="utf-8") as _file:
    _settings = json.load(_file)

for _name, _value in _settings["env"].items():
    os.environ.setdefault(_name, _value)

for _name, _folders in _settings["search_paths"].items():
    _others = [folder for folder in os.environ.get(_name, "").split(os.pathsep) if folder and folder not in _folders]
    # Without PATH, programs search a default list, which must stay in effect.
    os.environ[_name] = os.pathsep.join([*_folders, *(_others or [os.defpath] * (_name == "PATH"))])

with suppress(OSError, KeyError):  # each library's own default then serves
    _keep_caches_local(os.path.dirname(_settings["hold"]))

if _settings["env"].get("LABRIG_HF_CACHE"):
    sys.meta_path.insert(0, _SharedModels())

for _folder in _settings["layers"]:
    site.addsitedir(_folder)

# A shared lock, held until the process ends, keeps the generation from being pruned under it.
with suppress(OSError, ImportError):
    _lock = os.open(_settings["hold"], os.O_RDONLY)  # on Windows, to have it open is enough
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(_lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        # A daemon closes its descriptors, but a mapping keeps the file open. Python's own mmap would later close a
        # descriptor that the daemon has reused.
        import ctypes

        _size, _unreadable, _shared = ctypes.c_size_t(1), 0, 1
        ctypes.CDLL(None).mmap(None, _size, _unreadable, _shared, _lock, ctypes.c_long(0))
