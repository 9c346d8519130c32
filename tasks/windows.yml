nvidia_driver_installer:
  description: On Windows, a URL or a file on the controller to install NVIDIA's driver from.
  <<: &installer
    type: [string, "null"]
    minLength: 1
    default: null
    x-path: true
    x-host-wide: true
amd_driver_installer: {description: The same for AMD's Adrenalin driver., <<: *installer}
cuda_installer: {description: "The same for the CUDA toolkit, of the release that the plan names.", <<: *installer}
hip_sdk_installer: {description: The same for AMD's HIP SDK., <<: *installer}
vulkan_sdk_installer: {description: The same for the Vulkan SDK., <<: *installer}
chocolatey_installer: {description: The same for Chocolatey's `install.ps1`., <<: *installer}
chocolatey_source:
  description: A feed or a folder on the host for Chocolatey to take packages from, in place of its configured ones.
  x-public: store the feed's login on the host with `choco source add --user --password`, and give the feed's name here
  type: [string, "null"]
  minLength: 1
  default: null
  x-host-wide: true
