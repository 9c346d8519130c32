# Real failures, numbered as reported, then labrig's own. The logs are written for these tests, around the messages
# that the reports quote. Each check has:
#   machine, or probe  the facts: a described machine, or the sections in which a probe differs from a plain one
#   log                in place of the case's own; null examines the host alone
#   finds              each cause's code, in order, and how certain it is
#   says               words in the evidence
#   plans              values in the machine's `labrig plan --json`, by path; a text need only be part of the value
# `prevented` names the tests elsewhere that show labrig keeping it from happening.

1 C++ ABI:
  log: |
    >>> import flash_attn
    ImportError: /srv/v/lib/python3.12/site-packages/flash_attn_2_cuda.cpython-312-x86_64-linux-gnu.so: undefined symbol: _ZN3c105ErrorC2ENS_14SourceLocationESs
  checks: [{finds: {built-for-another-torch: likely, library-shadowed: possible, cpu-torch: possible}}]
  prevented: [unit/plans/test_attention_plans.py::test_a_change_rebuilds_exactly_the_affected_components]

2 CPU torch wins:
  log: "AssertionError: Torch not compiled with CUDA enabled"
  checks:
    - finds: {cpu-torch: likely, cpu-torch-on-windows: possible, no-gpu: possible}
    - {machine: &windows {os: windows, pci: [&rtx3090 "10de:2204"], driver: "591.86"},
       finds: {cpu-torch-on-windows: decided}, says: RTX 3090}
    - {machine: &ampere {pci: [*rtx3090], driver: &driver "580.95.05"}, finds: {cpu-torch: likely},
       plans: {components/torch/variant: cu130}}
    - {machine: {}, finds: {no-gpu: likely, cpu-torch: possible}}
  prevented: [hosts/components/test_proofs.py::test_a_gpu_proof_fails_when_only_the_cpu_is_available]

3 CUDA torch displaces ROCm torch:
  log: |
    Collecting torch (from kornia->-r requirements.txt (line 9))
    Collecting nvidia-cublas-cu12==12.8.4.1 (from torch)
  checks:
    - {machine: &rdna2 {pci: ["1002:73bf"]}, finds: {cuda-torch-on-amd: decided}}
    - {machine: *ampere, finds: {}}
    - finds: {}
    - {machine: *rdna2, log: "RuntimeError: Found no NVIDIA driver on your system.", finds: {cuda-torch-on-amd: decided}}
  prevented: [hosts/deploys/test_sources.py::test_python_packages_cannot_change_a_version_that_a_component_pins]

4 Blackwell, old wheel:
  log: &no_image |
    cuda available: True
    RuntimeError: CUDA error: no kernel image is available for execution on the device
  checks:
    - finds: {card-too-new: possible, card-too-old: possible, extension-lacks-target: possible}
    - {machine: &blackwell {pci: [&rtx5090 "10de:2b85", *rtx5090], driver: 570.124.06}, finds: {card-too-new: decided},
       says: stop at sm_90, plans: {components/torch/variant: cu128}}
    - {machine: *ampere, finds: {extension-lacks-target: likely}}
    - machine: *blackwell
      log: "torch 2.9.1+cu128\nCUDA error: no kernel image is available for execution on the device"
      finds: {extension-lacks-target: likely}
    - log: |
        NVIDIA GeForce RTX 5090 with CUDA capability sm_120 is not compatible with the current PyTorch installation.
        The current PyTorch install supports CUDA capabilities sm_50 sm_60 sm_70 sm_75 sm_80 sm_86 sm_90.
      finds: {card-too-new: decided}

5 Pascal, new wheel:
  log: *no_image
  checks:
    - {machine: &pascal {pci: [&gtx1050 "10de:1c81"], driver: 550.163.01}, finds: {card-too-old: decided},
       says: start at sm_70, plans: {components/torch/variant: cu126}}
    - machine: *pascal
      log: "torch==2.8.0+cu128\nCUDA error: no kernel image is available for execution on the device"
      finds: {card-too-old: decided}
      says: torch 2.8.0+cu128
    - machine: *pascal
      log: "torch==2.4.1+cu121\nCUDA error: no kernel image is available for execution on the device"
      finds: {extension-lacks-target: likely}

