# Python and its packages.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: [No module named 'torch']
    causes:
      - code: build-isolation
        when: isolated-build
        cause: the package's setup.py imports torch inside pip's temporary build environment, which has no torch
        remedy: install with --no-build-isolation, or list the library in `stack` so that labrig builds it against the
          locked torch
      - code: no-torch-here
        cause: torch is not installed in the Python that runs the program
        remedy: use the python in labrig's bin folder, or activate the environment with the `activate` script there;
          check that `stack` lists torch
    source: Dao-AILab/flash-attention#1421
    <<: &december {date: 2026-12-25, evidence: documented}

  - signs: [A module that was compiled using NumPy 1.x cannot be run in, numpy.dtype size changed, _ARRAY_API not found,
            multiarray failed to import, "RuntimeError: Numpy is not available", was removed in the NumPy 2.0 release,
            module 'numpy' has no attribute, module compiled against API version, Numba needs NumPy,
            No module named 'numpy._core, No module named 'numpy.core]
    causes:
      - code: numpy-version
        cause: a package was built or written for another major release of NumPy, most often for 1.x beside NumPy 2
        remedy: upgrade that package, or pin numpy<2 in python_packages
      - {code: broken-install, unless: own-step}
    source: NumPy's messages
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: ["version `GLIBCXX_*not found", "version `CXXABI_*not found", "version `GCC_*not found"]
    causes:
      - code: old-libstdcxx
        cause: the libstdc++ that was loaded is older than the library needs, and is often conda's own copy
        remedy: install a later libstdcxx-ng from conda-forge or remove conda's copy, or build the library on this host
    source: the messages of the dynamic loader
    <<: *january

  - signs: ["version `GLIBC_*not found"]
    causes:
      - code: old-glibc
        cause: the program or wheel was built on a system with a later glibc than this host has
        remedy: "install a release that was built for an older system, compile the program on this host
          (`build_policy: source`), or upgrade the distribution"
    source: Dao-AILab/flash-attention#1708
    <<: *january

  - signs: ["libGL.so.1: cannot open shared object", "libglib-2.0.so.0: cannot open",
            "libgthread-2.0.so.0: cannot open", "libgomp.so.1: cannot open", "libnuma.so.1: cannot open",
            "libcurl.so.4: cannot open", "libomp.so*cannot open", "libsndfile*cannot open", "libopenblas*cannot open",
            "libmpi*cannot open shared object", "libtinfo.so*cannot open", "libxml2.so*cannot open",
            Could not load libtorchcodec, "No such file or directory: 'ffmpeg'", requires zstd for extraction,
            "libtinfo.so*not found", "libnuma.so*not found", "libelf.so*cannot open",
            "libdrm*cannot open shared object", "libpython3*cannot open shared object", "libxcb.so.1: cannot open",
            "libSM.so.6: cannot open", "libXext.so.6: cannot open", "libXrender.so.1: cannot open",
            "libaio.so*cannot open", "libibverbs.so.1: cannot open", "libssl.so*cannot open",
            "libcrypto.so*cannot open", "libffi.so*cannot open", "libz.so.1: cannot open",
            Could not locate zlibwapi.dll]
    causes:
      - code: system-library
        cause: a library or program that comes from the system's packages is not installed
        remedy: add the missing package, such as libgl1, libgomp1 or ffmpeg, to system_packages; a server can use
          opencv-python-headless
    source: the messages of the dynamic loader
    <<: *january

  - signs: ["cannot open shared object file: No such file", DLL load failed,
            "Could not find module '*(or one of its dependencies)", "[WinError 126]", "[WinError 1114]",
            error while loading shared libraries, "Library not loaded:"]
    general: true
    causes:
      - code: library-not-found
        cause: a shared library is missing, is not on the search path, or is not the version that the program was built
          with
        remedy: find the missing library with `ldd` (Dependencies on Windows), and install the library or the package's
          build for this system; on Windows, install the Visual C++ redistributable
      - built-for-another-torch
      - code: gpu-build-without-driver
        cause: the package is a build for CUDA or ROCm, and the host lacks that GPU, its driver or its runtime
        remedy: install the vendor's driver and runtime, or the package's CPU build on a host without that GPU
    source: the messages of the Linux and Windows loaders
    <<: *january

  - signs: [is not a supported wheel on this platform, requires a different Python,
            "satisfies the requirement torch*(from versions: none)",
            doesn't have a source distribution or wheel for the current platform, is not a valid wheel filename]
    echo: true
    causes:
      - code: no-wheel-for-python
        cause: the package has no wheel for this Python's version or this system, as with a very new or a 32-bit Python
        remedy: use a 64-bit Python that the package supports (python_version), or a wheel whose tags match it
      - not-in-index
      - {code: linux-only, needs: windows}
    source: the messages of pip and uv
    <<: *january

  - signs: [ResolutionImpossible, have conflicting dependencies, requirements are unsatisfiable,
            is required for a normal functioning of this module, UnsatisfiableError]
    general: true
    causes:
      - code: conflicting-requirements
        cause: two packages need different releases of a third package
        remedy: loosen or remove one of the pins that the message names, or give the packages separate environments
      - no-wheel-for-python
    source: the messages of pip, uv and transformers
    <<: *january

  - signs: [externally-managed-environment]
    causes:
      - code: system-python
        cause: pip may not change the system's own Python
        remedy: make an environment with `labrig-env new DIR`, and install there
    source: pip's messages
    <<: *january

  - signs: [is not recognized as an internal or external command, is not recognized as the name of a cmdlet,
            Python was not found; run without arguments to install]
    general: true
    echo: true
    causes:
      - code: not-on-path
        cause: the program is not installed, or its folder is not on PATH, as when an environment is not activated
        remedy: install the program or activate its environment, and open a new terminal; or give the full path
    source: the messages of cmd, PowerShell and the shells
    <<: *january

  - signs: [": command not found", "^/bin/sh: *: not found", "^sh: *: not found"]
    general: true
    usual: true
    causes:
      - not-on-path
    source: the messages of bash and dash
    <<: *january

  - signs: [No module named 'distutils, No module named 'pkg_resources', No module named 'imp',
            has no attribute 'ImpImporter', cannot import name 'packaging' from 'pkg_resources', No module named 'cgi',
            No module named 'audioop', "from 'collections' (*collections/__init__",
            module 'collections' has no attribute, "module 'distutils*' has no attribute",
            module 'pkgutil' has no attribute, module 'inspect' has no attribute 'getargspec',
            "mutable default <class * is not allowed: use default_factory"]
    causes:
      - code: removed-from-python
        cause: the package uses a module that this Python or setuptools has removed
        remedy: upgrade the package, or use an earlier Python (python_version) or setuptools
    source: Python's messages
    <<: *january

  - signs: ["'type' object is not subscriptable", "unsupported operand type(s) for |: 'type'",
            "cannot import name * from 'typing'", No module named 'tomllib']
    causes:
      - code: python-too-old
        cause: the code needs a later Python
        remedy: use a later Python (python_version)
      - {code: library-versions, unless: own-step}
    source: Python's messages
    <<: *january

  - signs: ["SyntaxError: invalid syntax", "SyntaxError: future feature annotations is not defined",
            "SyntaxError: f-string"]
    general: true
    causes:
      - python-too-old
      - code: source-damaged
        cause: the file contains a typing mistake, merge markers or a web page, or a shell command was typed at Python's
          prompt
        remedy: restore the file that the message names, and run shell commands such as pip outside Python
    source: Python's messages
    <<: *january

  - signs: [No module named '_lzma', No module named '_bz2', No module named '_sqlite3', No module named '_ctypes',
            No module named '_ssl', No module named 'tkinter']
    causes:
      - code: incomplete-python
        cause: this Python was built without one of its standard modules
        remedy: use the python in labrig's bin folder, or build Python again with that library's -dev package installed
    source: Python's messages
    <<: *january

  - signs: [Descriptors cannot be created directly, Descriptors cannot not be created directly,
            "cannot import name * from 'google.protobuf", Detected incompatible Protobuf Gencode]
    causes:
      - code: protobuf-version
        cause: the installed protobuf does not suit the protobuf code that was generated for another package
        remedy: upgrade that package, or install the protobuf release that it asks for
    source: protobuf's messages
    <<: *january

  - signs: ["cannot import name * from 'transformers", "cannot import name * from 'huggingface_hub",
            "cannot import name * from 'diffusers", "cannot import name * from 'peft",
            "cannot import name * from 'accelerate", No module named 'transformers., No module named 'diffusers.,
            No module named 'torchvision.transforms.functional_tensor', is already used by a Transformers config,
            Tokenizer has no attribute, "'DynamicCache' object has no attribute", Config' object has no attribute,
            module 'torchaudio' has no attribute, "flashinfer-cubin version * does not match",
            "flashinfer-jit-cache version * does not match", "cannot import name * from 'typing_extensions'",
            "cannot import name * from 'pydantic", "PydanticUserError:", "PydanticSchemaGenerationError:",
            "KeyError: 'architectures'", "module 'cv2*' has no attribute"]
    causes:
      - code: library-versions
        cause: two packages, or a package and the code that calls it, are of releases that do not suit each other
        remedy: install the releases that the program's requirements name, or upgrade them together; the traceback's
          last frames name the packages
      - {code: library-older-than-model, unless: own-step}
      - {code: broken-install, unless: own-step}
    source: vllm-project/vllm#17077, vllm-project/vllm#4912
    <<: *january

  - signs: ["ModuleNotFoundError: No module named", "ImportError: No module named", ": No module named '",
            "PackageNotFoundError:", library but it was not found in your environment,
            Please make sure you have `sentencepiece` installed,
            Please make sure sentencepiece and protobuf are installed, Please install Ray with,
            requires the following packages that were not found in your environment,
            backend is not available. Please install]
    general: true
    causes:
      - code: package-missing
        cause: a package is not installed in the Python that runs the program
        remedy: install the package with that Python's own `python -m pip`, or add the package to python_packages; a
          portable ComfyUI has its own Python in python_embeded
      - code: wrong-python
        cause: the package was installed into a different Python from the Python that runs the program, such as the
          system's in place of the environment's
        remedy: compare `python -c "import sys; print(sys.executable)"` with `pip -V`, and install with `python -m pip`
      - library-versions
      - {code: comfyui-requirements, needs: comfyui, unless: custom-node}
    source: Python's messages
    <<: *january

  - signs: [got an unexpected keyword argument, required positional argument, "positional arguments but * were given",
            got multiple values for argument, "ImportError: cannot import name",
            "AttributeError: module '*' has no attribute", incompatible function arguments, values to unpack (expected,
            "expected at most * argument(s) but received", object has no attribute ', "has no attribute '*Did you mean",
            "No such operator *", "Unknown builtin op:", received an invalid combination of arguments,
            "Expected a value of type '*' for argument"]
    general: true
    causes:
      - library-versions
      - code: broken-install
        cause: an install was cut off or mixes the files of two releases, or one of your own files has the name of a
          package
        remedy: reinstall the package with --force-reinstall or in a fresh environment, and rename any file such as
          torch.py
      - {code: node-outdated, needs: comfyui}
      - {code: comfyui-requirements, needs: comfyui}
    source: Comfy-Org/ComfyUI#7822, Comfy-Org/ComfyUI#14485
    <<: *january

  - signs: [most likely due to a circular import, no RECORD file was found, invalid ELF header, file too short,
            source code string cannot contain null bytes, is not a valid Win32 application,
            due to missing `RECORD` file, "Wheel '*' located at * is invalid", Only a single TORCH_LIBRARY can be used,
            already has a docstring, "AssertionError: duplicate template name", "generic_type: *is already registered",
            THESE PACKAGES DO NOT MATCH THE HASHES, "cannot import name * (unknown location)", "' is not a package",
            bad magic number in, bad marshal data, No module named 'PIL._,
            The _imaging extension was built for another version of Pillow, No module named 'pip._,
            No module named 'encodings', "CondaVerificationError:"]
    causes:
      - broken-install
      - library-versions
    source: the messages of Python, pip and the dynamic loader
    <<: *january

  - signs: ["UnicodeDecodeError: 'utf-8' codec can't decode byte"]
    causes:
      - code: code-page
        when: windows
        cause: text in Windows' local code page, most often a translated message from the compiler (cl), was read as
          UTF-8
        remedy: install Visual Studio's English language pack, and set VSLANG=1033
      - code: not-utf-8
        cause: a file, or a tool's output, is not UTF-8
        remedy: convert the file that the traceback was reading, or run the tool with LC_ALL=C.UTF-8
    source: pytorch/pytorch#157673
    <<: *december

  - signs: ["'charmap' codec can't", "'gbk' codec can't", "'cp932' codec can't", "'cp949' codec can't",
            "'cp950' codec can't", "'ascii' codec can't"]
    causes:
      - code: default-encoding
        cause: Python used the system's legacy code page for text that is UTF-8
        remedy: set PYTHONUTF8=1
    source: Python's messages
    <<: *january

  - signs: ["error: unrecognized arguments:", "error: invalid argument: -", error while handling argument,
            "error: unknown argument:", "unknown flag: --", "error: argument *invalid choice",
            "error: the following arguments are required"]
    general: true
    causes:
      - code: unknown-option
        cause: this release of the program does not have that option or value, which may have been renamed
        remedy: compare the command with the program's --help
    source: the messages of argparse and llama.cpp
    <<: *january

  - signs: [vLLM only supports Linux platform, uvloop does not support Windows, No module named 'resource',
            No module named 'fcntl', No module named 'uvloop', module 'signal' has no attribute 'SIG,
            cannot find context for 'fork', Windows not yet supported for torch.compile, is not supported on Windows,
            module 'os' has no attribute 'fork', module 'os' has no attribute 'geteuid', No module named 'pwd',
            Unable to pre-compile async_io]
    causes:
      - code: linux-only
        cause: the package uses a feature that only Linux has
        remedy: run the program under WSL2, or on a Linux host
    source: the messages of vLLM, uvloop and Python
    <<: *january

  - signs: [CUDAExecutionProvider' is not in available provider names, Failed to create CUDAExecutionProvider,
            "onnxruntime_providers_cuda*error", "LoadLibrary failed with error 126*onnxruntime",
            CUDA_PATH is set but CUDA wasn]
    warning: true
    causes:
      - code: onnxruntime-gpu
        cause: ONNX Runtime's CPU package hides the GPU package, or the GPU package is for another CUDA or cuDNN release
        remedy: uninstall onnxruntime and onnxruntime-gpu, and install only the onnxruntime-gpu for torch's CUDA release
    source: ONNX Runtime's messages
    <<: *january

  - signs: ["Failed to import transformers.* because of the following error",
            "Failed to import diffusers.* because of the following error",
            Are this object's requirements defined correctly, failed to be inspected. Please check the logs]
    general: true
    echo: true
    causes:
      - library-versions
      - torchvision-mismatch
      - built-for-another-torch
    source: vllm-project/vllm#4912, vllm-project/vllm#431
    <<: *january

  - signs: ["JSONDecodeError:", yaml.parser.ParserError, yaml.scanner.ScannerError]
    general: true
    causes:
      - code: malformed-file
        cause: a JSON or YAML file, or a server's answer, is empty or malformed
        remedy: correct or delete the file that the traceback was reading; if the file belongs to a model, download the
          file again
    source: Python's messages
    <<: *january

  - signs: ["undefined symbol:", "Symbol not found:"]
    general: true
    causes:
      - code: library-shadowed
        cause: another version of a library was loaded first, from LD_LIBRARY_PATH, PATH, conda or the system
        remedy: find the library with `ldd` or LD_DEBUG=libs and take its folder off the search path, or use a fresh
          environment
      - built-for-another-torch
      - library-not-found
    source: the messages of the dynamic loader
    <<: *january

  - signs: [".so*= -1 ENOENT", ".so* => not found"]
    general: true
    usual: true
    causes:
      - library-not-found
      - system-library
    source: the output of strace and ldd
    <<: *january

  - signs: [INTERNAL ASSERT FAILED]
    general: true
    causes:
      - code: torch-bug
        cause: this release of torch has a bug in that operation
        remedy: upgrade torch, or go back to the release that worked; look for the message in PyTorch's issues
    source: PyTorch's messages
    <<: *january

  - signs: ["NameError: name '*' is not defined", "UnboundLocalError:"]
    general: true
    echo: true
    causes:
      - code: release-bug
        cause: the code has a bug on this path, often in its handling of an optional package that failed to import or of
          an unusual GPU
        remedy: if the last frame is in an installed package, upgrade that package or go back to the release that worked
      - package-missing
    source: Python's messages
    <<: *january
