"""Which attention libraries a machine gets, from where, and what their builds depend on."""

import pytest

from labrig.errors import InputError

GTX_1080, RTX_2080, RTX_3090, RTX_4070 = "10de:1b80", "10de:1e87", "10de:2204", "10de:2786"
H200, B200, RTX_5090, RX_6800, MI300X = "10de:2335", "10de:2901", "10de:2b85", "1002:73bf", "1002:74a1"
LIBRARIES = ("flash-attn", "flash-attn-3", "xformers", "sageattention")
DIFF = "--- a/setup.py\n+++ b/setup.py\n@@ -1 +1 @@\n-a\n+b\n"


def summary(planned):
    found = {name: planned["components"][name] for name in LIBRARIES}
    return {name: f"{part['how']} {part['version']}" for name, part in found.items() if part["how"] != "skip"}


def refusal(planned):
    assert planned["status"] == "refused"
    return planned["problems"][0]["message"]


WHEELS = {"flash-attn": "wheel 2.8.3.post1", "xformers": "wheel 0.0.35"}
COMPILING = {"build_policy": "source"}


@pytest.mark.parametrize(
    ("cards", "expected"),
    [
        ([], {}),
        ([GTX_1080], {}),
        ([RTX_2080], {"xformers": "wheel 0.0.35"}),
        ([RTX_4070], WHEELS | {"sageattention": "build 2.2.0"}),
        ([RTX_5090], WHEELS | {"sageattention": "wheel 2.2.0"}),
        ([H200], WHEELS | {"sageattention": "build 2.2.0", "flash-attn-3": "download 3.0.0"}),
        ([H200, RTX_3090], WHEELS | {"sageattention": "wheel 1.0.6"}),
        ([B200], WHEELS | {"sageattention": "wheel 1.0.6"}),
        ([RX_6800], {"flash-attn": "build 2.8.3.post2"}),
    ],
)
def test_auto_chooses_the_attention_libraries_for_each_card(plan, cards, expected):
    assert summary(plan(*cards)) == expected


def test_flash_attn_is_built_for_the_hosts_targets_with_as_many_jobs_as_fit_in_memory(plan):
    def env(*cards, ram_gb=32, **settings):
        planned = plan(*cards, machine={"cpus": 16, "ram_gb": ram_gb}, **COMPILING, **settings)
        return planned["components"]["flash-attn"]["env"]

    assert env(RTX_4070).items() >= {"FLASH_ATTN_CUDA_ARCHS": "80", "MAX_JOBS": "3", "NVCC_THREADS": "1"}.items()
    assert env(RTX_3090, RTX_5090)["FLASH_ATTN_CUDA_ARCHS"] == "80;120"
    assert [env(H200, ram_gb=ram_gb)["MAX_JOBS"] for ram_gb in (4, 64, 880)] == ["1", "7", "16"]
    assert env(H200, build_memory_gb=15)["MAX_JOBS"] == "2"
    assert env(H200, flash_attn_build_env={"MAX_JOBS": "9"})["MAX_JOBS"] == "9"
    assert env(MI300X)["GPU_ARCHS"] == "gfx942"


def test_a_radeon_gets_the_triton_backend_at_build_time_and_at_run_time(plan):
    planned, switch = plan(RX_6800), "FLASH_ATTENTION_TRITON_AMD_ENABLE"

    assert planned["env"][switch] == planned["components"]["flash-attn"]["env"][switch] == "TRUE"
    assert switch not in plan(MI300X)["env"]


def test_xformers_0_0_32_picks_fa3_on_ada_and_never_on_blackwell(plan):
    ada, blackwell = (
        plan(card, torch_version="2.8.0", build_minutes=999)["components"] for card in (RTX_4070, RTX_5090)
    )

    assert (ada["xformers"]["how"], ada["xformers"]["version"]) == ("wheel", "0.0.32.post2")
    assert "use FlashAttention 3 on sm_89" in ada["xformers"]["why"]
    assert "patches" not in ada["xformers"]
    assert blackwell["xformers"]["patches"] == ["no FA3 on Blackwell"]
    assert ada["flash-attn"]["version"] == "2.8.2", "the newest flash-attn with which this xformers can be imported"