6 Hopper kernel on Blackwell:
  log: 'CUDA error (D:/a/xformers/third_party/flash-attention/hopper\flash_fwd_launch_template.h:188): invalid argument'
  checks:
    - finds: {fa3-on-blackwell: possible, attention-launch: possible}
    - {machine: &windows_blackwell {<<: *windows, pci: [*rtx5090]}, finds: {fa3-on-blackwell: decided}}
    - {machine: *ampere, finds: {attention-launch: likely}}
    - {machine: {<<: *blackwell, vars: {torch_version: 2.8.0}}, finds: {fa3-on-blackwell: decided},
       plans: {components/xformers/patches: no FA3 on Blackwell}}

7 Silent wrong output:
  log: "large values: the relative error is inf, which is above the limit of 0.08"
  checks:
    - finds: {fp16-overflow: likely, fp16-vae: possible}
    - {log: "nodes.py:1590: RuntimeWarning: invalid value encountered in cast", finds: {fp16-overflow: likely,
                fp16-vae: possible}}
  prevented: [hosts/components/test_proofs.py::test_a_faulty_kernel_fails_the_proof]

8 bitsandbytes library name:
  log: "RuntimeError: Configured ROCm binary not found at /v/site-packages/bitsandbytes/libbitsandbytes_rocm84.so"
  checks:
    - {machine: {pci: ["1002:74a1"]}, finds: {bitsandbytes-library: likely, bitsandbytes-too-old: possible,
                cuda-library-missing: possible}}
  prevented: [upstream/test_gpu_code.py::test_gpu_targets_are_read_from_the_bitsandbytes_libraries]

9 Out of memory:
  log: |
    FAILED: build/temp/flash_bwd_hdim128_bf16_sm80.o
    c++: fatal error: Killed signal terminated program cc1plus
  checks:
    - {machine: {<<: *ampere, cpus: 96, ram_gb: 32, vars: {stack: [flash-attn], build_policy: source}},
       finds: {out-of-memory: likely}, says: 32 GB of memory for 96 CPUs,
       plans: {components/flash-attn/env/MAX_JOBS: "3", components/flash-attn/env/NVCC_THREADS: "1"}}
  prevented: [hosts/deploys/test_build_limits.py::test_a_compile_that_runs_out_of_memory_resumes_with_fewer_jobs]

10 Build isolation:
  log: |
    Getting requirements to build wheel ... error
        File "<string>", line 21, in <module>
      ModuleNotFoundError: No module named 'torch'
  checks:
    - finds: {build-isolation: decided}
    - {log: "ModuleNotFoundError: No module named 'torch'", finds: {build-isolation: possible, no-torch-here: possible}}
    - {log: "ModuleNotFoundError: No module named 'torchsde'",
       finds: {package-missing: likely, wrong-python: possible, library-versions: possible,
               comfyui-requirements: possible}}
  prevented: [hosts/deploys/test_wheels_and_patches.py::test_a_change_rebuilds_only_the_components_that_depend_on_the_change]

11 Wrong nvcc:
  log: |
    RuntimeError:
    The detected CUDA version (12.0) mismatches the version that was used to compile
    PyTorch (11.8). Please make sure to use the same CUDA versions.
  checks:
    - finds: {wrong-nvcc-first: possible, toolkit-is-not-torchs: possible}
    - {probe: {cuda /usr: release 12.0, cuda /usr/local/cuda-11.8: release 11.8}, finds: {wrong-nvcc-first: decided},
       says: CUDA 11.8 is in /usr/local/cuda-11.8}
    - {probe: {cuda /usr: release 12.0}, finds: {toolkit-is-not-torchs: likely}}
  prevented: [unit/plans/test_attention_plans.py::test_all_compiles_share_one_cuda_toolkit]

