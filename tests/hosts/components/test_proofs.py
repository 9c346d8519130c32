"""Each proof can fail. They run on the real torch, on the processor, with stand-ins for the kernels."""

import json
from pathlib import Path

import pytest

from labrig.catalogue import Catalogue
from labrig.fetch.worker_zip import worker_zip
from labrig.shared.records import not_proved
from tests.hosts import images
from tests.hosts.helpers import prove
from tests.hosts.nspawn import Host
from tests.sites import REPOSITORY

pytestmark = pytest.mark.xdist_group("stack")

FOLDER = "/opt/vendor"
OPTIONS = {
    "flash_attn": {"kernels": "cuda"},
    "sageattention": {"series": 2},
    "xformers": {"fa3": ["sm_89"]},
    "torch": {"companions": []},
}
_SIZES = {"batch": 1, "heads": 2, "head_size": 64, "dtype": "bfloat16"}
OPTIONS["attention_bench"] = {
    "device": "cpu",
    "function": None,
    "libraries": {name: {"script": name, "options": OPTIONS[name]} for name in ("flash_attn", "sageattention")},
    "shapes": [
        {"name": "image", "tokens": 600, "training": False, **_SIZES},
        {"name": "training", "tokens": 128, "training": True, **_SIZES},
    ],
}


@pytest.fixture(scope="module")
def torch_host():
    stand_ins = f"--bind-ro={(Path(__file__).parents[1] / 'fake_kernels')}:/srv/stand-ins"
    with Host(images.image(images.WITH_TOOLS), images.kept_cache("stack"), images.UV, stand_ins) as host:
        release = Catalogue.load(REPOSITORY).rows("torch", default="cu130")[0]["version"]
        uv = "UV_CACHE_DIR=/opt/labrig/cache/uv UV_SYSTEM_CERTS=1 uv --quiet"
        wanted = f"torch=={release} numpy bitsandbytes xformers==0.0.35"
        host.run(f"{uv} venv {FOLDER} && {uv} pip install -p {FOLDER} --link-mode symlink {wanted}")
        # The proofs follow links into the cache, and the changed owner makes the next deploy reclaim the cache.
        host.run("chown root /opt/labrig/cache/uv && chmod 755 /opt/labrig/cache/uv")
        host.run(f"{FOLDER}/bin/python -c 'import torch, torch._inductor'")
        host.run(f"useradd --system labrig; cat >{FOLDER}/kit.zip", stdin=worker_zip(REPOSITORY))
        yield host


def checks_of(host, script, fault=None, seconds=300, backend="cpu", profiler=""):
    """Run a proof and return its checks. Any `fault`, even "none", puts the stand-in kernels on the path."""
    env = {"PYTHONPATH": "/srv/stand-ins", "FAULT": fault, "PROFILER": profiler} if fault else {}
    run = {"gpu": None, "arch": "sm_89", "env": env | {"OMP_NUM_THREADS": "1"}}  # other tests need the cores
    proof = {
        "script": script,
        "options": OPTIONS.get(script, {}) | {"backend": backend},
        "seconds": seconds,
        "runs": [run],
    }
    record = {"has_python": True, "cpu_flags": [], "env": {}, "parts": {"component": {"proof": proof}}}
    host.write(f"{FOLDER}/generation.json", json.dumps(record))
    return prove(host, FOLDER, "component")


def checks_between_gpus(host, fault, seconds=200, **env):
    """Return the checks between two processes on the CPU, which follow a proof that passes."""
    run = {"gpu": None, "arch": None, "env": {"PYTHONPATH": "/srv/stand-ins", "FAULT": fault, **env}}
    options = {"backend": "cpu", "gpus": ["0000:01:00.0", "0000:02:00.0"], "seconds": seconds}
    together = {"script": "between_gpus", "options": options, "seconds": 900, "runs": [run]}
    proof = {"script": "python", "options": {}, "seconds": 1, "runs": [], "together": together}
    record = {"has_python": True, "cpu_flags": [], "env": {}, "parts": {"component": {"proof": proof}}}
    host.write(f"{FOLDER}/generation.json", json.dumps(record))
    return prove(host, FOLDER, "component")


