"""Proves that a user can build an extension for torch and run torch.compile, and that both compute correctly."""

import os
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import torch
from torch.utils import cpp_extension

from proofs.harness import Check, check, expect, options
from proofs.tensors import LIMITS, Tensor, exact, noise, open_device

# torch/extension.h would take several times as long to compile as these headers do.
OPERATOR = """
#include <ATen/core/Tensor.h>
#include <torch/library.h>

static void square_plus_one(const float* x, float* y, int count);

static at::Tensor run(const at::Tensor& x) {
    at::Tensor y = x.clone();
    square_plus_one(x.data_ptr<float>(), y.data_ptr<float>(), static_cast<int>(x.numel()));
    return y;
}

TORCH_LIBRARY(labrig, library) { library.def("square_plus_one", &run); }
"""
ON_CPU = """
static void square_plus_one(const float* x, float* y, int count) {
    for (int i = 0; i < count; i++) y[i] = x[i] * x[i] + 1;
}
"""
# CUDAContext.h includes the headers of cuBLAS and cuSPARSE, as most extensions do. torch translates this code for HIP.
ON_GPU = """
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAException.h>

__global__ void labrig_square_plus_one(const float* x, float* y, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) y[i] = x[i] * x[i] + 1;
}

static void square_plus_one(const float* x, float* y, int count) {
    labrig_square_plus_one<<<(count + 255) / 256, 256, 0, at::cuda::getCurrentCUDAStream()>>>(x, y, count);
    C10_CUDA_KERNEL_LAUNCH_CHECK();
}
"""


def build(device: str) -> None:
    source = Path("operator.cpp" if device == "cpu" else "operator.cu").resolve()
    source.write_text(OPERATOR + (ON_CPU if device == "cpu" else ON_GPU), encoding="utf-8")
    cpp_extension.load("labrig_proof", [str(source)], is_python_module=False)


def expect_close(result: Check, found: Tensor, reference: Tensor, device: str) -> None:
    expect(found.device.type == device, f"the result is on {found.device}, not {device}")
    result.expect_error_below(float((exact(found) - reference).norm() / reference.norm()), LIMITS["float32"])


def prove_compile(device: str) -> None:
    def formula(x: Tensor) -> Tensor:
        return (x.sin() * x + 1).relu()

    with check("torch.compile", "float32") as result:
        if device != "cpu" and not (options()["triton"] and find_spec("triton")):
            device, result.message = "cpu", "it ran on the CPU, since there is no Triton for this GPU"
        x = noise(1000, dtype="float32", device=device)
        expect_close(result, torch.compile(formula, fullgraph=True)(x), formula(exact(x)), device)


def main() -> None:
    # A pool of compilers and a precompiled header cost more time than they save for a single kernel.
    os.environ.update(TORCHINDUCTOR_COMPILE_THREADS="1", TORCHINDUCTOR_CPP_CACHE_PRECOMPILE_HEADERS="0")
    device = open_device(options()["backend"])
    with ThreadPoolExecutor() as pool:
        building = pool.submit(build, device)
        prove_compile(device)
        with check("extension", "float32") as result:
            building.result()
            x = noise(1000, dtype="float32", device=device)
            expect_close(result, torch.ops.labrig.square_plus_one(x), exact(x) ** 2 + 1, device)


main()
