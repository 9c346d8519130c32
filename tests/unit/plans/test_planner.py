import pytest

from labrig.errors import InputError
from labrig.inputs.lock import Lock, Pin
from tests.unit.probes import plan_probed

RTX_3090, RTX_5090, GTX_1080, GTX_680 = "10de:2204", "10de:2b85", "10de:1b80", "10de:1180"
RX_7900, RX_6700, RAPHAEL, STRIX_HALO = "1002:744c", "1002:73df", "1002:164e", "1002:1586"
DRIVER = "580.95.05"


def chosen(planned, name):
    component = planned["components"][name]
    return component.get("version"), component.get("variant")


def refusal(planned):
    assert planned["status"] == "refused"
    assert planned["steps"] == []
    problem = planned["problems"][0]
    return f"{problem['message']} / {problem['remedy']}"


@pytest.mark.parametrize(
    ("pci", "driver", "torch", "backend"),
    [
        (["8086:9a70", "1a03:2000"], None, ("2.14.1", "cpu"), "cpu"),
        ([RAPHAEL], None, ("2.14.1", "cpu"), "cpu"),
        ([RTX_3090], DRIVER, ("2.14.1", "cu130"), "cuda"),
        ([RTX_3090], "550.163.01", ("2.14.1", "cu126"), "cuda"),
        ([RTX_5090], "570.124.06", ("2.11.0", "cu128"), "cuda"),
        ([GTX_1080, RTX_3090], DRIVER, ("2.14.1", "cu126"), "cuda"),
        ([RX_7900, RTX_3090], DRIVER, ("2.14.1", "cu130"), "cuda"),
        ([RX_6700], None, ("2.13.0", "rocm10.0.0"), "hip"),
        ([STRIX_HALO], None, ("2.13.0", "rocm10.0.0"), "hip"),
    ],
)
def test_the_builds_fit_the_cards_and_the_driver(plan, pci, driver, torch, backend):
    planned = plan(*pci, driver=driver, driver_manage=False)

    assert planned["status"] == "changes"
    assert chosen(planned, "torch") == torch
    assert chosen(planned, "llama.cpp")[1] == backend
    assert all(planned_part["why"] for planned_part in (*planned["components"].values(), *planned["steps"]))


def test_a_build_targets_only_what_the_host_has(plan):
    settings = {"llama_cpp_options": {"GGML_CCACHE": None, "GGML_LTO": "ON"}}
    planned = plan(RTX_3090, RTX_5090, driver=DRIVER, machine={"cpus": 64, "ram_gb": 8}, **settings)

    options = planned["components"]["llama.cpp"]["options"]
    assert set(options["CMAKE_CUDA_ARCHITECTURES"].split(";")) == {"86", "120"}
    assert (options["GGML_AVX2"], options["GGML_AVX512"], options["GGML_LTO"]) == ("ON", "OFF", "ON")
    assert "GGML_CCACHE" not in options
    assert any("4 jobs" in step["why"] for step in planned["steps"])


@pytest.mark.parametrize(("files", "is_refused"), [("services\nstate", True), ("services\nlib/kit-0.zip", False)])
def test_an_install_root_with_foreign_folders_is_refused(folder, files, is_refused):
    planned = plan_probed(folder.root, {"root /opt/labrig": "writable", "root-files": files}, {"stack": "torch"})
    assert (
        any("already contains services, state" in problem["message"] for problem in planned["problems"]) == is_refused
    )


def test_integrated_graphics_are_hidden_if_there_is_a_discrete_card(plan):
    planned = plan(RAPHAEL, RX_7900, stack=["torch"])
    assert [gpu["used"] for gpu in planned["gpus"]] == [False, True]
    assert planned["env"] == {"ROCR_VISIBLE_DEVICES": "1"}


@pytest.mark.parametrize(
    ("os", "settings", "python"),
    [
        ("debian-13", {}, "3.13"),
        ("ubuntu-22.04", {}, "3.10"),
        ("ubuntu-22.04", {"torch_version": "2.16"}, "3.13"),
        ("fedora-44", {"torch_version": "2.8"}, "3.13"),
        ("rocky-9", {"python_version": "3.10.11"}, "3.10.11"),
    ],
)
def test_python_is_the_distributions_own_where_the_stack_allows(plan, os, settings, python):
    assert chosen(plan(os=os, **settings), "python")[0] == python


