"""What happens on Windows when an installer is missing or misbehaves, and what the host's lock does meanwhile."""

import json

import pytest

from labrig.resources import FILES
from labrig.systems.windows import Windows
from tests.hosts.wine import PWSH, WindowsHost, from_conda_forge, made_once

RTX_4070, RX_7900_XTX = "10de:2786", "1002:744c"
INSTALLERS = r"C:\Program Files\labrig\installers"
ADRENALIN = "amd-software-adrenalin-edition-26.10.2.exe"
# As AMD's download is made: a program, then a 7z archive, then the signature. The stand-in's own script comes last.
MAKE_SELF_EXTRACTOR = r"""
set -e; cd; kit=/C:/rig/kit
shebang=$(grep -abo '#!C:' $kit/unsigned.exe | cut -d: -f1)
{ head -c $shebang $kit/unsigned.exe; cat /C:/rig/package.7z; tail -c +$((shebang + 1)) $kit/unsigned.exe; } >joined.exe
openssl req -x509 -newkey rsa:2048 -nodes -subj '/CN=Advanced Micro Devices' -keyout amd.key -out amd.pem \
    -CA $kit/authority.pem -CAkey authority.key -addext basicConstraints=CA:FALSE -addext extendedKeyUsage=codeSigning
osslsigncode sign -certs amd.pem -key amd.key -in joined.exe -out $kit/archive.exe
"""


def run_script(pc, name, *arguments):
    return pc.attempt_powershell(*Windows.script_call((FILES / "windows" / name).read_text(), arguments, {}))


def test_an_unusable_driver_installer_falls_back_to_the_next_version_or_a_mirror(pc_site, pc, served):
    folder, url = served
    pc.arrange("plug", RTX_4070, 1)
    provenance = {"source": "a test", "date": "2026-12-31", "evidence": "documented", "unconfirmed": "all"}
    row = {"cards": "", "url": f"{url}/{{version}}-dch-whql.exe", "versions": ["610.01", "610.02", "610.03", "610.04"]}
    row |= {"signer": "NVIDIA Corporation", "arguments": ["/s"], "reboot_codes": [1]}
    mirror = {"prefix": f"{url}/", "mirrors": [f"{url}/mirror/"]}
    rows = {"windows_nvidia_drivers": [row | provenance], "windows_mirrors": [mirror | provenance]}
    pc_site.write("catalogue/drivers.yml", json.dumps(rows))
    pc_site.settings(stack=[])
    # The first version is missing, the second is unsigned, the third fails, and only the mirror has the fourth.
    (folder / "mirror").mkdir()
    pc.installer("unsigned", folder / "610.02-dch-whql.exe")
    pc.installer("nvidia", folder / "610.03-dch-whql.exe")
    (folder / "610.04-dch-whql.exe").write_text("<html>Download incomplete</html>")
    pc.installer("nvidia", folder / "mirror/610.04-dch-whql.exe")
    pc.will_end_with({"610.03": [5]})

    assert "610.04-dch-whql.exe was installed, since" in pc_site.deploy()

    assert [len(pc.calls(rf"610\.0{number}-.*")) for number in (1, 2, 3, 4)] == [0, 0, 1, 1]
    # Under Wine, a file whose signature has been read stays open, so only the unsigned file can be deleted.
    assert "610.02" not in pc.cmd(rf'dir /b "{INSTALLERS}"')


