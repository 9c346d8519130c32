# What differs on Windows in the attention libraries.

# Upstream publishes none for Windows.
windows_flash_attn_wheels:
  - &community
    community: true
    version: "2.8.3"
    torch: ["2.14.1"]
    variants: [cu130]
    pythons: ["3.12", "3.13"]
    url: "https://github.com/mjun0812/flash-attention-prebuild-wheels/releases/download/v0.10.2/\
      flash_attn-{version}%2B{cuda}torch{torch}-{python}-{python}-win_amd64.whl"
    source: "mjun0812/flash-attention-prebuild-wheels, its releases"
    date: 2026-12-25
    evidence: documented
    unconfirmed: the wheels for torch 2.14 were seen only in users' scripts; a missing wheel is replaced by a compile
  - <<: *community
    torch: ["2.10.0"]
    variants: [cu128]
    pythons: ["3.11", "3.12", "3.13"]
    url: "https://github.com/mjun0812/flash-attention-prebuild-wheels/releases/download/v0.7.13/\
      flash_attn-{version}%2B{cuda}torch{torch}-{python}-{python}-win_amd64.whl"

# A row amends that of `sageattention` with its version. The commit that Linux takes gives MSVC the flags of GCC.
windows_sageattention:
  - version: "2.2.0"
    commit: 06f8d49ebdb26006700487194ee2526a7f336569
    community_wheel:
      torch: ">=2.10"
      url: "https://github.com/woct0rdho/SageAttention/releases/download/v2.2.0-windows.post6/\
        sageattention-2.2.0%2B{cuda}torch2.10.0andhigher.post6-cp310-abi3-win_amd64.whl"
      sha256:
        cu128: 103e06df49486daa87c3338bf2490ada2b074da1422f2b90566a8f2f81a6b76e
        cu130: 1635283f5c01ec3cda58a784d0d7eabbcaffaf9511d1b263db4750e1ed7958bb
    source: "thu-ml/SageAttention, setup.py; woct0rdho/SageAttention, its releases"
    date: 2026-12-25
    evidence: documented
    unconfirmed: >-
      this commit has flags for MSVC, but has not been compiled here; if the compile fails, `stack: auto` leaves the
      library out. A wheel that is missing or has another hash is replaced by that compile