12 GPU swapped:
  log: "nvcc fatal   : Unsupported gpu architecture 'compute_120'"
  checks:
    - {machine: *windows_blackwell, finds: {wrong-nvcc-first: possible, toolkit-too-old: possible}}
    - probe: &swapped
        pci: 0000:01:00.0 10de:2b85 nvidia
        nvidia-smi: 00000000:01:00.0, 0x2B8510DE, 12.0, 580.95.05, GPU-a, NVIDIA GeForce RTX 5090
        cuda /usr: release 12.4
      windows: true
      finds: {toolkit-too-old: likely}
      says: CUDA 12.4
    - {probe: {<<: *swapped, cuda /opt/cuda: release 12.9}, finds: {wrong-nvcc-first: decided}, says: /opt/cuda}
    - {log: "nvcc fatal   : Unsupported gpu architecture 'compute_61'", probe: {cuda /usr: release 13.0},
       finds: {toolkit-too-new: likely}}
    - log: null
      probe:
        <<: *swapped
        root /opt/labrig: writable
        live default/python: default/python-1
        record default/python: '{"format": 1, "key": "k", "files": {}, "parts": {"torch":
          {"version": "2.14.1", "variant": "cu126", "pin": {}, "asked": {}, "proof": null}}}'
      finds: {card-changed: decided}
      says: 2.14.1+cu126, has no kernels for NVIDIA GeForce RTX 5090

13 MSVC too new:
  log: 'C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v12.1\include\crt/host_config.h(153): fatal error C1189: #error:  -- unsupported Microsoft Visual Studio version! Only the versions between 2017 and 2022 (inclusive) are supported!'
  checks: [{probe: {cuda C:\CUDA: release 12.1}, windows: true, finds: {msvc-too-new: likely}, says: CUDA 12.1}]

14 No VS integration:
  log: |
    CMake Error at CMakeDetermineCompilerId.cmake:614 (message):
      No CUDA toolset found.
  checks:
    - finds: {no-toolkit: possible, no-vs-integration: possible}
    - {probe: {cuda C:\CUDA: release 12.5}, windows: true, finds: {no-vs-integration: likely}, says: CUDA 12.5}
    - {probe: {}, windows: true, finds: {no-toolkit: decided}}

15 Long paths:
  log: "ninja: error: Stat(C:/Users/a/AppData/Local/Temp/pip-install-x/a.obj): Filename longer than 260 characters"
  checks:
    - {machine: *windows, finds: {long-path: likely}}
    - {log: "error: unable to create file third_party/a.hpp: Filename too long", finds: {long-path: likely}}

16 Code page:
  log: &undecodable "UnicodeDecodeError: 'utf-8' codec can't decode byte 0xd3 in position 0: invalid continuation byte"
  checks:
    - {machine: *windows, finds: {code-page: decided}}
    - {machine: *ampere, finds: {not-utf-8: likely}}
    - log: |
        File "C:\Users\a\v\Lib\site-packages\torch\_inductor\cpp_builder.py", line 148, in _is_msvc_cl
        UnicodeDecodeError: 'utf-8' codec can't decode byte 0xd3 in position 0: invalid continuation byte
      finds: {code-page: decided}

17 Python headers:
  log: "/tmp/tmpa/main.c:5:10: fatal error: Python.h: No such file or directory"
  checks:
    - {probe: {python /usr/bin/python3.12: "3.12.3\nFalse"}, finds: {no-python-headers: likely},
       says: /usr/bin/python3.12 has no Python.h}
    - {machine: *windows_blackwell, log: "main.c:5: error: include file 'Python.h' not found",
       finds: {embedded-python: decided}}

18 HIP lacks C++ headers:
  log: "__clang_hip_runtime_wrapper.h:50:10: fatal error: \u2018cmath\u2019 file not found"
  checks: [{machine: *rdna2, finds: {no-cxx-headers: likely}}]

19 Shared binary, different CPU:
  log: "start.sh: line 4:   311 Illegal instruction     (core dumped) llama-server -m a.gguf"
  checks:
    - {probe: {}, finds: {built-for-another-cpu: likely, processor-hidden: possible}, says: lacks avx512f,
       plans: {components/llama.cpp/options/GGML_NATIVE: "OFF"}}
    - {log: "$ llama-cli\nIllegal instruction\n$ echo $?\n132", finds: {built-for-another-cpu: likely,
                processor-hidden: possible}}
    - {log: "it was built for avx512f, which this CPU lacks", finds: {built-for-another-cpu: likely,
                processor-hidden: possible}}
    - {log: "labrig: this build needs avx512f, which this processor lacks", finds: {built-for-another-cpu: likely,
                processor-hidden: possible}}
    - {log: "RuntimeError: CUDA error: an illegal instruction was encountered", machine: *ampere,
       finds: {kernel-bug: likely, wrong-current-device: possible, unstable-gpu: possible}}
    - log: null
      probe:
        root /opt/labrig: writable
        live default/llama.cpp: default/llama.cpp-1
        record default/llama.cpp: '{"format": 1, "key": "k", "files": {"bin/llama-cli": "l"}, "cpu_flags": ["avx512f"]}'
      finds: {built-for-another-cpu: decided}
  prevented: [hosts/deploys/test_generations.py::test_a_program_refuses_to_start_on_a_cpu_that_lacks_a_required_instruction_set]

