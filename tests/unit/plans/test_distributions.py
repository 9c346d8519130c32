"""Derivatives and other distributions: a described machine gets the plan that a probe of the real system gets."""

import subprocess

import pytest

from labrig.apply.probe import for_linux
from labrig.catalogue import Catalogue
from labrig.errors import InputError
from labrig.machine.parse import parse_probe
from labrig.systems import system_of
from tests.sites import REPOSITORY
from tests.unit.probes import plan_probed, probe_output

CATALOGUE = Catalogue.load(REPOSITORY)
RTX_4090, RX_7900, RADEON_780M = "10de:2684", "1002:744c", "1002:15bf"
UBUNTU = 'ID_LIKE="ubuntu debian"'


def system(os_release, libc, kernel=None):
    packages, flags = f"ii  {kernel} 6.8" if kernel else "", "flags : sse4_2 avx avx2 bmi2 fma f16c"
    return {"os-release": os_release, "libc": f"glibc {libc}", "packages": packages, "cpu-flags": flags}


def with_tools(os_release):
    """Return an Arch-like system on which the administrator has installed base-devel, CMake, git and the libraries."""
    commands = {f"command {name}": f"/usr/bin/{name}" for name in ("gcc", "g++", "cmake", "make", "git", "curl")}
    files = ["/etc/ssl/certs/ca-certificates.crt", "/usr/include/openssl/ssl.h"]
    files += [f"/usr/lib64/{name}" for name in ("libssl.so.3", "libgomp.so.1", "libatomic.so.1")]
    versions = {"version g++": "g++ (GCC) 16.1.1 20260728"}
    return system(os_release, "2.44") | commands | versions | {f"file {path}": "" for path in files}


PROBES = {
    "linuxmint-21.3": system(
        f'ID=linuxmint\n{UBUNTU}\nVERSION_ID="21.3"\nVERSION_CODENAME=virginia\nUBUNTU_CODENAME=jammy',
        "2.35",
        "linux-image-generic",
    ),
    "linuxmint-22": system(
        f'ID=linuxmint\n{UBUNTU}\nVERSION_ID="22"\nVERSION_CODENAME=wilma\nUBUNTU_CODENAME=noble',
        "2.39",
        "linux-image-generic",
    ),
    "linuxmint-22.2": system(
        f'ID=linuxmint\n{UBUNTU}\nVERSION_ID="22.2"\nVERSION_CODENAME=zara\nUBUNTU_CODENAME=noble',
        "2.39",
        "linux-image-generic-hwe-24.04",
    ),
    "linuxmint-7": system(
        'ID=linuxmint\nID_LIKE=debian\nVERSION_ID="7"\nVERSION_CODENAME=gigi\nDEBIAN_CODENAME=trixie',
        "2.41",
        "linux-image-amd64",
    ),
    "pop-22.04": system(
        f'ID=pop\n{UBUNTU}\nVERSION_ID="22.04"\nVERSION_CODENAME=jammy\nUBUNTU_CODENAME=jammy',
        "2.35",
        "linux-image-generic",
    ),
    "rocky-9.6": system('ID="rocky"\nID_LIKE="rhel centos fedora"\nVERSION_ID="9.6"', "2.34"),
    "ubuntu-25.10": system('ID=ubuntu\nID_LIKE=debian\nVERSION_ID="25.10"\nUBUNTU_CODENAME=questing', "2.42"),
    "arch": with_tools("ID=arch\nBUILD_ID=rolling"),
    "cachyos": with_tools("ID=cachyos\nID_LIKE=arch\nBUILD_ID=rolling"),
}
NVIDIA = {"pci": f"0000:01:00.0 {RTX_4090}"}
WORKING = {"nvidia-smi": "00000000:01:00.0, 0x268410DE, 8.9, 580.95.05, GPU-a, GeForce RTX 4090"}
AMD = {
    "pci": f"0000:01:00.0 {RX_7900} amdgpu",
    "kfd 1": "simd_count 192\ngfx_target_version 110000\ndevice_id 29772\nlocation_id 256\ndomain 0",
}
HARDWARE = {
    "no GPU": ([], None, {}),
    "no driver": ([RTX_4090], None, NVIDIA),
    "a driver": ([RTX_4090], "580.95.05", NVIDIA | WORKING),
    "AMD": ([RX_7900], None, AMD),
}


def step_names(planned):
    return [step["name"] for step in planned["steps"]]


