# Machines as the probe would see them, and what must be planned. The first cases take their ids and
# versions from public reports, which `seen` names; the lines themselves are written for these tests.
#   used   the targets of the cards in use      says  words in a problem, a step or the driver's reason
#   steps  words in the first step            driver  the driver's action

Intel graphics beside Ampere:
  seen: batocera-linux/batocera.linux#10290
  probe: {pci: "0000:00:02.0 8086:9a70 i915\n0000:01:00.0 10de:24b6 nouveau"}
  used: [sm_86]
  driver: install
  steps: nvidia-driver-580-open

two cards:
  seen: noonghunna/club-3090#594
  probe:
    pci: "0000:05:00.0 10de:2204 nvidia\n0000:0a:00.0 10de:2204 nvidia"
    nvidia-smi: |
      00000000:05:00.0, 0x220410DE, 8.6, 580.95.05, GPU-a, NVIDIA GeForce RTX 3090
      00000000:0A:00.0, 0x220410DE, 8.6, 580.95.05, GPU-b, NVIDIA GeForce RTX 3090
  used: [sm_86, sm_86]
  driver: keep

open modules bound to Pascal, which they cannot drive:
  seen: zzzhouuu/truenas-nvidia-drivers#20
  probe: &useless
    pci: 0000:03:00.0 10de:1bb3 nvidia
    nvidia-module: "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.178.04  Release Build"
    nvidia-smi: No devices were found
    packages: ii  nvidia-dkms-580-open 580.178.04-0ubuntu1
  used: [sm_61]
  driver: install
  says: proprietary

the same, where labrig may not manage the driver:
  probe: *useless
  settings: {driver_manage: "false"}
  status: refused
  says: No devices were found

a GPU without a driver is told how to let labrig install one:
  probe: {pci: "0000:01:00.0 10de:2204"}
  settings: {driver_manage: "false"}
  status: refused
  says: "set driver_manage: true, install NVIDIA's driver yourself"

the same, from outside the package manager:
  probe: {<<: *useless, packages: ""}
  status: refused
  says: does not overwrite it

a BMC's display beside Ada:
  seen: akash-network/provider-configs#53
  probe: {pci: "0000:01:00.0 10de:2684\n0000:c4:00.0 1a03:2000 ast"}
  used: [sm_89]

AMD integrated graphics beside a card:
  seen: ROCm/rocm-systems#11549
  probe:
    pci: "0000:03:00.0 1002:744c amdgpu\n0000:12:00.0 1002:164e amdgpu"
    kfd 0: "simd_count 0\ngfx_target_version 0\ndevice_id 0\nlocation_id 0"
    kfd 1: "simd_count 192\ngfx_target_version 110000\ndevice_id 29772\nlocation_id 768"
    kfd 2: "simd_count 4\ngfx_target_version 100306\ndevice_id 5710\nlocation_id 4608"
  used: [gfx1100]
  env: {ROCR_VISIBLE_DEVICES: "0"}

an APU and its NPU:
  seen: ROCm/amdgpu#209
  probe:
    pci: "0000:c4:00.0 1002:1586 amdgpu\n0000:c5:00.1 1022:17f0 amdxdna"
    kfd 1: "simd_count 80\ngfx_target_version 110501\ndevice_id 5510\nlocation_id 50176"
    kfd 2: "simd_count 0\ngfx_target_version 0\ndevice_id 6128\nlocation_id 50433"
  used: [gfx1151]
  driver: keep

an APU that amdgpu cannot start without its firmware:
  seen: LykosAI/StabilityMatrix#1645
  probe: {pci: "0000:c4:00.0 1002:1586"}
  used: [gfx1151]
  steps: linux-firmware

a Radeon on Rocky 10, whose linux-firmware has nothing for AMD GPUs:
  probe: {os-release: "ID=rocky\nID_LIKE=rhel\nVERSION_ID=10.1", pci: "0000:01:00.0 1002:73bf", packages: "ii  linux-firmware 1"}
  steps: amd-gpu-firmware

NVIDIA under WSL2:
  seen: microsoft/WSL#9821
  probe:
    uname: &wsl "x86_64\n5.15.90.1-microsoft-standard-WSL2"
    pci: fe50:00:00.0 1414:008e dxgkrnl
    nvidia-smi: 00000000:01:00.0, 0x220810DE, 8.6, 528.49, GPU-a, NVIDIA GeForce RTX 3080 Ti
    windows-displays: VEN_10DE&DEV_2208
  used: [sm_86]
  driver: keep
  says: 580 or newer would allow torch 2.14.1+cu130

AMD under WSL2:
  seen: ROCm/legacy-rocm-build#3470
  probe:
    uname: *wsl
    rocminfo: "  Name: AMD Ryzen 9\n  Chip ID: 0(0x0)\n  Name: gfx1100  \n  Chip ID: 29772(0x744c)\n      Name: amdgcn-amd-amdhsa--gfx1100"
  used: [gfx1100]
  driver: none

