"""What `build_policy` and `build_minutes` let a host compile, the order of the steps, and the estimated cost."""

import pytest

from labrig.apply.described import describe, plan_described
from labrig.component.context import RunState
from labrig.output.documents import plan_of
from labrig.plan.planner import Planner
from labrig.schedule.outcome import Outcome
from labrig.site.site import Site

RTX_4090, RTX_5080, RTX_A6000, H200, A100 = "10de:2684", "10de:2c02", "10de:2230", "10de:2335", "10de:20b0"
GTX_1080, RX_7900, MI300X = "10de:1b80", "1002:744c", "1002:74a1"
DESKTOP = {"cpus": 16, "ram_gb": 32}
DIFF = "--- a/setup.py\n+++ b/setup.py\n@@ -1 +1 @@\n-a\n+b\n"


def how(planned):
    return {name: part["how"] for name, part in planned["components"].items()}


def steps(planned):
    return [step["name"] for step in planned["steps"]]


@pytest.mark.parametrize(
    ("card", "os"),
    [(RTX_4090, "ubuntu-24.04"), (RTX_4090, "ubuntu-22.04"), (RTX_5080, "ubuntu-24.04"), (RTX_A6000, "rocky-9")],
)
def test_common_cards_take_wheels_and_are_usable_before_any_compile(plan, card, os):
    planned = plan(card, os=os, machine=DESKTOP)

    assert how(planned).items() >= {"flash-attn": "wheel", "xformers": "wheel", "llama.cpp": "build"}.items()
    assert planned["estimate"]["usable_minutes"] == 0 < planned["estimate"]["compile_minutes"] <= 30


def test_an_rtx_50_on_windows_skips_flash_attn_and_shows_how_to_request_the_compile(plan):
    planned = plan(RTX_5080, os="windows-11", machine=DESKTOP)

    assert planned["estimate"]["compile_minutes"] <= 45
    assert how(planned)["flash-attn"] == "skip"
    assert "`stack_extra: [flash-attn]` compiles it anyway" in planned["components"]["flash-attn"]["why"]
    assert not planned["problems"] or all("flash-attn" not in problem["message"] for problem in planned["problems"])

    for settings in ({"stack_extra": ["flash-attn"]}, {"build_minutes": 600}, {"flash_attn_ref": "a" * 40}):
        requested = plan(RTX_5080, os="windows-11", machine=DESKTOP, **settings)
        assert how(requested)["flash-attn"] == "build"
        assert requested["estimate"]["compile_minutes"] > 120


def test_llama_cpp_is_compiled_whatever_the_time_limit(plan):
    planned = plan(RTX_4090, build_minutes=0)

    assert how(planned).items() >= {"llama.cpp": "build", "sageattention": "skip", "flash-attn": "wheel"}.items()


def test_a_cached_build_is_not_skipped_and_is_preferred_to_a_wheel(plan, folder):
    settings = {"flash_attn_version": "2.8.3.post1", "build_minutes": 0}
    compiled = plan(RTX_4090, build_policy="source", stack=["flash-attn"], **settings)["components"]["flash-attn"]
    folder.build_cache.mkdir(parents=True)
    (folder.build_cache / f"{compiled['build']}.{'0' * 64}.tar.gz").touch()

    for policy in ("source", "prebuilt-first", "prebuilt-only"):
        part = plan(RTX_4090, build_policy=policy, **settings)["components"]["flash-attn"]
        assert (part["how"], part["build"]) == ("cache", compiled["build"])


def test_the_source_policy_takes_no_wheel_of_an_attention_library(plan):
    planned = plan(H200, build_policy="source", community_wheels=True)

    assert {how(planned)[name] for name in ("flash-attn", "flash-attn-3", "xformers", "sageattention")} == {"build"}
    assert how(plan(H200, build_policy="source", build_minutes=30))["flash-attn"] == "skip"