def test_auto_skips_with_a_reason_and_a_listed_component_adds_its_dependencies(plan):
    assert plan(GTX_1080, driver=DRIVER)["components"]["triton"]["how"] == "skip"
    assert plan(stack_exclude=["torch"])["components"]["bitsandbytes"]["why"].startswith("bitsandbytes needs torch")
    assert set(plan(stack=["bitsandbytes"])["components"]) == {"build-tools", "python", "torch", "bitsandbytes"}
    assert (plan(stack=[])["status"], plan(stack=[])["components"]) == ("ok", {})


@pytest.mark.parametrize(
    ("pci", "settings", "message"),
    [
        ([], {"stack": ["triton"]}, "triton needs a GPU"),
        ([], {"stack": ["bitsandbytes"], "stack_exclude": ["torch"]}, "needs torch"),
        ([], {"gpu_vendor": "nvidia"}, "gpu_vendor asks for nvidia"),
        ([], {"llama_cpp_backend": "cuda"}, "needs a kind of GPU that the host does not have"),
        ([], {"llama_cpp_options": {"GGML_AVX512": "ON"}}, "which the CPU lacks"),
        ([], {"python_version": "3.9"}, "3.9"),
        ([], {"offline": True, "stack": ["llama.cpp"]}, "the host lacks a C compiler"),
        ([], {"torch_version": "2.3"}, "the nearest build that works, torch 2.7.1+cpu"),
        (
            [GTX_1080],
            {"torch_version": "2.16"},
            "has no kernels for GeForce GTX 1080 (sm_61) / use the nearest build that works, torch 2.14.1",
        ),
        ([GTX_680], {}, "GeForce GTX 680"),
        (["10de:ffff"], {}, 'gpu_ids: {"10de:ffff": sm_120}'),
        ([RTX_3090], {"gpu_devices": ["05:00.0"]}, "gpu_devices asks for 0000:05:00.0"),
        ([RTX_3090], {"toolkit_path": "/opt/none", "stack": ["llama.cpp"]}, "no CUDA toolkit"),
    ],
)
def test_an_impossible_request_is_refused_with_its_reason(plan, pci, settings, message):
    assert message in refusal(plan(*pci, driver=DRIVER, **settings))


def test_a_card_without_a_driver_does_not_fall_back_to_the_cpu(plan):
    assert "RTX 3090" in refusal(plan(RTX_3090, driver_manage=False))
    assert chosen(plan(RTX_3090, gpu_vendor="cpu"), "torch")[1] == "cpu"


def test_a_card_declared_in_gpu_ids_joins_its_detected_groups(plan, folder):
    folder.write("group_vars/blackwell.yml", "torch_version: 2.10")
    assert chosen(plan("10de:ffff", driver=DRIVER, gpu_ids={"10de:ffff": "sm_120"}), "torch") == ("2.10.0", "cu130")


def test_environments_share_one_build(plan):
    planned = plan(RTX_3090, driver=DRIVER, environments={"old": {"torch_version": "2.8"}})

    assert chosen(planned["environments"]["old"], "torch") == ("2.8.0", "cu128")
    assert chosen(planned["environments"]["old"], "triton")[0] == "3.4.0"
    assert [step["name"] for step in planned["steps"]].count("Compile llama.cpp") == 1


def test_the_lock_overrides_the_catalogue_until_a_setting_changes(plan, folder):
    asked = {"system": "linux", "targets": ["sm_86"]}
    Lock(folder.root / "labrig.lock").add([Pin("torch", asked, {"version": "2.9.1", "variant": "cu128"})])

    assert chosen(plan(RTX_3090, driver=DRIVER), "torch") == ("2.9.1", "cu128")
    assert chosen(plan(RTX_3090, driver=DRIVER, torch_variant="cu130"), "torch") == ("2.14.1", "cu130")


@pytest.mark.parametrize(
    ("text", "message"), [("format: 3", "has format 3"), ("<<<<<<< ours", "not a lock"), ("", "not a lock")]
)
def test_an_unreadable_lock_is_an_error_and_is_not_changed(plan, folder, text, message):
    lock = folder.write("labrig.lock", text)
    with pytest.raises(InputError, match=message):
        plan()
    assert lock.read_text() == text


