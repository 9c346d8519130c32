# labrig's own patches. A task says when one is needed; `versions` says which releases of the component it fits.
# An edit replaces each `find` in its file, or adds the file as a `copy` of one in files/.
patches:
  # From 2.14 on, torch's headers stop a build that asks for C++17.
  - {name: c++20, component: flash-attn, versions: "<=2.8.3.post2", <<: &cxx20 {
     edits: [{file: setup.py, find: c++17, replace: c++20}],
     <<: &read {source: the release's own files, date: 2026-12-25, evidence: resolved}}}
  - {name: c++20, component: xformers, versions: "==0.0.35", <<: *cxx20}
  - {name: c++20, component: sageattention, versions: "==2.2.0", edits: [{file: setup.py, find: c++17, replace: c++20}],
     <<: &reported {source: "thu-ml/SageAttention#400", date: 2026-12-25, evidence: documented}}
  - {name: c++20, component: sageattention, versions: "==3", <<: *reported,
     edits: [{file: sageattention3_blackwell/setup.py, find: c++17, replace: c++20}]}
  - {name: c++20, component: flash-attn-3, versions: "==3.0.0", <<: *read,
     edits: [{file: hopper/setup.py, find: c++17, replace: c++20}]}

  # From torch 2.9 on, MSVC finds `std` ambiguous without these. They crash nvcc, which has a list of its own.
  - name: flags for MSVC
    component: flash-attn
    versions: ">=2.8.2,<=2.8.3.post2"
    edits:
      - file: setup.py
        find: '["-O2", "/std:c++17", "/Zc:__cplusplus"]'
        replace: '["-O2", "/permissive-", "/std:c++20", "/Zc:__cplusplus"]'
    <<: *read

  # With any toolkit but 12.8, its build downloads another nvcc, which nothing pins.
  - name: the host's nvcc
    component: flash-attn-3
    versions: ==3.0.0
    edits: [{file: hopper/setup.py, find: 'if bare_metal_version != Version("12.8"):', replace: "if False:"}]
    <<: *read

  # These releases pick FA3 on every card from Ampere on, and on Blackwell it fails at launch.
  - name: no FA3 on Blackwell
    component: xformers
    versions: ">=0.0.31,<0.0.33"
    edits:
      - file: xformers/ops/fmha/dispatch.py
        find: _USE_FLASH_ATTENTION_3 = True
        replace: _USE_FLASH_ATTENTION_3 = False
    <<: *read

  # These keep torch's own kernel from Blackwell too, which leaves fp32 and masks with no operator at all.
  - name: a fallback on Blackwell
    component: xformers
    versions: ">=0.0.33,<0.0.36"
    edits:
      - file: xformers/ops/fmha/cutlass.py
        find: CUDA_MAXIMUM_COMPUTE_CAPABILITY = (9, 0)
        replace: CUDA_MAXIMUM_COMPUTE_CAPABILITY = (12, 1)
    <<: *read

  - name: log the kernel
    component: xformers
    versions: ">=0.0.31,<0.0.36"
    edits:
      - {file: xformers/ops/fmha/_labrig_log.py, copy: patches/log_kernel.py}
      - file: xformers/ops/fmha/dispatch.py
        find: def _dispatch_fw(
        replace: "from ._labrig_log import logging_changes\n\n\n@logging_changes\ndef _dispatch_fw("
    <<: *read
