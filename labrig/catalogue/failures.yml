# What `labrig doctor` knows. docs/troubleshooting.md explains the keys, and lists the conditions.
failures:
  # Python packages.
  - signs: ["undefined symbol: _ZN3c10", "undefined symbol: _ZN2at", "undefined symbol: _ZN5torch",
            "undefined symbol: _ZNK3c10", "xFormers can't load C++/CUDA extensions",
            "operator torchvision::nms does not exist"]
    show: [live-torch]
    causes:
      - code: built-for-another-torch
        cause: an extension was compiled against another torch, or another C++ ABI, than the one that imports it
        remedy: list the library in `stack` and deploy, which builds it for this torch; drop any wheel named as its source
    source: Dao-AILab/flash-attention#1644
    <<: &reported {date: 2026-12-25, evidence: documented}

  - signs: [Torch not compiled with CUDA enabled, "torch * is not a CUDA build", "torch * is not a HIP build"]
    show: [cards, live-torch]
    causes:
      - &no_gpu
        when: no-card
        code: no-gpu
        cause: the program asks for a GPU, and the host has none
        remedy: run it on the processor, or on a host that has a card
      - when: windows
        code: cpu-torch-on-windows
        cause: the default index's torch for Windows is a CPU build, and it wins even beside --extra-index-url
        remedy: &own_torch use the python in labrig's bin folder, or reinstall torch with the vendor's index as the
          only --index-url
      - code: cpu-torch
        cause: this torch is not the build for the card; an install took it from another index
        remedy: *own_torch
    source: Comfy-Org/comfy-cli#380
    <<: *reported

  - signs: [Downloading nvidia_cublas, Downloading nvidia-cublas, Collecting nvidia-cublas, + nvidia-cublas,
            Successfully installed * nvidia-cublas]
    causes:
      - &displaced
        when: amd-only
        code: cuda-torch-on-amd
        cause: a CUDA build of torch has displaced the ROCm one, pulled in by another package
        remedy: add packages through python_packages, which cannot move torch; a deploy restores labrig's own environment
    source: ROCm/rocm-cli#298
    <<: *reported

  - signs: [no kernel image is available for execution on the device,
            is not compatible with the current PyTorch installation]
    show: [cards, live-torch]
    causes:
      - when: card-newer-than-build
        code: card-too-new
        cause: torch, or an extension, is older than the card and has no kernels for it
        remedy: take a later build (cu128 or later for Blackwell) and rebuild extensions; torch_variant auto does both
      - when: card-older-than-build
        code: card-too-old
        cause: this build of torch, or an extension, has dropped the card
        remedy: take a cu126 build, which keeps Maxwell, Pascal and Volta, as torch_variant auto does; do not upgrade
      - code: extension-lacks-target
        cause: an extension or program was compiled for other cards than this one
        remedy: rebuild it on this host, or list it in `stack` so that labrig builds it for the cards in use
    source: pytorch/pytorch#167244, bnsreenu/digitalsreeni-image-annotator#57
    <<: *reported

  - signs: ["flash_fwd_launch_template.h*): invalid argument"]
    show: [cards]
    causes:
      - when: blackwell
        code: fa3-on-blackwell
        cause: xformers picked flash-attn 3, whose Hopper kernels cannot start on Blackwell
        remedy: use labrig's xformers, which has FA3 patched off on such hosts, or torch's own attention
      - code: attention-launch
        cause: the card refused a flash attention kernel that was made for another card or shape
        remedy: use torch's own attention, and run `labrig verify` to see whether the library works at all
    source: facebookresearch/xformers#1323
    <<: *reported

  - signs: ["large values*the relative error is", "invalid value encountered in cast",
            "A tensor with all NaNs was produced", "A tensor with NaNs was produced"]
    causes:
      - code: fp16-overflow
        cause: values overflowed into NaN, as they do in an attention kernel that sums in fp16; images come out black
        remedy: turn SageAttention off in the application, or use a kernel that accumulates in fp32; else try bf16 or fp32
    source: thu-ml/SageAttention#93, Comfy-Org/ComfyUI#9077, Haoming02/sd-webui-forge-classic#180
    <<: *reported

  - signs: [Configured ROCm binary not found, Configured CUDA binary not found]
    show: [live-torch]
    causes:
      - code: bitsandbytes-library
        cause: bitsandbytes has no library under the name that it derives from torch's CUDA or ROCm release
        remedy: list bitsandbytes in `stack`, which takes a wheel only if it has that library; or set BNB_ROCM_VERSION or
          BNB_CUDA_VERSION to one that it has
    source: bitsandbytes-foundation/bitsandbytes#2014
    <<: *reported

  # Compiling.
  - signs: [Killed signal terminated program, "Out of memory: Killed process", virtual memory exhausted,
            "cc1plus: out of memory", "died due to signal 9", "fatal error C1060", "catastrophic error: out of memory",
            even one job of the compile needs more than]
    show: [memory]
    causes:
      - code: out-of-memory
        cause: the host ran out of memory; a compile of flash-attn takes about 5 GB for each nvcc thread of each job
        remedy: lower MAX_JOBS and NVCC_THREADS; under labrig, free some memory or name a larger host in build_hosts
    source: Dao-AILab/flash-attention#2493
    <<: *reported
    unconfirmed: only GCC's message was found in users' logs; if another sign is wrong, doctor shows the log with no cause

  - signs: ["No module named 'torch'"]
    causes:
      - when: isolated-build
        code: build-isolation
        cause: the package's setup.py imports torch inside pip's temporary build environment, which has none
        remedy: install with --no-build-isolation, or list the library in `stack`, which builds against the locked torch
      - code: no-torch-here
        cause: this interpreter has no torch
        remedy: use the python in labrig's bin folder, or its `activate`; check that `stack` has torch
    source: Dao-AILab/flash-attention#1421
    <<: *reported

  - signs: [The detected CUDA version * mismatches the version that was used to compile]
    show: [toolkits, live-torch]
    causes:
      - &wrong_nvcc
        when: several-toolkits
        code: wrong-nvcc-first
        cause: the build found the wrong one of the host's CUDA toolkits first
        remedy: point CUDA_HOME and PATH at the right one; under labrig, name it in toolkit_path or leave that auto
      - code: toolkit-is-not-torchs
        cause: nvcc is of another CUDA major than torch's build
        remedy: install the toolkit of torch's release beside it; labrig does so for a library in `stack`
    source: thu-ml/SageAttention#212
    <<: *reported

  - signs: ["Unsupported gpu architecture 'compute_1", "Unsupported gpu architecture 'compute_9",
            "Unsupported gpu architecture 'compute_8"]
    show: [cards, toolkits]
    causes:
      - &unsuitable_nvcc {<<: *wrong_nvcc, when: a-toolkit-suits}
      - code: toolkit-too-old
        cause: the CUDA toolkit is older than the target, as after a change of card
        remedy: install a later one (12.8 or later for Blackwell); with toolkit_path and cuda_version auto, a deploy does
    source: ggml-org/llama.cpp#13271
    <<: *reported

  - signs: ["Unsupported gpu architecture 'compute_5", "Unsupported gpu architecture 'compute_6",
            "Unsupported gpu architecture 'compute_70"]
    show: [cards, toolkits]
    causes:
      - *unsuitable_nvcc
      - code: toolkit-too-new
        cause: CUDA 13 no longer compiles for Maxwell, Pascal and Volta
        remedy: use CUDA 12, or take those targets out of the build if no card needs them
    source: nvcc's own lists
    <<: *reported

  - signs: [unsupported Microsoft Visual Studio version]
    show: [toolkits]
    causes:
      - code: msvc-too-new
        cause: this CUDA toolkit does not accept the version of cl, which an update moves even within one year's edition
        remedy: install an earlier MSVC toolset and select it with `vcvarsall -vcvars_ver`, or a later CUDA toolkit
    source: pytorch/vision#8492
    <<: *reported

  - signs: [unsupported GNU version! gcc versions later than]
    show: [toolkits]
    causes:
      - code: gcc-too-new
        cause: this CUDA toolkit does not accept so new a GCC
        remedy: take a later toolkit, as toolkit_path auto does, or name an earlier g++ in CUDAHOSTCXX
    source: crt/host_config.h
    <<: *reported

  - signs: [No CUDA toolset found]
    show: [toolkits]
    causes:
      - when: no-toolkit
        code: no-toolkit
        cause: no CUDA toolkit is installed
        remedy: install one, or list the component in `stack` so that labrig builds it
      - code: no-vs-integration
        cause: Visual Studio lacks CUDA's MSBuild files, which CUDA's installer does not give to the Build Tools
        remedy: build with Ninja in a vcvars prompt, or copy CUDA's MSBuildExtensions into BuildCustomizations
    source: abetlen/llama-cpp-python#1917
    <<: *reported

  - signs: [Filename longer than 260 characters, Filename too long, "[WinError 206]"]
    causes:
      - code: long-path
        cause: a path is beyond Windows' 260 characters; pip's temporary folder appears twice in an object's path
        remedy: build in a short folder with a short TEMP, and set both git's core.longpaths and LongPathsEnabled
    source: facebookresearch/xformers#1132
    <<: *reported

  - signs: ["UnicodeDecodeError: 'utf-8' codec can't decode byte"]
    causes:
      - when: windows
        code: code-page
        cause: text in Windows' local code page, most often a translated message of cl, was read as UTF-8
        remedy: install Visual Studio's English language pack, and set VSLANG=1033
      - code: not-utf-8
        cause: a file, or a tool's output, is not UTF-8
        remedy: convert the file that the traceback was reading, or run the tool with LC_ALL=C.UTF-8
    source: pytorch/pytorch#157673
    <<: *reported

  - signs: ["Python.h: No such file or directory", "'Python.h' not found", "'Python.h' file not found"]
    show: [python-without-headers]
    causes:
      - when: windows
        code: embedded-python
        cause: this Python has no headers, as an embedded one has not, and Triton compiles C at first use
        remedy: use a full Python, such as labrig's, or copy the include and libs folders of the same version beside it
      - code: no-python-headers
        cause: Python's headers are not installed; Triton needs them even where everything came as a wheel
        remedy: install this Python's -dev or -devel package, or use the python in labrig's bin folder
    source: theroyallab/tabbyAPI#456, woct0rdho/triton-windows#113
    <<: *reported

  - signs: ["'cmath' file not found", "Could not find standard C++ header 'cmath'"]
    causes:
      - code: no-cxx-headers
        cause: clang, which compiles HIP, chose the newest GCC on the host, and that one has no C++ headers
        remedy: install libstdc++-N-dev for the highest N in /usr/lib/gcc/x86_64-linux-gnu
    source: ggml-org/llama.cpp#6523
    <<: *reported

  - signs: [Illegal instruction (core dumped), "crashed: Illegal instruction", "error: Illegal instruction",
            ^Illegal instruction, ".sh: line *: * Illegal instruction", signal SIGILL, "signal: illegal instruction", Error 0xc000001d,
            exit code 132, exit status 132, exited with code 132, "was built for *, which this processor lacks"]
    show: [narrow-processor]
    causes:
      - &other_processor
        code: built-for-another-cpu
        cause: the program was compiled for instructions that this processor lacks
        remedy: deploy, which builds for each kind of processor; by hand, build with GGML_NATIVE=OFF,
          GGML_BACKEND_DL=ON and GGML_CPU_ALL_VARIANTS=ON
    source: vast-ai/base-image#159
    <<: *reported

  # Drivers.
  - signs: [Driver/library version mismatch, "NVRM: API mismatch",
            system has unsupported display driver / cuda driver combination]
    show: [stale-module]
    causes:
      - code: driver-mismatch
        cause: the driver's libraries were upgraded under the module that is loaded
        remedy: reboot once the running jobs have ended, and keep driver_hold on so that no upgrade moves them again
    source: lyulyul/shine-cluster#30
    <<: *reported

  - signs: [because it does not include the required GPU]
    show: [cards, driver]
    causes:
      - &open_modules
        code: open-modules
        cause: NVIDIA's open kernel modules need Turing or later
        remedy: install the proprietary modules of branch 580, as a deploy with driver_manage on does
    source: pop-os/pop#3859
    <<: *reported

  - signs: [requires use of the NVIDIA open kernel modules]
    show: [cards, driver]
    causes:
      - &proprietary_modules
        code: proprietary-modules
        cause: Blackwell works only with NVIDIA's open kernel modules
        remedy: install the open modules, as a deploy with driver_manage on does; a card before Turing cannot share the host
    source: truenas/scale-build#895, and users' kernel logs for the message
    <<: *reported

  - signs: ["supported through the NVIDIA * Legacy drivers"]
    show: [cards, driver]
    causes:
      - &dropped
        code: branch-dropped-card
        cause: this branch of the driver has dropped the card; 580 is the last for Maxwell, Pascal and Volta
        remedy: set driver_version to the card's last branch, and deploy
    source: NixOS/nixos-hardware#1828
    <<: *reported

  - signs: [Key was rejected by service, Loading of unsigned module is rejected,
            Loading of module with unavailable key is rejected]
    show: [secure-boot-rejects]
    causes:
      - &waiting
        when: enrolment-waits
        code: enrolment-waits
        cause: the module's key has been imported, but nobody has confirmed it at the console yet
        remedy: reboot with a person at the console, choose `Enroll MOK`, and give the password that was set with mokutil
      - &rejected
        code: module-key-rejected
        cause: Secure Boot does not trust the key that the kernel module is signed with
        remedy: enrol the key with `mokutil --import` and confirm it at the console, or use a prebuilt signed module
    source: linux-surface/linux-surface#906, ROCm/legacy-rocm-build#4328
    <<: *reported

  - signs: [obtained ownership of the NVIDIA device, "NVRM: GPU * is already bound to"]
    causes:
      - code: card-taken
        cause: another driver, most often nouveau, took the card before NVIDIA's module was loaded
        remedy: deploy with driver_manage on, which blacklists nouveau, and reboot; `lspci -k` names the other driver
    source: &nvrm NVIDIA/open-gpu-kernel-modules, kernel-open/nvidia
    <<: &read {date: 2026-12-31, evidence: documented}

  - signs: [This PCI I/O region assigned to your NVIDIA device is invalid]
    causes:
      - code: no-address-space
        cause: the firmware gave the card's memory no address range
        remedy: turn on Above 4G Decoding in the firmware's settings, or boot with pci=realloc
    source: *nvrm
    <<: *read

  - signs: [fallen off the bus]
    causes:
      - code: card-off-the-bus
        cause: the card has stopped answering on the PCI bus
        remedy: switch the host off and on again; if the fault returns, check the card's power cables, seating and cooling
    source: *nvrm
    <<: *read

  - signs: ["nvidia*: disagrees about version of symbol", "nvidia*: Unknown symbol", "nvidia*: version magic",
            "amdgpu: disagrees about version of symbol", "amdgpu: Unknown symbol", "amdgpu: version magic"]
    show: [kernel]
    causes:
      - code: module-for-another-kernel
        cause: the module was built for another kernel than the one that runs, or a module that it needs is missing
        remedy: reinstall the kernel's headers and modules, remove the driver's module with `dkms remove`, and deploy again
    source: the messages of Linux's module loader
    <<: *read

  - signs: ["Direct firmware load for amdgpu/* failed", "firmware: failed to load amdgpu/"]
    show: [cards, kernel]
    causes:
      - code: no-amd-firmware
        cause: the host lacks a firmware file that amdgpu needs for this card
        remedy: deploy with driver_manage on, which installs the firmware; a new card can need a newer firmware package
    source: the messages of Linux's firmware loader
    <<: *read

  - signs: [system not yet initialized, cudaErrorSystemNotReady, CUDA_ERROR_SYSTEM_NOT_READY]
    show: [cards, driver]
    causes:
      - when: no-fabric-manager
        code: no-fabric-manager
        cause: the host has NVSwitches, and Fabric Manager is not running
        remedy: deploy with driver_manage on, which installs and starts the Fabric Manager of the driver's exact version
      - code: fabric-not-ready
        cause: the GPUs have not joined their NVSwitch fabric
        remedy: read `journalctl -u nvidia-fabricmanager`; in a virtual machine or a container that sees no switch, ask
          whoever runs the physical host to start Fabric Manager and activate the partition
    source: NVIDIA/gpu-operator#2923, NVIDIA/nvrc#159
    <<: *read

  - signs: [Bad return status for module build on kernel, the driver's module does not compile for kernel]
    show: [kernel]
    causes:
      - code: module-does-not-compile
        cause: the driver's module does not compile for that kernel, which is most often newer than it supports
        remedy: do not reboot into that kernel; for AMD set amdgpu_dkms to false and remove the package, and for NVIDIA
          choose another driver_version or driver_source
    source: ROCm/amdgpu#192
    <<: *reported

  - signs: [couldn't communicate with the NVIDIA driver, No devices were found, Found no NVIDIA driver on your system,
            No CUDA GPUs are available, no CUDA-capable device is detected, nvidia-smi did not answer]
    show: [cards]
    causes:
      - *displaced
      - *no_gpu
      - {<<: *dropped, when: branch-dropped-card}
      - {<<: *open_modules, when: open-modules-on-old-card}
      - {<<: *proprietary_modules, when: proprietary-modules-on-new-card}
      - when: branch-before-card
        code: driver-before-card
        cause: the driver is older than the card
        remedy: set driver_version to a later branch, and deploy
      - *waiting
      - {<<: *rejected, when: secure-boot-rejects}
      - when: no-module
        code: no-nvidia-module
        cause: NVIDIA's driver is not installed for the kernel that runs
        remedy: deploy with driver_manage on, and reboot if it says so
      - code: card-not-offered
        cause: the driver does not offer the card, or CUDA_VISIBLE_DEVICES hides it
        remedy: check that variable, then read the driver's reason in `journalctl -k`, or in Windows' Device Manager
    source: the messages of nvidia-smi and torch
    <<: *reported

  - signs: [The NVIDIA driver on your system is too old, CUDA driver version is insufficient for CUDA runtime version]
    show: [driver, live-torch]
    causes:
      - code: driver-too-old
        cause: the build's CUDA is later than the driver runs; CUDA 13 needs 580
        remedy: leave torch_variant and cuda_version auto, which suit the driver, or replace it with driver_version
    source: https://docs.nvidia.com/deploy/cuda-compatibility/
    <<: *reported

  # AMD at run time.
  - signs: [hipErrorNoBinaryForGpu, "HIP error: invalid device function", "ROCm error: invalid device function",
            "HIP error: no kernel image", "rocBLAS error: Cannot read * TensileLibrary"]
    show: [cards, live-torch]
    causes:
      - when: integrated-beside-card
        code: integrated-gpu-first
        cause: HIP also sees the integrated graphics, for which the build has no kernels
        remedy: set HIP_VISIBLE_DEVICES to the discrete card's number; labrig's environments hide the other by themselves
      - when: amd-target-not-built
        code: no-code-object
        cause: the build has no kernels for this card's target
        remedy: leave torch_version auto for a build that has; HSA_OVERRIDE_GFX_VERSION is safe only within the card's
          family (10.3.0 for RDNA2, 11.0.0 for RDNA3)
      - code: hip-target-mismatch
        cause: an extension was compiled for another target, or HSA_OVERRIDE_GFX_VERSION names the wrong one
        remedy: unset that variable, and rebuild the extension on this host
    source: ROCm/legacy-rocm-build#2061, ROCm/legacy-rocm-build#3401
    <<: *reported

  - signs: ["Unable to open /dev/kfd read-write: Permission denied", "Permission denied: '/dev/kfd'"]
    show: [outside-render-group]
    causes:
      - &no_access
        code: kfd-permission
        cause: the user is not in the group that owns /dev/kfd, which is render
        remedy: deploy with amd_device_access local, or everyone for directory users, and log in afresh
    source: ROCm/ROCm-docker#116
    <<: *reported

  - signs: [hipErrorNoDevice, No HIP GPUs are available, no ROCm-capable device is detected]
    show: [cards]
    causes:
      - when: wsl
        code: wsl-runtime
        cause: the HSA runtime inside this torch is the one for Linux's driver, which WSL2 does not have
        remedy: use AMD's own wheels, or replace torch's libhsa-runtime64.so with that of ROCm for WSL
      - {<<: *no_access, when: outside-render-group}
      - code: hip-sees-no-card
        cause: amdgpu does not offer the card to this user, or a *_VISIBLE_DEVICES variable hides it
        remedy: run `rocminfo` as that user, check those variables, and read amdgpu's lines in `journalctl -k`
    source: ROCm/hip#3710
    <<: *reported

  - signs: ["Windows fatal exception: access violation"]
    show: [cards]
    causes:
      - when: amd-only
        code: hip-start-crash
        cause: native code crashed; if the trace ends in is_available(), HIP faulted as it started on this card
        remedy: update AMD's driver, and take a torch with kernels for the card; `labrig verify` tries it in its own process
      - code: native-crash
        cause: native code crashed beyond Python's reach
        remedy: reinstall the library in the trace's first frame for this torch, and run `labrig verify`
    source: Comfy-Org/ComfyUI#14931
    <<: *reported
    unconfirmed: the reports give no cure; if the remedy is wrong, only the advice is wrong, and no deploy acts on it

  # Shared machines.
  - signs: ["MIOpen*Cannot open database file", "Cannot open database file*miopen", miopenStatusInternalError]
    causes:
      - when: windows
        code: non-ascii-profile
        cause: MIOpen cannot open its database, which happens where the profile's path is not ASCII
        remedy: >-
          labrig's Python moves its caches and TEMP to an ASCII folder, so unset any MIOPEN_CUSTOM_CACHE_DIR,
          MIOPEN_USER_DB_PATH or TEMP of the user's own that is not ASCII; for any other program, or a generation
          whose Python does not move them, point those three at folders of the user's own with ASCII paths
      - code: miopen-cache
        cause: MIOpen cannot use its cache, as in a home folder that is full, read-only or shared
        remedy: point MIOPEN_CUSTOM_CACHE_DIR and MIOPEN_USER_DB_PATH at a local folder of the user's own
    source: ROCm/rocm-libraries#11903
    <<: *reported
    unconfirmed: the report traces the cause in MIOpen's source, but nobody has confirmed the remedy; if it is wrong, such
      a user needs a profile with an ASCII path

  - signs: [DLL load failed while importing libtriton]
    causes:
      - code: old-cxx-runtime
        cause: an old Visual C++ runtime is loaded, often a stale msvcp140.dll beside the base python.exe
        remedy: install the current Visual C++ redistributable, and replace such copies, or use labrig's own Python
    source: woct0rdho/triton-windows#27
    <<: *reported

  - signs: ["cannot stat shared object: Stale file handle", "Stale file handle*triton", "triton*Stale file handle",
            "Stale file handle*torchinductor"]
    causes:
      - code: cache-on-nfs
        cause: several hosts race in one JIT cache, in a home folder on NFS
        remedy: >-
          labrig's Python keeps them in /var/tmp/labrig-cache-UID, so unset TRITON_HOME, TRITON_CACHE_DIR and
          TORCHINDUCTOR_CACHE_DIR, and see that the folder is the user's own; for any other Python, or a generation
          whose Python does not set them, point the last two at a local folder of the user's own
    source: PrimeIntellect-ai/prime-rl#2305
    <<: *reported

  # Disks, package managers and networks.
  - signs: [No space left on device, Disk quota exceeded, There is not enough space on the disk,
            You don't have enough free space in, "the build needs * MB of disk", "needs about * MB of disk",
            "more space needed on the * filesystem"]
    causes:
      - code: disk-full
        cause: a disk, or a quota, is full
        remedy: run `labrig prune`, free other space, or move install_root
    source: &tools the tools' own messages
    <<: *reported

  - signs: ["E: Could not get lock", "E: Unable to acquire the dpkg frontend lock", "dpkg: error: dpkg * lock"]
    causes:
      - code: package-lock
        cause: another program holds the package manager's lock, most often an unattended upgrade
        remedy: let it finish, and deploy again; do not delete the lock
    source: *tools
    <<: *reported

  - signs: [dpkg was interrupted]
    causes:
      - code: dpkg-interrupted
        cause: an earlier install was cut off, and dpkg will do nothing until it is finished
        remedy: run `dpkg --configure -a` on the host, and deploy again
    source: *tools
    <<: *reported

  - signs: ["Release file for * is not valid yet", certificate is not yet valid, "invalid peer certificate: NotValidYet"]
    causes:
      - code: wrong-clock
        cause: the host's clock is behind
        remedy: set its time, and turn on time synchronisation
    source: *tools
    <<: *reported

  - signs: ["invalid peer certificate: UnknownIssuer", unable to get local issuer certificate,
            "certificate verify failed: self", "SSL certificate problem: self", server certificate verification failed,
            The certificate issuer is unknown, Could not establish trust relationship for the SSL/TLS]
    causes:
      - when: windows
        code: missing-root-certificate
        cause: Windows has not fetched the server's root certificate from Microsoft, or a proxy or a mirror has an
          authority of its own
        remedy: let the PC reach ctldl.windowsupdate.com, and leave automatic root certificate updates on; or add that
          authority to the computer's trusted roots. Keep verification on
      - code: untrusted-certificate
        cause: the server's certificate is from an authority that is not trusted here, as a proxy's or a mirror's can be
        remedy: add that authority to the system's certificates, on the host and on the controller; keep verification on
    source: *tools
    <<: *reported

  - signs: [407 Proxy Authentication Required, Cannot connect to proxy, Unable to connect to proxy,
            Could not resolve proxy, CONNECT tunnel failed, Tunnel connection failed, "tunnel error:"]
    causes:
      - code: proxy
        cause: the proxy cannot be reached, wants a password, or refuses that address
        remedy: check proxy_url and no_proxy in the site, with the password percent-encoded; outside labrig, https_proxy
    source: *tools
    <<: *reported

  - signs: [Temporary failure in name resolution, Could not resolve host, Temporary failure resolving, "dns error",
            Name or service not known, getaddrinfo failed, Network is unreachable, "tcp connect error",
            Failed to establish a new connection]
    echo: true
    causes:
      - code: no-network
        cause: a server cannot be reached, or its name does not resolve
        remedy: check the address, DNS and the proxy; without the internet, set python_index_url and torch_index_url to
          mirrors, or use a wheelhouse with `offline`
    source: *tools
    <<: *reported

  - signs: [was not found in the package registry, was not found in the provided package locations,
            "Because there is no version of", "(from versions: none)", "No matching distribution found for",
            has no wheels with a matching]
    echo: true
    causes:
      - code: not-in-index
        cause: no index or wheelhouse that answered has that package, in that version, for this Python and system
        remedy: check the name and the pin, python_index_url and torch_index_url, or add its wheel to the wheelhouse
    source: *tools
    <<: *reported

  - signs: ["E: Unable to locate package", "E: Package * has no installation candidate", "Error: Unable to find a match",
            "No match for argument:",
            "E: Failed to fetch * 404", "E: The repository * does not have a Release file"]
    echo: true
    causes:
      - code: not-in-repository
        cause: the host's package repositories lack a package, or one of them has moved
        remedy: mend its sources until `apt-get update` or `dnf makecache` runs cleanly, and deploy again
    source: *tools
    <<: *reported

  - signs: ["its SHA-256 is *, not the expected", "its SHA-256 was *, not the expected",
            is not the file that was locked]
    causes:
      - code: wrong-hash
        cause: a download is not the file that was locked; it was replaced, or a proxy answered in its place
        remedy: find out which; only if the new file is right, run `labrig lock --upgrade NAME` for its package or component
    source: &own labrig's own messages
    <<: *reported

  - signs: [CUDA out of memory, HIP out of memory, "cudaMalloc failed: out of memory"]
    show: [cards]
    causes:
      - code: gpu-memory
        cause: the GPU's memory is full, which is no fault of the installation
        remedy: end other jobs on the card, or use a smaller model or batch
    source: *tools
    <<: *reported

  # From a host's facts alone.
  - signs: []
    causes:
      - when: live-torch-lacks-card
        code: card-changed
        cause: the live torch was chosen for another card than the host has now
        remedy: deploy, which plans for the cards that are there
    source: ggml-org/llama.cpp#13271
    <<: *reported
  - {signs: [], causes: [{<<: *other_processor, when: live-build-outruns-processor}], source: *own, <<: *reported}
