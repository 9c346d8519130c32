# Compilers and toolkits.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: ["The detected CUDA version * mismatches the version that was used to compile",
            Cuda extensions are being compiled with a version of Cuda that does not match,
            does not match the version torch was compiled with, CUDA compiler and CUDA toolkit headers are incompatible]
    show: [toolkits, live-torch]
    causes:
      - code: wrong-nvcc-first
        when: several-toolkits
        cause: the host has several CUDA toolkits, and the build found the wrong toolkit first
        remedy: point CUDA_HOME and PATH at the right toolkit; for labrig's builds, set toolkit_path to that toolkit or
          to auto
      - code: toolkit-is-not-torchs
        cause: nvcc has a different major version of CUDA from the version that torch was built with
        remedy: install the toolkit of torch's CUDA release beside the existing toolkit; labrig does this for a library
          that you list in `stack`
    source: thu-ml/SageAttention#212
    <<: &december {date: 2026-12-25, evidence: documented}

  - signs: [Unsupported gpu architecture 'compute_1, Unsupported gpu architecture 'compute_9,
            Unsupported gpu architecture 'compute_8, "Unknown CUDA arch (*) or GPU not supported",
            "is only supported on CUDA 1* and above", or higher is required to build the package,
            or higher is required for compute capability, invalid value for --gpu-architecture,
            Unsupported gpu architecture 'sm_, Unsupported gpu architecture 'compute_native,
            Value 'c++17' is not defined for option 'std', Value 'c++20' is not defined for option 'std',
            "nvcc fatal*Unknown option", "cuda_fp8.h: No such file", 'identifier "__nv_fp8*is undefined']
    show: [cards, toolkits]
    causes:
      - {code: wrong-nvcc-first, when: a-toolkit-suits}
      - code: toolkit-too-old
        cause: the CUDA toolkit is too old for the GPU that the build targets, which can happen after a change of GPU
        remedy: install a later toolkit (12.8 or later for Blackwell); a deploy does this if toolkit_path and
          cuda_version are both auto
    source: ggml-org/llama.cpp#13271
    <<: *december

  - signs: [Unsupported gpu architecture 'compute_5, Unsupported gpu architecture 'compute_6,
            Unsupported gpu architecture 'compute_70, Unsupported gpu architecture 'compute_3]
    show: [cards, toolkits]
    causes:
      - {code: wrong-nvcc-first, when: a-toolkit-suits}
      - code: toolkit-too-new
        cause: CUDA 13 cannot compile for Maxwell, Pascal and Volta GPUs
        remedy: use CUDA 12, or take those targets out of the build if no GPU needs them
    source: nvcc's own lists
    <<: *december

  - signs: [unsupported Microsoft Visual Studio version]
    show: [toolkits]
    causes:
      - code: msvc-too-new
        cause: this CUDA toolkit does not accept the version of MSVC (cl); an update changes that version even within
          one edition of Visual Studio
        remedy: install an earlier MSVC toolset and select it with `vcvarsall -vcvars_ver`, or install a later CUDA
          toolkit
    source: pytorch/vision#8492
    <<: *december

  - signs: [unsupported GNU version! gcc versions later than, is greater than the maximum required version by CUDA,
            unsupported clang version, parameter packs not expanded with '...', identifier "_Float32" is undefined]
    show: [toolkits]
    causes:
      - code: gcc-too-new
        cause: GCC is too new for this CUDA toolkit
        remedy: use a later toolkit, as labrig does if toolkit_path is auto, or set CUDAHOSTCXX to an earlier g++
    source: crt/host_config.h
    <<: *december

  - signs: ["error STL1002: Unexpected compiler version"]
    causes:
      - toolkit-too-old
    source: the message of Microsoft's C++ library
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: [has a minor version mismatch with the version that was used to compile PyTorch]
    usual: true
    causes:
      - code: toolkit-minor-differs
        cause: nvcc and torch have different CUDA releases; this matters only if the build then fails, most often
          because the toolkit is too old
        remedy: install the toolkit of torch's own CUDA release, and point CUDA_HOME at it
    source: PyTorch's cpp_extension.py, Dao-AILab/flash-attention#231
    <<: *january

  - signs: [exception specification is incompatible with that of previous function]
    causes:
      - code: toolkit-and-glibc
        cause: this CUDA toolkit's math headers clash with a later glibc (cospi, sinpi, rsqrt)
        remedy: install a later toolkit, or build in a container of a distribution that the toolkit supports
    source: nvcc's messages
    <<: *january

  - signs: [No CUDA toolset found]
    show: [toolkits]
    causes:
      - {code: no-toolkit, when: no-toolkit}
      - code: no-vs-integration
        cause: Visual Studio lacks CUDA's MSBuild files, which CUDA's installer does not give to the Build Tools
        remedy: build with Ninja in a vcvars prompt, or copy CUDA's MSBuildExtensions into BuildCustomizations
    source: abetlen/llama-cpp-python#1917
    <<: *december

  - signs: ["D8021*invalid numeric argument '/W"]
    causes:
      - code: gcc-flags-for-msvc
        cause: the project passes GCC's options to MSVC, because it was not written for Windows
        remedy: use the project's Windows wheel or fork, or build under WSL2
    source: MSVC's messages
    <<: *january

  - signs: [CUDA_HOME environment variable is not set, but nvcc was not found, "No such file or directory: '*bin/nvcc'",
            "No such file or directory: 'nvcc'", "nvcc: not found", "nvcc: command not found", "nvcc: No such file",
            No CMAKE_CUDA_COMPILER could be found, CUDA Toolkit not found, Could not find nvcc, Failed to find nvcc,
            Cannot find CUDA_HOME, CUDA_HOME is not set, CUDA_HOME does not exist, "cuda_runtime.h: No such file",
            "cuda_runtime_api.h: No such file", "cuda.h: No such file", "cusparse.h: No such file",
            "cublas_v2.h: No such file", "nv/target: No such file", "Cannot open include file: 'cuda",
            CMAKE_CUDA_ARCHITECTURES must be non-empty, Failed to detect a default CUDA architecture, Cannot find ptxas,
            name 'bare_metal_version' is not defined, cannot find -lcudart, cannot find -lcublas, cannot find -lculibos,
            cannot open input file 'cuda.lib', Could NOT find CUDA (, Failed to find CUDA., "cuda_bf16.h: No such file",
            "cuda_fp16.h: No such file", "curand*.h: No such file", "cusolver*.h: No such file",
            "thrust/*: No such file", "cub/cub.cuh: No such file",
            Your installed Caffe2 version uses CUDA but I cannot find the CUDA, Specify CUDA_TOOLKIT_ROOT_DIR]
    show: [toolkits]
    causes:
      - code: no-toolkit
        when: no-toolkit
        cause: no CUDA toolkit is installed; the driver and torch's wheels have no nvcc
        remedy: "add `stack_extra: [toolkit]` to your settings and deploy, or list the component in `stack` so that
          labrig builds it; in a container, use a devel image"
      - code: toolkit-not-found
        cause: the build does not find the CUDA toolkit, or the toolkit lacks its headers
        remedy: "set CUDA_HOME to a complete toolkit and put its bin folder on PATH; a deploy with
          `stack_extra: [toolkit]` does this"
      - {code: cpu-torch, unless: [llama-cpp, own-step]}
    source: Dao-AILab/flash-attention#420, Dao-AILab/flash-attention#447
    <<: *january

  - signs: [Failed to find C compiler, Microsoft Visual C++ 14.0 or greater is required,
            Cannot find compiler 'cl.exe' in PATH, "Compiler: cl is not found", No working C++ compiler found,
            No CMAKE_CXX_COMPILER could be found, No CMAKE_C_COMPILER could be found, CMAKE_C_COMPILER not set,
            "command 'gcc' failed: No such file", "command 'g++' failed: No such file", cannot execute 'cc1plus',
            error trying to exec 'cc1plus', Error checking compiler version for cl, "'where', 'cl']' returned non-zero",
            Failed to find MSVC, "Cannot open include file: 'stdio.h'", "Cannot open include file: 'stddef.h'",
            "Cannot open include file: 'corecrt.h'", "Cannot open include file: 'crtdefs.h'",
            "Cannot open include file: 'algorithm'", "stdlib.h: No such file", DISTUTILS_USE_SDK is not set,
            "Cannot open include file: 'io.h'", "Cannot open include file: 'omp.h'",
            "Cannot open include file: 'windows.h'", "Cannot open include file: 'assert.h'",
            "Cannot open include file: 'basetsd.h'", Failed to find Windows SDK, cannot run 'rc.exe',
            "'cl' is not recognized as an internal", "command 'cl.exe' failed: None",
            C compiler cannot create executables, "gcc: command not found", "g++: command not found",
            "Running 'nmake' '-?' failed", could not find any instance of Visual Studio,
            MSVC is required to load C++ extensions, Unable to find vcvarsall.bat,
            Unable to find a compatible Visual Studio installation, Unable to find the development tool `,
            You do not appear to have libc header files installed, "cc: not found",
            "command 'x86_64-linux-gnu-gcc' failed: No such file"]
    causes:
      - code: no-compiler
        cause: no working C or C++ compiler was found, or on Windows its environment is not set up
        remedy: install build-essential, or Visual Studio's C++ Build Tools with the Windows SDK; on Windows, build in
          an x64 Native Tools prompt with DISTUTILS_USE_SDK=1
      - {code: no-prebuilt-wheel, unless: [own-step, llama-cpp]}
    source: the messages of Triton, setuptools, nvcc and CMake, woct0rdho/triton-windows#160
    <<: *january

  - signs: [You're trying to build PyTorch with a too old version of GCC, or later compatible compiler is required,
            "fatal error: filesystem: No such file", "fatal error: charconv: No such file",
            unrecognized command line option '-std=c++, unrecognized command-line option '-std=c++,
            "undefined reference to `std::filesystem", "Error: unsupported instruction `vpdp",
            "Error: no such instruction:", "GCC >= * is required",
            "inlining failed in call to 'always_inline'*target specific option mismatch",
            "inlining failed in call to always_inline*target specific option mismatch"]
    causes:
      - code: compiler-too-old
        cause: the compiler or assembler is too old for this code
        remedy: install a later GCC and binutils, and name the compiler in CC and CXX
    source: the messages of PyTorch's headers and GCC
    <<: *january

  - signs: [Ninja is required to load C++ extensions, "No such file or directory: 'ninja'",
            "No such file or directory: 'cmake'", "cmake: command not found", "cmake: not found",
            or higher is required.  You are running version, Compatibility with CMake < 3.5 has been removed,
            invalid command 'bdist_wheel', No module named 'packaging', No module named 'wheel',
            can't find Rust compiler, unable to find a build program corresponding to, No module named 'setuptools_scm',
            No module named 'pybind11', CMake must be installed to build, "ninja: not found",
            "ninja: command not found", "make: command not found",
            project.license` must be valid exactly by one definition, "module 'setuptools*' has no attribute"]
    causes:
      - code: build-tool
        cause: a build tool (ninja, CMake, wheel, packaging or Rust) is missing, or its version does not suit the
          project
        remedy: install the tool in the environment that runs the build, for example with
          `pip install ninja cmake wheel packaging`; an old project under CMake 4 needs CMAKE_POLICY_VERSION_MINIMUM=3.5
    source: the messages of PyTorch, CMake and setuptools
    <<: *january

  - signs: [Could NOT find CURL., glslc not found, "Could NOT find * (missing:",
            Could not find a package configuration file provided by, "ld: cannot find -l",
            "ld.lld: error: unable to find library -l", library not found for -l, "fatal error: *.h: No such file",
            "fatal error: *.hpp: No such file", "fatal error: *.cuh: No such file", "fatal error: '*.h' file not found",
            "fatal error: '*.hpp' file not found", "Cannot open include file:", "error LNK1104: cannot open file",
            "error LNK1181: cannot open input file", was not found in the pkg-config search path,
            The following required packages were not found]
    echo: true
    causes:
      - code: no-development-package
        cause: the development files (headers, or the library to link) of a dependency are not installed, or are not on
          the search path
        remedy: install the -dev package or SDK that the message names (list the package in system_packages), or turn
          that feature off
      - {code: toolkit-not-found, unless: own-step}
      - {code: source-and-headers, unless: own-step}
    source: the messages of CMake and GCC
    <<: *january

  - signs: ["cutlass/*.h: No such file", "cute/*.hpp: No such file", "Cannot open include file: 'cutlass/",
            CUTLASS submodule not found, Did you forget to run `git submodule update, Did you run 'git submodule update,
            csrc/cutlass is missing]
    causes:
      - code: no-submodules
        cause: the source was checked out without its submodules
        remedy: run `git submodule update --init --recursive`
    source: the setup.py of flash-attn, xformers and PyTorch
    <<: *january

  - signs: [No GPUs found. Please specify the target GPU architectures, No target compute capabilities,
            "arch_list[-1] += '+PTX'", 'CUDA_ARCHITECTURES is set to "native", but no',
            GPU_ARCHS not set and current device does not expose gcnArchName]
    causes:
      - code: no-target-for-build
        cause: the build sees no GPU, as in a container's build step, so it does not know what to compile for
        remedy: set TORCH_CUDA_ARCH_LIST or CMAKE_CUDA_ARCHITECTURES to the GPU's compute capability
    source: SageAttention's setup.py, PyTorch's cpp_extension.py
    <<: *january

  - signs: [Invalid cross-device link]
    causes:
      - code: cross-device-link
        cause: the installer moves a file between two file systems, as flash-attn does from its temporary folder to
          pip's cache
        remedy: pass --no-cache-dir, or set TMPDIR to a folder on the same file system as pip's cache
    source: Dao-AILab/flash-attention#598, Dao-AILab/flash-attention#2213
    <<: *january

  - signs: ["is different than the directory * where CMakeCache.txt was created",
            Does not match the generator used previously, "does not match the source * used to generate cache"]
    causes:
      - code: stale-cmake-cache
        cause: the build folder was configured for another path or generator
        remedy: delete the build folder, and configure again
    source: CMake's messages
    <<: *january

  - signs: ["error C2872: 'std': ambiguous symbol", "error C2975:", "error C2065:", "error C3861:", "error C2131:",
            "error C1189:", "error C2059:", "error C2146:", "error C2039:", "error C2664:", "error C2398:",
            "error LNK2019:", "error LNK2001:", "error: identifier * is undefined", "error: * is not a member of",
            "error: no member named", "error: * was not declared in this scope", "error: use of undeclared identifier",
            "error: no matching function for call", "error: no instance of", undefined reference to,
            "error: namespace * has no member", relocation truncated to fit]
    general: true
    causes:
      - code: source-and-headers
        cause: the source does not suit this release of the compiler, the CUDA or ROCm toolkit, or torch, or the build
          folder is stale
        remedy: delete the build folder, and build the project's latest release with the toolkit, compiler and torch
          that it names
      - {code: toolkit-too-old, unless: amd-only}
      - compiler-too-old
    source: the messages of GCC, clang, nvcc and MSVC
    <<: *january

  - signs: [Failed building wheel for flash-attn, Failed to build flash-attn, Failed building wheel for flash_attn,
            Failed building wheel for xformers, Failed building wheel for sageattention, Failed building wheel for vllm,
            Failed building editable for vllm, Error compiling objects for extension,
            Failed building wheel for llama-cpp-python, Failed to build xformers,
            Failed building wheel for bitsandbytes, Failed to build sageattention, Failed to build llama-cpp-python]
    general: true
    echo: true
    causes:
      - code: no-prebuilt-wheel
        cause: no prebuilt wheel matched this torch, CUDA and Python, so pip compiled the library, and the compile
          failed further up in the log
        remedy: list the library in `stack`, or install a wheel that matches exactly (VLLM_USE_PRECOMPILED=1 for vLLM's
          source); `pip install -v` shows the compiler's first error
      - out-of-memory
      - toolkit-is-not-torchs
      - no-compiler
    source: Dao-AILab/flash-attention#1593
    <<: *january

  - signs: [Filename longer than 260 characters, Filename too long, "[WinError 206]",
            This error might have occurred since this system does not have Windows Long Path support,
            "fatal error C1083: Cannot open compiler generated file", 'No such file or directory: ''*:\*pip-install-',
            'No such file or directory: ''*:\*pip-req-build-', The filename or extension is too long,
            The command line is too long, path too long]
    causes:
      - code: long-path
        cause: a path is longer than Windows' limit of 260 characters; pip's temporary folder appears twice in an object
          file's path
        remedy: build in a folder with a short path, point TEMP at a short path, and turn on both git's core.longpaths
          and Windows' LongPathsEnabled
    source: facebookresearch/xformers#1132
    <<: *december

  - signs: ["'cmath' file not found", Could not find standard C++ header 'cmath', cannot find -lstdc++,
            unable to find library -lstdc++, "'limits' file not found", "'type_traits' file not found",
            "'cstddef' file not found", "'utility' file not found", "'iostream' file not found"]
    causes:
      - code: no-cxx-headers
        cause: clang, which compiles HIP, chose the newest GCC on the host, and that GCC has no C++ headers
        remedy: install libstdc++-N-dev for the highest N in /usr/lib/gcc/x86_64-linux-gnu
    source: ggml-org/llama.cpp#6523
    <<: *december

  - signs: [Compiling the CUDA compiler identification source file, is not able to compile a simple test program,
            died with status 0xC0000005, A single input file is required for a non-link phase]
    general: true
    echo: true
    show: [toolkits]
    causes:
      - code: toolkit-and-compiler
        cause: the CUDA or ROCm toolkit does not work with this host compiler, or with its 32-bit tools
        remedy: delete the build folder, then build with a later toolkit or with a compiler that the toolkit supports
          (on Windows, from an x64 prompt)
      - toolkit-not-found
    source: the messages of CMake and nvcc
    <<: *january
