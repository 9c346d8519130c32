"""llama-server's settings, and what `auto` makes of trials and measurements."""

import json
import os
from types import SimpleNamespace

import pytest

from labrig.errors import Deferred
from labrig.output import bench, documents
from labrig.plan.model import bench_of
from labrig.schedule.outcome import Outcome
from labrig.shared.errors import JobError
from tests.unit.llama import DEVICES, FACTS, RATES, Radeon, flags_of, service_of

KEY = "sk-0123456789"
BOTH = ["hip", "vulkan"]


@pytest.fixture
def radeon(folder, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000, raising=False)  # root would need the build account
    return Radeon(folder)


def named(**settings):
    return {f"llama_server_{name}": value for name, value in settings.items()}


def problem(plan, code):
    return next((it for it in plan.problems if it.code == code), None)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (named(host="0.0.0.0"), "expected a loopback address, or else llama_server_api_key"),
        (named(host="::", api_key=None), "expected a loopback address"),
        (named(host="localhost.example.org"), "expected a loopback address"),
        (named(host="127.0.0.1,0.0.0.0"), "expected one address"),
        (named(args=["--host", "0.0.0.0"]), "set llama_server_host instead"),
        (named(args=[f"--api_key={KEY}"]), "set llama_server_api_key instead"),
        (named(args=["--hf-token", KEY]), "set huggingface_token instead"),
        (named(api_key=f"{KEY},a"), "no space, comma or double quote"),
        (named(gpu_layers="most"), "expected auto, all or a number of layers"),
        (named(backend="vulkan") | {"llama_cpp_backend": "hip"}, "one of those in llama_cpp_backend"),
        (named(model="b") | {"llama_cpp_models": ["https://example.org/a.gguf"]}, "expected one of a, found b"),
    ],
)
def test_check_refuses(folder, settings, message):
    folder.settings(**settings)
    done = folder.run("labrig", "check", "--json", expect=2)
    assert message in done.stderr
    assert KEY not in done.stderr + done.stdout


def test_an_open_address_that_only_two_detected_groups_make_is_refused(folder, radeon):
    radeon.settings |= named(api_key=KEY)
    folder.write("group_vars/linux.yml", named(host="0.0.0.0"))
    folder.write("group_vars/rdna2.yml", named(api_key=None))
    assert "expected a loopback address" in problem(radeon.plan(), "server-settings").message


def test_the_key_is_a_secret_of_the_service(radeon):
    radeon.settings |= named(host="0.0.0.0", api_key=KEY)
    plan = radeon.deploy()

    service = service_of(plan)
    assert service.secrets == {"LLAMA_API_KEY": KEY}
    assert service.proof.options["url"] == "http://127.0.0.1:9931"
    assert KEY not in repr(service) + json.dumps(documents.plan_of(Outcome(plan)))


def test_a_service_needs_a_model(plan):
    assert "no model to serve" in plan(llama_server_service=True)["problems"][0]["message"]


