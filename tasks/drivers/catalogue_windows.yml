# The installers of the Windows drivers. labrig/catalogue/windows.yml describes the keys that every installer has.

# NVIDIA has an installer for each kind of card. The first row whose `cards` matches a card's name applies.
#   families  if it is given, the row applies only where all of the host's NVIDIA cards are of these
#   versions  in order of preference, each being the fallback for the one before; any other can be named in full
windows_nvidia_drivers:
  - cards: Quadro|RTX (PRO |A)?\d+ ?(Ada|Blackwell|Mobile|Laptop|Embedded|SFF)|RTX (PRO|A\d)|^T\d{3}
    url: "https://us.download.nvidia.com/Windows/Quadro_Certified/{version}/\
      {version}-quadro-rtx-desktop-notebook-win10-win11-64bit-international-dch-whql.exe"
    versions: ["582.78", "582.99", "610.47"]
    <<: &nvidia
      signer: NVIDIA Corporation
      arguments: [/s, /noeula, /noreboot]
      reboot_codes: [1]
      source: "NVIDIA/cuda-python, ci/tools/install_gpu_driver.ps1; keylase/nvidia-patch, win/README.md"
      unconfirmed: the versions and addresses are from third parties; if one is wrong, the next address or version is used
      <<: &checked {date: 2026-12-31, evidence: documented}
  # For GeForce cards, 582 is the series of security updates for those that Game Ready drivers have dropped.
  - cards: &notebook Mobile|Laptop|Max-Q|\dMX?\b|\bMX\d
    url: &notebook_url "https://us.download.nvidia.com/Windows/{version}/\
      {version}-notebook-win10-win11-64bit-international-dch-whql.exe"
    <<: &security_updates {families: [maxwell, pascal, volta], versions: ["582.78", "582.66", "581.80"], <<: *nvidia}
  # 581.80 is the last Game Ready driver that serves both those cards and newer ones.
  - cards: *notebook
    url: *notebook_url
    <<: &game_ready {versions: ["610.47", "610.88", "581.80"], <<: *nvidia}
  - cards: &desktop GeForce|TITAN|nvidia card
    url: &desktop_url "https://us.download.nvidia.com/Windows/{version}/\
      {version}-desktop-win10-win11-64bit-international-dch-whql.exe"
    <<: *security_updates
  - cards: *desktop
    url: *desktop_url
    <<: *game_ready
  - cards: ""
    url: "https://us.download.nvidia.com/tesla/{version}/{version}-data-center-tesla-desktop-win10-win11-64bit-dch-international.exe"
    versions: ["582.78", "582.99"]
    <<: *nvidia

# The first row that has the families of all of the host's AMD cards applies, and a later such row is its fallback.
# The graphics of Ryzen 7000 and 9000 processors are RDNA2, so a newer Radeon beside them needs the last row.
windows_amd_drivers:
  - families: [rdna2]
    url: https://drivers.amd.com/drivers/whql-amd-software-adrenalin-edition-{version}-win11-a.exe
    <<: &adrenalin
      versions: ["26.10.2", "26.11.2", "26.10.1"]
      referer: https://www.amd.com/
      source: "ROCm/rocm-install-on-windows, for the installer that Adrenalin shares with the HIP SDK"
      unconfirmed: the addresses are from third parties, and AMD documents the flags only for its PRO edition; if an
        address is wrong, the next address, package or version is used, and if Setup.exe ignores the flags, the
        self-extracting file gets them
      <<: {signer: Advanced Micro Devices, arguments: [-install, -log, "{log}"], reboot_codes: [3010], <<: *checked}
  - families: [rdna3, rdna3_5, rdna4]
    url: https://drivers.amd.com/drivers/whql-amd-software-adrenalin-edition-{version}-win11-b.exe
    <<: *adrenalin
  - families: [rdna2, rdna3, rdna3_5, rdna4]
    url: https://drivers.amd.com/drivers/whql-amd-software-adrenalin-edition-{version}-win11-c.exe
    <<: *adrenalin