# Windows hosts, as WSL2 on them would report their adapters.
only integrated graphics, under the basic adapter:
  seen: turkaysoft/glow#41
  probe: {uname: *wsl, windows-displays: VEN_1002&DEV_164E}
  used: []

a hybrid laptop with no driver in Windows:
  seen: VirtualDrivers/Virtual-Display-Driver#12
  probe: {uname: *wsl, windows-displays: "VEN_8086&DEV_3E9B\nVEN_10DE&DEV_1C8C"}
  used: [sm_61]
  status: refused
  says: do not install a driver inside WSL2

a driver too old for any torch:
  seen: nicehash/NiceHashMiner#2067
  probe: {uname: *wsl, nvidia-smi: "00000000:01:00.0, 0x218210DE, [N/A], 442.92, GPU-a, GeForce GTX 1660 Ti"}
  used: [sm_75]
  status: refused
  says: needs driver

the wrong adapter first:
  seen: warpfront/hipfire#620
  probe: {uname: *wsl, windows-displays: "VEN_1002&DEV_164E\nVEN_1002&DEV_744C"}
  used: [gfx1100]

an idle desktop:
  seen: utkuozdemir/nvidia_gpu_exporter
  probe: {uname: *wsl, nvidia-smi: "00000000:01:00.0, 0x1E8110DE, 7.5, 591.86, GPU-a, NVIDIA GeForce RTX 2080 SUPER"}
  used: [sm_75]
  driver: keep

a card that only its driver knows:
  probe: {pci: "0000:01:00.0 10de:ffff nvidia", nvidia-smi: "00000000:01:00.0, 0xFFFF10DE, 12.0, 620.1, GPU-a, [b]New"}
  used: [sm_120]

a card set aside for a virtual machine:
  probe: {pci: "0000:01:00.0 10de:2204 vfio-pci\n0000:02:00.0 1234:1111 bochs"}
  used: []

libraries upgraded under the loaded module:
  probe: &mismatch
    pci: 0000:01:00.0 10de:2204 nvidia
    nvidia-module: "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.95.05  Release Build"
    nvidia-smi: "Failed to initialize NVML: Driver/library version mismatch"
    packages: hi  nvidia-dkms-580-open 580.178.04-0ubuntu1
    module 6.8.0-50-generic nvidia: "changed: 2000\nfilename: /lib/modules/k/updates/dkms/nvidia.ko\nversion: 580.178.04"
  status: deferred
  says: driver 580.178.04 is installed, and 580.95.05 is loaded

the same, where labrig may reboot:
  probe: *mismatch
  settings: {reboot: always}
  steps: Reboot

the same, with a module that is not signed under Secure Boot:
  probe: {<<: *mismatch, secure-boot: "   1"}
  settings: {reboot: always}
  status: deferred
  says: Secure Boot would reject

the same, with the distribution's own signed module:
  probe:
    <<: *mismatch
    secure-boot: "   1"
    module 6.8.0-50-generic nvidia: "changed: 2000\nfilename: /lib/modules/k/kernel/nvidia-580/nvidia.ko\nsig_key: 0A:1B"
  settings: {reboot: always}
  steps: Reboot

the same, with no module for the kernel that boots next:
  probe: {<<: *mismatch, boot: "1000\n6.8.0-50-generic\n6.11.0-1-generic"}
  settings: {reboot: always, driver_manage: "false"}
  status: deferred
  says: 6.11.0-1-generic, has no nvidia module

a driver that a reboot did not bring up is not rebooted again:
  probe: {<<: *mismatch, nvidia-module: "", boot: "3000\n6.8.0-50-generic\n6.8.0-50-generic",
          managed-files: 2000 /etc/modprobe.d/labrig-nouveau.conf}
  settings: {reboot: always}
  status: refused
  says: journalctl -k

an older driver from NVIDIA's own installer is kept:
  probe: &runfile
    pci: 0000:01:00.0 10de:2204 nvidia
    nvidia-smi: 00000000:01:00.0, 0x220410DE, 8.6, 550.120, GPU-a, NVIDIA GeForce RTX 3090
    nvidia-runfile: ""
  driver: keep
  says: driver 550.120 is kept; 580 or newer would allow

and is not overwritten even on request:
  probe: *runfile
  settings: {driver_version: 580, reboot: always}
  status: refused
  says: does not overwrite it

Ubuntu's prebuilt module follows the kernel's flavour:
  probe: {pci: "0000:01:00.0 10de:2204", packages: "ii  linux-image-generic-hwe-24.04 6.11\nii  linux-image-6.8.0-50-generic 1"}
  steps: linux-modules-nvidia-580-open-generic-hwe-24.04

