# Builds of torch, and of its extensions, that do not suit each other or the GPU.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: ["undefined symbol: _ZN3c10", "undefined symbol: _ZN2at", "undefined symbol: _ZN5torch",
            "undefined symbol: _ZNK3c10", xFormers can't load C++/CUDA extensions, "undefined symbol: _ZNK2at",
            "undefined symbol: _ZNK5torch", "undefined symbol: _ZN6caffe2", "undefined symbol: _ZTIN3c10",
            "undefined symbol: _ZTVN5torch", "undefined symbol: _ZN4c10d", "undefined symbol: aoti_torch_",
            "undefined symbol: torch_", "undefined symbol: THP", DLL load failed while importing _fused,
            DLL load failed while importing _qattn, DLL load failed while importing flash_attn,
            DLL load failed while importing _C_flashattention, DLL load failed while importing fp4attn,
            "DLL load failed while importing *: The specified procedure could not be found",
            Couldn't load custom C++ ops, partially initialized module 'torchvision' has no attribute,
            "Could not load this library: *libtorchaudio", "Could not load this library: *_torchaudio",
            "Detected that PyTorch and torch*were compiled with different CUDA", xFormers was built for,
            "OSError: [WinError 127]", "Windows fatal exception: code 0xc0000139", "No such operator xformers::",
            "No such operator torchvision::", "undefined symbol: _ZN*c10", "undefined symbol: _Z*2at",
            "undefined symbol: _ZN*torch", "undefined symbol: _ZN*caffe2",
            "The procedure entry point * could not be located", Entry Point Not Found,
            Tensors of type TensorImpl do not have sizes]
    show: [live-torch]
    causes:
      - code: built-for-another-torch
        cause: an extension was compiled for a torch, CUDA release or C++ ABI that does not match the torch that imports
          it
        remedy: list the library in `stack` and deploy, so that labrig builds it for this torch; without labrig,
          reinstall the extension's build for this exact torch, or compile the extension with --no-build-isolation
          --no-cache-dir
      - {code: library-shadowed, unless: own-step}
      - {code: cpu-torch, unless: own-step}
    source: Dao-AILab/flash-attention#1644, woct0rdho/SageAttention#71, vllm-project/vllm#3147
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: ["operator torchvision::nms does not exist",
            "Could not run 'torchvision::nms' with arguments from the 'CUDA' backend",
            "Could not run 'torchvision::* from the 'CUDA' backend"]
    show: [live-torch]
    causes:
      - code: torchvision-mismatch
        cause: torchvision was built for another torch, or is a CPU build beside a GPU build of torch
        remedy: reinstall torch, torchvision and torchaudio together from one index; labrig's lock keeps their versions
          matched
      - {code: broken-install, unless: own-step}
    source: PyTorch's messages
    <<: *january

  - signs: [Torch not compiled with CUDA enabled, "torch * is not a CUDA build", "torch * is not a HIP build",
            module 'torch._C' has no attribute '_cuda_, PyTorch is not linked with support for cuda devices,
            Cannot initialize CUDA without ATen_cuda library, Cannot access accelerator device when none is available]
    show: [cards, live-torch]
    causes:
      - code: cpu-torch
        cause: this torch is not the build for the GPU, because torch was installed from another index
        remedy: use the python in labrig's bin folder, or reinstall torch with the vendor's index as the only
          --index-url
      - code: cpu-torch-on-windows
        when: windows
        unless: no-card
        cause: the default index's torch for Windows is a CPU build, which is chosen even when --extra-index-url is
          given
        remedy: use the python in labrig's bin folder, or reinstall torch with the vendor's index as the only
          --index-url
      - code: no-gpu
        needs: no-card
        cause: the program asks for a GPU, and the host has none
        remedy: run the program on the CPU, or on a host that has a GPU
    source: Comfy-Org/comfy-cli#380
    <<: *january

  - signs: [Torch not compiled with XPU enabled, module 'torch' has no attribute 'xpu',
            PyTorch is not linked with support for xpu devices]
    causes:
      - code: torch-lacks-xpu
        cause: this torch is not the XPU build that Intel's GPUs need; a CPU or CUDA build was installed in its place
        remedy: reinstall torch with PyTorch's xpu index as the only --index-url; llama.cpp can use an Arc GPU through
          Vulkan
    source: vladmandic/sdnext#4357
    <<: *january

  - signs: [Torch is not able to use GPU,
            Attempting to deserialize object on a CUDA device but torch.cuda.is_available() is False,
            CUDA is required but not available for bitsandbytes, No GPU found. A GPU is needed for quantization,
            ProcessGroupNCCL is only supported with GPUs, "0 active drivers ([]). There should only be one",
            Could not find an active GPU backend, "cuda driver can't be loaded, is cuda enabled",
            GPU is required to quantize or run quantize model]
    show: [cards, live-torch]
    causes:
      - cpu-torch
      - {code: driver-too-old, unless: amd-only, likelier: old-driver}
      - card-not-offered
      - {code: cuda-torch-on-amd, needs: amd}
      - {code: no-gpu, needs: no-card}
    source: the messages of PyTorch, Triton, transformers and the WebUIs
    <<: *january

  - signs: [Downloading nvidia_cublas, Downloading nvidia-cublas, Collecting nvidia-cublas, + nvidia-cublas,
            "Successfully installed * nvidia-cublas"]
    causes:
      - code: cuda-torch-on-amd
        when: amd-only
        cause: another package pulled in a CUDA build of torch, which replaced the ROCm build
        remedy: add packages through python_packages, which cannot replace torch; a deploy restores labrig's own
          environment
    source: ROCm/rocm-cli#298
    <<: &december {date: 2026-12-25, evidence: documented}

  - signs: [no kernel image is available for execution on the device, cudaErrorNoKernelImageForDevice,
            "CUDA error: invalid device function", CUDA_ERROR_NO_BINARY_FOR_GPU,
            no device code compatible with CUDA arch, Error named symbol not found at line,
            "CUDA error: named symbol not found", "FATAL: kernel * is for sm*, but was built for sm",
            CUBLAS_STATUS_ARCH_MISMATCH, CUDNN_STATUS_ARCH_MISMATCH,
            the function requires an architectural feature absent from the device,
            "cuda runtime error (11) : invalid argument at *THCGeneral", "Cuda failure*invalid device function",
            no kernel found to launch, "CUDA error: shared object initialization failed",
            "Cuda failure*no kernel image", but was built for sm, cuda runtime error (48),
            "cuda runtime error (8) : invalid device function", cuda runtime error (98), cuda runtime error (209),
            "ERROR: ggml-cuda was compiled without support for the current GPU", Error no kernel image is available,
            CUDA error 98 at, CUDA error 209 at]
    show: [cards, live-torch]
    causes:
      - code: card-too-new
        when: card-newer-than-build
        cause: torch, or an extension, is older than the GPU and has no kernels for the GPU
        remedy: install a later build (cu128 or later for Blackwell) and rebuild the extensions; labrig does both if
          torch_variant is auto
      - code: card-too-old
        when: card-older-than-build
        cause: this build of torch, or an extension, has dropped support for the GPU
        remedy: install a cu126 build, which still supports Maxwell, Pascal and Volta, as labrig does if torch_variant
          is auto; do not upgrade to a later build
      - code: extension-lacks-target
        cause: an extension or program was compiled for other GPUs than this host's
        remedy: install a release with kernels for the GPU, rebuild on this host, or list the component in `stack` so
          that labrig builds it for the GPUs in use
    source: pytorch/pytorch#167244, bnsreenu/digitalsreeni-image-annotator#57
    <<: *january

  - signs: [is not compatible with the current PyTorch installation, does not include kernels for this GPU,
            PyTorch no longer supports this GPU because it is too old,
            Minimum and Maximum cuda capability supported by this version of PyTorch,
            which is of compute capability (CC), is not compatible with devices with SM <,
            "nvrtc: error: invalid value for --gpu-architecture", "requires CUDA_VERSION >= * for",
            "Found GPU*which is of cuda capability"]
    warning: true
    show: [cards, live-torch]
    causes:
      - {code: card-too-new, when: card-newer-than-build}
      - {code: card-too-old, when: card-older-than-build}
      - code: torch-lacks-target
        cause: this build of torch has no kernels for the GPU
        remedy: install a build that lists the GPU's compute capability, as labrig does if torch_variant is auto
    source: PyTorch's torch/cuda/__init__.py
    <<: *january

  - signs: ["undefined symbol: __nvJitLink", "undefined symbol: nccl", "undefined symbol: cublas",
            "undefined symbol: cudnn", "undefined symbol: cuda", "undefined symbol: cupti", "undefined symbol: nvshmem",
            "version libcudnn*.so", "version libcublas*.so", version libcudart.so, cuDNN version incompatibility,
            CUDNN_STATUS_SUBLIBRARY_, CUDNN_STATUS_VERSION_MISMATCH, Could not load library libcudnn,
            "Unable to load any of {libcudnn", Invalid handle. Cannot load symbol cu, Could not load symbol cu]
    show: [toolkits]
    causes:
      - code: mixed-cuda-libraries
        cause: a CUDA library (cuDNN, cuBLAS, NCCL or nvJitLink) of another release was loaded in place of the library
          that torch was built with
        remedy: take the system's CUDA and cuDNN out of LD_LIBRARY_PATH or PATH, and reinstall torch so that the
          nvidia-* packages have the versions that torch pins
      - {code: cuda-library-missing, unless: own-step}
    source: pytorch/pytorch#111469, pytorch/pytorch#119072, pytorch/pytorch#185512
    <<: *january

  - signs: ["libcudart.so*cannot open shared object", "libcublas*cannot open shared object",
            "libcudnn*cannot open shared object", "libcusparse*cannot open shared object",
            "libnvrtc*cannot open shared object", "libnvJitLink*cannot open shared object",
            "libcufft*cannot open shared object", "libcurand*cannot open shared object",
            "libcusolver*cannot open shared object", "libcupti*cannot open shared object",
            "libcufile*cannot open shared object", "libnccl.so*cannot open shared object",
            "libnvshmem*cannot open shared object", "libnvToolsExt*cannot open shared object",
            "libcu*not found in the system path", "libnv*not found in the system path",
            failed to open libnvrtc-builtins, failed to open nvrtc-builtins, "Could not locate cudnn*.dll",
            "Library cublas64*is not found", "Library libcublas*is not found", "cudart64*.dll was not found",
            "libnpp*cannot open shared object", "libnvinfer*cannot open shared object", "libcudart.so*not found in any",
            "Could not find module*cudart", "Could not find module*nvrtc", "Could not find module*cublas"]
    show: [toolkits, live-torch]
    causes:
      - code: cuda-library-missing
        cause: the program was built for a CUDA release whose libraries are not installed, such as a CUDA 13 wheel
          beside a CUDA 12 torch, or the libraries are not on the search path
        remedy: install the package's build for torch's CUDA release, or reinstall torch with its nvidia-* packages; for
          a system toolkit, add its lib64 folder to LD_LIBRARY_PATH
      - {code: cuda-torch-on-amd, needs: amd}
      - {code: built-for-another-torch, unless: [llama-cpp, own-step]}
    source: pytorch/pytorch#131284, ollama/ollama#6541
    <<: *january

  - signs: ["libtorch*cannot open shared object", "libc10*cannot open shared object"]
    causes:
      - code: extension-cannot-find-torch
        cause: an extension needs a library of torch that is not loaded, because the extension was imported before torch
          or was built for a CUDA torch that is not installed
        remedy: import torch first, and check that torch and the extension are builds for the same GPU vendor and
          release
      - built-for-another-torch
      - cpu-torch
    source: the messages of the dynamic loader
    <<: *january

  - signs: ["undefined symbol: iJIT_NotifyEvent", "libmkl_*cannot open shared object",
            MKL_THREADING_LAYER=INTEL is incompatible, "undefined symbol: mkl_", Intel MKL FATAL ERROR,
            Intel oneMKL FATAL ERROR, "undefined symbol: cblas_", "undefined symbol: omp_", "undefined symbol: __kmpc"]
    causes:
      - code: mkl-mismatch
        cause: conda's MKL is of a release or threading layer that this torch does not work with
        remedy: pin mkl to 2024.0 or earlier, or install torch with pip; for the threading layer, set
          MKL_THREADING_LAYER=GNU
      - library-shadowed
    source: the messages of the dynamic loader and of mkl-service
    <<: *january

  - signs: ['Error loading *\torch\lib\*or one of its dependencies', 'Error loading *.dll" or one of its dependencies',
            Microsoft Visual C++ Redistributable is not installed, "DLL load failed while importing _C:",
            'Could not find module*\torch\lib', "^ImportError: DLL load failed:"]
    causes:
      - code: torch-dll-missing
        cause: a DLL that torch or its extension needs is missing or old, most often a DLL of the Visual C++ or OpenMP
          runtime (fbgemm.dll, c10.dll)
        remedy: install the current Visual C++ redistributable, reinstall a current torch in a fresh 64-bit environment,
          and import torch before PyQt and other packages that bring their own runtime
      - built-for-another-torch
      - gpu-build-without-driver
      - paging-file
    source: pytorch/pytorch#61947, pytorch/pytorch#4518
    <<: *january

  - signs: ["OMP: Error #15"]
    causes:
      - code: two-openmp-runtimes
        cause: two packages each loaded their own OpenMP runtime, as conda's numpy and pip's torch do
        remedy: install numpy and torch from one source in a fresh environment; KMP_DUPLICATE_LIB_OK=TRUE only hides the
          clash
    source: the message of Intel's OpenMP runtime
    <<: *january

  - signs: [cannot enable executable stack as shared object requires]
    causes:
      - code: executable-stack
        cause: glibc 2.41 and later refuse a library that asks for an executable stack, as older ROCm and torch wheels
          do
        remedy: upgrade the package, or run `patchelf --clear-execstack` on the library
    source: the message of glibc's loader
    <<: *january

  - signs: [Failed to load PyTorch C extensions, No module named 'torch._C']
    causes:
      - code: torch-folder-shadows
        cause: Python imported a torch folder without its compiled part, such as a source checkout or a broken install
        remedy: run from another folder, or reinstall torch for this Python
    source: PyTorch's torch/__init__.py
    <<: *january

  - signs: ["module 'torch*' has no attribute", "cannot import name * from 'torch'",
            "cannot import name * from 'torch.", No module named 'torch.,
            "infer_schema(func): Parameter * has unsupported type", we now require users to upgrade torch to at least,
            Disabling PyTorch because PyTorch >=, This version of xFormers requires PyTorch,
            PyTorch SDPA requirements in Transformers are not met]
    show: [live-torch]
    causes:
      - code: torch-version
        cause: a package needs a different release of torch, most often a later release
        remedy: upgrade torch with torchvision and torchaudio (`labrig lock --upgrade torch`), or install a release of
          the package that suits this torch
      - broken-install
    source: the messages of Python, PyTorch and transformers
    <<: *january

  - signs: ["Trying to convert Float8_* to the MPS backend", Undefined type Float8_]
    causes:
      - code: mps-lacks-fp8
        cause: Apple's MPS backend has no fp8 types
        remedy: use fp16, bf16 or GGUF weights; labrig itself does not provision macOS
    source: Comfy-Org/ComfyUI#8988
    <<: *january

  - signs: [is not currently implemented for the MPS device, MPS framework doesn't support float64,
            is not supported on MPS, MPS backend out of memory]
    causes:
      - code: mps-limit
        cause: Apple's MPS backend lacks that operator or type, or has run out of memory
        remedy: upgrade torch and macOS, set PYTORCH_ENABLE_MPS_FALLBACK=1, or use float32 and a smaller model; labrig
          itself does not provision macOS
    source: PyTorch's messages
    <<: *january

  - signs: []
    causes:
      - code: card-changed
        when: live-torch-lacks-card
        cause: the installed torch was chosen for a different GPU from the GPU that the host has now
        remedy: run `labrig deploy`, which plans for the GPUs that the host has now
    source: ggml-org/llama.cpp#13271
    <<: *december

  - signs: []
    causes:
      - code: built-for-another-cpu
        when: live-build-outruns-processor
        cause: the program was compiled for instructions that this CPU lacks
        remedy: run `labrig deploy`, which builds for each kind of CPU; without labrig, build with GGML_NATIVE=OFF,
          GGML_BACKEND_DL=ON and GGML_CPU_ALL_VARIANTS=ON
    source: labrig's own messages
    <<: *december

  - signs: [Allocator backend parsed at runtime != allocator backend parsed at load time,
            cudaMallocAsync does not yet support, Unrecognized CachingAllocator option,
            "Unrecognized key '*' in Accelerator allocator config"]
    causes:
      - code: allocator-setting
        cause: the allocator's setting is misspelt, was changed after torch was imported, or names a backend that this
          feature cannot use
        remedy: correct or unset PYTORCH_CUDA_ALLOC_CONF; in ComfyUI, add --disable-cuda-malloc to comfyui_args
    source: PyTorch's messages
    <<: *january

  - signs: ["CUDA available: False", is_available() returns False, is_available() returned False,
            "is_available(): False", is_available() False, Can't initialize NVML, Can't initialize amdsmi,
            CUDA is not available. Disabling]
    usual: true
    show: [live-torch]
    causes:
      - {code: cpu-torch, likelier: cards}
      - {code: driver-too-old, unless: amd-only, likelier: old-driver}
      - {code: card-not-offered, unless: amd-only}
      - {code: hip-sees-no-card, needs: amd-only}
      - {code: wsl-runtime, needs: [wsl, amd-only]}
    source: PyTorch's messages, OrsoEric/HOWTO-7900XTX-Win-ROCM#4
    <<: *january

  - signs: [cannot allocate memory in static TLS block, cannot load any more object with static TLS]
    causes:
      - code: static-tls
        cause: a library, most often libgomp on Arm, was loaded too late for its thread-local storage
        remedy: import torch first, or name the library in LD_PRELOAD
    source: the message of glibc's loader
    <<: *january

  - signs: [could not create a primitive, could not execute a primitive]
    causes:
      - code: onednn
        cause: oneDNN has no kernel for this type on this CPU or Intel GPU, or is not allowed to generate code here
        remedy: use float32, upgrade torch and Intel's driver, or set torch.backends.mkldnn.enabled = False; a service
          must not have MemoryDenyWriteExecute
    source: oneDNN's messages
    <<: *january
