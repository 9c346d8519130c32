"""Each proof can fail. They run on the real torch, on the processor, with stand-ins for the kernels."""

import json
from pathlib import Path

import pytest

from labrig.catalogue import Catalogue
from labrig.fetch.worker_zip import worker_zip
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


def test_a_correct_kernel_passes_and_its_error_and_timings_are_reported(torch_host):
    _, *checks = checks_of(torch_host, "flash_attn", "none")

    assert [check["name"] for check in checks] == ["attention", "causal attention", "large values"]
    for check in checks:
        assert (check["passed"], check["kernel"]) == (True, "flash::flash_fwd_kernel")
        assert min(check["relative_error"], check["kernel_seconds"], check["torch_seconds"]) > 0


@pytest.mark.parametrize(
    ("script", "fault", "name", "message"),
    [
        ("flash_attn", "wrong", "attention", "the relative error is 0.1"),
        ("flash_attn", "no mask", "causal attention", "the relative error"),
        ("flash_attn", "another kernel", "attention", "kernel ran on cpu, only"),
        ("flash_attn", "torch's attention", "attention", "it fell back to aten::scaled_dot_product_attention"),
        ("flash_attn", "elsewhere", "attention", "the result is on meta"),
        ("flash_attn", "crash", "proof", "the proof crashed"),
        ("flash_attn", "hang", "proof", "no answer"),
        ("sageattention", "wrong", "attention", "the relative error is 0.1"),
        ("sageattention", "fp16 sums", "large values", "the relative error is inf"),
        ("sageattention", "another kernel", "attention", "kernel ran on cpu, only"),
        ("xformers", "wrong", "attention", "the relative error is 0.1"),
        ("xformers", "none", "attention", "it selected cutlassF, not FA3"),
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

    assert [(check["passed"], check["kernel"]) for check in checks] == [(True, "launched by flash_attn_2_cuda.fwd")] * 3


def test_a_call_to_the_wrong_kernel_is_caught_without_the_profiler(torch_host):
    *_, last = checks_of(torch_host, "flash_attn", "another kernel", profiler="sees nothing")

    assert (last["name"], last["passed"]) == ("attention", False)
    assert "it called nothing that matches ^flash_attn_2" in last["message"]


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
