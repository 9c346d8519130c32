# flash-attn, xformers, SageAttention and bitsandbytes.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: ["flash_fwd_launch_template.h*): invalid argument", "flash_bwd_launch_template.h*): invalid argument",
            "fmha_*launch_template.h*): invalid argument"]
    show: [cards]
    causes:
      - code: fa3-on-blackwell
        when: blackwell
        cause: xformers picked flash-attn 3, whose Hopper kernels cannot start on Blackwell
        remedy: list xformers in `stack`, since labrig's build turns flash-attn 3 off on such hosts, or use torch's own
          attention
      - code: attention-launch
        cause: the GPU refused a flash attention kernel that was made for another GPU or tensor shape
        remedy: use torch's own attention, and run `labrig verify` to see whether the library works at all
    source: facebookresearch/xformers#1323
    <<: &december {date: 2026-12-25, evidence: documented}

  - signs: [FlashAttention only supports Ampere GPUs or newer, "Unsupported CUDA architecture: sm",
            "RuntimeError: Unsupported GPU", GPUs with compute capability below 8.0 are not supported,
            only supported on devices with compute capability, "Expected is_sm8*to be true",
            "Expected is_sm9*to be true", "Cannot use FA version*is not supported",
            Sinks are only supported in FlashAttention 3, FlashInfer requires GPUs with sm75, FlashInfer requires sm75,
            only supports Hopper GPUs or newer, Failed to initialize the TMA descriptor 801,
            No valid attention backend found, "Selected backend * is not valid for this configuration",
            FlashAttention only supports Turing GPUs or newer, None of the CUDA architectures in `TORCH_CUDA_ARCH_LIST`]
    show: [cards]
    causes:
      - code: attention-lacks-card
        cause: this attention library has no kernels for the GPU's generation; flash-attn 2 and SageAttention need
          Ampere or later, and flash-attn 3 needs Hopper
        remedy: use torch's own attention (attn_implementation="sdpa") or another backend, or install a later release
          that supports the GPU
      - {code: attention-api, unless: [before-ampere, own-step]}
    source: the messages of flash-attn, SageAttention and vLLM
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: [FlashAttention only support fp16 and bf16, FlashAttention only supports fp16,
            Input tensors must be in dtype of torch.float16 or torch.bfloat16, "Expected q_dtype == torch::kFloat16",
            "assert q.dtype in [torch.float16", "FlashAttention only support fp16, bf16"]
    causes:
      - code: attention-dtype
        cause: the attention kernel takes only fp16 or bf16, and got another type
        remedy: load the model in float16 or bfloat16, or run it under torch.autocast
      - {code: built-for-another-torch, unless: own-step}
    source: the messages of flash-attn and SageAttention
    <<: *january

  - signs: [only supports head dimension at most, Unsupported head_dim, "headdim should be in [",
            head_size should be a multiple of 8, This flash attention build does not support,
            Paged KV cache block size must be divisible by, "Head size * is not supported by",
            Number of heads in key/value must divide, Mask must not be set for Flash attention,
            No available kernel. Aborting execution, is not correctly aligned, Expected (head_size % 8 == 0),
            backward for head dim > 64 requires A100, backward for head dim > 192 requires,
            must have a head_size that is a multiple of 8, Mask should be None for causal attention,
            Softcapping does not support dropout, "attn_mask shape * cannot be broadcast to"]
    causes:
      - code: attention-shape
        cause: the attention kernel does not support this model's head size, mask or option
        remedy: use torch's own attention, with its math backend allowed, for this model, or upgrade the library
      - {code: attention-lacks-card, unless: own-step}
      - {code: attention-api, unless: own-step}
    source: the messages of flash-attn, SageAttention and PyTorch
    <<: *january

  - signs: [cu_seqlens_q must have, cu_seqlens_k must have, batch size must be positive, batch size must be postive]
    causes:
      - code: attention-lengths
        cause: the sequence lengths that were passed to flash-attn are empty, or have the wrong type or shape
        remedy: pass int32 cumulative lengths with one more entry than the batch; if you use transformers, upgrade
          transformers and check the attention mask
    source: flash-attn's flash_api.cpp
    <<: *january

  - signs: [SM80 kernel is not available, SM89 kernel is not available, SM90 kernel is not available,
            cannot import name '_fused' from, "name '_qattn_sm* is not defined", No module named 'sageattention._]
    show: [cards, live-torch]
    causes:
      - code: sage-kernel-missing
        cause: SageAttention's compiled kernel did not load, because it was built for another torch, CUDA or GPU
        remedy: uninstall SageAttention, then install the wheel for this torch or rebuild from a clean checkout; labrig
          does this if you list sageattention in `stack`
      - {code: attention-lacks-card, likelier: before-ampere}
      - sage-too-old
    source: thu-ml/SageAttention#173, woct0rdho/SageAttention#50
    <<: *january

  - signs: ["cannot import name 'sageattn* from 'sageattention'", module 'sageattention' has no attribute,
            sageattention is not new enough, sageattn() got an unexpected keyword, No module named 'sageattn3',
            satisfies the requirement sageattention==2, satisfies the requirement sageattention>=2,
            satisfies the requirement sageattn3]
    causes:
      - code: sage-too-old
        cause: the program needs SageAttention 2 or 3, and the package index has only version 1
        remedy: list sageattention in `stack`, or build the later version from its repository
      - built-for-another-torch
    source: SageAttention's README
    <<: *january

  - signs: [No module named 'flash_attn, No module named 'sageattention', No module named 'xformers,
            the package flash_attn seems to be not installed, package must be installed first,
            "not found in your environment: flash_attn", No module named 'flashinfer',
            "the package for FlashAttention* doesn't seem to be installed",
            xformers is not available. Make sure it is installed correctly, name 'xformers' is not defined,
            "Refer to https://github.com/facebookresearch/xformers for more information on how to install",
            FlashInfer backend is not available]
    general: true
    causes:
      - code: attention-not-installed
        cause: the program asks for an attention library that this Python lacks, or whose compiled part was not built
        remedy: list the library in `stack` and deploy, or choose torch's own attention (sdpa)
      - built-for-another-torch
      - {code: no-triton, likelier: windows}
    source: the messages of transformers and ComfyUI
    <<: *january

  - signs: [xFormers wasn't build with CUDA support, Need to compile C++ extensions to,
            xFormers wasn't built with CUDA support]
    show: [live-torch]
    causes:
      - built-for-another-torch
      - cpu-torch
      - code: xformers-built-without-cuda
        cause: xformers was compiled where no CUDA toolkit or GPU was visible, which can happen when pip finds no
          matching wheel
        remedy: list xformers in `stack`, or install its wheel from the same index as torch
    source: yufu-wang/PromptHMR#4, facebookresearch/xformers#800
    <<: *january

  - signs: [No operator found for `memory_efficient_attention, "but your GPU has capability*(too new)"]
    general: true
    show: [cards]
    causes:
      - code: xformers-no-operator
        cause: this xformers has no kernel that supports the GPU, device, dtype or mask; the error gives each kernel's
          reason
        remedy: use fp16 or bf16 tensors on the GPU, upgrade xformers for a new GPU, or remove xformers so that torch's
          own attention is used
      - built-for-another-torch
    source: kijai/ComfyUI-DepthAnythingV2#27
    <<: *january

  - signs: [Requires Flash-Attention version >=, you need flash_attn package version to be]
    causes:
      - code: flash-attn-version
        cause: the installed flash-attn is outside the range of releases that xformers accepts
        remedy: install a flash-attn in the range that the message gives, upgrade xformers, or remove flash-attn
    source: xformers' ops/fmha/flash.py
    <<: *january

  - signs: ["large values*the relative error is", invalid value encountered in cast,
            A tensor with all NaNs was produced, A tensor with NaNs was produced]
    causes:
      - code: fp16-overflow
        cause: values overflowed into NaN, which makes images come out black; an attention kernel that sums in fp16 can
          cause this
        remedy: turn SageAttention off in the application, or use a kernel that accumulates in fp32; otherwise, try bf16
          or fp32
      - code: fp16-vae
        cause: the VAE or the model overflows in fp16, as on GTX 16 GPUs, or the VAE belongs to another model
        remedy: run the VAE in fp32 (--fp32-vae in ComfyUI, --no-half-vae in the WebUIs), or use the model's own VAE
    source: thu-ml/SageAttention#93, Comfy-Org/ComfyUI#9077, Haoming02/sd-webui-forge-classic#180
    <<: *december

  - signs: [Configured ROCm binary not found, Configured CUDA binary not found,
            Could not find the bitsandbytes CUDA binary, "Required library version not found: libbitsandbytes",
            "No compatible * binary found at"]
    show: [live-torch]
    causes:
      - code: bitsandbytes-library
        cause: bitsandbytes has no library whose name matches torch's CUDA or ROCm release
        remedy: upgrade bitsandbytes, or list it in `stack` so that labrig installs a wheel only if the wheel has that
          library. You can also set BNB_ROCM_VERSION or BNB_CUDA_VERSION to a release that bitsandbytes has a library
          for
      - bitsandbytes-too-old
      - cuda-library-missing
    source: bitsandbytes-foundation/bitsandbytes#2014
    <<: *january

  - signs: [CUDA Setup failed despite GPU being available, CUDA Setup failed despite CUDA being available,
            bitsandbytes was compiled without GPU support, not available in CPU-only version of bitsandbytes,
            "libbitsandbytes_cpu.so: undefined symbol", Could not load bitsandbytes native library,
            bitsandbytes library load error, Attempted to use bitsandbytes native library functionality,
            "'NoneType' object has no attribute 'cquantize", "'NoneType' object has no attribute 'cadam",
            "CUDA SETUP: *CUDA detection failed", "function 'cadam*' not found", "function 'cquantize*' not found",
            "function 'cget_*' not found", argument of type 'WindowsPath' is not iterable,
            "'NoneType' object has no attribute 'cget_", "'NoneType' object has no attribute 'cdequantize",
            "name 'str2optimizer*' is not defined", "Missing dependency: libcu", "CUDA SETUP: Setup Failed",
            "CUDA SETUP: Something unexpected happened", "Found duplicate * files: *We'll flip a coin",
            No libcudart.so found! Install CUDA, No GPU detected! Check your CUDA paths,
            The main issue seems to be that the main CUDA, "libbitsandbytes_cpu*not found"]
    general: true
    show: [live-torch]
    causes:
      - code: bitsandbytes-without-gpu
        cause: bitsandbytes fell back to its CPU library, because it did not find CUDA's libraries, or is too old for
          this CUDA or for Windows
        remedy: upgrade bitsandbytes, or list it in `stack`; an old release needs CUDA's lib64 folder in LD_LIBRARY_PATH
      - bitsandbytes-library
      - cpu-torch
    source: bitsandbytes-foundation/bitsandbytes#401, bitsandbytes' cextension.py
    <<: *january

  - signs: [cublasLt ran into an error, cuBLAS API failed with status 15, igemmlt not available]
    show: [cards]
    causes:
      - code: bitsandbytes-int8
        cause: this release of bitsandbytes has no 8-bit matrix product for the GPU; for example, releases before 0.45
          have none for Hopper
        remedy: upgrade bitsandbytes, or load the model in 4 bits
      - {code: wrong-current-device, likelier: several-gpus}
    source: bitsandbytes' messages
    <<: *january

  - signs: ["Error invalid device ordinal at line*pythonInterface",
            "Error operation not supported at line*pythonInterface"]
    causes:
      - code: paged-optimiser
        cause: bitsandbytes' paged optimisers need unified memory, which WSL2, Windows and vGPUs support only in part
        remedy: upgrade bitsandbytes, or use an optimiser that is not paged
    source: bitsandbytes' messages
    <<: *january

  - signs: ["BNB_CUDA_VERSION=* detected but this is not a CUDA build",
            "BNB_ROCM_VERSION=* detected but this is not a ROCm build", "BNB_CUDA_VERSION=* detected for ROCm",
            "BNB_*value must be digits only"]
    causes:
      - code: bitsandbytes-override
        cause: BNB_CUDA_VERSION or BNB_ROCM_VERSION does not suit this build of torch
        remedy: unset BNB_CUDA_VERSION and BNB_ROCM_VERSION
    source: bitsandbytes' cextension.py
    <<: *january

  - signs: [requires the latest version of bitsandbytes, quantization requires bitsandbytes,
            quantization requires Accelerate, No package metadata was found for bitsandbytes,
            No module named 'triton.ops, Please install bitsandbytes>=, bitsandbytes version is wrong,
            version of bitsandbytes is not compatible with, that is not compatible with 4bit inference,
            "requires Accelerate: `pip install", No module named 'bitsandbytes',
            "cannot import name * from 'bitsandbytes"]
    causes:
      - code: bitsandbytes-too-old
        cause: bitsandbytes or accelerate is missing, or is too old for this transformers or Triton
        remedy: upgrade bitsandbytes and accelerate, or list bitsandbytes in `stack`; the same error appears when torch
          sees no GPU
      - cpu-torch
    source: bitsandbytes-foundation/bitsandbytes#1492
    <<: *january

  - signs: ["module 'bitsandbytes*' has no attribute", No module named 'bitsandbytes.]
    causes:
      - code: bitsandbytes-install
        cause: the installed bitsandbytes is too old for this code, or is an incomplete or unofficial build
        remedy: uninstall every bitsandbytes package, remove any folder of that name beside the script, and install the
          current release
      - bitsandbytes-without-gpu
    source: bitsandbytes-foundation/bitsandbytes#462, bitsandbytes-foundation/bitsandbytes#501
    <<: *january

  - signs: [is not supported for `4-bit` or `8-bit`, is not supported for `8-bit` bitsandbytes,
            is not supported for 4-bit or 8-bit bitsandbytes,
            quantization only supports 16/32-bit floats, FP4 quantization state not initialized,
            You cannot perform fine-tuning on purely quantized models, object has no attribute 'SCB',
            object has no attribute 'compress_statistics',
            Only Tensors of floating point and complex dtype can require gradients,
            Params4bit.__new__() got an unexpected keyword, Int8Params.__new__() got an unexpected keyword,
            is not supported for quantized model, Loading a quantized checkpoint into non-quantized,
            Embedding layer is not quantized, Device type not supported for FP4 quantization,
            object has no attribute 'quant_state', object has no attribute 'CB',
            You can't train a model that has been loaded in 8-bit,
            when passing the `quantization_config` argument at the same time,
            has been loaded with `device_map='auto'` in any distributed mode]
    causes:
      - code: quantised-model-misuse
        cause: a quantised model was moved, cast, quantised again or trained as if it were not quantised
        remedy: place the model with device_map instead of .to(), train through LoRA adapters, and upgrade transformers,
          accelerate and bitsandbytes together
      - bitsandbytes-too-old
    source: the messages of transformers and bitsandbytes
    <<: *january

  - signs: ["cannot import name * from 'flash_attn", "fwd(): incompatible function arguments",
            "bwd(): incompatible function arguments", "flash_attn*_func() got an unexpected keyword",
            "_flash_attn_*forward() * argument", No module named 'rotary_emb', No module named 'dropout_layer_norm',
            No module named 'fused_dense_lib', "module 'flash_attn*' has no attribute",
            "cannot import name * from 'xformers", "module 'xformers*' has no attribute",
            No module named 'xformers.components, "name 'flash_attn*' is not defined",
            "name 'Flash*Attention' is not defined", name 'unpad_input' is not defined,
            name 'index_first_axis' is not defined, "name 'sageattn*' is not defined"]
    causes:
      - code: attention-api
        cause: the program was written for another release of flash-attn or xformers, or needs one of flash-attn's
          separately built extensions
        remedy: install the release that the program names, and remove other copies; the extensions are in flash-attn's
          csrc folder
      - built-for-another-torch
      - attention-not-installed
    source: the messages of Python and pybind11
    <<: *january
