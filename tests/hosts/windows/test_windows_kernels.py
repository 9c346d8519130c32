"""An environment as a Jupyter kernel under Wine, found and started by the Windows builds of Jupyter's libraries."""

from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

SCRIPT = Path(__file__).parent.parent / "publishing/run_in_kernel.py"
JUPYTER_PATH = "[Environment]::GetEnvironmentVariable('JUPYTER_PATH', 'Machine')"


def test_jupyter_finds_the_kernel_through_jupyter_path(pc_site, pc):
    pc.arrange("chocolatey")
    pc.powershell(r"[Environment]::SetEnvironmentVariable('JUPYTER_PATH', 'C:\theirs', 'Machine')")
    pc_site.settings(stack=["units"], jupyter_kernel=True, runtime_env={"COURSE": "vision"})
    pc_site.deploy()
    assert pc.powershell(JUPYTER_PATH).strip() == r"C:\theirs;C:\Program Files\labrig\jupyter"

    pc.put(r"C:\rig\run_in_kernel.py", SCRIPT.read_text())
    # Not through a launcher, so that only the kernel's own command can have set the variable.
    python = pc.live("python").removeprefix("/").replace("/", "\\") + r"\Scripts\python.exe"
    expression = "__import__('humanize').__version__+os.environ['COURSE']"
    assert pc.cmd(rf"{python} C:\rig\run_in_kernel.py labrig-default {expression}").endswith("'4.11.0vision'")

    pc_site.run("labrig", "remove", "-y")
    assert pc.powershell(JUPYTER_PATH).strip() == r"C:\theirs"
    assert not pc.succeeds("ls -d '/C:/Program Files/labrig/jupyter'")