a ROCm too old for llama.cpp:
  probe:
    pci: 0000:01:00.0 1002:73bf amdgpu
    kfd 1: "simd_count 120\ngfx_target_version 100300\ndevice_id 29631\nlocation_id 256"
    rocm /usr: "5.7.31921-0\n/usr/bin/clang++-17"
  settings: {toolkit_path: /usr}
  status: refused
  says: HIP 5.7 from /usr is older than the 6.3

a job that outlived nvidia-smi holds off a reboot:
  probe: &busy {<<: *mismatch, gpu-jobs: "2"}
  settings: {reboot: when-idle}
  status: deferred
  says: a job is running on the GPU

and a replacement:
  probe: *busy
  settings: {driver_version: 580.65.06}
  status: deferred
  says: replaces a driver only when it can reboot

an interrupted install is finished, not replaced:
  probe: {<<: *mismatch, packages: iU  nvidia-dkms-580-server 580.178.04-0ubuntu1}
  steps: Build the driver's module

packages left under NVIDIA's own installer are not built:
  probe: {<<: *runfile, packages: ii  nvidia-kernel-source-535 535.261.03-0ubuntu1}
  steps: Install gcc

the hold covers 32-bit twins, and not an older version's leftovers:
  probe: &working
    pci: 0000:01:00.0 10de:2204 nvidia
    nvidia-module: "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.95.05  Release Build"
    nvidia-smi: 00000000:01:00.0, 0x220410DE, 8.6, 580.95.05, GPU-a, NVIDIA GeForce RTX 3090
    module 6.8.0-50-generic nvidia: "changed: 1\nfilename: /k/updates/dkms/nvidia.ko\nversion: 580.95.05\nsig_key: 0A:1B"
    packages: |
      ii  nvidia-kernel-common-535 535.261.03-0ubuntu1
      hi  nvidia-dkms-580-open 580.95.05-0ubuntu1
      hi  libnvidia-gl-580:amd64 580.95.05-0ubuntu1
      ii  libnvidia-gl-580:i386 580.95.05-0ubuntu1
  steps: Hold 1 driver

a loaded module shows that Secure Boot trusts its key:
  probe: {<<: *working, secure-boot: "1"}
  settings: {driver_version: 595, reboot: always}
  driver: install

a driver in use is not replaced by a module that Secure Boot would reject:
  probe:
    <<: *working
    os-release: "ID=debian\nVERSION_ID=13"
    secure-boot: "1"
    module 6.8.0-50-generic nvidia: "changed: 1\nfilename: /k/kernel/nvidia.ko\nversion: 580.95.05"
  settings: {driver_version: 595, reboot: always}
  driver: keep
  says: enrol a key with mokutil, then deploy again

a virtual machine takes the generic kernel's module:
  probe: {pci: "0000:01:00.0 10de:2204", packages: "ii  linux-image-virtual 6.8\nii  linux-image-extra-virtual 6.8"}
  steps: linux-modules-nvidia-580-open-generic

AMD's module does not hide a signed one that works:
  probe:
    pci: 0000:01:00.0 1002:73bf amdgpu
    kfd 1: "simd_count 120\ngfx_target_version 100300\ndevice_id 29631\nlocation_id 256"
    secure-boot: "1"
  settings: {amdgpu_dkms: "true"}
  driver: keep
  says: enrol a key with mokutil first

a key that waits for enrolment is not imported again:
  probe: &waiting
    <<: *mismatch
    secure-boot: "1"
    module 6.8.0-50-generic nvidia: "changed: 2000\nfilename: /k/updates/dkms/nvidia.ko\nsig_key: 0A:1B:2C:3D"
    waiting-keys: "new-key  Serial Number:\nnew-key  0a:1b:2c:3d"
  settings: {reboot: always}
  status: deferred
  says: has been imported, and its enrolment waits for the next boot

another key that waits does not count:
  probe: {<<: *waiting, waiting-keys: "new-key  99:88:77:66"}
  status: deferred
  says: mokutil --import

a reboot with nobody at the console would drop anyone's request:
  probe: {<<: *mismatch, waiting-keys: ""}
  settings: {reboot: always}
  status: deferred
  says: Enroll MOK

no reboot into another system:
  probe: {<<: *mismatch, other-system: " Windows Boot Manager"}
  settings: {reboot: always}
  status: deferred
  says: starts `Windows Boot Manager` next

a driver that did not come up is refused with the kernel's reason:
  probe: {<<: *mismatch, nvidia-module: "", boot: "3000\n6.8.0-50-generic\n6.8.0-50-generic",
          managed-files: 2000 /etc/modprobe.d/labrig-nouveau.conf,
          kernel-log: " amdgpu: Fatal error during GPU init\n NVRM: No NVIDIA GPU found."}
  status: refused
  says: "the kernel log says: NVRM: No NVIDIA GPU found."

and so is AMD's:
  probe: {pci: "0000:01:00.0 1002:73bf", packages: "ii  linux-firmware 1", kernel-log: "amdgpu: Fatal error during GPU init"}
  status: refused
  says: "the kernel log says: amdgpu: Fatal error"
