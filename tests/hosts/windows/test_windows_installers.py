"""labrig's real Windows scripts, against stand-ins for CIM, Chocolatey, Visual Studio and the vendors' installers."""

import json

import pytest

RTX_4070, RX_7900_XTX, RYZEN_GRAPHICS = "10de:2786", "1002:744c", "1002:164e"


def codes(site, expect=0):
    return [problem["code"] for problem in site.json("plan", expect=expect)["pc"]["problems"]]


@pytest.mark.slow
def test_nvidias_driver_is_checked_installed_and_rebooted_into(pc_site, pc, served):
    pc.arrange("plug", RTX_4070, 1)
    folder, url = served
    settings = {"stack": [], "nvidia_driver_installer": f"{url}/driver.exe"}
    pc_site.settings(**settings)
    planned = pc_site.json("plan")["pc"]
    assert [(gpu["arch"], gpu["address"]) for gpu in planned["gpus"]] == [("sm_89", "0000:01:00.0")]

    assert "could not be downloaded" in pc_site.deploy(expect=1)
    for signer, complaint in {
        "unsigned": "has no valid signature",
        "amd": "is signed by Advanced Micro Devices",
    }.items():
        pc.installer(signer, folder / "driver.exe")
        assert complaint in pc_site.deploy(expect=1)
    pc.installer("nvidia", folder / "driver.exe")
    genuine = (folder / "driver.exe").read_bytes()
    (folder / "driver.exe").write_bytes(genuine.replace(b"standins", b"standupS"))
    assert "has no valid signature" in pc_site.deploy(expect=1)
    assert pc.calls(".*whql") == []

    (folder / "driver.exe").write_bytes(genuine)
    pc.will_end_with({"whql": [5, 1]})
    assert "ended with status 5" in pc_site.deploy(expect=1)
    assert "a reboot is pending" in pc_site.deploy(expect=3)
    assert pc.calls(".*whql") == [["/s", "/noeula", "/noreboot"]] * 2

    pc_site.settings(**settings, reboot="when-idle")
    pc.cmd(r'reg add "HKCU\Volatile Environment" /v USERNAME /d student /f')
    assert "student is logged in" in pc_site.deploy(expect=3)
    pc.cmd(r'reg delete "HKCU\Volatile Environment" /f')
    pc_site.deploy()
    assert (len(pc.calls("shutdown")), len(pc.calls(".*whql"))) == (1, 2)
    driver = pc_site.json("plan")["pc"]["driver"]
    assert (driver["action"], driver["version"]) == ("keep", "610.47")

    pc_site.settings(**settings, reboot="when-idle", driver_version="610.88")
    pc.put(r"C:\rig\gpu-job", "")
    assert "a job is running on the GPU" in pc_site.deploy(expect=3)


def test_status_shows_the_programs_that_compute_and_not_the_desktop(pc_site, pc):
    pc.arrange("plug", RTX_4070, 1)
    pc.arrange("driver", "10DE", "610.47")
    (process,) = (
        line.split(",")[1].strip('"') for line in pc.cmd("tasklist /fo csv").splitlines() if "services" in line
    )
    pc.put(r"C:\rig\gpu-job", process)
    pc_site.settings(stack=[], driver_manage=False)

    (gpu,) = pc_site.json("status")["pc"]["gpus"]

    assert (gpu["utilization"], gpu["memory_used_mb"], gpu["memory_total_mb"], gpu["health"]) == (55, 1366, 8192, "ok")
    assert [(found["command"], found["memory_mb"]) for found in gpu["processes"]] == [("services", None)]


def test_a_failed_gpu_query_is_an_error_and_not_taken_for_a_host_without_gpus(pc_site, pc):
    pc.put(r"C:\rig\devices.json", json.dumps("Ungültiger Namespace"))
    (problem,) = pc_site.json("plan", expect=1)["pc"]["problems"]
    assert (problem["code"], problem["message"][-20:]) == ("gpu-query-failed", "Ungültiger Namespace")

    pc_site.settings(stack=["units"], gpu_vendor="cpu")
    pc.cmd(
        r"reg add HKLM\SYSTEM\CurrentControlSet\Control\CI\Policy /v VerifiedAndReputablePolicyState /t REG_DWORD /d 1"
    )
    pc.cmd(r'reg add "HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\WindowsUpdate\Auto Update\RebootRequired" /f')
    assert codes(pc_site) == ["smart-app-control", "windows-update-pending"]