@pytest.mark.parametrize(
    ("card", "expected"),
    # Astral's wheel has no FP8 code for Ada, and gives wrong results on Hopper.
    [(RTX_A6000, "wheel"), (RTX_5080, "wheel"), (RTX_4090, "build"), (H200, "build")],
)
def test_astrals_sageattention_wheel_is_used_only_on_cards_where_it_works(plan, card, expected):
    assert how(plan(card))["sageattention"] == expected


def test_wheels_are_tried_in_order_and_then_a_compile(folder):
    settings = {"stack": ["flash-attn"], "torch_version": "2.10.0", "community_wheels": True}
    site = Site(folder.root)
    machine, host_settings = describe(
        site, folder.write("ws.yml", {"os": "ubuntu-24.04", "pci": [RTX_4090], "vars": settings})
    )
    planner, rejected, tried = Planner(site.root, site.catalogue, site.tasks, site.lock), {}, []

    for _ in range(4):
        part = plan_of(Outcome(planner.plan(machine, host_settings, {}, RunState(rejected=rejected))))["components"][
            "flash-attn"
        ]
        tried.append(part["why"] if part["how"] != "build" else "a compile")
        rejected[part["build"]] = "it failed"

    for why, expected in zip(tried, ["Dao-AILab", "Astral", "mjun0812", "a compile"], strict=True):
        assert expected in why


def test_a_failed_wheel_whose_compile_is_too_long_is_reported(folder):
    site = Site(folder.root)
    machine, host_settings = describe(site, folder.write("ws.yml", {"os": "ubuntu-24.04", "pci": [RTX_4090]}))
    planner = Planner(site.root, site.catalogue, site.tasks, site.lock)
    wheel = (
        planner.plan(machine, host_settings, {}, RunState()).environments["default"].components["flash-attn"]["build"]
    )

    plan = planner.plan(machine, host_settings, {}, RunState(rejected={wheel: "it is missing"}))

    (problem,) = (problem for problem in plan.problems if problem.code == "left-out")
    assert "flash-attn is left out: it is missing; compiling would take" in problem.message
    assert "stack_extra: [flash-attn]" in problem.remedy


def test_an_offline_site_keeps_the_release_whose_sdist_it_has(plan, folder):
    folder.write("wheels/flash_attn-2.8.3.post2.tar.gz", "")

    part = plan(RTX_4090, stack=["flash-attn"], wheelhouse="wheels")["components"]["flash-attn"]

    assert (part["how"], part["version"]) == ("build", "2.8.3.post2")


@pytest.mark.parametrize(
    ("cards", "os", "driver", "archive"),
    [
        ([], "debian-13", None, "ubuntu-x64"),
        ([RTX_4090], "ubuntu-24.04", "550.163.01", "ubuntu-cuda-12.8"),
        # The CUDA archive has only PTX for an A100, which this driver cannot compile.
        ([A100], "ubuntu-24.04", "550.163.01", "ubuntu-vulkan"),
        ([A100], "ubuntu-24.04", "580.95.05", "ubuntu-cuda-12.8"),
        ([RTX_4090], "ubuntu-22.04", "580.95.05", "ubuntu-vulkan"),
        ([RX_7900], "ubuntu-24.04", None, "ubuntu-vulkan"),
        ([RTX_5080], "windows-11", "581.10", "win-cuda-13.5"),
        ([GTX_1080], "windows-11", "581.10", "win-cuda-12.4"),
        ([RTX_A6000], "rocky-9", "580.95.05", None),
        ([MI300X], "ubuntu-24.04", None, None),
    ],
)
def test_prebuilt_only_compiles_nothing_and_takes_upstreams_llama_cpp(plan, cards, os, driver, archive):
    planned = plan(*cards, os=os, driver=driver, build_policy="prebuilt-only")

    assert planned["status"] == "changes"
    assert "build" not in how(planned).values()
    assert planned["estimate"]["compile_minutes"] == 0
    assert not [
        word for word in ("Compile", "toolkit", "CUDA", "visualstudio", "cmake") if word in " ".join(steps(planned))
    ]
    llama = planned["components"]["llama.cpp"]
    assert f"llama-b12651-bin-{archive}" in llama["why"] if archive else llama["how"] == "skip"


