# Errors of CUDA and its libraries while a program runs.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: [device-side assert triggered, cudaErrorAssert, Assertion `srcIndex < srcSelectDimSize` failed,
            Assertion `t >= 0 && t < n_classes` failed, "Assertion*index out of bounds*failed",
            index out of range in self, "IndexError: Target * is out of bounds",
            Assertion `input_val >= zero && input_val <= one` failed, cuda runtime error (59), cuda runtime error (710),
            cur_target >= 0 && cur_target < n_classes, "Assertion `*idx_dim >= 0",
            "index out of range: Tried to access index", vectorized gather kernel index out of bounds]
    causes:
      - code: index-out-of-range
        cause: an index is outside its tensor, such as a label beyond the number of classes, or a token or position
          beyond the embedding table
        remedy: check the labels, the tokenizer and the sequence length against the model; set CUDA_LAUNCH_BLOCKING=1,
          or run on the CPU, to see the line that really failed
      - not-a-number
    source: PyTorch's messages
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: ["probability tensor contains either `inf`, `nan`", returned nan values in its, Loss is nan,
            embedding contains NaN or Inf, "unsupported value: NaN", Current loss scale already at minimum]
    causes:
      - code: not-a-number
        cause: values became NaN or infinite, most often through overflow in fp16
        remedy: use bf16 or fp32, lower the learning rate, keep the temperature above 0, and try without flash attention
    source: the messages of PyTorch, Ollama and DeepSpeed
    <<: *january

  - signs: [an illegal memory access was encountered, cudaErrorIllegalAddress, CUDA_ERROR_ILLEGAL_ADDRESS,
            "CUDA error: misaligned address", an illegal instruction was encountered, hipErrorIllegalAddress,
            cuda runtime error (77), CUDA error 700 at, CUDA error 716 at]
    general: true
    show: [cards]
    causes:
      - code: kernel-bug
        cause: a GPU kernel read or wrote outside its memory, because the library has a bug, or an index or tensor is
          too large for 32 bits
        remedy: upgrade the program and its kernel libraries. Try a smaller batch, or turn off flash attention or CUDA
          graphs. Set CUDA_LAUNCH_BLOCKING=1 to see which kernel fails
      - code: wrong-current-device
        likelier: several-gpus
        cause: a kernel ran on one GPU with tensors that are on another GPU
        remedy: call torch.cuda.set_device for the tensors' GPU, or show the process one GPU with CUDA_VISIBLE_DEVICES
      - code: unstable-gpu
        cause: the GPU is unstable because of overclocking, heat, power or a hardware fault
        remedy: run at stock clocks or a lower power limit, look for Xid errors with `labrig status`, and try the job on
          another GPU
      - {code: amd-firmware-bug, needs: [amd, ryzen-ai]}
    source: CUDA's messages
    <<: *january

  - signs: [unspecified launch failure, cudaErrorLaunchFailure]
    general: true
    show: [cards]
    causes:
      - unstable-gpu
      - kernel-bug
      - {code: watchdog, likelier: windows}
      - {code: amd-gpu-hang, needs: amd}
    source: CUDA's messages
    <<: *january

  - signs: [the launch timed out and was terminated, cudaErrorLaunchTimeout, GPU device instance has been suspended,
            DXGI_ERROR_DEVICE_]
    causes:
      - code: watchdog
        cause: a kernel ran for longer than the display's watchdog allows, and the driver reset the GPU
        remedy: use smaller batches, move the display to another GPU, or raise TdrDelay on Windows
    source: the messages of CUDA and DirectX
    <<: *january

  - signs: [CUDA unknown error, "Error 999: unknown error", cuda runtime error (999),
            "failed to initialize CUDA: unknown error", "CUDA error: unknown error", cudaErrorUnknown,
            CUDA_ERROR_UNKNOWN, "init failure: 999", "cuInit*failed*999", CUDA driver initialization failed,
            cuda runtime error (30), OS call failed or operation not supported on this OS,
            "failed to initialize CUDA: (null)", "CUDA error: device not ready", "CUDA driver error: unknown error"]
    show: [no-uvm]
    causes:
      - code: uvm-broken
        unless: [windows, wsl]
        likelier: no-uvm
        cause: the nvidia_uvm module is not loaded, or has stopped working after a suspend or a driver update
        remedy: end the GPU's processes and run `sudo rmmod nvidia_uvm; sudo modprobe nvidia_uvm`, or reboot; a
          container also needs /dev/nvidia-uvm
      - code: driver-was-reset
        cause: the driver has crashed or lost the GPU, or was updated while in use
        remedy: reboot, update the driver, and read `labrig status` or Windows' Event Viewer for the reason
      - unstable-gpu
    source: ollama/ollama#3024, Ollama's troubleshooting guide
    <<: *january

  - signs: [CUDA-capable device(s) is/are busy or unavailable, all CUDA-capable devices are busy or unavailable,
            cudaErrorDevicesUnavailable, CUDA_ERROR_DEVICE_UNAVAILABLE]
    show: [gpu-in-use]
    causes:
      - code: exclusive-gpu
        likelier: exclusive-mode
        cause: the GPU allows only one process at a time, and another process is using the GPU
        remedy: choose a free GPU with CUDA_VISIBLE_DEVICES, or run `nvidia-smi -c DEFAULT`
      - {code: vgpu-limit, needs: vgpu}
      - driver-was-reset
    source: CUDA's messages
    <<: *january

  - signs: ["CUDA error: operation not supported", cudaErrorNotSupported, "CUDA driver error: operation not supported",
            CUDA_ERROR_NOT_SUPPORTED, "Error 801: operation not supported"]
    show: [cards]
    causes:
      - code: async-allocator
        unless: [vllm, llama-cpp]
        likelier: comfyui
        cause: the GPU, its driver mode or a vGPU lacks the asynchronous allocator (cudaMallocAsync) that ComfyUI turns
          on
        remedy: for ComfyUI, add --disable-cuda-malloc to comfyui_args; for other programs, unset
          PYTORCH_CUDA_ALLOC_CONF
      - code: vgpu-limit
        likelier: vgpu
        cause: the GPU is a vGPU that has no licence, or whose profile lacks unified memory, virtual memory management
          or peer access
        remedy: check the licence in `nvidia-smi -q`, turn on unified memory for the vGPU, or pass the whole GPU
          through; build llama.cpp with GGML_CUDA_NO_VMM
      - code: no-cuda-ipc
        unless: [comfyui, llama-cpp]
        cause: this system cannot share CUDA memory between processes; Windows, WSL2 and Jetson have this limit
        remedy: send CPU tensors between processes, and use num_workers=0 for a dataset on the GPU
    source: Comfy-Org/ComfyUI#940
    <<: *january

  - signs: [device >= 0 && device < num_gpus INTERNAL ASSERT FAILED]
    causes:
      - code: mig-slice
        needs: mig
        cause: the GPU is split by MIG, and a process can use one slice only
        remedy: set CUDA_VISIBLE_DEVICES to the UUID of one slice; `nvidia-smi -L` lists these UUIDs, which begin with
          MIG-
      - code: visible-devices-late
        cause: CUDA_VISIBLE_DEVICES was changed after torch had counted the GPUs
        remedy: set the variable before Python starts, or before torch is imported
      - torch-bug
    source: pytorch/pytorch#130181
    <<: *january

  - signs: [invalid device ordinal, Invalid device id,
            "Attempting to deserialize object on CUDA device * but torch.cuda.device_count() is",
            exceeds the total number of available GPUs, is larger than the number of available GPUs,
            "local rank * is out of bounds", invalid value for main_gpu, to less than max local gpu count,
            less than than max local gpu count]
    show: [cards]
    causes:
      - code: no-such-device
        cause: the program asks for more GPUs, or a higher GPU number, than it can see
        remedy: number the GPUs from 0 within CUDA_VISIBLE_DEVICES, start no more processes than there are GPUs, and
          load checkpoints with map_location
      - visible-devices-late
      - code: launcher-hides-gpus
        unless: own-step
        cause: a launcher such as Ray, Slurm or a container gave the process fewer GPUs than the host has
        remedy: request all the GPUs from the launcher (num_gpus, --gres, --gpus), or start the program without the
          launcher
    source: the messages of CUDA, PyTorch and vLLM
    <<: *january

  - signs: [NVML_SUCCESS == r INTERNAL ASSERT FAILED, "NVML_SUCCESS == DriverAPI::get()"]
    causes:
      - gpu-memory
      - driver-mismatch
      - {code: mig-slice, needs: mig}
    source: PyTorch's messages
    <<: *january

  - signs: [Cannot re-initialize CUDA in forked subprocess, "CUDA error: initialization error",
            cudaErrorInitializationError, "cuda runtime error (3) : initialization error"]
    causes:
      - code: cuda-after-fork
        cause: a forked process used CUDA after its parent had started CUDA
        remedy: use the spawn start method (VLLM_WORKER_MULTIPROC_METHOD=spawn for vLLM), and keep GPU tensors out of a
          Dataset
      - {code: driver-was-reset, unless: own-step}
    source: PyTorch's torch/cuda/__init__.py
    <<: *january

  - signs: [CUBLAS_STATUS_NOT_INITIALIZED, CUSOLVER_STATUS_INTERNAL_ERROR, CUSOLVER_STATUS_NOT_INITIALIZED,
            CUDNN_STATUS_NOT_INITIALIZED, CUFFT_INTERNAL_ERROR, the library was not initialized,
            the resource allocation failed, cuBLAS error 1 at, cuBLAS error 3 at]
    general: true
    show: [gpu-in-use]
    causes:
      - gpu-memory
      - mixed-cuda-libraries
      - cuda-library-bug
      - {code: index-out-of-range, unless: llama-cpp}
    source: the messages of cuBLAS, cuSOLVER, cuFFT and cuDNN
    <<: *january

  - signs: [CUBLAS_STATUS_INVALID_VALUE, CUBLAS_STATUS_EXECUTION_FAILED, CUBLAS_STATUS_INTERNAL_ERROR, CUSPARSE_STATUS_,
            CUSOLVER_STATUS_, an unsupported value or parameter was passed to the function,
            "CUDA error: an internal operation failed", the function failed to launch on the GPU, cublas runtime error,
            cuBLAS error 13 at]
    general: true
    show: [cards]
    causes:
      - {code: mixed-cuda-libraries, unless: amd-only}
      - code: cuda-library-bug
        cause: this build of torch, or its cuBLAS, cuDNN or cuFFT, is for a CUDA release that is older than the GPU or
          has a bug on this GPU
        remedy: upgrade the driver and torch, which brings later CUDA libraries; set torch.backends.cudnn.enabled =
          False to see whether cuDNN is at fault
      - {code: index-out-of-range, unless: llama-cpp}
      - gpu-memory
    source: pytorch/pytorch#174320
    <<: *january

  - signs: [CUBLAS_STATUS_NOT_SUPPORTED, the requested functionality is not supported, cuBLAS error 15 at]
    general: true
    show: [cards]
    causes:
      - {code: card-lacks-dtype, likelier: before-ampere}
      - cuda-library-bug
      - mixed-cuda-libraries
    source: cuBLAS's messages
    <<: *january

  - signs: ["cuDNN error: CUDNN_STATUS_", "RuntimeError: CUDNN_STATUS_", "CUDNN_BACKEND_*failed", cuDNN Frontend error,
            was unable to find an engine to execute this computation, Unable to find a valid cuDNN algorithm]
    general: true
    show: [cards, gpu-in-use]
    causes:
      - gpu-memory
      - mixed-cuda-libraries
      - cuda-library-bug
    source: the messages of cuDNN and PyTorch
    <<: *january

  - signs: ["CUDA error: invalid configuration argument", "HIP error: invalid configuration argument",
            too many resources requested for launch, must fit into 32-bit index math, Expected canUse32BitIndexMath,
            "invalid argument*gridDim", "Triton Error [CUDA]: invalid argument",
            Error invalid configuration argument at line]
    causes:
      - code: launch-too-large
        cause: a tensor is empty, or is too large for a kernel's grid or its 32-bit indexes
        remedy: use a smaller batch, resolution or sequence, and upgrade the library, which may have lifted the limit
      - {code: attention-launch, needs: attention-library}
    source: the messages of CUDA and PyTorch
    <<: *january

  - signs: ["CUDA error: invalid argument", "HIP error: invalid argument", cudaErrorInvalidValue, "hostbuf_*failed",
            "HostBuffer.*failed", "Fault failed:", "CUDA driver error: invalid argument"]
    general: true
    show: [cards]
    causes:
      - code: pinned-memory
        needs: comfyui
        cause: ComfyUI's pinned memory or dynamic offloading failed, often together with a custom node such as a GGUF
          loader
        remedy: update ComfyUI and its nodes, or add --disable-pinned-memory to comfyui_args
      - {code: attention-launch, likelier: attention-library}
      - launch-too-large
      - kernel-bug
    source: Comfy-Org/ComfyUI#11152
    <<: *january

  - signs: [operation not permitted when stream is capturing, operation failed due to a previous error during capture,
            accessing tensor output of CUDAGraphs that has been overwritten]
    causes:
      - code: cuda-graph
        cause: code that synchronises or allocates ran while a CUDA graph was recorded, or a graph's output was reused
        remedy: turn CUDA graphs off (--enforce-eager in vLLM), or keep .item() and copies to the CPU out of the graph
          and clone the graph's outputs
    source: the messages of CUDA and PyTorch
    <<: *january

  - signs: [Bfloat16 is only supported on GPUs with compute capability, Current CUDA Device does not support bfloat16,
            Your setup doesn't support bf16, Feature '.bf16' requires .target sm_80, "fp8e4nv*is not supported",
            type fp8e4nv not supported in this architecture, Conversion from/to f8e4m3nv is only supported,
            _scaled_mm is only supported on CUDA devices with compute capability,
            is not supported for the current GPU. Minimum capability, Quantization scheme is not supported for,
            "requires .target sm_* or higher", not supported on .target 'sm_, tf32 requires Ampere,
            No compiled cutlass_scaled_mm, No compiled nvfp4, FP8 KV cache is not supported by,
            Current platform does not support NVFP4, "bfloat16*requires*sm_80", bf16 is only supported on A100,
            bfloat16 is only supported on Ampere GPUs or newer]
    show: [cards]
    causes:
      - code: card-lacks-dtype
        cause: the GPU lacks the number format or instruction that the code uses; bf16 needs Ampere, fp8 (e4m3) needs
          Ada, and fp4 needs Blackwell
        remedy: use float16 (--dtype half in vLLM), fp8_e5m2, or a quantisation that the GPU supports, or run without
          torch.compile
      - {code: extension-lacks-target, unless: own-step}
      - {code: triton-version, unless: own-step}
    source: the messages of vLLM, PyTorch and Triton, and triton-windows' list of known issues
    <<: *january

  - signs: [invalid resource handle, context is destroyed, invalid device context]
    general: true
    causes:
      - wrong-current-device
      - cuda-after-fork
      - extension-lacks-target
    source: CUDA's messages
    <<: *january
