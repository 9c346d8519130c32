"""Plans for described and probed Windows machines."""

import json
import shutil

import pytest

from labrig.catalogue import Catalogue, cards
from labrig.component.gpus import identify
from labrig.machine.parse import parse_probe
from labrig.output.state import state_of
from labrig.plan.model import HostPlan
from labrig.schedule.outcome import Outcome
from labrig.site.site import Site
from labrig.systems import system_of
from tests.sites import REPOSITORY
from tests.unit.probes import plan_probed, probe_output
from tests.unit.rules import VULKAN_ONLY

RX_7900_XTX, R9700, RTX_4070, RTX_5060_TI, GTX_1050_TI = "1002:744c", "1002:7551", "10de:2786", "10de:2d04", "10de:1c8c"


@pytest.fixture
def pc(plan):
    return lambda *pci, os="windows-11", **options: plan(*pci, os=os, **options)


def use_example(folder, name):
    shutil.copy(REPOSITORY / "examples" / name / "group_vars/all.yml", folder.root / "group_vars")


def chosen(planned):
    return {
        name: (part["how"], part.get("version"), part.get("variant")) for name, part in planned["components"].items()
    }


def steps(planned):
    return "\n".join(f"{step['name']}: {step['why']}" for step in planned["steps"])


@pytest.mark.parametrize("with_example", [False, True])
@pytest.mark.parametrize(("card", "target"), [(RX_7900_XTX, "gfx1100"), (R9700, "gfx1201")])
def test_a_radeon_gets_the_whole_stack_in_one_environment(folder, pc, card, target, with_example):
    if with_example:
        use_example(folder, "windows-radeon")

    planned = pc(card)

    parts = chosen(planned)
    assert (planned["install_root"], planned["driver"]["action"], planned["problems"]) == ("C:\\labrig", "install", [])
    assert parts["torch"] == ("wheel", "2.13.0", "rocm10.0.0")
    assert parts["triton"] == ("wheel", "3.7", None)
    assert parts["flash-attn"][2] == "triton"
    assert parts["bitsandbytes"][0] == "wheel"
    assert planned["env"] == {"FLASH_ATTENTION_TRITON_AMD_ENABLE": "TRUE"}
    options = planned["components"]["llama.cpp"]["options"]
    assert (options["GGML_HIP"], options["GPU_TARGETS"]) == ("ON", target)
    assert options["CMAKE_CXX_COMPILER"].endswith("/_rocm_sdk_devel/lib/llvm/bin/clang++.exe")
    assert not [name for name in options if "RPATH" in name or name.startswith("CMAKE_HIP")]
    assert all(text in steps(planned) for text in ("win11-b.exe", "visualstudio2022", f"device-{target}"))
    assert "HIP SDK" not in steps(planned)


@pytest.mark.parametrize(("card", "capability"), [(RTX_4070, "8.9"), (RTX_5060_TI, "12.0")])
def test_a_geforce_compiles_what_has_no_wheel(pc, card, capability):
    planned = pc(card, build_policy="source")

    parts = planned["components"]
    assert chosen(planned)["torch"] == ("wheel", "2.14.1", "cu130")
    assert parts["triton"]["version"] == "3.8"
    for name in ("xformers", "sageattention"):
        assert parts[name]["env"]["TORCH_CUDA_ARCH_LIST"] == capability
        assert parts[name]["env"]["CUDA_HOME"] == r"C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v13.0"
    assert ("a fallback on Blackwell" in parts["xformers"]["patches"]) == (card == RTX_5060_TI)
    assert "patches" not in parts["sageattention"]
    assert not {"GGML_FMA", "GGML_F16C"} & parts["llama.cpp"]["options"].keys()
    assert "610.47-desktop" in steps(planned)
    assert {part.get("evidence") for part in parts.values()} <= {None, "documented", "resolved"}


@pytest.mark.parametrize("card", [RTX_4070, RTX_5060_TI])
def test_the_geforce_example_needs_no_compiler(folder, pc, card):
    use_example(folder, "windows-geforce")
    planned = pc(card, driver="582.78")

    assert {how for name, (how, *_) in chosen(planned).items()} == {"wheel", "download"}
    assert not [word for word in ("visualstudio", "CUDA", "git", "Compile", "driver") if f" {word}" in steps(planned)]


@pytest.mark.parametrize(
    ("card", "kind"),
    [(GTX_1050_TI, "notebook"), ("10de:24b6", "quadro"), ("10de:26b1", "quadro"), ("10de:1bb3", "data-center")],
)
def test_each_kind_of_nvidia_card_gets_its_own_installer(pc, card, kind):
    assert f"582.78-{kind}" in steps(pc(card, stack=[]))


@pytest.mark.parametrize(
    ("card", "options", "code"),
    [
        (GTX_1050_TI, {"driver_version": "610"}, "driver-conflict"),
        (GTX_1050_TI, {"driver": "610.47"}, "broken-driver"),
        (RTX_4070, {"driver_version": "580.95.05"}, "driver-conflict"),
        (RTX_4070, {"driver_manage": False}, "no-driver"),
        (RTX_4070, {"offline": True}, "no-driver"),
        (RTX_4070, {"stack": ["triton"], "torch_version": "2.15"}, "wrong-torch"),
        (RTX_4070, {"install_root": "/srv/labrig"}, "wrong-root"),
        (RX_7900_XTX, {"stack": ["flash-attn"]}, "needs-component"),
        (RX_7900_XTX, {"torch_variant": "rocm7.2"}, "torch-conflict"),
        (RX_7900_XTX, {"os": "windows-10", "driver": "26.8.1"}, "no-torch-build"),
        ("1002:740f", {}, "no-driver"),
    ],
)
def test_an_impossible_request_is_refused_with_its_code(pc, card, options, code):
    planned = pc(card, **options)
    assert (planned["status"], planned["problems"][0]["code"]) == ("refused", code)