@pytest.mark.parametrize(
    ("version", "settings", "flags"),
    [
        ("pinned", {}, "--flash-attn on"),
        ("pinned", named(flash_attention=False, gpu_layers="all"), "--flash-attn off --n-gpu-layers 999"),
        ("pinned", named(load_mode="none", expert_offload=2), "--flash-attn on --n-cpu-moe 2 --load-mode none"),
        (
            "pinned",
            named(context=512, batch=64, threads=3, gpu_layers=0, args=["--metrics"]),
            "--flash-attn on --n-gpu-layers 0 --threads 3 --batch-size 64 --ctx-size 512 --metrics",
        ),
        ("july-2025", named(load_mode="mlock"), "--flash-attn --n-gpu-layers 999 --no-mmap --mlock"),
        (
            "july-2025",
            named(flash_attention=False, expert_offload=2),
            r"--n-gpu-layers 999 -ot blk\.(0|1)\.ffn_(up|down|gate)_exps=CPU",
        ),
        ("may-2024", named(load_mode="none"), "--n-gpu-layers 999 --no-mmap"),
        ("may-2024", named(flash_attention=True), "--flash-attn --n-gpu-layers 999"),
    ],
)
def test_settings_become_the_flags_that_the_build_has(radeon, version, settings, flags):
    radeon.behaves(version)
    radeon.settings |= settings
    assert flags_of(radeon.deploy()) == flags


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (named(api_key=KEY), "takes no key from LLAMA_API_KEY"),
        (named(load_mode="dio"), "has no load mode dio"),
        (named(expert_offload="all"), "cannot keep experts in RAM"),
        ({"llama_cpp_backend": BOTH}, "has no --device"),
    ],
)
def test_what_an_old_build_cannot_do_is_refused(radeon, settings, message):
    radeon.behaves("may-2024")
    radeon.settings |= settings
    plan = radeon.deploy()
    assert plan.status == "refused"
    assert message in plan.problems[0].message


def test_an_old_build_does_not_stand_in_the_way_of_its_successor(radeon):
    radeon.behaves("may-2024")
    radeon.deploy()

    radeon.behaves("pinned")
    radeon.settings |= named(api_key=KEY) | {"llama_cpp_backend": BOTH}

    assert flags_of(radeon.deploy()) == "--flash-attn on --device ROCm0"


@pytest.mark.parametrize(("head_size", "flash"), [(128, "on"), (256, "off"), (48, "off")])
def test_flash_attention_is_tried_at_the_models_head_size(radeon, head_size, flash):
    radeon.behaves(crashes_at=256)
    radeon.model["facts"] = FACTS | {"head_size": head_size}
    plan = radeon.deploy()
    assert flags_of(plan) == f"--flash-attn {flash}"
    assert bool(problem(plan, "flash-attention-fallback")) == (flash == "off")


@pytest.mark.parametrize("wish", ["auto", True])
def test_a_crash_is_reported_and_needs_a_person_only_against_their_wish(radeon, wish):
    radeon.behaves(crashes_at=256)
    radeon.settings |= named(flash_attention=wish)
    plan = radeon.deploy()

    note = problem(plan, "flash-attention-fallback")
    assert flags_of(plan) == "--flash-attn off"
    assert "on ROCm0 at head size 256: GGML_ASSERT(max_blocks_per_sm > 0) failed" in note.message
    assert note.needs_action == (wish is True)


def test_a_crash_does_not_move_the_server_to_the_processor(radeon):
    radeon.behaves(crashes_at=256)
    radeon.settings |= named(flash_attention=True) | {"llama_cpp_backend": ["hip", "cpu"]}
    plan = radeon.deploy()
    assert flags_of(plan) == "--flash-attn off --device ROCm0"
    assert problem(plan, "flash-attention-fallback").needs_action


def test_a_compile_is_tuned_unless_the_site_has_flags_of_its_own(radeon):
    radeon.settings["llama_cpp_build_env"] = {"CFLAGS": "-O2"}
    requests = []
    compiling = next(step for step in radeon.plan().steps if step.name == "Compile llama.cpp")
    compiling.run(SimpleNamespace(job=lambda name, settings, request: requests.append(request)))
    assert (requests[0].env["CFLAGS"], requests[0].env["CXXFLAGS"]) == ("-O2", "-mtune=native")


def test_a_full_card_defers_the_trial_and_is_not_taken_for_a_crash(radeon):
    radeon.behaves(devices=DEVICES.replace("16300", "100"))
    with pytest.raises(JobError) as raised:
        radeon.deploy()
    assert raised.value.state == "deferred"

    radeon.behaves()
    assert flags_of(radeon.deploy()) == "--flash-attn on"


