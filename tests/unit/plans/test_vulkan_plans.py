"""Intel Arc, and the Radeons that ROCm does not support."""

import json

import pytest

from tests.unit.plans.test_windows_plans import WINDOWS, display
from tests.unit.probes import plan_probed

A750, B580, UHD, ARC_IN_A_CORE_ULTRA = "8086:56a1", "8086:e20b", "8086:9a70", "8086:7d55"
RX_580, VEGA_56, RADEON_VII, RX_5700 = "1002:67df", "1002:687f", "1002:66af", "1002:731f"
RX_6800, RADEON_780M, RYZEN_7000, RYZEN_5000G, RTX_3090 = (
    "1002:73bf",
    "1002:15bf",
    "1002:164e",
    "1002:1638",
    "10de:2204",
)


def variants(planned):
    return {name: planned["components"][name]["variant"] for name in ("torch", "llama.cpp", "ollama")}


def used(planned):
    return [gpu["pci"] for gpu in planned["gpus"] if gpu["used"]]


def problem(planned, code):
    return next((f"{each['message']}; {each['remedy']}" for each in planned["problems"] if each["code"] == code), None)


@pytest.mark.parametrize("policy", ["prebuilt-first", "prebuilt-only"])
@pytest.mark.parametrize("os", ["debian-13", "windows-11"])
@pytest.mark.parametrize("card", [A750, B580, RX_580, VEGA_56, RADEON_VII, RX_5700])
def test_llama_cpp_and_ollama_get_vulkan_and_the_plan_says_that_torch_gets_the_cpu(plan, card, os, policy):
    planned = plan(UHD, card, os=os, stack_extra=["ollama"], build_policy=policy)

    assert (planned["status"], used(planned)) == ("changes", [card])
    assert variants(planned) == {"torch": "cpu", "llama.cpp": "vulkan", "ollama": "vulkan"}
    reason = "XPU build" if card.startswith("8086") else "ROCm does not officially support"
    assert reason in planned["components"]["torch"]["why"]
    assert reason in problem(planned, "torch-on-cpu")
    assert ("mesa-vulkan-drivers" in json.dumps(planned["steps"])) == (os == "debian-13")


def test_an_arc_user_is_told_where_the_xpu_build_is_and_that_comfyui_runs_on_the_cpu(plan):
    planned = plan(A750, os="windows-11", stack=["torch", "llama.cpp", "comfyui"])

    assert "--index-url https://download.pytorch.org/whl/xpu" in problem(planned, "torch-on-cpu")
    assert "on the CPU, because torch cannot use Arc A750" in planned["components"]["comfyui"]["why"]
    assert plan(A750, torch_variant="cpu")["problems"] == []


@pytest.mark.parametrize(
    ("cards", "beside", "settings"),
    [
        ([RTX_3090], A750, {}),
        ([RTX_3090], RADEON_VII, {}),
        ([RX_6800], B580, {}),
        ([RADEON_780M], A750, {}),
        ([RYZEN_7000], A750, {"gpu_vendor": "amd"}),
        ([], A750, {"gpu_vendor": "cpu"}),
        ([], RX_580, {"gpu_vendor": "cpu"}),
        ([], ARC_IN_A_CORE_ULTRA, {}),
    ],
)
def test_a_card_that_was_ignored_changes_nothing_but_the_list_of_gpus(plan, cards, beside, settings):
    alone, together = (plan(*pci, stack_extra=["ollama"], **settings) for pci in (cards, [*cards, beside]))

    assert together | {"gpus": None} == alone | {"gpus": None}


@pytest.mark.parametrize(
    ("cards", "settings", "expected"),
    [
        ([RX_6800, RX_5700], {}, [RX_6800]),
        ([RADEON_780M, RX_580], {}, [RADEON_780M]),
        ([RYZEN_7000, RX_580], {"gpu_vendor": "amd"}, [RYZEN_7000]),
        ([RYZEN_7000, RX_580], {}, [RX_580]),
        ([RYZEN_5000G, A750], {}, [A750]),
        ([RX_580, A750], {}, [A750]),
        ([RX_580, RADEON_VII], {}, [RX_580, RADEON_VII]),
        ([RTX_3090, A750], {"gpu_vendor": "intel"}, [A750]),
        ([A750, B580], {"gpu_arch": ["bmg"]}, [B580]),
        ([RADEON_780M, RX_580], {"gpu_devices": ["02:00.0"]}, [RX_580]),
        (["8086:ffff"], {"gpu_ids": {"8086:ffff": "bmg"}}, ["8086:ffff"]),
    ],
)
def test_a_card_with_only_vulkan_is_used_if_there_is_no_other_or_if_asked(plan, cards, settings, expected):
    planned = plan(*cards, **settings)

    assert (planned["status"], used(planned)) == ("changes", expected)


def test_the_plan_says_how_to_hide_a_card_from_vulkan(plan):
    assert "GeForce RTX 3090" in problem(plan(RTX_3090, A750, gpu_vendor="intel"), "vulkan-sees-all")
    hidden = plan(RTX_3090, A750, gpu_vendor="intel", runtime_env={"GGML_VK_VISIBLE_DEVICES": "1"})
    assert not problem(hidden, "vulkan-sees-all")
    assert not problem(plan(RYZEN_7000, A750, gpu_vendor="intel"), "vulkan-sees-all")