def test_a_copy_and_an_all_reduce_pass_and_wrong_numbers_fail(torch_host):
    checks = checks_between_gpus(torch_host, "none")
    assert [(check["name"], check["passed"], check["skipped"]) for check in checks] == [
        ("copy between 2 GPUs", True, False),
        ("all-reduce over 2 GPUs", True, False),
    ]

    (copy,) = checks_between_gpus(torch_host, "copies lose their data")
    assert not copy["passed"]
    assert "from 0000:01:00.0 to 0000:02:00.0 has wrong numbers" in copy["message"]
    assert "IOMMU" in copy["message"]

    # A site that has given up direct transfers is told of the copy, and its all-reduce must still be right.
    copy, reduce = checks_between_gpus(torch_host, "copies lose their data", NCCL_P2P_DISABLE="1")
    assert (copy["skipped"], reduce["passed"]) == (True, False)
    assert "the sum has wrong numbers" in reduce["message"]


@pytest.mark.slow
def test_an_all_reduce_that_hangs_is_stopped_and_names_the_iommu_and_acs(torch_host):
    _, reduce = checks_between_gpus(torch_host, "direct transfers hang", seconds=60)

    assert not reduce["passed"]
    for words in ("it hung for 60 seconds", "it passes with NCCL_P2P_DISABLE=1", "IOMMU", "ACS"):
        assert words in reduce["message"]
    assert not torch_host.succeeds("pgrep -f 'between_gpu[s]'")


def test_a_correct_kernel_passes_and_its_error_is_reported(torch_host):
    _, *checks = checks_of(torch_host, "flash_attn", "none")

    assert [(check["name"], check["kernel"]) for check in checks] == [
        *((name, "flash::flash_fwd_kernel") for name in ("attention", "causal attention", "large values")),
        *((name, "flash::flash_bwd_kernel") for name in ("gradients", "causal gradients")),
    ]
    assert all(check["passed"] and not check["skipped"] and check["relative_error"] > 0 for check in checks)


def test_a_build_without_a_backward_pass_passes_and_says_what_was_not_proved(torch_host):
    checks = checks_of(torch_host, "flash_attn", "no backward")

    assert all(check["passed"] for check in checks)
    assert not_proved(checks) == [
        "gradients in bfloat16, causal gradients in bfloat16: This flash attention build does not support backward."
    ]


def test_the_real_8_bit_optimizer_passes_on_the_cpu(torch_host):
    checks = [check for check in checks_of(torch_host, "bitsandbytes") if check["name"] == "8-bit Adam"]

    assert [(check["passed"], check["skipped"]) for check in checks] == [(True, False)] * 2


@pytest.mark.parametrize(
    ("script", "fault", "name", "message"),
    [
        ("flash_attn", "wrong", "attention", "the relative error is 0.1"),
        ("flash_attn", "no mask", "causal attention", "the relative error"),
        ("flash_attn", "another kernel", "attention", "kernel ran on cpu, only"),
        (
            "flash_attn",
            "torch's attention",
            "attention",
            "the operation fell back to aten::scaled_dot_product_attention",
        ),
        ("flash_attn", "elsewhere", "attention", "the result is on meta"),
        ("flash_attn", "crash", "proof", "the proof crashed"),
        ("flash_attn", "hang", "proof", "no answer"),
        ("flash_attn", "wrong dk", "gradients", "the relative error is 0.05"),
        ("flash_attn", "no mask in backward", "causal gradients", "the relative error"),
        ("flash_attn", "another backward", "gradients", "kernel ran on cpu, only"),
        ("flash_attn", "broken backward", "gradients", "invalid argument"),
        ("sageattention", "wrong", "attention", "the relative error is 0.1"),
        ("sageattention", "fp16 sums", "large values", "the relative error is inf"),
        ("sageattention", "another kernel", "attention", "kernel ran on cpu, only"),
        ("xformers", "wrong", "attention", "the relative error is 0.1"),
        ("xformers", "none", "attention", "xformers selected cutlassF, not FA3"),
        ("xformers", "wrong dk", "gradients", "the relative error is 0.05"),
        ("bitsandbytes", "an optimizer that forgets", "8-bit Adam", "the relative error"),
        ("torch", "skew torch.nn.functional scaled_dot_product_attention", "attention", "the relative error is 0.1"),
        ("bitsandbytes", "skew bitsandbytes matmul_4bit", "nf4 matmul", "the relative error is 0.1"),
    ],
)
def test_a_faulty_kernel_fails_the_proof(torch_host, script, fault, name, message):
    *before, last = checks_of(torch_host, script, fault, seconds=30 if fault == "hang" else 300)

    assert all(check["passed"] for check in before)
    assert (last["name"], last["passed"]) == (name, False)
    assert message in last["message"]


