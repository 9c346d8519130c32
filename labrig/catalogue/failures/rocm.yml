# AMD's GPUs and ROCm.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: [hipErrorNoBinaryForGpu, "HIP error: invalid device function", "ROCm error: invalid device function",
            "HIP error: no kernel image", "Cannot read * TensileLibrary",
            "HIP error: no kernel image is available for execution on the device",
            "ROCm error: no kernel image is available for execution on the device", hipErrorInvalidDeviceFunction,
            hipErrorInvalidImage, "HIP error: device kernel image is invalid",
            "ROCm error: device kernel image is invalid", Unable to find code object, HSA_STATUS_ERROR_INVALID_ISA,
            "Could not load*TensileLibrary", Could not initialize Tensile, No compatible code objects found for,
            Cannot find CO in the bundle, hipErrorSharedObjectInitFailed,
            "HIP error: shared object initialization failed", no rocblas support for gfx target,
            amdgpu is not supported, amdgpu too old gfx,
            "[HIP]: *no kernel image is available for execution on the device", "HIP failure*invalid device function",
            Accelerated SDPA only supports MI]
    show: [cards, target-in-log, live-torch]
    causes:
      - code: no-code-object
        likelier: amd-target-not-built
        cause: this build of ROCm, rocBLAS or torch has no kernels for the GPU's target
        remedy: install a build with kernels for the GPU, as labrig does if torch_version is auto, or use Vulkan;
          HSA_OVERRIDE_GFX_VERSION is safe only within the GPU's family (10.3.0 for RDNA2, 11.0.0 for RDNA3)
      - code: integrated-gpu-first
        when: integrated-beside-card
        cause: HIP also sees the integrated graphics, for which the build has no kernels
        remedy: set HIP_VISIBLE_DEVICES to the discrete GPU's number; labrig's environments hide the integrated GPU
          automatically
      - hip-target-mismatch
      - code: rocm-dropped-card
        when: dropped-radeon
        cause: this ROCm release has no kernels for the GPU's target; ROCm 6.4 dropped gfx906, and earlier releases
          dropped gfx900 and gfx803
        remedy: run llama.cpp and Ollama on Vulkan (llama_cpp_backend, ollama_backend), or stay on the last ROCm that
          supports the GPU, which is 6.3 for gfx906
    source: ROCm/legacy-rocm-build#2061, ROCm/legacy-rocm-build#3401, ROCm/legacy-rocm-build#4625,
      ROCm/legacy-rocm-build#6049
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: ["Unable to open /dev/kfd read-write: Permission denied", "Permission denied: '/dev/kfd'",
            "/dev/kfd*permission denied", is not member of "render" group, is not member of "video" group,
            amdgpu devices detected but permission problems, "/dev/dri/renderD*Permission denied",
            permissions not set up properly, "Failed to get user name to check for * group membership",
            "kfd*Operation not permitted"]
    show: [outside-render-group]
    causes:
      - code: kfd-permission
        cause: the user is not in the render group, which owns /dev/kfd
        remedy: set amd_device_access to `local`, or to `everyone` for users from a directory service; then deploy and
          log in again
      - code: container-groups
        needs: container
        unless: own-step
        cause: the container's user lacks the host's render group, or SELinux blocks the device
        remedy: add --group-add with the number of the host's render group (keep-groups in Podman), and --security-opt
          label=disable
    source: ROCm/ROCm-docker#116
    <<: &december {date: 2026-12-25, evidence: documented}

  - signs: [ROCk module is NOT loaded, "Unable to open /dev/kfd read-write: No such file",
            "/dev/kfd*no such file or directory", Driver not initialized (amdgpu not found in modules),
            Module amdgpu not found]
    show: [kernel]
    causes:
      - code: no-amdgpu
        unless: wsl
        cause: the amdgpu module is not loaded, because it is blacklisted, was not built for this kernel, or was refused
          by Secure Boot
        remedy: "run `sudo modprobe amdgpu`, read `journalctl -k`, and look for a blacklist in /etc/modprobe.d; a deploy
          with `driver_manage: true` installs the module"
      - code: wsl-runtime
        needs: wsl
        cause: the HSA runtime inside this torch needs the Linux driver, which WSL2 does not have
        remedy: use AMD's own wheels, or replace torch's libhsa-runtime64.so with the file from ROCm for WSL
      - code: container-without-kfd
        needs: container
        cause: the container was started without AMD's devices
        remedy: "start the container with --device /dev/kfd --device /dev/dri and the render group;
          `stack_extra: [containers]` sets that up"
    source: rocminfo's messages
    <<: *january

  - signs: [hipErrorNoDevice, No HIP GPUs are available, no ROCm-capable device is detected,
            "HSA_STATUS_ERROR_OUT_OF_RESOURCES: The runtime failed", hsa_init failed, hsa api call failure,
            "hipErrorInvalidDevice:", hipErrorInsufficientDriver, "HSA_STATUS_ERROR: A generic error has occurred",
            not supported in kfd]
    show: [cards]
    causes:
      - code: hip-sees-no-card
        cause: amdgpu does not offer the GPU to this user, ROCm does not support the GPU or this driver, or a
          *_VISIBLE_DEVICES variable hides the GPU
        remedy: run `rocminfo` as that user, check the *_VISIBLE_DEVICES variables, and read amdgpu's lines in
          `journalctl -k`
      - {code: rocm-build-mismatch, unless: own-step}
      - {code: kfd-permission, needs: outside-render-group}
      - {code: wsl-runtime, when: wsl}
      - {code: rocm-dropped-card, needs: dropped-radeon}
      - {code: container-without-kfd, needs: container}
    source: ROCm/hip#3710, ROCm/rocminfo#27
    <<: *january

  - signs: [Memory access fault by GPU node, HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION, HSA_STATUS_ERROR_MEMORY_FAULT,
            HSA_STATUS_ERROR_EXCEPTION, GCVM_L2_PROTECTION_FAULT_STATUS, "amdgpu*page fault (src_id"]
    general: true
    show: [cards, kernel, amd-firmware]
    causes:
      - code: amd-firmware-bug
        likelier: ryzen-ai
        cause: the GPU's firmware or the kernel's amdgpu has a bug; on gfx1150 and gfx1151, linux-firmware releases with
          MES 0x83 and older kernels cause such faults
        remedy: install a release of the firmware package without MES 0x83, and use a current kernel and ROCm;
          amdgpu.cwsr_enable=0 avoids some hangs
      - hip-target-mismatch
      - kernel-bug
      - {code: integrated-gpu-first, needs: integrated-beside-card}
    source: ROCm/legacy-rocm-build#5747, ROCm/legacy-rocm-build#5724, ROCm/legacy-rocm-build#5616
    <<: *january

  - signs: [PCI rejects atomics, the operation cannot be performed in the present state, hipErrorIllegalState,
            Pcie atomics not enabled]
    causes:
      - code: no-pcie-atomics
        cause: ROCm needs PCIe atomics, and the card's slot has none, as behind a chipset or in a virtual machine
        remedy: move the card to a slot that is wired to the CPU, or upgrade ROCm
      - code: rocm-build-mismatch
        cause: this build of torch or of the program is for another ROCm release than the host's driver and runtime, or
          that release has a bug on this GPU
        remedy: install the build for the host's ROCm release, or upgrade both the build and ROCm to a current release
      - code: hip-target-mismatch
        cause: an extension was compiled for another GPU target, or HSA_OVERRIDE_GFX_VERSION names the wrong target
        remedy: unset HSA_OVERRIDE_GFX_VERSION, and rebuild the extension on this host
    source: ROCm/clr#126, Linux's amdkfd driver
    <<: *january

  - signs: [HIPBLAS_STATUS_, hipBLASLt error, rocblaslt error, rocblas_status_,
            "RuntimeError: Attempting to use hipBLASLt on a", hipblaslt solution not found]
    general: true
    show: [cards]
    causes:
      - code: hipblaslt-unsupported
        cause: hipBLASLt or rocBLAS has no kernel for this GPU or number format
        remedy: set TORCH_BLAS_PREFER_HIPBLASLT=0, use fp16, and install a later ROCm build of torch
      - rocm-build-mismatch
      - gpu-memory
    source: the messages of PyTorch and hipBLASLt
    <<: *january

  - signs: ["MIOpen*Cannot open database file", "Cannot open database file*miopen", miopenStatusInternalError,
            "sqlite_db.cpp*unable to open database file", Internal error while accessing SQLite database]
    causes:
      - code: non-ascii-profile
        when: windows
        cause: MIOpen cannot open its database, which happens when the path of the user's profile has characters outside
          ASCII
        remedy: if you have set MIOPEN_CUSTOM_CACHE_DIR, MIOPEN_USER_DB_PATH or TEMP to a path that is not ASCII, unset
          the variable, because labrig's Python moves its caches and TEMP to an ASCII folder. For any other program, or
          a generation whose Python does not move the caches, point all three variables at folders of your own with
          ASCII paths
      - code: miopen-cache
        cause: MIOpen cannot use its cache, as in a home folder that is full, read-only or shared
        remedy: point MIOPEN_CUSTOM_CACHE_DIR and MIOPEN_USER_DB_PATH at a local folder of your own
    source: ROCm/rocm-libraries#11903
    unconfirmed: the report traces the cause in MIOpen's source, but nobody has confirmed the remedy; if it is wrong,
      such a user needs a profile with an ASCII path
    <<: *december

  - signs: [miopenStatusUnknownError, "MIOpen Error:", "MIOpen*Code object build failed", miopenStatusNotImplemented,
            HIPRTC_ERROR_COMPILATION, "MIOpen(HIP): Error"]
    general: true
    show: [cards]
    causes:
      - code: miopen-kernel
        cause: MIOpen could not find or compile a kernel for this GPU, as when C++ headers are missing or its cache is
          stale
        remedy: install the C++ standard library's headers, delete ~/.cache/miopen and ~/.config/miopen, and upgrade
          ROCm; torch.backends.cudnn.enabled = False avoids MIOpen
      - miopen-cache
      - no-rocm-toolkit
    source: MIOpen's messages, pytorch/pytorch#160141
    <<: *january

  - signs: ["libamdhip64*cannot open shared object", "libhipblas*cannot open shared object",
            "librocblas*cannot open shared object", "libMIOpen*cannot open shared object",
            "libhsa-runtime64*cannot open shared object", "libroc*cannot open shared object",
            "libhip*cannot open shared object", "librccl.so*cannot open shared object",
            "libamd_comgr*cannot open shared object", "undefined symbol: hsa_", "undefined symbol: hip",
            "undefined symbol: amdsmi_", "undefined symbol: rsmi_", "version `hip_*not found",
            "version `ROCR_*not found", no amdhip64 runtime DLL found, "amdhip64*.dll*not found"]
    causes:
      - code: rocm-library
        cause: the program was built for a different ROCm release from the release that it finds, or ROCm's libraries
          are not on the search path
        remedy: install the ROCm release that the program was built for, add its lib folder to LD_LIBRARY_PATH, and
          remove the remains of other releases
      - library-shadowed
    source: the messages of the dynamic loader
    <<: *january

  - signs: [AMD driver is too old]
    causes:
      - code: amd-driver-too-old
        cause: AMD's driver is older than the ROCm libraries that the program brings
        remedy: upgrade the kernel or amdgpu-dkms, or Adrenalin on Windows
    source: Ollama's discover package
    <<: *january

  - signs: ["Direct firmware load for amdgpu/* failed", "firmware: failed to load amdgpu/"]
    show: [cards, kernel]
    causes:
      - code: no-amd-firmware
        cause: the host lacks a firmware file that amdgpu needs for this GPU
        remedy: "deploy with `driver_manage: true`, which installs the firmware; a new GPU can need a newer firmware
          package"
    source: the messages of Linux's firmware loader
    date: 2026-12-31
    evidence: documented

  - signs: ["Depends: rocm* is to be installed", "Depends: hip* is to be installed", "rocm* : Depends:",
            "hip* : Depends:", "amdgpu* : Depends:", "Unsupported OS: /etc/os-release ID"]
    causes:
      - code: rocm-packages
        cause: ROCm's packages clash with the distribution's own, or the repository is for another release of the
          distribution
        remedy: use AMD's repository for this exact release, pin the repository at priority 600, and remove the
          distribution's rocminfo and hipcc
    source: ROCm/legacy-rocm-build#1899, ROCm/legacy-rocm-build#1730
    <<: *january

  - signs: [cannot find ROCm device library, provided by "hip" with any, provided by "hipblas" with any,
            Failed to find ROCm root directory, "hip/hip_runtime.h*No such file", "'hip/hip_runtime.h' file not found",
            "hipcc: not found", "hipcc: command not found", ROCM_HOME environment variable is not set,
            cannot find HIP runtime, Can't find CUDA or HIP installation, Could NOT find HIP]
    causes:
      - code: no-rocm-toolkit
        cause: ROCm's development packages are not installed, or the build does not know where they are
        remedy: "install ROCm's development packages (`stack_extra: [toolkit]`), and set ROCM_PATH, HIP_PATH and
          CMAKE_PREFIX_PATH to their folder"
    source: the messages of clang and CMake
    <<: *january

  - signs: [invalid target ID 'gfx, unsupported HIP gpu architecture, "One of GPU archs*is invalid or not supported"]
    causes:
      - code: rocm-lacks-target
        cause: this release of ROCm or of the library does not compile for that target
        remedy: install a later release, or remove the target from GPU_TARGETS, GPU_ARCHS or PYTORCH_ROCM_ARCH
    source: the messages of clang and flash-attn
    <<: *january

  - signs: [CL_PLATFORM_NOT_FOUND_KHR, CL_DEVICE_NOT_FOUND, clGetPlatformIDs, clGetDeviceIDs(-1)]
    causes:
      - code: no-opencl
        cause: no OpenCL runtime is installed for the GPU, or the user may not open the device
        remedy: install the vendor's OpenCL runtime, check /etc/OpenCL/vendors, and join the render group
      - {code: rocm-dropped-card, needs: dropped-radeon}
      - {code: kfd-permission, unless: own-step}
    source: the messages of the OpenCL loader
    <<: *january