@pytest.mark.slow
def test_a_bare_pc_gets_chocolatey_build_tools_and_cuda(pc_site, pc):
    pc.arrange("plug", RTX_4070, 1)
    pc.arrange("driver", "10DE", "582.78")
    pc.arrange("studio", "18", "14.51.36231")  # too new for CUDA 13.0
    pc.cmd(r"reg add HKLM\SOFTWARE\Microsoft\VisualStudio\14.0\VC\Runtimes\x64 /v Version /d v14.29.30133.00 /f")
    pc_site.write("install.ps1", "# signed as C:\\rig\\kit\\chocolatey.exe\nC:\\rig\\kit\\unsigned.exe chocolatey")
    settings = {"stack": ["gpu-greeter"], "cuda_version": "13.0", "chocolatey_installer": "install.ps1"}
    settings |= {"cuda_installer": pc.installer("nvidia", pc_site.root / "cuda.exe"), "chocolatey_source": "C:\\a feed"}
    pc_site.settings(**settings, reboot="always")
    pc.will_end_with({"vcredist140": [-1, 3010], "buildtools": [0, 350]})

    assert "the installer of vcredist140 ended with status -1" in pc_site.deploy(expect=1)
    pc.run("rm -r '/C:/Program Files (x86)/Microsoft Visual Studio/2022'")
    output = pc_site.deploy()

    assert "cannot install visualstudio2022buildtools before the host has been rebooted" in output
    assert len(pc.calls("shutdown")) == 2  # and once more for the 3010
    assert all(arguments[-1] == "--source=C:\\a feed" and "--yes" in arguments for arguments in pc.calls("choco"))
    (arguments,) = pc.calls("cuda_.*")
    assert {"-s", "-n", "nvcc_13.0", "cublas_13.0"} < set(arguments)
    assert pc.run("cat /C:/rig/toolsets") == "14.44.35207"
    assert pc.cmd(r"C:\labrig\bin\greet") == "hello-cuda world"
    beside = pc.run(f"ls {pc.live('gpu-greeter')}/bin").split()
    assert sorted(beside) == ["cublas64_13.dll", "cublasLt64_13.dll", "cudart64_13.dll", "greet.exe"]
    assert "package ninja" in pc.powershell("Get-Registry $RecordKey Added")
    assert pc_site.json("plan")["pc"]["status"] == "ok"


@pytest.mark.slow
def test_a_radeon_beside_integrated_graphics_gets_its_driver_and_builds_with_hip_and_vulkan(pc_site, pc):
    pc.arrange("plug", RX_7900_XTX, 3)
    pc.arrange("plug", RYZEN_GRAPHICS, 18)
    pc.arrange("chocolatey")
    installer = pc.installer("amd", pc_site.root / "amd.exe")
    settings = {"stack": ["gpu-greeter"], "amd_driver_installer": installer, "rocm_version": "7.2", "reboot": "always"}
    # Found in the wheelhouse under its vendor's name, the installer must have the catalogue's hash too.
    pc.installer("amd", pc_site.write("wheels/AMD-Software-PRO-Edition-26.Q3-Win11-For-HIP.exe", ""))
    pc_site.settings(**settings, wheelhouse="wheels")
    pc.will_end_with({"adrenalin": [2]})

    assert "failed with result code 2" in pc_site.deploy(expect=1)
    assert "not the expected 24bc203a" in pc_site.deploy(expect=1)
    pc_site.settings(**settings, hip_sdk_installer=installer)
    pc_site.deploy()

    planned = pc_site.json("plan")["pc"]
    assert (planned["driver"]["version"], planned["env"]) == ("26.10.2", {"HIP_VISIBLE_DEVICES": "1"})
    assert [arguments[:2] for arguments in pc.calls(".*For-HIP")] == [["-install", "-log"]]
    assert pc.succeeds(f"ls {pc.live('gpu-greeter')}/bin/amdhip64_7.dll")
    pc.put(r"C:\run.cmd", "@call C:\\labrig\\bin\\activate\r\n@greet\r\n@path\r\n")
    assert pc.cmd(r"C:\run.cmd").startswith("hello-hip world\nPATH=")
    assert r";C:\Program Files\AMD\ROCm\7.2\bin;" in pc.cmd(r"C:\run.cmd")

    vulkan = {"llama_cpp_backend": "vulkan", "vulkan_sdk_installer": pc.installer("lunarg", pc_site.root / "sdk.exe")}
    pc_site.settings(**settings, **vulkan)
    pc_site.deploy()
    assert pc.cmd(r"C:\labrig\bin\greet") == "hello-vulkan world"
    assert pc.calls("vulkansdk.*") == [["--accept-licenses", "--default-answer", "--confirm-command", "install"]]
