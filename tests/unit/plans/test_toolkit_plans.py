"""Which compilers the component `toolkit` gives each kind of machine."""

import pytest

GTX_1080, RTX_4070, RX_6800 = "10de:1b80", "10de:2786", "1002:73bf"


def test_only_a_site_that_asks_gets_the_toolkit(plan):
    planned = plan(RTX_4070)

    assert "toolkit" not in planned["components"]
    assert "CUDA_HOME" not in planned["env"]


@pytest.mark.parametrize(
    ("card", "system", "compiler", "variable"),
    [
        (RTX_4070, "ubuntu-24.04", "nvcc", "CUDA_HOME"),
        (GTX_1080, "ubuntu-24.04", "nvcc", "CUDA_HOME"),
        (RTX_4070, "windows-11", "nvcc", "CUDA_PATH"),
        (RX_6800, "ubuntu-24.04", "hipcc", "ROCM_PATH"),
    ],
)
def test_a_gpu_gets_the_compiler_of_its_torch(plan, card, system, compiler, variable):
    planned = plan(card, os=system, stack=["toolkit"])
    torch, toolkit = (planned["components"][name] for name in ("torch", "toolkit"))

    assert toolkit["why"].startswith(f"{compiler} of ")
    if compiler == "nvcc":
        assert torch["variant"] == f"cu{toolkit['version'].replace('.', '')}"
        assert toolkit["version"] in planned["env"][variable]
    else:
        assert planned["env"][variable].startswith("/opt/labrig/toolkits/rocm-")


def test_a_host_without_a_gpu_gets_a_cpp_compiler_and_no_vendors_toolkit(plan):
    planned = plan(stack=["toolkit"])

    assert (planned["components"]["toolkit"]["variant"], planned["env"]) == ("cpu", {})
    assert any("g++" in step["name"] for step in planned["steps"])
