"""`labrig remove` on Windows, against the stand-in for Chocolatey. The root is laid out by hand, which is quick."""

import hashlib

import pytest

from labrig.resources import FILES

KEY, GENERATION = "0123456789abcdef", "generations/default/python-1"
LAUNCHERS = "bin/python.cmd bin/powershell/python.ps1 envs/old/bin/powershell/python.ps1"
ARRANGE = r"""
$path = [Environment]::GetEnvironmentVariable('Path', 'Machine')
[Environment]::SetEnvironmentVariable('Path', "$path;C:\labrig\bin", 'Machine')
Add-Record path C:\labrig\bin; Add-Record installer cuda; Add-Record package old
"""
INSPECT = r"""
[Environment]::GetEnvironmentVariable('Path', 'Machine').EndsWith('chocolatey\bin')
Get-Registry SYSTEM\CurrentControlSet\Control\FileSystem LongPathsEnabled
[bool] [Microsoft.Win32.Registry]::LocalMachine.OpenSubKey($RecordKey)
"""


def call(script, arguments=""):
    return f"& {{\n{(FILES / 'windows' / script).read_text()}}} {arguments}\n"


@pytest.mark.slow
def test_removal_deletes_what_labrig_added_to_a_pc_and_keeps_the_rest(pc_site, pc):
    pc.arrange("chocolatey")
    launcher = hashlib.sha256(b"\n").hexdigest()
    pc.run(
        "cd /C: && mkdir -p ProgramData/chocolatey/lib/{theirs,old} lr0a1b2c 'Program Files/labrig/installers' && "
        f"mkdir -p labrig && cd labrig && mkdir -p bin lib models live/default work/a-{KEY} work/b-{KEY} work/own && "
        f"mkdir -p {GENERATION}/Lib/a && echo | tee {GENERATION}/{{hold,Lib/a/ours,Lib/a/mine}} work/own/bench && "
        f"printf '%s\\n' .labrig-files hold Lib Lib/a Lib/a/ours >{GENERATION}/.labrig-files && "
        "mkdir -p bin/powershell envs/old/bin/powershell && "
        f"echo | tee lib/kit-{KEY}.zip {LAUNCHERS} bin/mine.cmd && "
        f"printf '{launcher}  %s\\n' {LAUNCHERS} >live/default/.launchers && "
        rf"printf %s 'C:\lr0a1b2c' >work/a-{KEY}/bench && printf %s 'C:\rig' >work/b-{KEY}/bench && "
        "chown -R admin: . ../lr0a1b2c ../ProgramData/chocolatey '../Program Files/labrig'"
    )
    installs = [call("install_package.ps1", f"{package} '[]'") for package in ("ninja", "theirs")]
    pc.powershell("".join([*installs, call("allow_long_paths.ps1"), ARRANGE]))

    report = pc_site.json("remove", "-y", expect=3)["pc"]

    assert {item["name"] for item in report["by_hand"]} == {"cuda", "old"}
    assert [arguments[1] for arguments in pc.calls("choco") if arguments[0] == "uninstall"] == ["ninja"]
    left = pc.run("cd /C:/labrig && find * -type f -o -empty | sort").split()
    assert left == ["bin/mine.cmd", f"{GENERATION}/Lib/a/mine", "models", "work/own/bench"]
    assert not pc.succeeds("ls -d /C:/lr0a1b2c || ls -d '/C:/Program Files/labrig'")
    assert pc.powershell(INSPECT).split() == ["True", "0", "False"]
