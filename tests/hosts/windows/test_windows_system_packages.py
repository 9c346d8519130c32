"""`system_packages` on Windows, against the stand-in for Chocolatey."""

import pytest

pytestmark = pytest.mark.slow

LIB = "/C:/ProgramData/chocolatey/lib"


def test_chocolateys_packages_are_installed_restored_and_removed(pc_site, pc):
    pc.arrange("chocolatey")
    pc.arrange("choco", "upgrade", "theirs")
    pc_site.settings(stack=[], system_packages={"chocolatey": ["Player", "theirs", "editor", "no-such-package"]})
    assert "Chocolatey found no package named no-such-package" in pc_site.deploy(expect=1)
    assert sorted(pc.run(f"ls {LIB}").split()) == ["Codecs", "editor", "player", "theirs"]

    pc.run(f"rm -r {LIB}/editor")
    pc_site.settings(stack=[], system_packages=["editor"])
    assert pc_site.json("status", expect=3)["pc"]["drift"][0]["message"] == "the system package editor is not installed"
    pc_site.deploy()
    assert pc.run(f"ls {LIB}").split() == ["editor", "theirs"]
    assert [arguments[1] for arguments in pc.calls("choco") if arguments[0] == "uninstall"] == ["player", "Codecs"]

    assert {"kind": "registry", "name": r"HKLM\SOFTWARE\labrig", "why": ""} in pc_site.json("remove", "-y")["pc"][
        "remove"
    ]
    assert pc.run(f"ls {LIB}") == "theirs"