20 Unattended upgrade:
  log: &nvml "Failed to initialize NVML: Driver/library version mismatch"
  checks:
    - finds: {driver-mismatch: likely, container-driver-libraries: possible, two-drivers: possible}
    - log: null
      probe:
        pci: 0000:01:00.0 10de:2204 nvidia
        nvidia-module: "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.95.05  Release Build"
        nvidia-smi: *nvml
        packages: hi  nvidia-dkms-580-open 580.178.04-0ubuntu1
        module 6.8.0-50-generic nvidia: "changed: 2000\nfilename: /k/updates/dkms/nvidia.ko\nversion: 580.178.04"
      finds: {driver-mismatch: likely}
      says: 580.95.05 is loaded, and 580.178.04 is on disk
      plans: {problems: reboot-pending}
  prevented: [hosts/drivers/test_nvidia_under_apt.py::test_an_nvidia_driver_is_installed_held_rebuilt_and_upgraded_under_apt]

21 Wrong module flavour:
  log: |
    NVRM: The NVIDIA GPU 0000:01:00.0 (PCI ID: 10de:1c8d) installed in this system is not supported by open
    NVRM: nvidia.ko because it does not include the required GPU
    NVRM: System Processor (GSP).
  checks:
    - {machine: {pci: [*gtx1050]}, finds: {open-modules: likely}, plans: {driver/modules: proprietary}}
    - {machine: {pci: [*gtx1050, *rtx5090]}, finds: {open-modules: likely}, plans: {status: refused}}
    - log: null
      probe:
        pci: 0000:01:00.0 10de:1c81 nvidia
        nvidia-module: "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.95.05  Release Build"
        nvidia-smi: No devices were found
      finds: {open-modules: decided}
    - log: null
      probe:
        pci: 0000:01:00.0 10de:2b85 nvidia
        nvidia-module: "NVRM version: NVIDIA UNIX x86_64 Kernel Module  580.95.05  Tue Sep 23"
        nvidia-smi: No devices were found
      finds: {proprietary-modules: decided}
    - {log: "NVRM: installed in this system requires use of the NVIDIA open kernel modules.",
       finds: {proprietary-modules: likely}}

22 Branch drops the card:
  log: |
    NVRM: The NVIDIA GeForce GTX 1050 GPU installed in this system is
    NVRM:  supported through the NVIDIA 580.xx Legacy drivers. Please
  checks:
    - {machine: {pci: [*gtx1050]}, finds: {branch-dropped-card: likely}, plans: {driver/version: "580"}}
    - log: &silent NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.
      machine: {pci: [*gtx1050], driver: 595.58.03}
      finds: {branch-dropped-card: decided}
      says: 580 is the last branch
    - {log: *silent, machine: {<<: *windows_blackwell, secure_boot: true}, finds: {driver-not-loaded: likely}}
    - {log: *silent, machine: {<<: *windows_blackwell, driver: "560.94"}, finds: {driver-before-card: decided}}

23 Secure Boot:
  log: "modprobe: ERROR: could not insert 'nvidia': Key was rejected by service"
  checks:
    - {machine: {os: debian-13, pci: [*rtx3090], secure_boot: true}, finds: {module-key-rejected: likely},
       says: Secure Boot is on, plans: {problems: secure-boot}}
    - log: null
      probe: &unloaded
        pci: 0000:01:00.0 10de:2204
        nvidia-smi: *silent
        secure-boot: "1"
        module 6.8.0-50-generic nvidia: "changed: 1\nfilename: /k/updates/dkms/nvidia.ko\nversion: 580.95.05\nsig_key: 0A:1B"
      finds: {module-key-rejected: decided}
      says: a key that is not enrolled
    - {log: null, probe: {<<: *unloaded, secure-boot: "0"}, finds: {driver-not-loaded: likely}}
  prevented: [hosts/drivers/test_nvidia_under_apt.py::test_there_is_no_reboot_into_a_module_that_secure_boot_would_reject]