def test_an_xformers_wheel_for_another_cuda_is_not_used(plan):
    how = {
        variant: plan(H200, torch_variant=variant)["components"]["xformers"]["how"] for variant in ("cu130", "cu132")
    }

    assert how == {"cu130": "wheel", "cu132": "build"}
    assert "is for torch ==2.8.*" in refusal(plan(H200, stack=["xformers"], xformers_version="0.0.32"))


def test_xformers_is_skipped_only_for_a_conflicting_flash_attn_that_will_be_installed(plan):
    pins = {"torch_version": "2.8.0", "flash_attn_version": "2.8.3"}

    assert "xformers" not in summary(plan(RTX_4070, **pins))
    assert summary(plan(RTX_2080, **pins)) == {"xformers": "wheel 0.0.32.post2"}
    assert plan(RTX_4070, flash_attn_ref="main", **pins)["env"] == {"XFORMERS_IGNORE_FLASH_VERSION_CHECK": "1"}


def test_sageattention_1_in_the_lock_does_not_pin_a_host_that_can_build_version_2(plan, folder):
    asked = {"system": "linux", "targets": ["sm_89"]}
    pin = {"name": "sageattention", "asked": asked, "chosen": {"version": "1.0.6"}}
    folder.write("labrig.lock", {"format": 1, "pins": [pin]})

    assert summary(plan(RTX_4070))["sageattention"] == "build 2.2.0"


def test_only_newer_torch_needs_cxx20(plan):
    older, newer = (
        plan(RTX_4070, torch_version=version, **COMPILING)["components"]["flash-attn"] for version in ("2.13", "2.14")
    )

    assert (older.get("patches"), newer["patches"]) == (None, ["c++20"])


def test_wheels_are_preferred_to_a_compile_and_community_wheels_are_opt_in(plan, folder):
    def flash(**settings):
        return plan(RTX_4070, stack=["flash-attn"], **settings)["components"]["flash-attn"]

    assert "Dao-AILab" in flash(torch_version="2.8.0")["why"]
    assert "Astral" in flash(community_wheels=True)["why"]
    assert flash(flash_attn_version="2.8.3")["how"] == "build"
    assert "mjun0812" in flash(flash_attn_version="2.8.3", community_wheels=True)["why"]
    assert flash(torch_version="2.8.0", flash_attn_patches=[folder.write("p.diff", DIFF).name])["how"] == "build"

    folder.build_cache.mkdir(parents=True)
    (folder.build_cache / f"{flash(torch_version='2.8.0')['build']}.{'0' * 64}.tar.gz").touch()
    assert flash(torch_version="2.8.0")["how"] == "cache"


def test_without_a_toolkit_python_is_chosen_to_suit_the_wheel(plan):
    parts = plan(RTX_4070, os="debian-13", stack=["flash-attn"], torch_version="2.8.0")["components"]

    assert (parts["flash-attn"]["how"], parts["python"]["version"]) == ("download", "3.12")


@pytest.mark.parametrize("torch", ["2.7.1", "2.8.0", "2.14.1", "2.16.0"])
def test_all_compiles_share_one_cuda_toolkit(plan, torch):
    # Otherwise a host that compiled the libraries would need a different llama.cpp from a host that received them.
    steps = [step["name"] for step in plan(RTX_4070, torch_version=torch)["steps"]]

    assert sum("cuda-toolkit" in step for step in steps) == 1


def test_a_password_in_a_build_variable_is_not_shown(plan):
    assert "secret" not in str(plan(RTX_4070, flash_attn_build_env={"HTTPS_PROXY": "http://me:secret@proxy.invalid"}))


