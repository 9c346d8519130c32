"""llama-server's settings, and what `auto` chooses from trials and measurements."""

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


def server_settings(**settings):
    return {f"llama_server_{name}": value for name, value in settings.items()}


def find_problem(plan, code):
    return next((problem for problem in plan.problems if problem.code == code), None)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (server_settings(host="0.0.0.0"), "expected a loopback address, or else llama_server_api_key"),
        (server_settings(host="::", api_key=None), "expected a loopback address"),
        (server_settings(host="localhost.example.org"), "expected a loopback address"),
        (server_settings(host="127.0.0.1,0.0.0.0"), "expected one address"),
        (server_settings(args=["--host", "0.0.0.0"]), "set llama_server_host instead"),
        (server_settings(args=[f"--api_key={KEY}"]), "set llama_server_api_key instead"),
        (server_settings(args=["--hf-token", KEY]), "set huggingface_token instead"),
        (server_settings(api_key=f"{KEY},a"), "no space, comma or double quote"),
        (server_settings(gpu_layers="most"), "expected auto, all or a number of layers"),
        (server_settings(backend="vulkan") | {"llama_cpp_backend": "hip"}, "one of the backends in llama_cpp_backend"),
        (
            server_settings(model="b") | {"llama_cpp_models": ["https://example.org/a.gguf"]},
            "expected one of a, found b",
        ),
    ],
)
def test_check_refuses_invalid_server_settings(folder, settings, message):
    folder.settings(**settings)
    done = folder.run("labrig", "check", "--json", expect=2)
    assert message in done.stderr
    assert KEY not in done.stderr + done.stdout


def test_an_exposed_address_that_results_from_two_detected_groups_is_refused(folder, radeon):
    radeon.settings |= server_settings(api_key=KEY)
    folder.write("group_vars/linux.yml", server_settings(host="0.0.0.0"))
    folder.write("group_vars/rdna2.yml", server_settings(api_key=None))
    assert "expected a loopback address" in find_problem(radeon.plan(), "server-settings").message


def test_the_api_key_reaches_the_service_as_a_secret_and_is_not_shown(radeon):
    radeon.settings |= server_settings(host="0.0.0.0", api_key=KEY)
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
        ("pinned", server_settings(flash_attention=False, gpu_layers="all"), "--flash-attn off --n-gpu-layers 999"),
        (
            "pinned",
            server_settings(load_mode="none", expert_offload=2),
            "--flash-attn on --n-cpu-moe 2 --load-mode none",
        ),
        (
            "pinned",
            server_settings(context=512, batch=64, threads=3, gpu_layers=0, args=["--metrics"]),
            "--flash-attn on --n-gpu-layers 0 --threads 3 --batch-size 64 --ctx-size 512 --metrics",
        ),
        ("july-2025", server_settings(load_mode="mlock"), "--flash-attn --n-gpu-layers 999 --no-mmap --mlock"),
        (
            "july-2025",
            server_settings(flash_attention=False, expert_offload=2),
            r"--n-gpu-layers 999 -ot blk\.(0|1)\.ffn_(up|down|gate)_exps=CPU",
        ),
        ("may-2024", server_settings(load_mode="none"), "--n-gpu-layers 999 --no-mmap"),
        ("may-2024", server_settings(flash_attention=True), "--flash-attn --n-gpu-layers 999"),
    ],
)
def test_settings_become_the_flags_that_the_build_has(radeon, version, settings, flags):
    radeon.set_behaviour(version)
    radeon.settings |= settings
    assert flags_of(radeon.deploy()) == flags


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (server_settings(api_key=KEY), "takes no key from LLAMA_API_KEY"),
        (server_settings(load_mode="dio"), "has no load mode dio"),
        (server_settings(expert_offload="all"), "cannot keep experts in RAM"),
        ({"llama_cpp_backend": BOTH}, "has no --device"),
    ],
)
def test_settings_that_an_old_build_does_not_support_are_refused(radeon, settings, message):
    radeon.set_behaviour("may-2024")
    radeon.settings |= settings
    plan = radeon.deploy()
    assert plan.status == "refused"
    assert message in plan.problems[0].message


