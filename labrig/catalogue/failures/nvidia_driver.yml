# NVIDIA's driver: loading it, and its versions.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: [Driver/library version mismatch, "NVRM: API mismatch", NVML_ERROR_LIB_RM_VERSION_MISMATCH,
            RM has detected an NVML/RM version mismatch, "Version mismatch, kernel driver version",
            version mismatch between driver and cuda driver library]
    show: [stale-module]
    causes:
      - {code: driver-mismatch, unless: driver-works, likelier: stale-module}
      - code: container-driver-libraries
        needs: container
        cause: the container's own NVIDIA libraries, or its cuda-compat package, do not match the version of the host's
          kernel module
        remedy: remove those libraries from the image and from LD_LIBRARY_PATH, or install exactly the host's version; a
          reboot does not help
      - code: two-drivers
        unless: [stale-module, own-step]
        cause: parts of two driver versions are installed, as when NVIDIA's .run installer and packages are mixed
        remedy: "remove both versions, install one driver, and refresh the initramfs; a deploy with
          `driver_manage: true` installs a driver from packages"
    source: lyulyul/shine-cluster#30, charmed-kubernetes/bundle#284
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: [system has unsupported display driver / cuda driver combination,
            forward compatibility was attempted on non supported HW, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH,
            CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, "init failure: 803", "init failure: 804"]
    show: [driver, stale-module]
    causes:
      - {code: driver-mismatch, unless: driver-works, likelier: stale-module}
      - {code: container-driver-libraries, needs: container}
      - {code: driver-too-old, likelier: old-driver}
    source: CUDA's messages
    <<: *january

  - signs: [because it does not include the required GPU, is not supported by open]
    show: [cards, driver]
    causes:
      - code: open-modules
        cause: NVIDIA's open kernel modules need Turing or later
        remedy: "install the proprietary modules of branch 580, as a deploy with `driver_manage: true` does"
    source: pop-os/pop#3859
    <<: &december {date: 2026-12-25, evidence: documented}

  - signs: [requires use of the NVIDIA open kernel modules]
    show: [cards, driver]
    causes:
      - code: proprietary-modules
        cause: Blackwell works only with NVIDIA's open kernel modules
        remedy: "install the open modules, as a deploy with `driver_manage: true` does; a GPU older than Turing cannot
          be used in the same host"
    source: truenas/scale-build#895, and users' kernel logs for the message
    <<: *december

  - signs: [Open nvidia.ko is only ready for use on Data Center GPUs]
    causes:
      - code: open-modules-not-enabled
        cause: this early release of the open modules refuses GeForce and workstation GPUs by default
        remedy: upgrade the driver, or set NVreg_OpenRmEnableUnsupportedGpus=1 in /etc/modprobe.d
    source: NVIDIA/open-gpu-kernel-modules#230, NVIDIA/open-gpu-kernel-modules#421
    <<: *january

  - signs: ["supported through the NVIDIA * Legacy drivers"]
    show: [cards, driver]
    causes:
      - code: branch-dropped-card
        cause: this branch of the driver has dropped support for the GPU; 580 is the last branch for Maxwell, Pascal and
          Volta
        remedy: set driver_version to the last branch that supports the GPU, and deploy
    source: NixOS/nixos-hardware#1828
    <<: *december

  - signs: ["NVRM: *is not supported by the*NVIDIA*driver release", installed in this system is not supported by the,
            You do not appear to have an NVIDIA GPU supported by]
    show: [cards, driver]
    causes:
      - code: driver-before-card
        cause: the driver is older than the GPU
        remedy: set driver_version to a later branch, and deploy
      - {code: branch-dropped-card, when: branch-dropped-card}
      - no-address-space
    source: NVIDIA/open-gpu-kernel-modules, kernel-open/nvidia
    <<: *january

  - signs: [Key was rejected by service, Loading of unsigned module is rejected,
            Loading of module with unavailable key is rejected, Required key not available,
            unsigned module loading is restricted, because it was not signed by a key that is trusted by the kernel,
            "could not insert 'nvidia*Operation not permitted"]
    show: [secure-boot-rejects]
    causes:
      - code: enrolment-waits
        when: enrolment-waits
        cause: the module's key has been imported, but nobody has confirmed the key at the console yet
        remedy: reboot with a person at the console, choose `Enroll MOK`, and give the password that was set with
          mokutil
      - code: module-key-rejected
        cause: Secure Boot does not trust the key that the kernel module is signed with
        remedy: enrol the key with `mokutil --import` and confirm it at the console, or use a prebuilt signed module
    source: linux-surface/linux-surface#906, ROCm/legacy-rocm-build#4328
    <<: *december

  - signs: [obtained ownership of the NVIDIA device, "NVRM: GPU * is already bound to",
            The Nouveau kernel driver is currently in use, The NVIDIA probe routine was not called for,
            "NVRM: No NVIDIA graphics adapter probed"]
    causes:
      - code: card-taken
        cause: another driver, most often nouveau, took the GPU before NVIDIA's module was loaded
        remedy: "deploy with `driver_manage: true`, which blacklists nouveau, and reboot; `lspci -k` names the other
          driver"
    source: NVIDIA/open-gpu-kernel-modules, kernel-open/nvidia
    date: 2026-12-31
    evidence: documented

  - signs: [This PCI I/O region assigned to your NVIDIA device is invalid, "NVRM: BAR* is 0M @ 0x0"]
    causes:
      - code: no-address-space
        cause: the firmware gave the GPU's memory no address range
        remedy: turn on Above 4G Decoding in the firmware's settings, or boot with pci=realloc
    source: NVIDIA/open-gpu-kernel-modules, kernel-open/nvidia
    date: 2026-12-31
    evidence: documented

  - signs: ["nvidia*: disagrees about version of symbol", "nvidia*: Unknown symbol", "nvidia*: version magic",
            "amdgpu: disagrees about version of symbol", "amdgpu: Unknown symbol", "amdgpu: version magic",
            "could not insert 'nvidia*Exec format error", "could not insert 'nvidia*Unknown symbol",
            "could not insert 'amdgpu*Unknown symbol", "nvidia*.ko: Invalid module format"]
    show: [kernel]
    causes:
      - code: module-for-another-kernel
        cause: the module was built for a different kernel from the running kernel, or depends on a module that is
          missing
        remedy: reinstall the kernel's headers and modules, remove the driver's module with `dkms remove`, and deploy
          again
    source: the messages of Linux's module loader
    date: 2026-12-31
    evidence: documented

  - signs: ["could not insert 'nvidia*No such device", None of the NVIDIA devices were initialized,
            Unable to load the kernel module 'nvidia.ko', The NVIDIA probe routine failed for,
            "Error inserting nvidia*No such device"]
    general: true
    show: [cards, driver]
    causes:
      - card-taken
      - {code: branch-dropped-card, when: branch-dropped-card}
      - {code: open-modules, when: open-modules-on-old-card}
      - no-address-space
      - {code: module-key-rejected, likelier: secure-boot-rejects}
    source: NVIDIA/open-gpu-kernel-modules, kernel-open/nvidia
    <<: *january

  - signs: [NVIDIA driver is not loaded, Driver Not Loaded, "nvidia-smi: command not found",
            Command 'nvidia-smi' not found, Failed to query NVIDIA devices. Please ensure,
            "FATAL: Module nvidia*not found", "Module nvidia*not found in directory"]
    show: [kernel]
    causes:
      - code: no-nvidia-module
        cause: NVIDIA's module is not installed or built for the running kernel, as when DKMS did not rebuild the module
          after a kernel update
        remedy: "install the kernel's headers and reinstall the driver's DKMS or module package, as a deploy with
          `driver_manage: true` does; then reboot"
      - {code: no-nvidia-driver, unless: [own-step, driver-works]}
      - {code: container-without-gpu, needs: container}
      - {code: module-key-rejected, needs: secure-boot-rejects}
    source: CachyOS/linux-cachyos#118
    <<: *january

  - signs: [system not yet initialized, cudaErrorSystemNotReady, CUDA_ERROR_SYSTEM_NOT_READY, "init failure: 802"]
    show: [cards, driver]
    causes:
      - {code: no-fabric-manager, when: no-fabric-manager}
      - code: fabric-not-ready
        cause: the GPUs have not joined their NVSwitch fabric
        remedy: read `journalctl -u nvidia-fabricmanager`; in a virtual machine or a container that sees no switch, ask
          whoever runs the physical host to start Fabric Manager and activate the partition
    source: NVIDIA/gpu-operator#2923, NVIDIA/nvrc#159
    <<: *january

  - signs: ["fabric manager NVIDIA GPU driver interface version * don't match with driver version"]
    causes:
      - code: no-fabric-manager
        cause: the host has NVSwitches, and Fabric Manager is not running
        remedy: "deploy with `driver_manage: true`, which installs and starts the Fabric Manager of the driver's exact
          version"
    source: Fabric Manager's message
    <<: *january

  - signs: [Bad return status for module build on kernel, the driver's module does not compile for kernel,
            'An error occurred while performing the step: "Building kernel modules"',
            Failed to build the NVIDIA kernel module, The nvidia kernel module was not created,
            "modpost: GPL-incompatible module nvidia", "nvidia*/nv*.c:*: error:", "nvidia*/nv*.h:*: error:",
            "nvidia-uvm/*: error:", "/amd/amdkcl/*: error:", "/amd/amdgpu/*: error:", "^nvidia/*: error:",
            "Building DKMS module: *FAILED", "make*/var/lib/dkms/*Error ", "Consult /var/lib/dkms/*make.log",
            error processing package nvidia-dkms, error processing package nvidia-kernel-dkms,
            error processing package amdgpu-dkms, error processing package rock-dkms,
            amdgpu dkms failed for running kernel, Failed to install the kernel module through DKMS,
            "dkms install *nvidia*exited", "Failed to run `*dkms build"]
    show: [kernel]
    causes:
      - code: module-does-not-compile
        cause: the driver's module does not compile for that kernel, most often because the kernel is newer than the
          driver supports
        remedy: do not reboot into that kernel. For AMD, set amdgpu_dkms to false and remove the amdgpu-dkms package.
          For NVIDIA, choose another driver_version or driver_source
      - {code: kernel-compiler, unless: own-step}
      - {code: no-kernel-headers, unless: own-step}
    source: ROCm/amdgpu#192, void-linux/void-packages#16778, NVIDIA/open-gpu-kernel-modules#501
    <<: *december

  - signs: ["Your kernel headers for kernel * cannot be found", Unable to find the kernel source tree,
            kernel headers for this kernel do not seem to be installed, "kernel package * is not supported",
            "/lib/modules/*/build: No such file", Could not resolve Linux kernel version,
            "The kernel header file * does not exist", Unable to determine the version of the kernel sources]
    show: [kernel]
    causes:
      - code: no-kernel-headers
        cause: the headers of that kernel are not installed, so the driver's module cannot be built
        remedy: install linux-headers-$(uname -r), or kernel-devel of the same version, and install the driver again
    source: the messages of DKMS and NVIDIA's installer
    <<: *january

  - signs: [unrecognized command-line option '-ftrivial-auto-var-init,
            unrecognized command-line option '-fmin-function-alignment, unrecognized command-line option '-mharden-sls,
            The CC version check failed, Compiler version check failed, gcc-version-check failed,
            incompatible gcc/plugin versions, "The compiler used to compile the kernel*does not exactly match",
            unrecognized command line option '-fstack-protector-strong']
    causes:
      - code: kernel-compiler
        cause: the module is being built with a different compiler from the kernel's, such as another GCC, or clang as
          `cc`
        remedy: install the GCC release that /proc/version names, and make that GCC the default or name it in CC
    source: the messages of GCC and NVIDIA's installer
    <<: *january

  - signs: ["An NVIDIA kernel module*appears to already be loaded", You appear to be running an X server,
            "Module nvidia*is in use"]
    causes:
      - code: module-in-use
        cause: the old driver is in use, so it cannot be replaced
        remedy: stop the display manager and the GPU's jobs, or install the driver from packages and reboot
    source: the messages of NVIDIA's installer and rmmod
    <<: *january

  - signs: [presence of an alternate driver installation, Existing package manager installation of the driver found]
    causes:
      - two-drivers
    source: the messages of NVIDIA's installer
    <<: *january

  - signs: [couldn't communicate with the NVIDIA driver, nvidia-smi did not answer]
    show: [cards]
    causes:
      - {code: no-nvidia-module, when: no-module}
      - {code: enrolment-waits, when: enrolment-waits}
      - {code: module-key-rejected, when: secure-boot-rejects}
      - {code: branch-dropped-card, when: branch-dropped-card}
      - {code: open-modules, when: open-modules-on-old-card}
      - {code: driver-before-card, when: branch-before-card}
      - code: driver-not-loaded
        cause: the driver is not loaded, because it failed to start, is blacklisted, or waits for a reboot
        remedy: reboot; then run `sudo modprobe nvidia` and read `journalctl -k`, or look in Windows' Device Manager
    source: the messages of nvidia-smi and torch, CachyOS/linux-cachyos#118
    <<: *january

  - signs: [No devices were found]
    show: [cards]
    causes:
      - adapter-init-failed
      - {code: proprietary-modules, when: proprietary-modules-on-new-card}
      - {code: branch-dropped-card, when: branch-dropped-card}
      - {code: open-modules, when: open-modules-on-old-card}
      - {code: driver-before-card, when: branch-before-card}
    source: NVIDIA/open-gpu-kernel-modules#789
    <<: *january

  - signs: [Found no NVIDIA driver on your system, The NVIDIA Driver was not detected,
            "libcuda.so.1: cannot open shared object", "libnvidia-ml.so.1: cannot open shared object",
            NVML Shared Library Not Found, couldn't find libnvidia-ml.so, Could not find module 'nvcuda.dll']
    show: [cards]
    causes:
      - code: no-nvidia-driver
        unless: driver-works
        cause: NVIDIA's driver, or its libraries, are not installed or not loaded
        remedy: "deploy with `driver_manage: true`, and reboot if labrig asks for a reboot; under WSL2, install the
          driver only on Windows"
      - code: container-without-gpu
        needs: container
        cause: the container was started without the GPUs
        remedy: "start the container with --gpus all or --device nvidia.com/gpu=all; `stack_extra: [containers]` sets up
          the runtime"
      - {code: cuda-torch-on-amd, when: amd-only}
      - code: driver-library-path
        cause: the driver's libcuda is not on the library search path
        remedy: run ldconfig, or add the driver's folder (/usr/lib/wsl/lib under WSL2) to LD_LIBRARY_PATH
      - {code: no-gpu, needs: no-card}
    source: the messages of PyTorch and the dynamic loader
    <<: *january

  - signs: [No CUDA GPUs are available, no CUDA-capable device is detected, CUDA_ERROR_NO_DEVICE, cudaErrorNoDevice,
            "init failure: 100", cuda runtime error (38), cuda runtime error (100), CUDA error 100 at]
    show: [cards]
    causes:
      - code: card-not-offered
        likelier: driver-works
        cause: CUDA_VISIBLE_DEVICES hides the GPU, the job did not get a GPU, or the driver does not offer the GPU
        remedy: check CUDA_VISIBLE_DEVICES and the job's request (--gres in Slurm), then run nvidia-smi and read
          `journalctl -k`, or look in Windows' Device Manager
      - {code: container-lost-gpu, needs: container}
      - {code: no-nvidia-module, needs: no-module}
      - {code: cuda-torch-on-amd, needs: amd-only}
      - {code: no-gpu, needs: no-card}
      - {code: mig-slice, needs: mig}
    source: the messages of CUDA and PyTorch
    <<: *january

  - signs: [The NVIDIA driver on your system is too old, CUDA driver version is insufficient for CUDA runtime version,
            NVIDIA driver too old, cudaErrorInsufficientDriver, provided PTX was compiled with an unsupported toolchain,
            cudaErrorUnsupportedPtxVersion, CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
            API call is not supported in the installed CUDA driver, "undefined symbol: cuGetProcAddress",
            "undefined symbol: cuTensorMap", "undefined symbol: nvml", "unsatisfied condition: cuda>=",
            "CUDA Driver version found is * Minimum requirement", a PTX JIT compilation failed,
            PTX JIT compiler library not found, cuda runtime error (35), CUDA error 35 at, CUDA error 222 at,
            "cudart init failure: 35", your nvidia driver is too old or missing,
            old CUDA driver detected - please upgrade, The installed CUDA driver is older than the minimum version]
    show: [driver, live-torch]
    causes:
      - code: driver-too-old
        cause: the program or image was built with a later CUDA than the driver supports; CUDA 13 needs driver 580
        remedy: upgrade the driver (driver_version), or install a build for the driver's CUDA; labrig chooses such a
          build if torch_variant and cuda_version are auto
      - {code: container-driver-libraries, unless: [own-step, windows]}
      - {code: no-nvidia-driver, unless: [own-step, driver]}
    source: https://docs.nvidia.com/deploy/cuda-compatibility/, ollama/ollama#17290, vllm-project/vllm#28305
    <<: *january

  - signs: [device kernel image is invalid]
    causes:
      - driver-too-old
      - code: ptxas-newer-than-driver
        cause: Triton's own ptxas is from a later CUDA release than the driver supports
        remedy: set TRITON_PTXAS_PATH to the ptxas of a toolkit that the driver supports, and delete Triton's cache
      - extension-lacks-target
    source: triton-lang/triton#3001
    <<: *january

  - signs: [CUDA driver is a stub library, CUDA_ERROR_STUB_LIBRARY]
    causes:
      - code: stub-library
        cause: the toolkit's stub of libcuda was loaded in place of the driver's library
        remedy: take the stubs folder out of LD_LIBRARY_PATH
    source: CUDA's messages
    <<: *january

  - signs: [GPU access blocked by the operating system, WSL environment detected but no adapters were found,
            "Error 500: named symbol not found"]
    causes:
      - code: wsl-gpu
        cause: WSL2 cannot reach the GPU, because Windows, WSL, Docker Desktop or the Windows driver is too old, or a
          Linux driver was installed inside WSL2
        remedy: update Windows, WSL (`wsl --update`), Docker Desktop and the Windows driver, remove any NVIDIA driver
          inside WSL2, and run `wsl --shutdown`
      - code: wsl-1
        cause: the distribution runs under WSL 1, which has no GPU
        remedy: check with `wsl -l -v`, and convert the distribution with `wsl --set-version NAME 2`
      - {code: no-gpu, needs: no-card}
    source: the messages of NVML and the container toolkit, AbdBarho/stable-diffusion-webui-docker#117
    <<: *january

  - signs: ["Failed to initialize NVML: Insufficient Permissions", "nvml error: insufficient permissions",
            "/dev/nvidia*Permission denied"]
    causes:
      - code: nvidia-device-permission
        cause: the user may not open /dev/nvidia*, or SELinux blocks the container's access to these devices
        remedy: add the user to the devices' group (video); for a container, add --group-add keep-groups and
          --security-opt label=disable
    source: NVML's messages
    <<: *january

  - signs: ["NVRM: No NVIDIA GPU found", "NVRM: No NVIDIA graphics adapter found"]
    causes:
      - code: no-gpu-on-bus
        cause: the driver sees no NVIDIA GPU on the PCI bus; the card is switched off, badly seated, or not passed
          through to this virtual machine
        remedy: look for the GPU with `lspci -d 10de:`, and check the firmware's graphics mode, the slot and the
          passthrough
    source: NVIDIA/open-gpu-kernel-modules, kernel-open/nvidia
    <<: *january

  - signs: [NVMLError_NotSupported, NVMLError_InvalidArgument, NVMLError_NoPermission, NVMLError_FunctionNotFound,
            NVMLError_Unknown, "invalid literal for int() with base 10: 'MIG-",
            "invalid literal for int() with base 10: 'GPU-"]
    causes:
      - code: nvml-query
        cause: the program asks NVML for something that this GPU or driver does not offer, as with MIG, WSL2, unified
          memory or a UUID in CUDA_VISIBLE_DEVICES
        remedy: upgrade the program, nvidia-ml-py and the driver, and name GPUs by number
    source: the messages of nvidia-ml-py
    <<: *january
