# Memory that has run out, on the GPU or on the host.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: [CUDA out of memory, HIP out of memory, "cudaMalloc failed: out of memory", "CUDA error: out of memory",
            "HIP error: out of memory", "ROCm error: out of memory", XPU out of memory, cudaErrorMemoryAllocation,
            CUDA_ERROR_OUT_OF_MEMORY, hipErrorOutOfMemory, CUBLAS_STATUS_ALLOC_FAILED, CUDNN_STATUS_ALLOC_FAILED,
            "Cuda failure*out of memory", "Triton Error*out of memory", Error out of memory at line,
            There is not enough GPU video memory available, UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
            "NVRM: *Out of memory [NV_ERR_NO_MEMORY]", ErrorOutOfDeviceMemory, Device memory allocation of size,
            "unable to allocate CUDA*buffer", "unable to allocate ROCm*buffer", "unable to allocate Vulkan*buffer",
            "failed to allocate CUDA*buffer", "failed to allocate ROCm*buffer", "failed to allocate Vulkan*buffer",
            kIOGPUCommandBufferCallbackErrorOutOfMemory, reported out-of-memory during startup,
            unable to load full model on GPU, Allocation on device 0 would exceed, "!!! Allocation on device",
            ^Allocation on device, torch.OutOfMemoryError, "torch.cuda.OutOfMemoryError:",
            "CUDA driver error: out of memory", cuda runtime error (2), "cudaGetDeviceCount()*Error 2: out of memory",
            CUDA error 2 at, "cuDNN*out of memory", "CUDA failure 2: out of memory",
            Failed to create unquantized linear weights, Failed to load model - not enough GPU memory]
    show: [cards, gpu-in-use]
    causes:
      - code: gpu-memory
        cause: the GPU's memory is full, because the job is too large for the GPU or other jobs hold part of the memory
        remedy: use a smaller model, batch or resolution, or end other jobs on the GPU; `labrig status` shows who holds
          the memory
      - code: fragmented-memory
        unless: [llama-cpp, own-step]
        cause: enough GPU memory is free or reserved, but in pieces that are too small
        remedy: set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True, and release tensors that are kept between steps
      - code: attention-memory
        unless: [llama-cpp, own-step]
        cause: attention takes far too much memory, because no efficient kernel is in use, or the attention library does
          not suit this torch
        remedy: install the attention library's build for this torch, or choose another attention backend
      - code: model-too-large-for-gpu
        needs: llama-cpp
        unless: own-step
        cause: the model's layers and its context do not fit in the GPU's free memory
        remedy: lower the context (num_ctx, --ctx-size), the batch or the layers on the GPU (num_gpu, -ngl), use a
          smaller quantisation, or end other jobs on the GPU
    source: the tools' own messages, Ollama's llm package, GKartist75/wan2gp-desktop#64
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: [Some modules are dispatched on the CPU or the disk, You are trying to offload the whole model to the disk,
            Please provide an `offload_folder`, device_map that contains a CPU or disk device,
            We need an `offload_dir` to dispatch this model]
    causes:
      - gpu-memory
    source: the messages of transformers and accelerate
    <<: *january

  - signs: [Killed signal terminated program, virtual memory exhausted, "cc1plus: out of memory", died due to signal 9,
            fatal error C1060, "catastrophic error: out of memory", even one job of the compile needs more than,
            "Killed*nvcc", "internal compiler error: Killed", "FAILED: [code=137]", "LLVM ERROR: out of memory",
            "] Error 137"]
    show: [memory]
    causes:
      - code: out-of-memory
        cause: the host ran out of memory during a compile; flash-attn takes about 5 GB for each nvcc thread of each job
        remedy: lower MAX_JOBS and NVCC_THREADS; for labrig's builds, free some memory or list a host with more memory
          in build_hosts
    source: Dao-AILab/flash-attention#2493
    unconfirmed: only GCC's message was found in users' logs; if another sign is wrong, doctor shows the log with no
      cause
    <<: *january

  - signs: ["DefaultCPUAllocator: can't allocate memory", "DefaultCPUAllocator: not enough memory", ^MemoryError,
            _ArrayMemoryError, "std::bad_alloc", "Errno 12] Cannot allocate memory",
            "unable to mmap*Cannot allocate memory", Cannot allocate memory (os error 12),
            "mmap failed: Cannot allocate memory", model requires more system memory, "unable to allocate CPU*buffer",
            "failed to allocate CPU*buffer", insufficient memory (attempted to allocate, "runtime: out of memory",
            ErrorOutOfHostMemory, node running low on memory, "Detected*oom*kill event", "is killed by signal: Killed",
            model request too large for system, "model requires at least * of * memory", Too large swap space]
    show: [memory]
    causes:
      - code: host-memory
        cause: the host, or the job's container or cgroup, ran out of RAM
        remedy: use a smaller model or context, or fewer workers; or give the job more memory or swap (in WSL2, `memory`
          in .wslconfig)
      - {code: paging-file, needs: windows}
    source: the messages of PyTorch, ggml, Ollama, Ray and Slurm
    <<: *january

  - signs: ["Out of memory: Killed process", invoked oom-killer, OOMKilled, ^Killed, ".sh: line *: * Killed",
            "signal: killed", Signal 9 (SIGKILL) received, "exitcode: -9", terminated with signal SIGKILL,
            exited with code 137, exit code 137, exit status 137, Failed with result 'oom-kill', "Signals.SIGKILL: 9",
            "zsh: killed"]
    general: true
    show: [memory]
    causes:
      - host-memory
    source: the messages of Linux, the shells, torchrun and Ollama
    <<: *january

  - signs: [The paging file is too small, (os error 1455), "[WinError 1455]", "error code: <1455>"]
    show: [memory]
    causes:
      - code: paging-file
        cause: Windows ran out of RAM, and its paging file is full
        remedy: let Windows manage the paging file or make it larger, on a disk with room; or use a smaller model or
          fewer workers
    source: Comfy-Org/ComfyUI#8065, Comfy-Org/ComfyUI#7550
    <<: *january

  - signs: ["posix_fallocate failed: No space left on device", Error while creating shared memory segment,
            Error while attaching to shared memory segment, "failed to extend /dev/shm/*No space left on device",
            failed to extend /dev/shm/, "/dev/shm*No space left on device", insufficient shared memory (shm),
            workers are out of shared memory, "is killed by signal: Bus error",
            "unable to write to file </torch_*No space left on device", unable to write to file </torch_,
            "unable to allocate shared memory(shm)*No space left on device", unable to allocate shared memory,
            Insufficient space in /dev/shm, failed to create shared memory file]
    show: [small-shared-memory]
    causes:
      - code: shared-memory
        cause: /dev/shm is too small or full; a container has only 64 MB by default
        remedy: start the container with --shm-size=8g or --ipc=host, enlarge /dev/shm, or use fewer DataLoader workers
    source: NVIDIA/nccl#342, NVIDIA/nccl#473
    <<: *january

  - signs: [Bus error (core dumped), ^Bus error, Signal 7 (SIGBUS), "Fatal Python error: Bus error",
            "SIGBUS: bus error", "exitcode: -7"]
    general: true
    causes:
      - {code: shared-memory, likelier: small-shared-memory}
      - corrupt-model
    source: the messages of the shells and torchrun
    <<: *january

  - signs: [Too many open files, received 0 items of ancdata, "unable to open shared memory object*in read-write mode"]
    causes:
      - code: open-files
        cause: the process reached its limit of open files, which can happen when DataLoader workers share many tensors
        remedy: raise `ulimit -n`, use fewer workers, or call torch.multiprocessing.set_sharing_strategy("file_system")
    source: PyTorch's messages
    <<: *january

  - signs: [can't start new thread, pthread_create failed, "Thread creation failed: Resource temporarily unavailable",
            "fork: retry: Resource temporarily unavailable"]
    causes:
      - code: thread-limit
        cause: the user or container reached its limit of processes and threads, or an old Docker forbids the clone3
          call
        remedy: lower OMP_NUM_THREADS and the number of workers, raise `ulimit -u` or --pids-limit, or upgrade Docker
    source: the messages of Python, OpenBLAS and libgomp
    <<: *january