@pytest.mark.parametrize(
    ("behaviour", "settings", "flags"),
    [
        ({}, {}, "--flash-attn off --device Vulkan1"),
        ({}, named(backend="hip"), "--flash-attn on --device ROCm0"),
        ({}, named(flash_attention=True), "--flash-attn on --device Vulkan1"),
        ({"rates": RATES | {"ROCm0 on": [9000, 900]}}, {}, "--flash-attn on --device ROCm0"),
        ({"rates": RATES | {"ROCm0 on": [9000, 900]}, "crashes_at": 256}, {}, "--flash-attn off --device Vulkan1"),
        ({"rates": RATES | {"ROCm0 on": None}}, named(backend="hip"), "--flash-attn off --device ROCm0"),
    ],
)
def test_auto_takes_the_fastest_that_is_proved(radeon, behaviour, settings, flags):
    radeon.behaves(**behaviour)
    radeon.settings |= settings | {"llama_cpp_backend": BOTH}
    radeon.deploy()

    measurements = radeon.bench().measurements

    assert flags_of(radeon.plan()) == flags
    assert len(measurements) == 4
    assert [it.passed for it in measurements if it.chosen] == [True]


def test_the_fastest_is_passed_over_if_it_could_not_be_proved(radeon):
    radeon.model["facts"] = FACTS | {"head_size": 48}
    radeon.deploy()
    on, off = radeon.bench().measurements
    assert on.rates["generation"].mean > off.rates["generation"].mean
    assert (on.passed, off.chosen) == (False, True)


@pytest.mark.parametrize("change", ["build", "model", "card", "threads", "port"])
def test_results_go_stale(radeon, change):
    radeon.behaves(rates=RATES | {"ROCm0 off": [9000, 900]})
    radeon.deploy()
    radeon.bench()

    radeon.model["sha256"] = ["1" * 64]
    radeon.settings |= {
        "build": {"llama_cpp_options": {"GGML_LTO": "ON"}},
        "model": {"llama_cpp_models": ["https://models.example.org/other/big.gguf"]},
        "threads": named(threads=2),
        "port": named(port=8080),
    }.get(change, {})
    if change == "card":
        radeon.sections = {
            name: it.replace("73bf", "73a5").replace("29631", "29605") for name, it in radeon.sections.items()
        }
    plan = radeon.deploy()

    assert bool(bench_of(plan).measured) == (change == "port")
    assert flags_of(plan).startswith("--flash-attn off" if change == "port" else "--flash-attn on")


def test_the_bench_waits_for_a_deploy_and_for_an_idle_gpu(radeon):
    with pytest.raises(Deferred, match="needs a deploy first"):
        radeon.bench()
    radeon.deploy()
    radeon.sections["gpu-jobs"] = "4242 python"
    with pytest.raises(Deferred, match=r"a job is running on the GPU \(python\)"):
        radeon.bench()


def test_a_bench_in_which_all_crashed_has_failed(radeon):
    radeon.behaves(rates={})
    radeon.settings |= named(service=False)
    radeon.deploy()
    radeon.bench()
    assert bench.document(Outcome(radeon.plan()), is_measured=True)["status"] == "failed"


@pytest.mark.parametrize(("experts", "setting"), [(18000, "expert_offload"), (0, "gpu_layers")])
def test_a_model_that_cannot_fit_is_offered_the_least_offload_that_does(radeon, experts, setting):
    radeon.model |= {"megabytes": 20500, "facts": FACTS | {"expert_megabytes": experts}}
    note = problem(radeon.deploy(), "model-exceeds-vram")
    assert "needs about 21.1 GB of VRAM, and the host has 16.0 GB" in note.message
    count = int(note.remedy.removeprefix(f"set llama_server_{setting}: ")[:2])

    radeon.settings |= named(**{setting: count})
    assert not problem(radeon.plan(), "model-exceeds-vram")
    radeon.settings |= named(**{setting: count - 1 if experts else count + 1})
    assert problem(radeon.plan(), "model-exceeds-vram")