def test_the_limits_of_an_old_build_do_not_block_an_upgrade(radeon):
    radeon.set_behaviour("may-2024")
    radeon.deploy()

    radeon.set_behaviour("pinned")
    radeon.settings |= server_settings(api_key=KEY) | {"llama_cpp_backend": BOTH}

    assert flags_of(radeon.deploy()) == "--flash-attn on --device ROCm0"


@pytest.mark.parametrize(("head_size", "flash"), [(128, "on"), (256, "off"), (48, "off")])
def test_flash_attention_is_tried_at_the_models_head_size(radeon, head_size, flash):
    radeon.set_behaviour(crashes_at=256)
    radeon.model["facts"] = FACTS | {"head_size": head_size}
    plan = radeon.deploy()
    assert flags_of(plan) == f"--flash-attn {flash}"
    assert bool(find_problem(plan, "flash-attention-fallback")) == (flash == "off")


@pytest.mark.parametrize("flash_attention", ["auto", True])
def test_a_crash_is_reported_and_needs_action_only_if_flash_attention_was_required(radeon, flash_attention):
    radeon.set_behaviour(crashes_at=256)
    radeon.settings |= server_settings(flash_attention=flash_attention)
    plan = radeon.deploy()

    note = find_problem(plan, "flash-attention-fallback")
    assert flags_of(plan) == "--flash-attn off"
    assert "on ROCm0 at head size 256: GGML_ASSERT(max_blocks_per_sm > 0) failed" in note.message
    assert note.needs_action == (flash_attention is True)


def test_a_crash_does_not_move_the_server_to_the_cpu(radeon):
    radeon.set_behaviour(crashes_at=256)
    radeon.settings |= server_settings(flash_attention=True) | {"llama_cpp_backend": ["hip", "cpu"]}
    plan = radeon.deploy()
    assert flags_of(plan) == "--flash-attn off --device ROCm0"
    assert find_problem(plan, "flash-attention-fallback").needs_action


def test_a_compile_uses_native_tuning_unless_the_site_sets_the_flags(radeon):
    radeon.settings["llama_cpp_build_env"] = {"CFLAGS": "-O2"}
    requests = []
    compiling = next(step for step in radeon.plan().steps if step.name == "Compile llama.cpp")
    compiling.run(SimpleNamespace(job=lambda name, settings, request: requests.append(request)))
    assert (requests[0].env["CFLAGS"], requests[0].env["CXXFLAGS"]) == ("-O2", "-mtune=native")


def test_full_vram_defers_the_trial_and_does_not_count_as_a_crash(radeon):
    radeon.set_behaviour(devices=DEVICES.replace("16300", "100"))
    with pytest.raises(JobError) as raised:
        radeon.deploy()
    assert raised.value.state == "deferred"

    radeon.set_behaviour()
    assert flags_of(radeon.deploy()) == "--flash-attn on"


@pytest.mark.parametrize(
    ("behaviour", "settings", "flags"),
    [
        ({}, {}, "--flash-attn off --device Vulkan1"),
        ({}, server_settings(backend="hip"), "--flash-attn on --device ROCm0"),
        ({}, server_settings(flash_attention=True), "--flash-attn on --device Vulkan1"),
        ({"rates": RATES | {"ROCm0 on": [9000, 900]}}, {}, "--flash-attn on --device ROCm0"),
        ({"rates": RATES | {"ROCm0 on": [9000, 900]}, "crashes_at": 256}, {}, "--flash-attn off --device Vulkan1"),
        ({"rates": RATES | {"ROCm0 on": None}}, server_settings(backend="hip"), "--flash-attn off --device ROCm0"),
    ],
)
def test_auto_chooses_the_fastest_proved_configuration(radeon, behaviour, settings, flags):
    radeon.set_behaviour(**behaviour)
    radeon.settings |= settings | {"llama_cpp_backend": BOTH}
    radeon.deploy()

    measurements = radeon.bench().measurements

    assert flags_of(radeon.plan()) == flags
    assert len(measurements) == 4
    assert [measurement.passed for measurement in measurements if measurement.chosen] == [True]


