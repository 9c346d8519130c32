# Containers with GPUs.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: ["could not select device driver * with capabilities", "unknown or invalid runtime name: nvidia",
            Unknown runtime specified nvidia, "nvidia-container-runtime*executable file not found",
            "nvidia-container-runtime*no such file or directory", no runtime for "nvidia" is configured,
            failed to discover GPU vendor from CDI]
    causes:
      - code: no-container-toolkit
        cause: NVIDIA's container toolkit is not installed, or the runtime has not been configured and restarted since
        remedy: "add `stack_extra: [containers]` to your settings and deploy; without labrig, install
          nvidia-container-toolkit, run `nvidia-ctk runtime configure`, and restart Docker"
      - docker-cannot-see-driver
    source: NVIDIA/nvidia-docker#1190, Docker's messages
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: ["nvidia-container-runtime-hook*executable file not found", "nvidia-container-toolkit*no such file",
            "nvidia-container-cli*executable file not found", couldn't find binary nvidia-container-cli,
            "nvidia-ctk*no such file", "fork/exec*nvidia-cdi-hook: no such file",
            "nvidia-container-runtime-hook*no such file or directory"]
    causes:
      - code: container-hook-missing
        cause: the runtime cannot find a program of NVIDIA's container toolkit under the expected name, because the
          toolkit's packages are incomplete or of mixed versions
        remedy: "reinstall all of the toolkit's packages at one version (`stack_extra: [containers]`); an old release
          names the hook nvidia-container-toolkit, so add a symbolic link for the missing name"
      - no-container-toolkit
    source: NVIDIA/nvidia-docker#1017
    <<: *january

  - signs: [unresolvable CDI devices, CDI device injection failed, failed to inject CDI devices]
    causes:
      - code: no-cdi-file
        cause: the runtime finds no CDI file that names the device, or is too old to read the file's version
        remedy: "run `nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml`, and upgrade an old Podman; `stack_extra:
          [containers]` keeps the file current"
      - stale-cdi-file
      - old-container-toolkit
    source: NixOS/nixpkgs#420638, NVIDIA/nvidia-container-toolkit#1853, NVIDIA/nvidia-container-toolkit#1940
    <<: *january

  - signs: ["cannot stat `*libnvidia*No such file", "cannot stat `*libcuda*No such file",
            "cannot stat `*_nvidia.so*No such file", failed to stat CDI host device,
            "failed to fulfil mount request: open *nvidia", "error mounting *libnvidia*no such file",
            "error mounting *_nvidia.so*no such file", "nvidia-persistenced/socket: no such",
            "mount error: stat failed: /dev/nvidia"]
    causes:
      - code: stale-cdi-file
        cause: the CDI file names driver files, devices or sockets that are gone, as after a driver upgrade
        remedy: "generate the CDI file again, and start nvidia-persistenced if the error names its socket;
          `stack_extra: [containers]` updates the file when the driver changes"
      - {code: old-container-toolkit, unless: own-step}
    source: the messages of crun, runc and the CDI library
    <<: *january

  - signs: ["nvidia-container-cli*load library failed: libnvidia-ml.so.1: cannot open shared object",
            "nvidia-container-cli*initialization error: driver error",
            "nvidia-container-cli*initialization error: cuda error",
            "nvidia-container-cli*initialization error: nvml error: unknown",
            "nvidia-container-cli*initialization error: change root failed", "nvidia-container-cli*driver rpc error",
            "failed to initialize NVML: ERROR_LIBRARY_NOT_FOUND", could not load NVML library,
            "nvidia-container-cli*detection error", failed to create the automatic CDI modifier,
            failed to generate CDI spec, "nvidia-container-cli*initialization error: cannot open shared object"]
    show: [driver]
    causes:
      - {code: no-nvidia-driver, unless: driver-works}
      - code: docker-cannot-see-driver
        cause: Docker Desktop, or Docker from a snap, cannot reach the host's driver, or the container toolkit's `root`
          setting names the wrong folder
        remedy: use Docker Engine from packages (`docker context use default`), and check `root` in
          /etc/nvidia-container-runtime/config.toml
      - old-container-toolkit
      - code: persistence-off
        cause: the driver takes too long to start its GPUs
        remedy: start nvidia-persistenced
    source: NVIDIA/nvidia-container-toolkit#183, NVIDIA/nvidia-docker#1246
    <<: *january

  - signs: ["nvidia-container-cli*initialization error: nvml error: driver/library version mismatch"]
    causes:
      - code: driver-mismatch
        cause: the driver's libraries were upgraded while the old kernel module is still loaded
        remedy: "reboot after the running jobs have ended, and keep `driver_hold: true` so that upgrades leave the
          driver's libraries alone"
    source: NVIDIA/libnvidia-container
    <<: *january

  - signs: ["Failed to initialize NVML: Unknown Error"]
    causes:
      - code: container-lost-gpu
        needs: container
        cause: the running container lost its GPUs when systemd reloaded its cgroups, or never had them because
          no-cgroups is true
        remedy: restart the container. To keep the GPUs in future, use CDI devices or Docker's cgroupfs driver, and set
          no-cgroups = false unless the runtime is rootless
      - {code: driver-was-reset, unless: driver-works}
    source: NVIDIA/nvidia-container-toolkit#48, NVIDIA/nvidia-container-toolkit#1227
    <<: *january

  - signs: ["nvidia-container-cli*mount error: file creation failed", "nvidia-container-cli*mount error*file exists"]
    causes:
      - code: image-has-driver-files
        cause: the image already holds files of NVIDIA's driver, as happens when an image is built with the NVIDIA
          runtime, or the path is read-only
        remedy: delete libnvidia-* and libcuda.so* from the image, and build the image with the plain runtime
      - old-container-toolkit
    source: NVIDIA/libnvidia-container
    <<: *january

  - signs: [bpf_prog_query(BPF_CGROUP_DEVICE) failed, "nvidia-container-cli*failed to add device rules",
            cgroup subsystem devices not found, "nvidia-container-cli*devices.allow"]
    causes:
      - code: container-cgroups
        cause: the container toolkit is not allowed to change the device cgroup, as in a rootless runtime or inside LXC,
          or is too old for cgroup v2
        remedy: upgrade the toolkit and use CDI devices, or set no-cgroups = true for a rootless runtime
      - old-container-toolkit
    source: NVIDIA/libnvidia-container
    <<: *january

  - signs: ["nvidia-container-cli*privilege change failed", "nvidia-container-cli*capability change failed",
            "nvidia-container-cli*namespace association failed", "nvidia-container-cli*mount operation failed",
            "nvidia-container-cli*process confinement failed", "nvidia-container-cli*permission error",
            "nvidia-container-cli*container error", "nvidia-container-cli*requirement error: invalid expression"]
    causes:
      - old-container-toolkit
      - code: container-privileges
        cause: the toolkit lacks the privileges to change the container, as in a rootless or nested runtime, or under
          SELinux
        remedy: "use CDI devices, which `stack_extra: [containers]` sets up, or set no-cgroups = true for a rootless
          runtime; under SELinux, add --security-opt label=disable"
    source: NVIDIA/libnvidia-container, NVIDIA/nvidia-container-toolkit#99
    <<: *january

  - signs: ["nvidia-container-cli*ldcache error", error running ldconfig, "nvidia-cdi-hook*error",
            error running createContainer hook, "error executing hook `*nvidia", No help topic for ',
            "failed to check if link exists: unexpected link target"]
    causes:
      - code: container-hook
        cause: a hook of the container toolkit failed, most often because its path to ldconfig is wrong or its packages
          are of mixed versions
        remedy: upgrade all of the toolkit's packages together, generate the CDI file again, and check `ldconfig` in
          /etc/nvidia-container-runtime/config.toml
      - old-container-toolkit
    source: NVIDIA/nvidia-docker#1399, NVIDIA/libnvidia-container#177, NVIDIA/nvidia-container-toolkit#772
    <<: *january

  - signs: ["nvidia-container-cli*device error*unknown device"]
    causes:
      - code: container-unknown-device
        cause: the container asks for a GPU number or UUID that the host does not have
        remedy: list the host's GPUs with `nvidia-smi -L`, and correct --gpus or NVIDIA_VISIBLE_DEVICES
      - old-container-toolkit
    source: NVIDIA/nvidia-container-toolkit#108
    <<: *january

  - signs: [error gathering device information while adding custom device]
    causes:
      - code: container-device-missing
        cause: the container asks for a device that is missing, because the device's driver is not loaded or Docker
          Desktop cannot reach the host's devices
        remedy: load the driver (amdgpu for /dev/kfd, nvidia_uvm for /dev/nvidia-uvm), and use Docker Engine; WSL2 has
          /dev/dxg instead of these devices
      - no-amdgpu
    source: Docker's messages
    <<: *january

  - signs: [Insufficient nvidia.com/gpu, Incompatible strategy detected, Incompatible platform detected,
            Detected non-NVML platform]
    causes:
      - code: runtime-not-default
        cause: Kubernetes' device plugin sees no GPU, because the node's containers do not use NVIDIA's runtime
        remedy: run `nvidia-ctk runtime configure --runtime=containerd --set-as-default` and restart containerd, or give
          the pods the nvidia RuntimeClass
      - no-container-toolkit
      - {code: no-nvidia-driver, unless: [own-step, driver-works]}
    source: the messages of Kubernetes and NVIDIA's device plugin
    <<: *january

  - signs: [cannot set both Count and DeviceIDs on device request]
    causes:
      - code: gpus-option-quoting
        cause: Docker split the list of GPUs at its commas, or a Compose file has both count and device_ids
        remedy: write --gpus '"device=0,1"' with both pairs of quotes, or keep only count or only device_ids in the
          Compose file
    source: Docker's messages
    <<: *january

  - signs: [invoking the NVIDIA Container Runtime Hook directly]
    causes:
      - code: container-runtime-mode
        cause: the toolkit is in CDI or CSV mode, as on Jetson, where --gpus alone does not work
        remedy: add --runtime=nvidia, or name the devices with --device nvidia.com/gpu=all
    source: NVIDIA/nvidia-container-toolkit, cmd/nvidia-container-runtime-hook
    <<: *january

  - signs: ['exec: "nvidia-smi": executable file not found', executable file `nvidia-smi` not found]
    causes:
      - container-without-gpu
    source: the messages of runc and crun
    <<: *january

  - signs: [permission denied while trying to connect to the Docker, Cannot connect to the Docker daemon]
    causes:
      - code: docker-socket
        cause: the Docker daemon is not running, or this user may not use it
        remedy: start the daemon, or use rootless Podman or Docker; adding a user to the docker group amounts to giving
          that user root access
    source: Docker's messages
    <<: *january

  - signs: ["manifest for * not found", manifest unknown, pull access denied for]
    causes:
      - code: no-such-image
        cause: the registry has no image with that name and tag; nvidia/cuda has no `latest`, and its old tags are
          deleted
        remedy: give the full name of a tag that the registry lists, or log in if the image is private
    source: Docker's messages
    <<: *january

  - signs: [exec format error, no matching manifest for linux/, cannot execute binary file,
            "mach-o file, but is an incompatible architecture", Bad CPU type in executable]
    general: true
    causes:
      - code: wrong-architecture
        cause: the program or image is for another CPU, such as x86-64 on an Arm host, or its download is incomplete
        remedy: download the build for the architecture that `uname -m` prints
    source: the messages of Linux and Docker
    <<: *january

  - signs: [error adding seccomp filter rule for syscall]
    causes:
      - old-container-toolkit
    source: NVIDIA/libnvidia-container#148
    <<: *january