def test_a_site_can_add_rows_but_cannot_replace_a_built_in_task(plan, folder):
    row = "{version: 2.20, torchvision: 1, torchaudio: 1, python: '>=3.10', variants: [cpu], source: s, date: d"
    folder.write("catalogue/new.yml", f"torch:\n- {row}, evidence: documented}}")
    assert chosen(plan(), "torch") == ("2.20", "cpu")

    folder.write("catalogue/new.yml", f"torch:\n- {row}}}")
    with pytest.raises(InputError, match=r"new\.yml:2: torch: expected the row to have evidence"):
        plan()

    folder.write("catalogue/new.yml", "")
    folder.write("tasks/torch/task.py", "")
    with pytest.raises(InputError, match="rename your file"):
        plan()


@pytest.mark.parametrize(
    ("os", "pci", "version", "modules", "package"),
    [
        ("ubuntu-24.04", [RTX_5090], "580", "open", "nvidia-driver-580-open"),
        ("ubuntu-22.04", [GTX_1080, RTX_3090], "580", "proprietary", "nvidia-driver-580="),
        ("debian-12", [GTX_1080], "580", "proprietary", "cuda-drivers-580"),
        ("debian-13", [RTX_3090], "595", "open", "nvidia-open"),
        ("debian-13", [GTX_1080], "550", "proprietary", "nvidia-kernel-dkms"),
        ("fedora-44", [GTX_1080], "580", "proprietary", "akmod-nvidia-580xx"),
        ("rocky-9", [RTX_3090], "580", "open", "nvidia-open-580."),
    ],
)
def test_the_driver_suits_every_card(plan, os, pci, version, modules, package):
    planned = plan(*pci, os=os)

    assert [planned["driver"][key] for key in ("action", "version", "modules")] == ["install", version, modules]
    assert any(package in step["name"] for step in planned["steps"])


def test_driver_conflicts_name_both_sides(plan):
    assert "GTX 1080 (sm_61) needs the proprietary kernel modules and GeForce RTX 5090" in refusal(
        plan(GTX_1080, RTX_5090)
    )
    message = refusal(plan(GTX_1080, driver_version="595"))
    assert "no longer supports GeForce GTX 1080" in message
    assert "the nearest driver that works: branch 580" in message
    assert "WSL2" in refusal(plan(RTX_3090, os="wsl-ubuntu-24.04"))


def test_a_gfx_override_is_used_only_where_no_native_build_exists(plan):
    native, overridden = (plan(RX_6700, stack=["torch"], torch_version=version) for version in ("2.13", "2.9"))

    assert (native["gpus"][0]["arch"], native["env"]) == ("gfx1031", {})
    assert overridden["env"] == {"HSA_OVERRIDE_GFX_VERSION": "10.3.0"}
    assert "wrong NF4 results" in plan(RX_7900, torch_version="2.9")["components"]["bitsandbytes"]["why"]


def test_toolkits_are_system_packages_where_wheels_cannot_be_used(plan):
    def steps(*pci, **settings):
        return [step["name"] for step in plan(*pci, **settings)["steps"]]

    assert "Install cuda-toolkit-12-6" in steps(GTX_1080, driver=DRIVER)
    assert "Install amdrocm-core-sdk10.0-gfx1100" in steps(RX_7900, rocm_install="system")
    assert chosen(plan(GTX_1080, os="debian-13"), "llama.cpp")[1] == "vulkan"


def test_a_locked_version_that_the_catalogue_lacks_refuses_the_host(plan, folder):
    Lock(folder.root / "labrig.lock").add(
        [Pin("torch", {"system": "linux", "targets": ["cpu"]}, {"version": "2.6.0", "variant": "cpu"})]
    )
    assert "the lock pins 2.6.0 cpu" in refusal(plan())


def test_pins_added_during_a_run_are_read_only_by_the_next_run(folder):
    lock = Lock(folder.root / "labrig.lock")
    lock.add([Pin("a", {}, {"version": "1"})])

    assert lock.chosen("a", {}) == []
    assert Lock(lock.path).chosen("a", {}) == [{"version": "1"}]


def test_secure_boot_needs_manual_action_unless_the_module_is_prebuilt(plan):
    assert plan(RTX_3090, machine={"secure_boot": True})["problems"] == []
    assert plan(RTX_3090, os="debian-13", machine={"secure_boot": True})["problems"][0]["code"] == "secure-boot"
