"""Sets a build up for one of Visual Studio's toolsets, as its developer prompt does."""

import os
import shutil
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.files import replace_text
from labrig.shared.requests import Request
from labrig.shared.specs import Toolset
from worker.job import Job
from worker.resources import template


def environment(job: Job[Request], toolset: Toolset, scratch: Path) -> dict[str, str]:
    replace_text(scratch / "msvc.cmd", template("msvc.cmd").replace("\n", "\r\n"))
    failure = f"MSVC {toolset.version} in {toolset.studio} could not be set up"
    # Without these variables, CMake would prefer any GCC on PATH, and setuptools would pick its own toolset.
    env = {"CC": "cl", "CXX": "cl", "DISTUTILS_USE_SDK": "1", "VSCMD_SKIP_SENDTELEMETRY": "1"}
    env |= {"LABRIG_STUDIO": toolset.studio, "LABRIG_TOOLSET": toolset.version}
    output = job.run([os.environ["COMSPEC"], "/d", "/c", ".\\msvc.cmd"], failure, scratch, env)

    lines = (scratch / "variables.txt").read_text(encoding="utf-16-le").splitlines()
    (scratch / "variables.txt").unlink()  # a proxy's password may be among the variables
    variables = {name.upper(): value for name, _, value in (line.partition("=") for line in lines) if name}
    if not shutil.which("cl", path=variables.get("PATH", "")):
        raise JobError(failure, output[-5:])
    return variables