@pytest.mark.slow
def test_amds_installer_is_unpacked_and_judged_by_its_log_and_the_installed_driver(served):
    folder, url = served
    tar = made_once("bsdtar", lambda folder: from_conda_forge(folder / "it", "libarchive", platform="win-64"))
    with WindowsHost(f"--bind-ro={tar}/it/Library/bin:/opt/tar") as pc:
        pc.arrange("plug", RX_7900_XTX, 3)
        pc.put(r"C:\rig\package.txt", ADRENALIN)
        pc.run("cp /C:/rig/kit/unsigned.exe /C:/rig/Setup.exe")
        pc.cmd(
            r"Z:\opt\tar\bsdtar.exe -c --format 7zip --options compression=lzma2 -f C:\rig\package.7z"
            r" -C C:\rig Setup.exe package.txt"
        )
        pc.run("runuser -u admin -- env HOME=/home/admin sh -s", stdin=MAKE_SELF_EXTRACTOR.encode())
        pc.installer("archive", folder / ADRENALIN)
        request = {"name": "amd_driver", "signer": "Advanced Micro Devices", "setup": "Setup.exe", "reboot_codes": []}
        request["arguments"] = ["-install", "-log", "{log}"]
        request["installers"] = [{"file": rf"{INSTALLERS}\{ADRENALIN}", "urls": [f"{url}/{ADRENALIN}"]}]

        def install(**statuses):
            """Run the installer's script, and return its answer, and how often the inner and the outer program ran."""
            pc.run("rm -f /C:/rig/calls.jsonl")
            pc.will_end_with({f"^{name}": [status] for name, status in statuses.items()})
            answer = run_script(pc, "run_installer.ps1", json.dumps(request))
            return answer, (len(pc.calls("Setup")), len(pc.calls("amd-.*")))

        def wants_reboot():
            return pc.powershell(r'Get-Registry "$RecordKey\SinceBoot" amd_driver')

        answer, runs = install(amd=9)  # Wine has no tar
        assert (answer.status, runs, wants_reboot()) == (1, (0, 1), "")
        assert "ended with status 0, but wrote no result and installed nothing" in answer.stderr

        pc.run("cd /C:/windows/system32; cp /opt/tar/bsdtar.exe tar.exe; cp -n /opt/tar/*.dll .")
        pc.run("cd /C:/windows/system32; rm icu??.dll")  # PowerShell would take these for Windows' own
        answer, runs = install(Setup=9, amd=8)
        assert (answer.status, runs, wants_reboot()) == (0, (1, 1), "False")

        answer, runs = install(Setup=3)
        assert (answer.status, runs, wants_reboot()) == (0, (1, 0), "True")

        answer, runs = install(Setup=1)
        assert (answer.status, runs) == (1, (1, 0))
        assert "failed with result code 1" in answer.stderr
        assert "unpacked" not in pc.cmd(rf'dir /b "{INSTALLERS}"')


def test_the_host_lock_keeps_the_pc_awake_and_leaves_no_file(pc):
    # SetThreadExecutionState returns the state that was in force before the call.
    query = (FILES / "windows/probe_hardware.ps1").read_text()
    query += "'{0:x}' -f (Import-Function kernel32.dll SetThreadExecutionState @([int]))::SetThreadExecutionState(0)"
    pc.put(r"C:\lock.ps1", (FILES / "windows/host_lock.ps1").read_text() + query)

    output = pc.run(rf'cmd /d /c call "{PWSH}" -NoProfile -File C:\lock.ps1', "admin", stdin=b"holder\n")

    assert output.split() == ["@@labrig-lock", "taken", "80000001"]
    assert not pc.succeeds("ls /C:/windows/system32/config/labrig.lock")


@pytest.mark.slow
def test_the_probe_reads_the_torch_version_of_an_adopted_install(pc_site, pc):
    python = "/C:/portable/python_embeded"
    pc.run(f"mkdir -p /C:/portable/ComfyUI {python}/Lib/site-packages/torch-2.15.0+cpu.dist-info")
    pc.run(f"touch /C:/portable/ComfyUI/main.py {python}/python.exe {python}/python312.dll")
    pc_site.settings(stack=["comfyui"], comfyui_adopt=r"C:\portable", torch_version="2.14.1")

    (problem,) = pc_site.json("plan")["pc"]["problems"]

    assert problem["message"].startswith(r"C:\portable has torch 2.15.0+cpu, and will be downgraded to 2.14.1+cpu")
