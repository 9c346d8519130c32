# Triton, which torch.compile, vLLM and SageAttention also use.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: ["Python.h: No such file or directory", "'Python.h' not found", "'Python.h' file not found",
            Failed to find Python libs, "cannot open file 'python3*.lib'", "library 'python3*' not found",
            "Cannot open include file: 'Python.h'"]
    show: [python-without-headers]
    causes:
      - code: embedded-python
        when: windows
        cause: Triton compiles C at first use, and this Python has no headers; an embedded Python comes without headers
        remedy: use a full Python, such as labrig's, or copy the include and libs folders of the same Python version
          into the embedded Python's folder
      - code: no-python-headers
        cause: Python's headers are not installed; Triton needs the headers even if every package came as a wheel
        remedy: install this Python's -dev or -devel package, or use the python in labrig's bin folder
    source: theroyallab/tabbyAPI#456, woct0rdho/triton-windows#113
    <<: &december {date: 2026-12-25, evidence: documented}

  - signs: ["tcc.exe*returned non-zero exit status", "cl.exe*cuda_utils*returned non-zero exit status",
            "cl.exe*main.c*returned non-zero exit status", "gcc*cuda_utils*returned non-zero exit status",
            "cc*main.c*returned non-zero exit status", "hip_utils*returned non-zero exit status",
            "__triton_launcher*returned non-zero exit status"]
    general: true
    show: [python-without-headers]
    causes:
      - {code: embedded-python, needs: windows}
      - {code: no-python-headers, unless: windows}
      - {code: no-libcuda-link, unless: windows}
      - no-compiler
    source: woct0rdho/triton-windows#77, woct0rdho/triton-windows#156
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: [cannot find -lcuda, libcuda.so cannot found, "libcuda.so.1, needed by*not found",
            undefined reference to `cuMem, undefined reference to `cuGetErrorString]
    causes:
      - code: no-libcuda-link
        cause: the linker cannot find the driver's libcuda.so, as in a container or a build without the driver
        remedy: add the toolkit's lib64/stubs folder to LIBRARY_PATH for the link, or set TRITON_LIBCUDA_PATH to the
          driver's folder, and run ldconfig
      - {code: container-without-gpu, unless: own-step}
    source: ggml-org/llama.cpp#7508, Triton's backends/nvidia/driver.py
    <<: *january

  - signs: [DLL load failed while importing libtriton]
    causes:
      - code: old-cxx-runtime
        cause: an old Visual C++ runtime is loaded, often a stale msvcp140.dll beside the base python.exe
        remedy: install the current Visual C++ redistributable and replace stale copies of its DLLs, or use labrig's own
          Python
      - {code: triton-version, unless: own-step}
    source: woct0rdho/triton-windows#27
    <<: *december

  - signs: [DLL load failed while importing cuda_utils, DLL load failed while importing __triton_launcher,
            "cuda_utils*undefined symbol", "__triton_launcher*undefined symbol", "JSONDecodeError*triton",
            "No such file or directory*.triton*cache", PY_SSIZE_T_CLEAN macro must be defined, "Unknown key: 'cubin'",
            "KeyError: 'cubin'"]
    causes:
      - code: stale-triton-cache
        cause: Triton's cache holds files from another Python, Triton or compiler, or from a run that was cut off
        remedy: delete .triton/cache in the home folder, and the torchinductor_ folder in the temporary folder
      - code: triton-cache-race
        unless: windows
        cause: several processes wrote the same kernel to Triton's cache at once, which fails in some releases
        remedy: upgrade Triton with torch, or give each process its own TRITON_CACHE_DIR on a local disk
      - triton-version
      - old-cxx-runtime
    source: triton-windows' list of known issues, sgl-project/sglang#548, triton-lang/triton#10107
    <<: *january

  - signs: ['No such file or directory*\torchinductor_',
            "[WinError 183] Cannot create a file when that file already exists*torchinductor"]
    show: [live-torch]
    causes:
      - long-path
      - torch-version
    source: triton-windows' list of known issues
    <<: *january

  - signs: [is not defined for option 'gpu-name', "Unsupported .version *; current version is",
            Triton only support CUDA 10.0 or higher, is not a recognized processor for this target,
            "PTX .version * does not support .target"]
    show: [cards, toolkits]
    causes:
      - code: ptxas-too-old
        cause: Triton, or Triton's own ptxas, is older than the GPU or the CUDA release
        remedy: set TRITON_PTXAS_PATH to the ptxas of a later toolkit (CUDA 13 for sm_121a), or upgrade torch together
          with Triton
      - {code: toolkit-too-old, unless: own-step}
    source: triton-lang/triton#8539
    <<: *january

  - signs: ["out of resource: shared memory", "out of resource: tensor memory", "OutOfResources:",
            No valid triton configs]
    show: [cards]
    causes:
      - code: triton-shared-memory
        cause: the kernel needs more on-chip shared memory than this GPU has
        remedy: lower the kernel's block sizes or num_stages, or upgrade the library, which may have settings for the
          GPU
      - triton-version
    source: triton-lang/triton#8182
    <<: *january

  - signs: [which is too old to be supported by the triton GPU compiler,
            Triton only supports devices of CUDA Capability >=, GPUTooOldForTriton,
            "LLVM ERROR: Cannot select: intrinsic %llvm.nvvm.shfl"]
    show: [cards]
    causes:
      - code: triton-lacks-card
        cause: Triton does not support this GPU's generation
        remedy: run without torch.compile and without Triton kernels, or use an earlier Triton
    source: the messages of PyTorch and Triton
    <<: *january

  - signs: [No module named 'triton', Cannot find a working triton installation, TritonMissing,
            No matching distribution found for triton, satisfies the requirement triton]
    causes:
      - code: no-triton
        cause: Triton is not installed; on Windows the package is named triton-windows
        remedy: list triton in `stack`; without labrig, install the triton or triton-windows release that belongs to
          this torch
      - code: triton-not-on-this-system
        unless: own-step
        cause: the package `triton` is built only for Linux, so a requirement that names it cannot be met on Windows or
          macOS
        remedy: run under WSL2, Docker or Linux; on Windows, install triton-windows and remove the requirement
      - {code: triton-version, unless: own-step}
    source: PyTorch's messages, and triton-windows' README, ELS-RD/kernl#149
    <<: *january

  - signs: [Failed building wheel for triton, Failed building editable for triton, Failed to build triton]
    general: true
    echo: true
    causes:
      - {code: triton-not-on-this-system, needs: windows}
      - code: triton-build-download
        cause: Triton's build downloads LLVM and NVIDIA's tools, and a download failed or does not exist for this system
        remedy: install a released wheel, or delete ~/.triton and build again with network access
      - out-of-memory
    source: triton-lang/triton#1560
    <<: *january

  - signs: ["cannot import name * from 'triton", "module 'triton*' has no attribute", No module named 'triton.,
            "'CompiledKernel' object has no attribute", "'JITFunction' object has no attribute",
            "'KernelMetadata' object has no attribute", dot() got an unexpected keyword argument,
            "KeyError: ('2-.-0-.-0"]
    show: [live-torch]
    causes:
      - code: triton-version
        cause: this torch or library was made for a different release of Triton, or two Triton packages are mixed
        remedy: uninstall every triton package, and install the release that torch pins; labrig installs that release if
          you list triton in `stack`
      - {code: broken-install, unless: own-step}
      - {code: no-triton, unless: own-step}
    source: triton-windows' README, triton-lang/triton#5471
    <<: *january

  - signs: ["PassManager::run failed", Failures have been detected while processing an MLIR pass,
            triton.compiler.errors.CompilationError, "CompilationError: at", Internal Triton PTX codegen error,
            "LLVM ERROR:", "IndexError: map::at", Unexpected mma -> mma layout conversion,
            "/lib/Conversion/*Assertion*failed", "/lib/Dialect/*Assertion*failed", "mlir::*Assertion*failed",
            "error: failed to legalize operation", Unsupported conversion from, triton.compiler.CompilationError,
            operation destroyed but still has uses]
    general: true
    show: [cards]
    causes:
      - code: triton-compile
        cause: this Triton cannot compile the kernel for this GPU, because of a bug, a feature that the GPU lacks, or a
          mistake in the kernel
        remedy: read the innermost error; upgrade Triton together with torch, or on Turing and older GPUs try Triton 3.2
      - triton-version
      - {code: card-lacks-dtype, likelier: before-ampere}
    source: lllyasviel/FramePack#350, Triton's messages
    <<: *january

  - signs: [arange's range must be a power of 2, "Shape element * must be a power of 2",
            arange's arguments must be of type tl.constexpr, "Cannot access global variable * from within @jit",
            Did you forget to add @triton.jit, "@jit functions should be defined in a Python file",
            Input shapes should have M >=, "Loop-carried variable * has initial type",
            exceeds triton maximum tensor numel, Cannot call @triton.jit'd outside of the scope of a kernel,
            "OSError: could not get source code",
            "Kernel requires a runtime memory allocation, but no allocator was set"]
    causes:
      - code: triton-kernel-rule
        cause: the kernel breaks a rule of Triton's language; for example, sizes must be constant powers of two, and at
          least 16 for tl.dot
        remedy: change the kernel as the message says; to pad a size, use triton.next_power_of_2 with a mask
      - triton-version
    source: Triton's language package
    <<: *january

  - signs: ["cannot stat shared object: Stale file handle", "Stale file handle*triton", "triton*Stale file handle",
            "Stale file handle*torchinductor"]
    causes:
      - code: cache-on-nfs
        cause: several hosts write to one JIT cache at the same time, in a home folder on NFS
        remedy: unset TRITON_HOME, TRITON_CACHE_DIR and TORCHINDUCTOR_CACHE_DIR, so that labrig's Python keeps the
          caches in /var/tmp/labrig-cache-UID, and check that you own that folder. For any other Python, or a generation
          whose Python does not set these variables, point TRITON_CACHE_DIR and TORCHINDUCTOR_CACHE_DIR at a local
          folder of your own
    source: PrimeIntellect-ai/prime-rl#2305
    <<: *december