@pytest.mark.parametrize("hardware", HARDWARE)
@pytest.mark.parametrize("name", PROBES)
def test_a_described_machine_is_planned_as_its_probe_is(folder, plan, name, hardware):
    pci, driver, sections = HARDWARE[hardware]
    described, probed = plan(*pci, os=name, driver=driver), plan_probed(folder.root, PROBES[name] | sections)

    described["problems"] = [problem for problem in described["problems"] if problem["code"] != "assumed-tools"]
    for key in ("status", "driver", "components", "steps", "problems"):
        assert described[key] == probed[key], key
    has_no_route = name in ("arch", "cachyos", "ubuntu-25.10") and hardware == "no driver"
    assert probed["status"] == ("refused" if has_no_route else "changes")


def test_mint_is_planned_as_its_ubuntu_is(plan):
    for pci in (RTX_4090, RADEON_780M):
        mint, ubuntu = plan(pci, os="linuxmint-22"), plan(pci, os="ubuntu-24.04")
        assert (mint["steps"], mint["components"]) == (ubuntu["steps"], ubuntu["components"])


def test_pop_takes_its_own_driver_and_nothing_that_is_made_for_ubuntus_kernel(plan):
    assert step_names(plan(RTX_4090, os="pop-24.04"))[0] == "Install nvidia-driver-580-open=580.*"
    (vendor,) = plan(RTX_4090, os="pop-24.04", driver_source="vendor")["problems"]
    assert "no driver for pop-24.04 with driver_source vendor" in vendor["message"]
    (dkms,) = plan(RX_7900, os="pop-24.04", amdgpu_dkms=True)["problems"]
    assert "pop-24.04 has its own" in dkms["message"]


@pytest.mark.parametrize(
    ("name", "stored_as"),
    [("linuxmint-22", "ubuntu-24.04"), ("pop-22.04", "ubuntu-22.04"), ("linuxmint-7",) * 2, ("cachyos",) * 2],
)
def test_the_names_in_locks_and_build_keys_stay(name, stored_as):
    assert system_of(parse_probe(probe_output(PROBES[name])), CATALOGUE).name == stored_as


def test_a_real_arch_host_is_told_which_tools_it_lacks(folder):
    bare = system("ID=arch", "2.44") | NVIDIA | WORKING
    planned = plan_probed(folder.root, bare)
    components = planned["components"]
    assert (planned["driver"]["action"], components["torch"]["variant"]) == ("keep", "cu130")
    assert "the host lacks a C compiler" in components["triton"]["why"]


@pytest.mark.parametrize(
    ("typo", "meant"),
    [
        ("mint-22", "linuxmint-22"),
        ("ubuntu-24.4", "ubuntu-24.04"),
        ("ubuntu-24.04.3", "ubuntu-24.04"),
        ("archlinux", "arch"),
        ("popos-22.04", "pop-22.04"),
        ("windows-1", "windows-11"),
        ("wsl-ubunut-24.04", "wsl-ubuntu-24.04"),
    ],
)
def test_a_typo_in_os_is_an_error(plan, typo, meant):
    with pytest.raises(InputError, match=rf"ws.yml:\d+: os: expected .* '{typo}'; did you mean {meant}\?"):
        plan(os=typo)


def test_any_linux_can_be_described_with_its_glibc(plan):
    with pytest.raises(InputError, match="also set `libc`"):
        plan(os="void")
    assert plan(RTX_4090, os="void", driver="580.95.05", machine={"libc": "2.41"})["status"] == "changes"


@pytest.mark.parametrize(
    ("name", "sections", "message"),
    [
        ("macos-15.6", {"other-kernel": "Darwin\n15.6"}, "this is macOS 15.6"),
        ("alpine-3.22.1", {"os-release": "ID=alpine\nVERSION_ID=3.22.1", "libc": ""}, "alpine-3.22.1 without glibc"),
    ],
)
def test_a_system_that_is_out_of_scope_is_refused_by_name(folder, plan, name, sections, message):
    for planned in (plan(os=name), plan_probed(folder.root, sections)):
        assert (planned["status"], planned["problems"][0]["code"]) == ("refused", "unsupported-system")
        assert message in planned["problems"][0]["message"]


def test_the_probe_names_a_mac(tmp_path):
    for name, output in {"uname": "Darwin", "sw_vers": "15.6"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\necho {output}\n")
        (tmp_path / name).chmod(0o755)
    command, script = for_linux(False, CATALOGUE, set())
    output = subprocess.check_output(command, shell=True, input=script, text=True, env={"PATH": f"{tmp_path}:/bin"})
    assert str(parse_probe(output).release) == "macos-15.6"
