# Releases that only Windows has. They rank after the others.
windows_torch:
  - {version: "2.9.1", torchvision: "0.24.1", torchaudio: "2.9.1", python: ">=3.12,<3.13", variants: [rocm7.2.1],
     <<: &reported {source: third parties' copies of AMD's guide, date: 2026-12-25, evidence: documented}}

# The builds that Windows has. A row amends that of `torch_variants` with its name.
#   adrenalin  the driver that AMD lists for it
#   files      where there is no index, the addresses of everything
windows_torch_variants:
  - {name: cpu, <<: &pytorch {source: third parties' reports, date: 2026-12-25, evidence: documented}}
  - {name: cu126, <<: *pytorch}
  - {name: cu128, <<: *pytorch}
  - {name: cu129, <<: *pytorch}
  - {name: cu130, <<: *pytorch}
  - {name: cu132, <<: *pytorch}
  - {name: cu134, <<: *pytorch}
  - &amd
    name: rocm10.0.0
    adrenalin: "26.8.1"
    targets: [gfx1030, gfx1031, gfx1032, gfx1033, gfx1034, gfx1035, gfx1036, gfx1100, gfx1101, gfx1102, gfx1103,
              gfx1150, gfx1151, gfx1152, gfx1153, gfx1200, gfx1201]
    source: "ROCm/TheRock, SUPPORTED_GPUS.md"
    date: 2026-12-25
    evidence: documented
  - {name: rocm10.1.0, adrenalin: "26.10", <<: *amd}
  - {name: rocm10.2.0, adrenalin: "26.11.2", <<: *amd}
  - name: rocm7.2.1
    vendor: amd
    runtime: "7.2.1"
    hip: "7.2"
    adrenalin: "26.2.2"
    targets: [gfx1100, gfx1101, gfx1150, gfx1151, gfx1200, gfx1201]
    index: https://repo.radeon.com/rocm/windows/rocm-rel-7.2.1
    files:
      rocm: rocm-7.2.1.tar.gz
      rocm-sdk-core: rocm_sdk_core-7.2.1-py3-none-win_amd64.whl
      rocm-sdk-libraries-custom: rocm_sdk_libraries_custom-7.2.1-py3-none-win_amd64.whl
      torch: torch-2.9.1%2Brocm7.2.1-cp312-cp312-win_amd64.whl
      torchvision: torchvision-0.24.1%2Brocm7.2.1-cp312-cp312-win_amd64.whl
      torchaudio: torchaudio-2.9.1%2Brocm7.2.1-cp312-cp312-win_amd64.whl
    <<: *reported