def test_the_fastest_configuration_is_not_chosen_if_its_proof_failed(radeon):
    radeon.model["facts"] = FACTS | {"head_size": 48}
    radeon.deploy()
    on, off = radeon.bench().measurements
    assert on.rates["generation"].mean > off.rates["generation"].mean
    assert (on.passed, off.chosen) == (False, True)


@pytest.mark.parametrize("change", ["build", "model", "card", "threads", "port"])
def test_measurements_go_stale_when_the_build_model_card_or_threads_change(radeon, change):
    radeon.set_behaviour(rates=RATES | {"ROCm0 off": [9000, 900]})
    radeon.deploy()
    radeon.bench()

    radeon.model["sha256"] = ["1" * 64]
    radeon.settings |= {
        "build": {"llama_cpp_options": {"GGML_LTO": "ON"}},
        "model": {"llama_cpp_models": ["https://models.example.org/other/big.gguf"]},
        "threads": server_settings(threads=2),
        "port": server_settings(port=8080),
    }.get(change, {})
    if change == "card":
        radeon.sections = {
            name: text.replace("73bf", "73a5").replace("29631", "29605") for name, text in radeon.sections.items()
        }
    plan = radeon.deploy()

    assert bool(bench_of(plan).measured) == (change == "port")
    assert flags_of(plan).startswith("--flash-attn off" if change == "port" else "--flash-attn on")


def test_the_benchmark_waits_for_a_deploy_and_for_an_idle_gpu(radeon):
    with pytest.raises(Deferred, match="needs a deploy first"):
        radeon.bench()
    radeon.deploy()
    radeon.sections["gpu-jobs"] = "4242 python"
    with pytest.raises(Deferred, match=r"a job is running on the GPU \(python\)"):
        radeon.bench()


def test_a_benchmark_fails_if_every_configuration_crashed(radeon):
    radeon.set_behaviour(rates={})
    radeon.settings |= server_settings(service=False)
    radeon.deploy()
    radeon.bench()
    assert bench.model_document(Outcome(radeon.plan()), is_measured=True)["status"] == "failed"


def test_no_offload_is_advised_where_the_gpu_shares_the_hosts_memory(radeon):
    del radeon.sections["kfd 1"]
    radeon.sections |= {
        "pci": "000f:01:00.0 10de:2e12 nvidia",
        "nvidia-smi": "0000000F:01:00.0, 0x2E1210DE, 12.1, 580.95.05, GPU-a, NVIDIA GB10",
    }
    radeon.settings |= {"llama_cpp_backend": "vulkan"}
    radeon.model |= {"megabytes": 30000, "facts": FACTS | {"expert_megabytes": 28000}}

    note = find_problem(radeon.deploy(), "model-exceeds-vram")

    assert "the GPU and the CPU share about 28.0 GB" in note.message
    assert "offload" not in note.remedy


@pytest.mark.parametrize(("experts", "setting"), [(18000, "expert_offload"), (0, "gpu_layers")])
def test_a_model_that_exceeds_vram_gets_the_smallest_sufficient_offload_as_a_remedy(radeon, experts, setting):
    radeon.model |= {"megabytes": 20500, "facts": FACTS | {"expert_megabytes": experts}}
    note = find_problem(radeon.deploy(), "model-exceeds-vram")
    assert "needs about 21.1 GB of VRAM, and the host has 16.0 GB" in note.message
    count = int(note.remedy.removeprefix(f"set llama_server_{setting}: ")[:2])

    radeon.settings |= server_settings(**{setting: count})
    assert not find_problem(radeon.plan(), "model-exceeds-vram")
    radeon.settings |= server_settings(**{setting: count - 1 if experts else count + 1})
    assert find_problem(radeon.plan(), "model-exceeds-vram")
