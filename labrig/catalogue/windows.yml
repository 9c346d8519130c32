# Windows, and what labrig installs on it below the Python packages.
#   msvc  the toolsets that will do with no GPU toolkit, and those that every toolkit accepts
windows_systems:
  - {names: [windows-11], <<: &windows {msvc: {any: ">=14.30", safe: ">=14.30,<14.50"},
     source: "MicrosoftDocs/cpp-docs, compiler-versions.md; ROCm/llvm-project#2669", date: 2026-12-25,
     evidence: documented}}
  - {names: [windows-10], <<: *windows}

# As `tools`. One that is not here is part of Windows, or is not needed on it.
#   choco      Chocolatey's packages, each with its further arguments
#   megabytes  roughly what they take of the system's drive
windows_tools:
  - name: C++ compiler
    <<: &msvc
      is_msvc: true
      choco:
        visualstudio2022buildtools: []
        # With its English messages, which are the only ones that torch can read.
        visualstudio2022-workload-vctools: ["--package-parameters=--includeRecommended --addProductLang en-US"]
      megabytes: 8000
      source: jberezanski/ChocolateyPackages
      <<: &documented {date: 2026-12-25, evidence: documented}
  - {name: C compiler, <<: *msvc}
  # triton-windows is linked with 14.44, and torch with 14.42.
  - {name: VC++ runtime, runtime: ">=14.44", choco: {vcredist140: []},
     <<: &community {source: chocolatey-community/chocolatey-packages, <<: *documented}}
  - {name: git, commands: [git], choco: {git.install: ["--package-parameters=/GitOnlyOnPath /NoShellIntegration"]},
     <<: *community}
  - {name: CMake, commands: [cmake], choco: {cmake.install: [--install-arguments=ADD_CMAKE_TO_PATH=System]},
     source: "Kitware/CMake, Utilities/Release/WiX", <<: *documented}
  - {name: Ninja or make, commands: [ninja], choco: {ninja: []}, <<: *community}

windows_uv:
  - version: "0.13.15"
    oldest_usable: "0.9"
    platform: win_amd64
    sha256: 6183584b554ee33119f58fde4fb7b30bbabc31515a8b4f6bcc7933dc9810c97b
    source: the uv wheel
    date: 2026-12-25
    evidence: resolved

# The rest are installers. One is run only if it has a valid signature with the name `signer`, and its `sha256` if any.
#   reboot_codes  the exit codes that mean success, and that a reboot must follow
#   {log}         in `arguments`, the file in which AMD's installer writes its result
windows_chocolatey:
  - url: https://community.chocolatey.org/install.ps1
    signer: Chocolatey Software, Inc
    arguments: []
    source: "chocolatey/docs, setup.mdx and security.mdx"
    <<: *documented