def test_prebuilt_only_gives_sageattention_1_where_2_has_no_wheel(plan):
    assert plan(RTX_4090, build_policy="prebuilt-only")["components"]["sageattention"]["version"] == "1.0.6"


@pytest.mark.parametrize(
    "settings",
    [
        {"xformers_patches": ["p.diff"]},
        {"flash_attn_ref": "a" * 40},
        {"sageattention_build_env": {"DEBUG": "1"}},
        {"llama_cpp_options": {"GGML_LTO": "ON"}},
    ],
)
def test_a_fork_a_patch_or_an_option_always_means_a_compile(plan, folder, settings):
    folder.write("p.diff", DIFF)
    name = {"xformers": "xformers", "flash": "flash-attn", "sageattention": "sageattention", "llama": "llama.cpp"}[
        next(iter(settings)).partition("_")[0]
    ]

    assert how(plan(RTX_A6000, build_minutes=0, **settings))[name] == "build"
    refused = plan(RTX_A6000, build_policy="prebuilt-only", **settings)
    assert (refused["status"], refused["problems"][0]["code"]) == ("refused", "compile-forbidden")


def test_steps_that_need_no_compile_come_before_the_compilers_are_installed(plan):
    names = steps(plan(RTX_4090, os="windows-11", driver="581.10", stack_extra=["ollama"], environments={"two": {}}))

    def index(words):
        return next(number for number, name in enumerate(names) if words in name)

    early = [
        "resolve the packages",
        "Download xformers",
        "Create the default environment",
        "Add ollama",
        "Create the two environment",
    ]
    order = [*early, "visualstudio", "Install CUDA", "Compile"]
    assert list(map(index, order)) == sorted(map(index, order))
    assert sum("visualstudio" in name for name in names) == 1
    assert names[index("Compile") + 1].startswith("Compile")


def test_the_estimate_scales_with_cores_and_memory(plan):
    def minutes(cpus, ram_gb):
        planned = plan(RTX_4090, stack=["flash-attn"], build_policy="source", machine={"cpus": cpus, "ram_gb": ram_gb})
        return planned["estimate"]["compile_minutes"]

    assert minutes(16, 16) > minutes(16, 32) > minutes(16, 256) < minutes(4, 256)
    assert minutes(16, 32) == minutes(64, 32), "memory limits both to three jobs"


def test_a_stack_that_is_only_compiled_is_usable_after_its_compile(plan):
    estimate = plan(stack=["llama.cpp"])["estimate"]

    assert estimate["usable_minutes"] == estimate["compile_minutes"] > 0


def test_a_second_environment_with_the_same_torch_takes_no_disk_and_no_download(plan):
    single, double = (
        plan(stack=["torch"], environments=environments)["estimate"] for environments in ({}, {"course": {}})
    )

    assert single["download_mb"] == double["download_mb"] > 2000
    assert double["disk_mb"] == single["disk_mb"] > 5000


@pytest.mark.parametrize(("driver", "mode"), [("535.261.03", "none"), ("550.163.01", None)])
def test_an_old_driver_gets_uncompressed_cuda_kernels(plan, driver, mode):
    llama = plan(RTX_4090, driver=driver, stack=["llama.cpp"])["components"]["llama.cpp"]

    assert "CUDA 12.9" in llama["why"]
    assert llama["options"].get("GGML_CUDA_COMPRESSION_MODE") == mode


def test_a_check_that_has_passed_is_not_repeated_after_a_new_plan(folder):
    # Installing a toolkit triggers a new plan, which includes the check again until the environment is live.
    outcome = plan_described(Site(folder.root), folder.write("ws.yml", {"os": "debian-13"}))
    (check,) = (step for step in outcome.steps_to_try() if step.is_a_check)

    outcome.passed.add(check.key)

    assert outcome.steps_to_try() == [step for step in outcome.plan.steps if step is not check]