def test_a_working_driver_is_kept_and_torch_is_chosen_to_match(pc):
    assert chosen(pc(RTX_4070, driver="566.36"))["torch"][2] == "cu126"
    old = pc(RX_7900_XTX, driver="25.5.1", driver_version="580")
    assert (old["driver"]["action"], [problem["code"] for problem in old["problems"]]) == ("keep", ["older-driver"])
    waiting = pc(RTX_4070, driver="566.36", driver_version="580")
    assert (waiting["driver"]["action"], waiting["problems"][0]["code"]) == ("keep", "driver-waits")
    assert pc(RTX_4070, driver="566.36", driver_version="580", reboot="always")["driver"]["version"] == "581.80"


def test_rocm_7_2_and_an_exact_python_version_can_be_requested(pc):
    planned = pc(RX_7900_XTX, driver="26.2.2", rocm_version="7.2")
    assert (chosen(planned)["torch"], chosen(planned)["python"][1]) == (("wheel", "2.9.1", "rocm7.2.1"), "3.12")
    assert "Install the HIP SDK 7.2" in steps(planned)
    assert "Install Python 3.10.11" in steps(pc(RTX_4070, python_version="3.10.11"))


def test_no_card_silently_gets_a_cpu_torch(pc):
    for pci in {(pci[:4], target): pci for pci, (target, _) in cards().items()}.values():
        planned = pc(pci)
        if planned["status"] == "refused":
            assert all(planned["problems"][0].values())
        elif planned["gpus"][0]["arch"] in VULKAN_ONLY:
            assert "torch-on-cpu" in [problem["code"] for problem in planned["problems"]], pci
        elif any(gpu["used"] for gpu in planned["gpus"]):
            assert chosen(planned)["torch"][2].startswith(("cu", "rocm10")), pci
            assert "HSA_OVERRIDE_GFX_VERSION" not in planned["env"]


WINDOWS = {
    "windows": "build=26100\nprocessor=AMD64\nname=pc\nadministrator=True\nhome=C:\\Users\\Jos\u00e9\npath=\n"
    "program-files=C:\\Program Files\nlong-paths=1\nsmart-app-control=",
    "memory": str(32 << 30),
    "processor-features": "10\n38\n39\n40",
}


def display(ids, service, bus, driver="", problem=0):
    details = f"service={service}\nproblem={problem}\nlocation=PCI {bus}, 0, 0\ndriver={driver}\nadrenalin="
    return {f"display PCI\\VEN_{ids}&SUBSYS_1B3E1043&REV_A1\\{bus}": details}


def test_a_driver_that_nvidia_smi_does_not_report_is_still_checked_for_age(folder):
    probe = WINDOWS | display("8086&DEV_3E9B", "igfx", 0) | display("10DE&DEV_2182", "nvlddmkm", 1, "26.21.14.4292")
    planned = plan_probed(folder.root, probe)
    assert [gpu["arch"] for gpu in planned["gpus"]] == ["sm_75"]
    assert "driver 442.92 is too old" in planned["problems"][0]["message"]


def test_two_radeons_in_an_unknown_order_need_hip_visible_devices(folder):
    probe = WINDOWS | display("1002&DEV_164E", "amdwddmg", 18) | display("1002&DEV_744C", "amdwddmg", 3)
    assert "gpu-order-unknown" in json.dumps(plan_probed(folder.root, probe)["problems"])
    assert "gpu-order" not in json.dumps(plan_probed(folder.root, probe, {"runtime_env": "{HIP_VISIBLE_DEVICES: 1}"}))


def test_a_reboot_that_windows_update_waits_for_is_only_mentioned(folder):
    machine = parse_probe(probe_output(WINDOWS | {"reboot-pending": "RebootRequired"}))
    outcome = Outcome(HostPlan(problems=list(system_of(machine, Catalogue.load(folder.root)).notes())))
    assert [problem.code for problem in outcome.problems] == ["windows-update-pending"]
    assert (outcome.status, outcome.exit_code(applying=True)) == ("ok", 0)


def test_status_shows_a_radeons_adrenalin_version(folder):
    radeon = {name: f"{details}26.10.2" for name, details in display("1002&DEV_744C", "amdwddmg", 3).items()}
    machine, site = parse_probe(probe_output(WINDOWS | radeon)), Site(folder.root)
    outcome = Outcome(HostPlan(gpus=identify(machine, site.settings("localhost"), site.catalogue)))
    assert state_of(outcome, machine)["driver"] == {"name": "adrenalin", "version": "26.10.2", "modules": None}


def test_missing_administrator_rights_and_a_full_disk_are_reported(folder):
    ordinary = WINDOWS | {"windows": WINDOWS["windows"].replace("administrator=True", "administrator=False")}
    planned = plan_probed(folder.root, ordinary)
    assert planned["install_root"] == "C:\\Users\\Jos\u00e9\\AppData\\Local\\labrig"
    assert "choco install visualstudio2022buildtools" in planned["problems"][0]["remedy"]
    assert "C: has only 1024 MB free" in json.dumps(
        plan_probed(folder.root, WINDOWS | {"disks": f"C:={1 << 30}"})["problems"]
    )


def test_a_winrm_host_is_pointed_to_the_enrolment_script(folder):
    folder.hosts(pc={"ansible_connection": "winrm"}, ws={"ansible_shell_type": "powershell"})
    output = folder.run("labrig", "check", expect=2).stderr
    assert str(REPOSITORY / "files/windows/enrol.ps1") in output
    folder.run("labrig", "check", "--limit", "ws")
