"""Short names of kernels. The long names are as torch's profiler gives them, cut off as a proof cuts them."""

import pytest

from labrig.output.kernels import short_name


@pytest.mark.parametrize(
    ("kernel", "short"),
    [
        ("flash::flash_fwd_kernel<Flash_fwd_kernel_traits<64, 128, 128, 4, false, cutlass::ha", "flash_fwd_kernel"),
        (
            "fa3F@pip_pkg cutlass::device_kernel<flash::enable_sm90_or_later<flash::FlashAttnFwdSm90<flash::Collec",
            "fa3F@pip_pkg FlashAttnFwdSm90",
        ),
        (
            "_ZN7cutlass13device_kernelIN5flash20enable_sm90_or_laterINS1_16FlashAttnBwdSm90INS1_25Col",
            "FlashAttnBwdSm90",
        ),
        ("_Z20kDequantizeBlockwiseIfLi512ELi64ELi8ELi2EEvPfPhS0_PT_ii", "kDequantizeBlockwise"),
        ("cutlass__5x_cudnn::Kernel<cutlass_tensorop_f16_s16816fprop>(Params)", "cutlass_tensorop_f16_s16816fprop"),
        ("vision::ops::(anonymous namespace)::nms_kernel_impl<float>(int, double)", "nms_kernel_impl"),
        (
            "sm80_xmma_gemm_f32f32_f32f32_f32_nn_n_tilesize64x64x8_stage3",
            "sm80_xmma_gemm_f32f32_f32f32_f32_nn_n_tilesize6…",
        ),
        ("launched by flash_attn_3::bwd", "launched by flash_attn_3::bwd"),
        ("", ""),
    ],
)
def test_a_kernel_is_shown_by_its_own_name(kernel, short):
    assert short_name(kernel) == short
