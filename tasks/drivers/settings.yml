amdgpu_dkms:
  description: Install AMD's own amdgpu module, for a GPU that is newer than the kernel.
  type: boolean
  default: false
  x-host-wide: true
amd_device_access:
  description: >-
    Who may compute on AMD and Intel GPUs. `local` adds local accounts to the render group. `everyone` adds a udev rule
    that also admits network accounts.
  type: string
  enum: [local, everyone, unchanged]
  default: local
  x-host-wide: true