@pytest.mark.parametrize(
    "profiler_fault",
    [
        "sees nothing",
        "hangs",
        *(pytest.param(fault, marks=pytest.mark.slow) for fault in ("raises", "crashes", "crashes at exit")),
    ],
)
def test_a_correct_kernel_passes_when_the_profiler_fails(torch_host, profiler_fault):
    _, *checks = checks_of(torch_host, "flash_attn", "none", profiler=profiler_fault)

    launchers = [f"launched by flash_attn_2_cuda.{name}" for name in ["fwd"] * 3 + ["bwd"] * 2]
    assert [(check["passed"], check["kernel"]) for check in checks] == [(True, name) for name in launchers]


def test_a_call_to_the_wrong_kernel_is_caught_without_the_profiler(torch_host):
    *_, last = checks_of(torch_host, "flash_attn", "another kernel", profiler="sees nothing")

    assert (last["name"], last["passed"]) == ("attention", False)
    assert "called nothing that matches ^flash_attn_2" in last["message"]


def bench_results(host, fault):
    """Return the benchmark's error, or else its message, for each shape and library."""
    lines = checks_of(host, "attention_bench", fault)
    assert all(line["passed"] for line in lines)
    timings = [line for line in lines if line["name"] == "timing"]
    assert all(timing["seconds"] > 0 for timing in timings if "message" not in timing)
    return {
        (timing["shape"], timing["library"]): timing.get("message") or timing["relative_error"] for timing in timings
    }


def test_the_benchmark_reports_each_librarys_error_in_both_passes(torch_host):
    right = pytest.approx(0, abs=0.005)
    assert bench_results(torch_host, "wrong dk") == {
        ("image", "torch"): right,
        ("image", "flash_attn"): right,
        ("image", "sageattention"): right,
        ("training", "torch"): right,
        ("training", "flash_attn"): pytest.approx(0.05, abs=0.02),
        ("training", "sageattention"): "it has no backward pass",
    }


def test_the_benchmark_goes_on_after_a_shape_that_does_not_fit(torch_host):
    results = bench_results(torch_host, "little memory")

    assert results["image", "flash_attn"] == "it does not fit in the GPU's free memory"
    assert max(results["image", "torch"], results["training", "flash_attn"]) < 0.005


def test_the_trace_detects_data_copied_from_the_gpu_to_the_cpu(torch_host):
    program = """
import sys, torch
from torch._subclasses import FakeTensorMode
sys.path.insert(0, "kit.zip")
from proofs.tracing import trace_of
with FakeTensorMode():  # its tensors have a device, and need no GPU
    data, lengths = torch.empty(8, 8, device="cuda"), torch.empty(8, dtype=torch.int32, device="cuda")
    for work in (lambda: data + data, lengths.cpu, data.cpu):
        print(trace_of(work).copies_to_cpu)
"""
    assert torch_host.run(f"cd {FOLDER} && bin/python -", stdin=program.encode()).split() == ["False", "False", "True"]


@pytest.mark.parametrize("script", ["torch", "triton", "bitsandbytes", "flash_attn"])
def test_a_gpu_proof_fails_when_only_the_cpu_is_available(torch_host, script):
    (check,) = checks_of(torch_host, script, "none", backend="cuda")

    assert (check["name"], check["passed"]) == ("device", False)


def test_an_xformers_wheel_built_for_another_torch_imports_but_fails_the_proof(torch_host):
    torch_host.run(f"{FOLDER}/bin/python -c 'import xformers'")

    (check,) = checks_of(torch_host, "xformers")

    assert not check["passed"]
    assert "built for: PyTorch 2.10.0+cu128" in check["message"]
