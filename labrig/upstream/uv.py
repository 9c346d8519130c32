"""Questions that uv answers: whether packages can be installed together, and where it gets a Python."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from fnmatch import filter as matching

from uv import find_uv_bin

from labrig.upstream.answers import CouldNotAsk, Different, Missing, Question
from labrig.upstream.web import File
from labrig.versions import matches

_PLATFORMS = {
    "linux": "x86_64-manylinux_2_34",
    "linux-aarch64": "aarch64-manylinux_2_34",
    "windows": "x86_64-pc-windows-msvc",
}
_PYTHON_BUILDS = {"linux": "linux-x86_64-gnu", "linux-aarch64": "linux-aarch64-gnu", "windows": "windows-x86_64-none"}
_SECONDS = 600


@dataclass(frozen=True)
class Resolves(Question):
    """Asks whether the default index has wheels of `requirements` and of all their dependencies.

    `dependencies` pairs a glob of package names with the version, or the series, that the result must have.
    """

    requirements: tuple[str, ...]
    system: str
    python: str
    dependencies: tuple[tuple[str, str], ...] = ()

    @property
    def is_for_the_default_index(self) -> bool:
        return True

    def __str__(self) -> str:
        return (
            f"{' '.join(self.requirements)} with dependencies, for {self.system.capitalize()} and Python {self.python}"
        )

    def ask(self, default_index: str | None) -> None:
        command = ["pip", "compile", "-", "--quiet", "--only-binary", ":all:", "--python", sys.executable]
        command += ["--python-platform", _PLATFORMS[self.system], "--python-version", self.python]
        output = _uv(command, "\n".join(self.requirements), default_index)
        versions = dict(re.findall(r"^([\w.-]+)==(\S+)", output, re.MULTILINE))
        for pattern, wanted in self.dependencies:
            version = next((versions[name] for name in matching(versions, pattern)), None)
            if not version or not matches(version, wanted):
                raise Different(
                    f"uv resolves {pattern.rstrip('*')} to {version or 'nothing'}, and the row has {wanted}"
                )


@dataclass(frozen=True)
class ManagedPython(Question):
    version: str
    system: str

    def __str__(self) -> str:
        return f"uv's Python {self.version} for {self.system.capitalize()}"

    def ask(self, default_index: str | None) -> None:
        request = f"cpython-{self.version}-{_PYTHON_BUILDS[self.system]}"
        flags = ["--only-downloads", "--all-platforms", "--all-arches", "--output-format", "json"]
        if not (downloads := json.loads(_uv(["python", "list", request, *flags]))):
            raise Missing("uv knows no such download")
        File(downloads[0]["url"]).ask(default_index)


def _uv(arguments: list[str], stdin: str = "", index: str | None = None) -> str:
    env = {**os.environ, "UV_SYSTEM_CERTS": "1", "NO_COLOR": "1"} | ({"UV_DEFAULT_INDEX": index} if index else {})
    command = [find_uv_bin(), *arguments]
    try:
        process = subprocess.run(command, input=stdin, env=env, capture_output=True, encoding="utf-8", timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise CouldNotAsk(f"uv gave no answer in {_SECONDS} seconds") from None
    if not process.returncode:
        return process.stdout
    reason = " ".join(process.stderr.split()).removeprefix("error: ")
    # uv also finds no solution when an index has refused its login, and then gives the status in a hint.
    is_answer = "No solution found" in reason and not re.search(r"\b(401 Unauthorized|403 Forbidden)", reason)
    raise (Missing if is_answer else CouldNotAsk)(reason[:500])