@pytest.mark.parametrize(
    ("card", "settings", "words"),
    [
        (RYZEN_5000G, {}, "is not supported"),
        (UHD, {"gpu_vendor": "intel"}, "no NVIDIA, AMD or Intel Arc GPU"),
        (A750, {"llama_cpp_backend": "hip"}, "needs a kind of GPU that the host does not have"),
        (A750, {"stack": ["ollama"], "ollama_backend": "rocm"}, "needs a kind of GPU that the host does not have"),
        (A750, {"torch_variant": "cu130"}, "set torch_variant: cpu"),
        (RADEON_VII, {"llama_cpp_backend": "hip"}, "set llama_cpp_backend: vulkan"),
        (RADEON_VII, {"stack": ["ollama"], "ollama_backend": "rocm"}, "set ollama_backend: vulkan"),
        (RADEON_VII, {"torch_variant": "rocm6.4"}, "has no kernels for Radeon VII"),
        (RADEON_VII, {"stack_extra": ["flash-attn"]}, "flash-attn"),
    ],
)
def test_what_the_card_cannot_do_is_refused(plan, card, settings, words):
    planned = plan(card, **settings)

    assert planned["status"] == "refused"
    assert words in json.dumps(planned["problems"][0])


def test_a_labs_settings_for_rocm_do_not_stop_an_old_radeon(plan):
    planned = plan(RX_580, stack_extra=["ollama"], rocm_version="10.0.0", rocm_install="pip")

    assert variants(planned) == {"torch": "cpu", "llama.cpp": "vulkan", "ollama": "vulkan"}


def test_a_site_can_name_a_rocm_torch_that_has_the_cards_kernels(folder, plan):
    row = {"name": "rocm10.0.0", "vendor": "amd", "runtime": "10.0.0", "hip": "7.15", "device_extras": True}
    row |= {"index": "https://mirror.example.org/rocm", "targets": ["gfx1010"]}
    row |= {"source": "ours", "date": "2027-01-04", "evidence": "documented"}
    folder.write("catalogue/torch.yml", {"torch_variants": [row]})

    planned = plan(RX_5700, stack=["torch", "llama.cpp", "ollama"], torch_variant="rocm10.0.0")

    assert variants(planned) == {"torch": "rocm10.0.0", "llama.cpp": "vulkan", "ollama": "vulkan"}
    assert planned["problems"] == []


@pytest.mark.parametrize("card", [A750, RX_5700])
def test_wsl2_gets_a_cpu_stack_and_says_so(plan, card):
    planned = plan(card, os="wsl-ubuntu-24.04", stack_extra=["ollama"])

    assert set(variants(planned).values()) == {"cpu"}
    assert "set up Windows itself" in problem(planned, "gpu-unused")


@pytest.mark.parametrize("card", [f"{A750} i915", f"{B580} xe", f"{RX_580} amdgpu"])
def test_the_kernels_graphics_module_is_enough_and_users_join_the_render_group(folder, card):
    sections = {"pci": f"0000:03:00.0 {card}", "render-group": "render:x:105:", "local-users": "ada"}

    planned = plan_probed(folder.root, sections)

    assert (planned["status"], planned["driver"]["action"]) == ("changes", "keep")
    assert planned["steps"][0]["name"] == "Add ada to the render group"


def test_a_card_that_no_module_drives_gets_firmware_or_a_refusal(folder):
    assert "linux-firmware" in plan_probed(folder.root, {"pci": f"0000:03:00.0 {RX_580}"})["steps"][0]["name"]
    assert "neither i915 nor xe" in problem(plan_probed(folder.root, {"pci": f"0000:03:00.0 {B580}"}), "no-driver")


@pytest.mark.parametrize(("ids", "service"), [("8086&DEV_56A1", "igfxnd"), ("1002&DEV_67DF", "amdwddmg")])
def test_windows_needs_the_vendors_own_driver(folder, ids, service):
    def planned(service, problem=0):
        return plan_probed(folder.root, WINDOWS | display(ids, service, 3, "32.0.101.8805", problem))

    assert (planned(service)["status"], planned(service)["driver"]["action"]) == ("changes", "keep")
    assert "Windows Update" in problem(planned("BasicDisplay"), "no-driver")
    assert "problem code 43" in problem(planned(service, 43), "broken-driver")


@pytest.mark.parametrize("os", ["ubuntu-22.04", "pop-22.04", "linuxmint-21.3"])
def test_a_system_without_glslc_gets_upstreams_archive(plan, os):
    llama = plan(RX_580, os=os)["components"]["llama.cpp"]

    assert (llama["how"], llama["variant"]) == ("download", "vulkan")
    assert "has no package of glslc" in llama["why"]
    assert "Vulkan SDK" in problem(plan(RX_580, os=os, build_policy="source"), "no-glslc")


def test_an_intel_card_that_the_catalogue_lacks_is_named(folder):
    card, integrated = (plan_probed(folder.root, {"pci": f"0000:{bus}:00.0 8086:e2ff xe"}) for bus in ("03", "00"))

    assert 'gpu_ids: {"8086:e2ff": bmg}' in problem(card, "unknown-gpu")
    assert not problem(integrated, "unknown-gpu")


def test_a_library_that_is_skipped_does_not_say_that_the_host_has_no_gpu(plan):
    assert "labrig has neither for Arc B580" in plan(B580)["components"]["triton"]["why"]
