triton:
  - {oldest_nvidia_target: sm_80, ran: {"3.6.0": [sm_90]},
     source: "triton-lang/triton, README.md", date: 2026-12-25, evidence: documented}

# The series of triton-windows for each torch. The index says which release of the series is installed.
# From 3.6 on it finds the compiler in AMD's wheels. There is none for torch 2.15 and later.
windows_triton:
  - {torch: "==2.14.*", version: "3.8", <<: &triton {amd: true, python: ">=3.10,<3.15",
     source: its wheels and README, date: 2026-12-25, evidence: resolved}}
  - {torch: ">=2.12,<2.14", version: "3.7", <<: *triton}
  - {torch: ">=2.10,<2.12", version: "3.6", <<: *triton}
  - {torch: "==2.9.*", version: "3.5", amd: false, <<: *triton}
  - {torch: "==2.8.*", version: "3.4", amd: false, python: ">=3.10,<3.14", <<: *triton}
  - {torch: "==2.7.*", version: "3.3", amd: false, python: ">=3.10,<3.14", <<: *triton}

compile_times:
  - {component: triton, job_seconds: 9000, least_seconds: 300, <<: &assumed {
     source: assumed from the number and kind of its source files, date: 2026-12-31, evidence: documented}}

sizes:
  - {component: triton, system: windows, download: 50, disk: 160, <<: &index {
     source: the sizes of its wheels and of an install, date: 2026-12-31, evidence: resolved}}
