"""Proves that an ordinary account can open the GPU through its driver, as torch will. It needs no package."""

import ctypes
import os
import sys
from pathlib import Path

from proofs.harness import Busy, Wrong, check, expect, options

OUT_OF_MEMORY, NOT_AVAILABLE = 2, 46


def open_nvidia(runtime: str) -> str:
    name = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
    try:
        driver = ctypes.CDLL(name)
    except OSError as error:
        raise Wrong(f"the driver's library {name} cannot be loaded: {error}") from None

    def call(function: str, *arguments: object) -> None:
        if status := getattr(driver, function)(*arguments):
            text = ctypes.c_char_p()
            driver.cuGetErrorString(status, ctypes.byref(text))
            message = f"{function} failed with CUDA error {status}: {(text.value or b'unknown').decode()}"
            raise (Busy if status in (OUT_OF_MEMORY, NOT_AVAILABLE) else Wrong)(message)

    version, device, context = ctypes.c_int(), ctypes.c_int(), ctypes.c_void_p()
    call("cuInit", 0)
    call("cuDriverGetVersion", ctypes.byref(version))
    supported = f"{version.value // 1000}.{version.value % 1000 // 10}"
    is_new_enough = version.value // 1000 >= int(runtime.partition(".")[0])
    expect(is_new_enough, f"the driver supports CUDA {supported}, and this torch needs CUDA {runtime}")
    call("cuDeviceGet", ctypes.byref(device), 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
    return f"the driver supports CUDA {supported}"


def open_amd() -> str:
    """Open the kernel's device. Nothing more can be tried, since ROCm's libraries come with torch."""
    device = Path("/dev/dxg" if Path("/dev/dxg").exists() else "/dev/kfd")
    try:
        os.close(os.open(device, os.O_RDWR))
    except OSError as error:
        raise Wrong(f"{device} cannot be opened: {error.strerror}") from None
    return f"{device} can be opened"


with check("the driver") as result:
    result.message = open_nvidia(options()["runtime"]) if options()["backend"] == "cuda" else open_amd()