# Other addresses of a vendor's files, for a download that fails or does not pass its checks.
windows_mirrors:
  - prefix: https://us.download.nvidia.com/
    mirrors: [https://international.download.nvidia.com/]
    source: keylase/nvidia-patch, win/README.md
    <<: &checked {date: 2026-12-31, evidence: documented}
  # A release that Microsoft has not certified has no whql- in its name.
  - prefix: https://drivers.amd.com/drivers/whql-
    mirrors: [https://www2.ati.com/drivers/whql-, https://drivers.amd.com/drivers/]
    source: third parties' copies of AMD's download pages and update manifests
    <<: *checked

# Naming the parts keeps the display driver out. `msvc` is what crt/host_config.h accepts.
windows_cuda:
  - version: "13.2"
    msvc: ">=14.30,<14.60"
    url: https://developer.download.nvidia.com/compute/cuda/13.2.1/local_installers/cuda_13.2.1_windows.exe
    sha256: 378f7c46e4617175a4315639d570b4417f4e5ee8f5a90dfb0bc68add1347afdc
    parts: &cuda13 [nvcc, crt, nvvm, cudart, thrust, cublas, cublas_dev, cusparse, cusparse_dev, cusolver, cusolver_dev,
                    curand, curand_dev]
    <<: &cuda
      signer: NVIDIA Corporation
      arguments: [-y, -gm2, -s, -n]
      # NVIDIA documents no exit code for this installer, so both the driver's and Windows' usual one are accepted.
      reboot_codes: [1, 3010]
      source: "microsoft/winget-pkgs, Nvidia.CUDA; for the parts, NVIDIA's CUDA Installation Guide for Windows 13.2
        and pytorch/pytorch, .ci/pytorch/windows/internal/cuda_install.bat"
      <<: *checked
  - version: "13.0"
    msvc: &to_2022 ">=14.30,<14.50"
    url: https://developer.download.nvidia.com/compute/cuda/13.0.2/local_installers/cuda_13.0.2_windows.exe
    sha256: fb94566b3ac6f825e5fa84729d523d9f7bd445033e013928ee84b6ce04d55076
    parts: *cuda13
    <<: *cuda
  - version: "12.9"
    msvc: *to_2022
    url: https://developer.download.nvidia.com/compute/cuda/12.9.1/local_installers/cuda_12.9.1_576.57_windows.exe
    sha256: f0ca7cc7b4cea2fac2c4951819d2a9caea31e04000e9110e2048719525f8ea0e
    parts: &cuda12 [nvcc, cudart, thrust, cublas, cublas_dev, cusparse, cusparse_dev, cusolver, cusolver_dev, curand,
                    curand_dev]
    <<: *cuda
  - version: "12.8"
    msvc: *to_2022
    url: https://developer.download.nvidia.com/compute/cuda/12.8.1/local_installers/cuda_12.8.1_572.61_windows.exe
    sha256: 19392bbffd0ad4ee7cb295a181e87f682187f17653679c1c548c263b7e1cd9a6
    parts: *cuda12
    <<: *cuda
  - version: "12.6"
    msvc: *to_2022
    url: https://developer.download.nvidia.com/compute/cuda/12.6.3/local_installers/cuda_12.6.3_561.17_windows.exe
    sha256: d73e937c75aaa8114da3aff4eee96f9cae03d4b9d70a30b962ccf3c9b4d7a8e1
    parts: *cuda12
    <<: *cuda

# The HIP SDK of the older line. Its installer brings AMD's PRO display driver, and cannot be told not to.
windows_hip_sdk:
  - version: "7.2"
    url: https://download.amd.com/developer/eula/rocm-hub/AMD-Software-PRO-Edition-26.Q3-Win11-For-HIP.exe
    sha256: 24bc203a10d731c35d3130a652ee2e83097d5d90b3d296810e5bce6745bd8b57
    <<: &hip
      source: ROCm/rocm-install-on-windows
      unconfirmed: the addresses and hashes are from third parties; if one is wrong, nothing is run, an automatic
        stack goes on without llama.cpp, and the error names hip_sdk_installer
      <<: {signer: Advanced Micro Devices, arguments: [-install, -log, "{log}"], reboot_codes: [3010], <<: *checked}
  - version: "7.1"
    url: https://download.amd.com/developer/eula/rocm-hub/AMD-Software-PRO-Edition-26.Q1-Win11-For-HIP.exe
    sha256: f9e1fd7ae6004ce448ef39dcac2c3b45fed741f2d83210259bfda61b86f78f84
    <<: *hip
  - version: "6.4"
    url: https://download.amd.com/developer/eula/rocm-hub/AMD-Software-PRO-Edition-25.Q3-Win10-Win11-For-HIP.exe
    <<: *hip

windows_vulkan_sdk:
  - version: "1.4.357.0"
    url: https://sdk.lunarg.com/sdk/download/1.4.357.0/windows/vulkansdk-windows-X64-1.4.357.0.exe
    sha256: 81f474711e9042f4cd22b31b2f7a8870db2e428b21586fb43dd80150be97310d
    signer: LunarG, Inc.
    arguments: [--accept-licenses, --default-answer, --confirm-command, install]
    source: "microsoft/winget-pkgs, KhronosGroup.VulkanSDK; ggml-org/llama.cpp, release.yml"
    unconfirmed: the signer's name was seen only for LunarG's Vulkan runtime; if the SDK has another, nothing is run, and
      an automatic stack goes on without llama.cpp
    <<: *checked
