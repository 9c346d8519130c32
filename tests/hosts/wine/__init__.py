"""A Windows test host under Wine: real sshd, and the real Windows builds of PowerShell 7, Python and uv."""

import base64
import fcntl
import hashlib
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import zipfile
from pathlib import Path

import distlib

from labrig.transport import powershell
from tests.hosts import images
from tests.hosts.helpers import download
from tests.hosts.nspawn import Host

RIG = Path(__file__).parent
PWSH = r"C:\Program Files\PowerShell\7\pwsh.exe"
PACKAGES = (*images.BARE, "wine", "wine64", "procps", "osslsigncode")
WHEELS = ("cmake==4.5.1", "ninja==1.13.2", "triton-windows==3.8.0.post29")


def from_conda_forge(folder, *packages, platform=None):
    command = ["micromamba", "create", "--yes", "--quiet", "--prefix", folder, "--channel", "conda-forge", *packages]
    more = ["--platform", platform] if platform else []
    subprocess.run([*command, *more], env=os.environ | {"CONDA_OVERRIDE_WIN": "10"}, check=True)


def made_once(name, make, *inputs):
    """Return a folder in the tests' cache, which `make` fills the first time."""
    folder = images.CACHE / "wine" / f"{name}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.with_suffix(".done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            folder.with_suffix(".done").touch()
    return folder


def _download(folder):
    from_conda_forge(folder / "python", "python=3.12", platform="win-64")
    from_conda_forge(folder / "powershell", "powershell", platform="win-64")
    download(folder, "--only-binary=:all:", "--platform=win_amd64", "--python-version=3.12", *WHEELS)
    for wheel in folder.glob("*.whl"):
        shutil.unpack_archive(wheel, folder / "kit", "zip")
    # TinyCC is the only C compiler for Windows that a registry has and that runs here.
    (folder / "kit/triton/runtime/tcc").rename(folder / "kit/tcc")
    shutil.rmtree(folder / "kit/triton")
    (folder / "kit/unsigned.exe").write_bytes(_launcher())


def _launcher():
    """Return an .exe that runs standins.py, built as pip builds the launcher of a console script."""
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.writestr(
            "__main__.py", r"__file__ = 'Z:/rig/standins.py'; exec(open(__file__, encoding='utf-8').read())"
        )
    stub = Path(distlib.__file__).with_name("t64.exe").read_bytes()
    return stub + b"#!C:\\rig\\python\\python.exe -IS\n" + script.getvalue()


def downloads():
    return made_once("downloads", _download, WHEELS)


def _make_layer(layer):
    shutil.copytree(RIG / "layer", layer, dirs_exist_ok=True)
    wanted = layer / "etc/systemd/system/multi-user.target.wants"
    wanted.mkdir()
    for unit in ("wine.service", "wine-reboot.path"):
        (wanted / unit).symlink_to(f"../{unit}")
    (layer / "C:").symlink_to("/home/admin/.wine/drive_c")
    (layer / "home/admin").mkdir(parents=True)
    binds = [f"--bind={layer}/home/admin:/home/admin", f"--bind-ro={downloads()}:/downloads", f"--bind-ro={RIG}:/rig"]
    with Host(images.image(PACKAGES), *binds) as host:
        host.run("chown admin: /home/admin")
        host.run("sh -s", "admin", stdin=b"{\n" + (RIG / "setup.sh").read_bytes() + b"}")


class WindowsHost(Host):
    """A host whose `admin` logs in to Wine. By default `run` uses the Linux beneath, where /C: is the Windows drive."""

    def __init__(self, *arguments):
        base, inputs = images.image(PACKAGES), sorted([RIG / "setup.sh", RIG / "amdhip64.c", *RIG.glob("layer/**/*")])
        layer = made_once("layer", _make_layer, base, [path.read_bytes() for path in inputs if path.is_file()])
        super().__init__(f"{layer}:{base}", f"--bind-ro={RIG}:/rig", *arguments)

    def variables(self, user="admin"):
        # Wine's powershell.exe is a stub.
        return super().variables(user) | {"ansible_shell_executable": PWSH}

    def attempt_powershell(self, script, stdin=""):
        """Run a script with labrig's PowerShell protocol, but through OpenSSH's client."""
        done = self.attempt(powershell.command_line(PWSH), "admin", powershell.envelope(script, stdin))
        answer = powershell.read_answer((done.stdout + done.stderr).encode(), done.returncode, PWSH)
        print(answer.output)
        return answer

    def powershell(self, script):
        answer = self.attempt_powershell(script)
        assert answer.status == 0
        return answer.stdout

    def cmd(self, line):
        return self.run(line, "admin").replace("\r\n", "\n")

    def put(self, path, text):
        """Write a text file, given its Windows path."""
        self.run(f"runuser -u admin -- tee {shlex.quote(on_linux(path))} >/dev/null", stdin=text.encode())

    def arrange(self, function, *arguments):
        """Call a function of standins.py."""
        self.cmd(" ".join([r"C:\rig\kit\unsigned.exe", function, *map(str, arguments)]))

    def will_end_with(self, statuses):
        """Set the exit statuses of the stand-ins' next calls, by a pattern for the command line."""
        self.put(r"C:\rig\statuses.json", json.dumps(statuses))

    def calls(self, pattern):
        """Return the arguments of each call to the stand-ins whose names match."""
        lines = self.attempt("cat /C:/rig/calls.jsonl").stdout.splitlines()
        return [arguments for name, *arguments in map(json.loads, lines) if re.fullmatch(pattern, name)]

    def installer(self, signer, path):
        """Copy a stand-in installer with this signature to the controller."""
        path.write_bytes(base64.b64decode(self.attempt(f"base64 /C:/rig/kit/{signer}.exe").stdout))
        return str(path)

    def live(self, slot, environment="default", root="/C:/labrig"):
        return super().live(slot, environment, root)


def on_linux(path):
    return "/" + path.replace("\\", "/")