def test_a_change_rebuilds_exactly_the_affected_components(plan, folder):
    def keys(card=RTX_3090, **settings):
        parts = plan(card, **{"bitsandbytes_ref": "a" * 40} | COMPILING | settings)["components"]
        return {name: part["build"] for name, part in parts.items() if "build" in part}

    def rebuilt(**change):
        return {name for name, key in keys(**change).items() if key != before[name]}

    before, patch = keys(), folder.write("p.diff", DIFF).name
    against_torch = {"flash-attn", "xformers", "sageattention"}
    assert rebuilt(torch_version="2.13.0") == against_torch
    assert rebuilt(python_version="3.11") == against_torch | {"bitsandbytes"}
    assert rebuilt(card=H200, stack_exclude=["flash-attn-3"]) == before.keys()
    assert rebuilt(card=RTX_4070) == before.keys() - {"flash-attn"}, "Ada runs flash-attn's code for Ampere"
    assert rebuilt(xformers_patches=[patch]) == {"xformers"}
    assert rebuilt(llama_cpp_patches=[patch]) == {"llama.cpp"}
    assert rebuilt(xformers_patches=[{"src": patch, "versions": "<0.0.30"}]) == set()
    assert rebuilt(xformers_installed_patches=[patch], xformers_log_kernel=True, machine={"ram_gb": 999}) == set()


@pytest.mark.parametrize(
    ("card", "settings", "reason"),
    [
        (RTX_2080, {"stack": ["flash-attn"]}, "needs sm_80 or newer"),
        (RTX_5090, {"stack": ["flash-attn-3"]}, "supports only sm_90"),
        (RX_6800, {"stack": ["xformers"]}, "needs an NVIDIA GPU"),
        (RTX_4070, {"stack": ["sageattention"], "sageattention_version": "3"}, "supports only sm_120"),
        (H200, {"stack": ["xformers", "flash-attn-4"]}, "fail to import"),
        (
            H200,
            {"stack": ["xformers", "flash-attn-3"], "torch_version": "2.9.1"},
            "two copies cannot be loaded together",
        ),
        (
            H200,
            {"stack_extra": ["xformers"], "torch_version": "2.8.0", "flash_attn_version": "2.8.3"},
            "cannot be imported",
        ),
        (H200, {"flash_attn_version": "2.7"}, "the catalogue has no 2.7"),
        (H200, {"triton_build_env": {"DEBUG": "1"}}, "no source"),
        (H200, {"llama_cpp_source": "https://example.invalid/a.whl"}, "is a wheel"),
    ],
)
def test_an_unsupported_library_or_combination_refuses_the_host(plan, card, settings, reason):
    assert reason in refusal(plan(card, **settings))


@pytest.mark.parametrize("name", [*LIBRARIES, "flash-attn-4", "triton", "bitsandbytes", "llama.cpp"])
def test_any_component_builds_from_a_fork(plan, folder, name):
    overrides = {"source": "https://example.invalid/fork", "ref": "fast", "build_env": {"FAST": "1"}}
    overrides["patches"] = [folder.write("p.diff", DIFF).name]
    prefix = name.replace("-", "_").replace(".", "_")

    part = plan(H200, stack=[name], **{f"{prefix}_{key}": value for key, value in overrides.items()})["components"][
        name
    ]

    assert (part["how"], part["env"]["FAST"], part["patches"][0]) == ("build", "1", "p.diff")
    assert "https://example.invalid/fork at fast" in part["why"]


@pytest.mark.parametrize(
    ("entry", "text", "message"),
    [
        ("missing.diff", DIFF, "cannot be read"),
        ("p.diff", "print()\n", "to replace a whole file"),
        ("p.diff", DIFF.replace("-1 +1", "-1,5 +1,5"), "is damaged"),
        ("p.diff", f"Only in b: new.cu\n{DIFF}", "diff -ruN"),
        ("p.diff", DIFF.replace("setup.py", "../x"), "paths inside"),
        ({"src": "p.diff", "dest": "/etc/x"}, "", "paths inside"),
        ({"src": "p.diff", "versions": "newest"}, DIFF, "a range of versions"),
        ({"file": "p.diff"}, DIFF, "a mapping with `src`"),
    ],
)
def test_a_bad_patch_is_found_before_any_host_is_touched(plan, folder, entry, text, message):
    folder.write("p.diff", text)

    with pytest.raises(InputError, match=f"flash_attn_patches: expected .*{message}"):
        plan(H200, flash_attn_patches=[entry])
