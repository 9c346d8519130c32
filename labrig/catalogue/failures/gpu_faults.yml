# Faults of a GPU or its link, mostly as the kernel log reports them.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: [fallen off the bus, "NVRM: Xid*): 79,", Unable to determine the device handle for GPU, GPU is lost,
            "amdgpu*device lost from bus", Unable to change power state from D3cold to D0]
    causes:
      - code: card-off-the-bus
        cause: the GPU has stopped answering on the PCI bus, because of its power supply, heat, a riser or PCIe power
          saving
        remedy: switch the host off and on again; if the fault returns, check the card's power cables, seating and
          cooling, and boot with pcie_aspm=off
    source: NVIDIA/open-gpu-kernel-modules, kernel-open/nvidia
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: ["NVRM: Xid*): 119,", "NVRM: Xid*): 120,", "Timeout*waiting for RPC*from GPU*GSP",
            GSP RM heartbeat timed out, GSP task exception, "NVRM: Xid*): 62,", "NVRM: Xid*): 110,",
            "NVRM: Xid*): 143,"]
    show: [driver]
    causes:
      - code: gsp-hang
        cause: the GPU's GSP firmware has crashed or stopped answering, most often because of a bug in this driver
          release
        remedy: reboot, and upgrade the driver; on a GPU older than Blackwell, you can also run the proprietary modules
          with NVreg_EnableGpuFirmware=0
      - unstable-gpu
    source: NVIDIA/open-gpu-kernel-modules#1045, NVIDIA/open-gpu-kernel-modules#829
    <<: *january

  - signs: [RmInitAdapter failed, rm_init_adapter failed, Cannot initialize GSP firmware RM, unexpected WPR2 already up,
            Failed to copy vbios to system memory, Failed to allocate NvKmsKapiDevice, failed to wait for GFW]
    show: [cards, driver]
    causes:
      - code: adapter-init-failed
        cause: the driver could not start the GPU, because the GPU's firmware is stuck, or its power, address space or
          passthrough is wrong
        remedy: switch the host off and on. Check the power cables, turn on Above 4G Decoding, and try a later driver or
          the other kind of kernel module (open or proprietary)
      - {code: proprietary-modules, when: proprietary-modules-on-new-card}
      - {code: open-modules, when: open-modules-on-old-card}
      - no-address-space
    source: NVIDIA/open-gpu-kernel-modules#789, NVIDIA/open-gpu-kernel-modules#1230
    <<: *january

  - signs: ["Direct firmware load for nvidia/*gsp*failed", "firmware: failed to load nvidia/*gsp"]
    causes:
      - code: no-gsp-firmware
        cause: the GSP firmware of this driver version is missing from the disk or from the initramfs
        remedy: install the driver's firmware package of the same version, and refresh the initramfs
    source: the messages of Linux's firmware loader
    <<: *january

  - signs: ["NVRM: Xid*): 48,", "NVRM: Xid*): 63,", "NVRM: Xid*): 64,", "NVRM: Xid*): 92,", "NVRM: Xid*): 94,",
            "NVRM: Xid*): 95,", "NVRM: Xid*): 140,", uncorrectable ECC error, cudaErrorECCUncorrectable,
            "NVRM: Xid*): 171,", "NVRM: Xid*): 172,", uncorrected ECC errors since,
            could not replace a faulty row of its memory, the GPU has faulty memory, new uncorrectable hardware error]
    causes:
      - code: ecc-error
        cause: the GPU's memory had an error that ECC could not correct
        remedy: reboot, so that the GPU retires the bad memory; have the card replaced if the errors return
    source: NVIDIA's catalogue of Xid errors
    <<: *january

  - signs: ["NVRM: Xid*): 74,", "NVRM: Xid*): 145,", "NVRM: Xid*): 149,", uncorrectable NVLink error,
            "nvidia-nvswitch*SXid", Invalid access of peer GPU memory over nvlink, "NVRM: Xid*): 136,",
            "NVRM: Xid*): 155,"]
    causes:
      - code: nvlink-error
        cause: an NVLink or NVSwitch reported an error
        remedy: reboot; if the error returns, reseat the bridge, check `nvidia-smi nvlink -e`, and call the vendor
    source: NVIDIA's catalogue of Xid errors
    <<: *january

  - signs: ["NVRM: Xid*): 13,", "NVRM: Xid*): 31,", "NVRM: Xid*): 43,", "NVRM: Xid*): 69,"]
    general: true
    causes:
      - kernel-bug
      - unstable-gpu
    source: NVIDIA's catalogue of Xid errors
    <<: *january

  - signs: ["NVRM: Xid*): 8,", "NVRM: Xid*): 38,", "NVRM: Xid*): 56,", "NVRM: Xid*): 61,", "NVRM: Xid*): 109,",
            GPU is probably locked, Error while waiting for GPU progress, Flip event timeout on head,
            Pageflip timed out, GPU requires reset, "NVRM: Xid*): 46,", "NVRM: Xid*): 156,", "NVRM: Xid*): 158,",
            the GPU needs a reset, "nvidia-smi hangs, or prints nothing"]
    show: [driver]
    causes:
      - code: nvidia-gpu-hang
        cause: the GPU has hung, most often because of a bug in this driver release
        remedy: reboot, and set driver_version to try a later or an earlier driver
      - unstable-gpu
    source: NVIDIA's catalogue of Xid errors
    <<: *january

  - signs: [System Power Management attempted without driver procfs suspend interface, "nv_pmops_*suspend*return* -5",
            failed to allocate vmap() page descriptor table]
    causes:
      - code: nvidia-suspend
        cause: the driver cannot suspend or resume, because its sleep services are off or it has a bug with this kernel
        remedy: enable nvidia-suspend, nvidia-hibernate and nvidia-resume, and upgrade the driver; turn sleep off on a
          shared host
    source: NVIDIA/open-gpu-kernel-modules#830, NVIDIA/open-gpu-kernel-modules#1095
    <<: *january

  - signs: ["RIP: 0010:*[nvidia", "NVRM*Assertion failed", "nvidia-drm*Failed to", "nvidia-modeset: ERROR",
            "NVRM: Xid (PCI"]
    general: true
    echo: true
    show: [driver, kernel]
    causes:
      - code: nvidia-driver-bug
        cause: NVIDIA's kernel module hit a bug of its own, often with a kernel newer than the driver
        remedy: upgrade the driver, or boot an earlier kernel; to report the bug to NVIDIA, collect the details with
          nvidia-bug-report.sh
    source: NVIDIA/open-gpu-kernel-modules#719, NVIDIA/open-gpu-kernel-modules#1117
    <<: *january

  - signs: ["PCIe Bus Error: severity=Uncorrect", "AER: Uncorrect", "AER: Multiple Uncorrect", "NVRM: Xid*): 32,",
            "NVRM: Xid*): 80,", "the PCIe link runs at * under load", the PCIe link had an error]
    causes:
      - code: pcie-errors
        cause: a PCIe link has errors, as with a poor riser or slot, or with power saving
        remedy: reseat the card without a riser, lower the slot's PCIe generation in the firmware, or boot with
          pcie_aspm=off
    source: Linux's PCIe error reporting
    <<: *january

  - signs: ["nvidia*AMD-Vi: Event logged [IO_PAGE_FAULT", "amdgpu*AMD-Vi: Event logged [IO_PAGE_FAULT",
            "DMAR: [DMA *fault addr"]
    show: [iommu]
    causes:
      - code: iommu-fault
        cause: the IOMMU blocked a device's access to memory, which can happen with copies between GPUs
        remedy: boot with iommu=pt, or turn the IOMMU off in the firmware
    source: Linux's IOMMU drivers
    <<: *january

  - signs: ["ring * timeout, signaled seq", "amdgpu*ring * timeout", "amdgpu*GPU reset begin", MES failed to respond,
            MES might be in unrecoverable state, failed to remove hardware queue from MES, HW Exception by GPU node,
            "reason :GPU Hang", "amdgpu*qcm fence wait loop timeout", "amdgpu*Failed to evict",
            "amdgpu*GPU reset(*) failed", GPU Recovery Failed, "ring gfx* timeout", "ring sdma* timeout",
            "ring comp_* timeout", "ring page* timeout"]
    show: [cards, kernel, amd-firmware]
    causes:
      - code: amd-gpu-hang
        cause: a job hung the GPU or outlasted amdgpu's time limit, and the driver reset the GPU
        remedy: use smaller batches, remove HSA_OVERRIDE_GFX_VERSION, and upgrade the kernel and ROCm;
          amdgpu.lockup_timeout raises the limit
      - {code: amd-firmware-bug, likelier: ryzen-ai}
      - rocm-build-mismatch
      - unstable-gpu
    source: ROCm/legacy-rocm-build#5590, ggml-org/llama.cpp#21724
    <<: *january

  - signs: ["amdgpu*Fatal error during GPU init", "amdgpu*probe*failed with error", "amdgpu*hw_init of IP block*failed",
            "amdgpu*early_init of IP block*failed"]
    echo: true
    show: [cards, kernel]
    causes:
      - code: amdgpu-init-failed
        cause: amdgpu could not start the GPU, most often because the kernel or its firmware is older than the GPU
        remedy: install a later kernel and firmware package, and switch the host off and on
    source: Linux's amdgpu driver
    <<: *january

  - signs: [the GPU is throttled because it is too hot, has cut its clocks by half or more, "amdgpu*WARN: GPU *throttl",
            GPU over temperature range, the GPU reached its critical temperature]
    causes:
      - code: gpu-throttled
        cause: the GPU is too hot, or its power supply cannot keep up
        remedy: clean the fans and filters, and check the airflow, the power supply and the card's power cables
    source: Linux's amdgpu driver, and labrig's own messages
    <<: *january

  - signs: ["GPU HANG: ecode", "xe *Engine reset", "has declared device * as wedged"]
    causes:
      - code: intel-gpu-hang
        cause: a job hung Intel's GPU, and the driver reset the engine
        remedy: use smaller batches, and upgrade the kernel, the firmware package and Mesa
    source: Linux's i915 and xe drivers
    <<: *january

  - signs: [Missing ENDBR]
    causes:
      - code: indirect-branch-tracking
        cause: this NVIDIA driver is too old for a kernel that enforces indirect branch tracking
        remedy: upgrade the driver, or boot with ibt=off
    source: the message of Linux's x86 code
    <<: *january