24 Kernel outruns DKMS:
  log: "Error! Bad return status for module build on kernel: 6.14.0-24-generic (x86_64)"
  checks:
    - {machine: *rdna2, finds: {module-does-not-compile: likely, kernel-compiler: possible,
                no-kernel-headers: possible}, plans: {driver/why: the kernel's amdgpu}}
    - {log: null, probe: {pci: "0000:01:00.0 10de:2204", nvidia-smi: *silent}, finds: {no-nvidia-module: decided}}
  prevented: [hosts/drivers/test_debians_nvidia_driver.py::test_a_module_that_does_not_compile_ends_in_a_diagnosis_and_no_reboot]

25 No code object:
  log: '"hipErrorNoBinaryForGpu: Unable to find code object for all current devices!"'
  checks:
    - {machine: {pci: [&rx6600 "1002:73ff"]}, finds: {no-code-object: likely, hip-target-mismatch: possible},
       says: can run kernels for gfx1030, plans: {components/torch/why: build for gfx1032}}
    - {machine: {pci: ["1002:66af"]}, finds: {rocm-dropped-card: decided}}
  prevented: [unit/plans/test_planner.py::test_a_gfx_override_is_used_only_where_no_native_build_exists]

26 iGPU first:
  log: "RuntimeError: HIP error: invalid device function"
  checks:
    - finds: {no-code-object: likely, integrated-gpu-first: possible, hip-target-mismatch: possible,
              rocm-dropped-card: possible}
    - {machine: {pci: ["1002:15d8", *rx6600]}, finds: {integrated-gpu-first: decided}, says: which is device 1,
       plans: {env/ROCR_VISIBLE_DEVICES: "1"}}

27 /dev/kfd:
  log: "Unable to open /dev/kfd read-write: Permission denied"
  checks:
    - probe:
        pci: 0000:01:00.0 1002:73bf amdgpu
        kfd 1: "simd_count 120\ngfx_target_version 100300\ndevice_id 29631\nlocation_id 256"
        local-users: "ann\nbo"
        render-group: render:x:993:bo
      finds: {kfd-permission: likely, container-groups: possible}
      says: the render group lacks ann
      plans: {steps: Add ann to the render group}

28 WSL2 runtime:
  log: "RuntimeError: HIP error: hipErrorNoDevice"
  checks:
    - {machine: {<<: *rdna2, os: wsl-ubuntu-24.04}, finds: {wsl-runtime: decided}, plans: {driver/action: none}}
    - {probe: {}, finds: {hip-sees-no-card: likely, rocm-build-mismatch: possible,
                container-without-kfd: possible}}

29 Probe itself crashes:
  log: |
    Windows fatal exception: access violation

    Stack (most recent call first):
      File "D:\ComfyUI\venv\Lib\site-packages\torch\cuda\__init__.py", line 182 in is_available
  checks:
    - {machine: &windows_amd {<<: *rdna2, os: windows}, says: gfx1030,
       finds: {hip-start-crash: likely, native-crash: possible, paging-file: possible,
               import-order: possible, old-cxx-runtime: possible}}
    - {machine: *windows, finds: {native-crash: likely, paging-file: possible, import-order: possible,
                old-cxx-runtime: possible}}
  prevented: [hosts/deploys/test_generations.py::test_a_generation_whose_proof_fails_never_goes_live]

30 Non-ASCII profile:
  log: |
    MIOpen Error: sqlite_db.cpp:227: Cannot open database file:C:\Users\Zoë\.miopen\cache\gfx1200_16.ukdb
    RuntimeError: miopenStatusInternalError
  checks:
    - finds: {non-ascii-profile: decided}
    - {machine: *windows_amd, log: "RuntimeError: miopenStatusInternalError", finds: {non-ascii-profile: decided}}
    - {machine: *rdna2, log: "RuntimeError: miopenStatusInternalError", finds: {miopen-cache: likely}}

31 Old C++ runtime:
  log: "ImportError: DLL load failed while importing libtriton: Eine DLL-Initialisierungsroutine ist fehlgeschlagen."
  checks: [{machine: *windows, finds: {old-cxx-runtime: likely, triton-version: possible}}]

32 NFS home:
  log: "ImportError: /home/a/.triton/cache/K3/cuda_utils.so: cannot stat shared object: Stale file handle"
  checks: [{finds: {cache-on-nfs: likely}}]

disks and package managers:
  checks:
    - {log: "OSError: [Errno 28] No space left on device", finds: {disk-full: likely,
                temporary-folder-full: possible}}
    - {log: "the build needs 9000 MB of disk, and /opt/labrig has 12 MB free", finds: {disk-full: likely,
                temporary-folder-full: possible}}
    - {log: "E: Could not get lock /var/lib/dpkg/lock-frontend. It is held by process 812", finds: {package-lock: likely}}
    - {log: "E: dpkg was interrupted, you must manually run 'dpkg --configure -a'", finds: {dpkg-interrupted: likely}}
    - {log: "E: Unable to locate package nvidia-open", finds: {not-in-repository: likely}}

networks, where the first error explains those after it:
  checks:
    - log: |
        Could not fetch URL https://mirror.example/simple/torch/: certificate verify failed: unable to get local issuer certificate
        ERROR: No matching distribution found for torch
      finds: &any_certificate {missing-root-certificate: possible, untrusted-certificate: possible}
    - {log: "  Caused by: invalid peer certificate: UnknownIssuer", finds: *any_certificate}
    - {machine: *windows, log: "the download failed: certificate verify failed: unable to get local issuer certificate",
       finds: {missing-root-certificate: decided}}
    - {log: "E: Release file for http://mirror.example/InRelease is not valid yet", finds: {wrong-clock: likely}}
    - log: "ProxyError('Cannot connect to proxy.', NewConnectionError('Failed to establish a new connection'))"
      finds: {proxy: likely}
    - {log: "== looking for torch in a mirror\nCaused by: dns error\n== torch could not be installed", finds: {no-network: likely,
                proxy-not-set: possible}}
    - {log: "curl: (6) Could not resolve host: mirror.example", finds: {no-network: likely,
                proxy-not-set: possible}}
    - {log: "Because there is no version of torch==2.14.1+cu130 and you require it", finds: {not-in-index: likely,
                no-wheel-for-python: possible, no-network: possible}}
    - {log: "a.tar.gz: its SHA-256 is 12ab, not the expected 34cd", finds: {wrong-hash: likely}}
    - {log: "numpy==2.5.5 from the wheelhouse is not the file that was locked", finds: {wrong-hash: likely}}

drivers, compilers and memory:
  checks:
    - {log: "RuntimeError: The NVIDIA driver on your system is too old (found version 12040).", machine: *pascal,
       finds: {driver-too-old: likely, container-driver-libraries: possible}, says: 550.163.01}
    - {log: "#error -- unsupported GNU version! gcc versions later than 13 are not supported!", finds: {gcc-too-new: likely}}
    - {log: "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB",
       finds: {gpu-memory: likely, fragmented-memory: possible, attention-memory: possible,
               model-too-large-for-gpu: possible}}

the kernel log:
  checks:
    - {probe: {<<: &unserved {pci: "0000:01:00.0 10de:2204"}, kernel-log: "NVRM: obtained ownership of the NVIDIA device(s)."},
       finds: {card-taken: likely}}
    - {probe: {<<: *unserved, kernel-log: "NVRM: This PCI I/O region assigned to your NVIDIA device is invalid:"},
       finds: {no-address-space: likely}}
    - {probe: {<<: *unserved, kernel-log: "NVRM: fallen off the bus and is not responding to commands."},
       finds: {card-off-the-bus: likely}}
    - {probe: {<<: *unserved, kernel-log: "nvidia: disagrees about version of symbol module_layout"},
       finds: {module-for-another-kernel: likely}}
    - {probe: {pci: "0000:01:00.0 1002:73bf", kernel-log: "amdgpu: Direct firmware load for amdgpu/a.bin failed with error -2"},
       finds: {no-amd-firmware: likely}}
    - {probe: {<<: *unserved, kernel-log: "NVRM: GPU 0000:01:00.0: RmInitAdapter failed! (0x22:0x56:884)"},
       finds: {adapter-init-failed: likely, no-address-space: possible}}
    - {probe: {<<: *unserved, kernel-log: "NVRM: the card is too cold"}, finds: {kernel-log: likely}, says: too cold}
    - probe: {<<: *unserved, kernel-log: Loading of module with unavailable key is rejected, secure-boot: "1", waiting-keys: "",
              module 6.8.0-50-generic nvidia: "changed: 1\nfilename: /k/updates/dkms/nvidia.ko\nsig_key: 0A:1B"}
      finds: {enrolment-waits: decided}
    # An old complaint is of no concern once the card works.
    - probe: {<<: *unserved, kernel-log: "NVRM: obtained ownership of the NVIDIA device(s).",
              nvidia-smi: "00000000:01:00.0, 0x220410DE, 8.6, 580.95.05, GPU-a, RTX 3090"}
      finds: {}

error 802:
  log: "UserWarning: CUDA initialization: Unexpected error from cudaGetDeviceCount(). Error 802: system not yet initialized"
  checks:
    - {machine: {pci: ["10de:2330", "10de:22a3"], driver: "580.95.05"}, finds: {no-fabric-manager: decided}}
    - {machine: {pci: ["10de:2330"], driver: "580.95.05"}, finds: {fabric-not-ready: likely}}

how the host is set up:
  checks:
    - log: &slice "RuntimeError: device >= 0 && device < num_gpus INTERNAL ASSERT FAILED"
      probe: &a100
        pci: 0000:01:00.0 10de:20b2 nvidia
        nvidia-smi: 00000000:01:00.0, 0x20B210DE, 8.0, 580.95.05, GPU-a, NVIDIA A100
        diagnostics: "shm=16000\ncontainer=none\nuvm=yes"
        nvidia-modes: "    MIG Mode\n        Current      : Disabled\n    Compute Mode     : Default"
      finds: {visible-devices-late: likely, torch-bug: possible}
    - {log: *slice, probe: {<<: *a100, nvidia-modes: "    MIG Mode\n        Current      : Enabled"},
       finds: {mig-slice: likely, visible-devices-late: possible, torch-bug: possible}, says: MIG mode}
    - {log: *slice, machine: *ampere, finds: {visible-devices-late: likely, torch-bug: possible}}
    - log: "CUDA error: operation not supported"
      probe: {<<: *a100, nvidia-modes: "        Virtualization Mode     : VGPU"}
      finds: {vgpu-limit: likely, async-allocator: possible, no-cuda-ipc: possible}
    - log: "CUDA error: CUDA-capable device(s) is/are busy or unavailable"
      probe: {<<: *a100, nvidia-modes: "    Compute Mode     : Exclusive_Process"}
      finds: {exclusive-gpu: likely, driver-was-reset: possible}
      says: Exclusive_Process
    - log: &system_error "RuntimeError: NCCL Error 2: unhandled system error"
      probe: {<<: *a100, iommu: DMA-FQ}
      finds: {peer-to-peer: likely, shared-memory: possible, nccl-interface: possible, nccl-settings: possible,
              locked-memory: possible}
    - log: *system_error
      probe: {<<: *a100, iommu: identity, diagnostics: "shm=64\ncontainer=docker"}
      finds: {shared-memory: likely, nccl-interface: possible, peer-to-peer: possible, nccl-settings: possible,
              locked-memory: possible}
      says: /dev/shm has 64 MB
    - {log: *nvml, probe: *a100, finds: {container-driver-libraries: possible, two-drivers: possible}}
    - log: "Memory access fault by GPU node-1 (Agent handle: 0x55d0) on address 0x7f00."
      probe: {pci: "0000:01:00.0 1002:1586 amdgpu", diagnostics: "", mes-firmware: "0x00000083"}
      finds: {amd-firmware-bug: likely, hip-target-mismatch: possible, kernel-bug: possible}
      says: MES firmware is 0x00000083
    - log: &cpu_only "a\nb\nc\nd\ne\nlevel=INFO source=types.go:60 msg=\"inference compute\" id=cpu library=cpu"
      machine: *ampere
      finds: {ollama-without-gpu: likely, driver-too-old: possible, container-without-gpu: possible}
    - {log: *cpu_only, machine: {}, finds: {}}

the kernel log of a host whose driver works:
  checks:
    - probe: &killed
        <<: *a100
        activity: |
          |log-read
          |log 60 1 Out of memory: Killed process 812 (python) total-vm:90000kB
          |log 70 1 NVRM: Xid (PCI:0000:01:00): 31, pid=812, name=python, MMU Fault
      finds: {}
    - {probe: {<<: *a100, activity: "|log-read\n|log 60 1 NVRM: GPU 0000:01:00.0: RmInitAdapter failed!"}, finds: {}}
    - probe: {<<: *a100, activity: "|log-read\n|log 60 1 NVRM: Xid (PCI:0000:01:00): 119, pid=812, Timeout"}
      finds: {gsp-hang: likely, unstable-gpu: possible}
    - log: "Error: llama runner process has terminated: timed out waiting for llama runner to start"
      probe: *killed
      finds: {host-memory: likely, slow-model-load: likely}
      says: "kernel log: Out of memory: Killed process 812"

an Arm server, whose builds of torch leave out most cards:
  log: "torch 2.9.1+cu126\nCUDA error: no kernel image is available for execution on the device"
  checks:
    - {machine: {pci: ["10de:1eb8"], driver: *driver}, finds: {extension-lacks-target: likely}}
    - {machine: {pci: ["10de:1eb8"], driver: *driver, arch: aarch64}, finds: {card-too-old: decided}, says: start at sm_80}

all went well:
  log: |
    Waiting for cache lock: Could not get lock /var/lib/dpkg/lock-frontend. It is held by process 812 (apt)
    Setting up libstdc++-14-dev:amd64 (14.2.0-19) ...
    Building initial module nvidia/580.95.05 for 6.12.48-amd64
    Signing module /var/lib/dkms/nvidia/580.95.05/build/nvidia.ko
    NVRM: loading NVIDIA UNIX Open Kernel Module for x86_64  580.95.05  Release Build
    Downloading nvidia-cublas (403.5MiB)
     + nvidia-cublas==13.1.0.3
     + torch==2.14.1+cu130
    Getting requirements to build wheel ... done
    -- The CUDA compiler identification is NVIDIA 13.2.78 with host compiler GNU 14.2.0
    -- Looking for Python.h - found
    -- Performing Test HAS_AVX512_1 - Failed
    fatal: not a git repository (or any of the parent directories): .git
    [12/73] nvcc -gencode arch=compute_120,code=sm_120 -c hopper/flash_fwd_launch_template.h -Werror
    [13/73] Building CXX object common/CMakeFiles/common.dir/error.cpp.o
    @@check {"name": "large values", "passed": true, "relative_error": 0.0003, "message": ""}
    ggml_cuda_init: found 1 CUDA devices:
    Available devices: no errors, 0 failed
    == getting the source from upstream's repository
    fatal: unable to access 'https://git.example/a/': Could not resolve host: git.example
    == getting the source from the sdist
    == configuring
    == looking for torch in the vendor's index
    Caused by: dns error
    == looking for torch in the default index
    == installed torch from the default index
    == default/python-1 is live
  checks: [{finds: {}}, {machine: *ampere, finds: {}}, {machine: *windows, finds: {}}, {machine: {}, finds: {}},
           {log: null, machine: *ampere, finds: {}}, {log: null, probe: *swapped, finds: {}}]

a GPU that is hidden from a job in a container, where the driver works:
  log: |
    File "/opt/conda/lib/python3.12/site-packages/torch/cuda/__init__.py", line 1, in _lazy_init
    RuntimeError: No CUDA GPUs are available
  checks:
    - probe: {pci: "0000:01:00.0 10de:2204",
              nvidia-smi: "00000000:01:00.0, 0x220410DE, 8.6, 580.95.05, GPU-a, RTX 3090"}
      finds: {card-not-offered: likely, container-lost-gpu: possible}
