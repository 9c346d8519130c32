# The figures behind a plan's estimate. The first row that fits a component applies.
# Each component has its `compile_times` and `sizes` in its folder of tasks/.
# A row can be limited to a `variant`, a GPU `vendor`, a `system` (linux or windows) or a range of `versions`.

# A row of `compile_times` has:
#   job_seconds     the compile with one job, for one GPU target
#   further_target  what each further target adds, as a share of that
#   least_seconds   the compile with any number of jobs, which its longest file and its serial steps decide
#   most_jobs       the jobs that it can keep busy, where that is limited

# How much longer a compile takes than on Linux.
compile_slowdowns:
  - {system: windows, factor: 2, source: assumed from users' reports of flash-attn's build, date: 2026-12-31,
     evidence: documented}

# Megabytes to download, and megabytes once installed. A row with `compiled: true` is for a build from source.
# `driver`, `toolkit` and `build-tools` count only where the plan installs them.
# `variant: null` keeps the rows of a vendor's toolkit from counting for the component `toolkit` too.
sizes:
  - {component: toolkit, variant: null, vendor: nvidia, system: linux, download: 935, disk: 1700, <<: &index {
     source: the sizes of its wheels and of an install, date: 2026-12-31, evidence: resolved}}
  - {component: toolkit, variant: null, download: 2500, disk: 6000, <<: &rough {
     source: assumed from the builds beside it, date: 2026-12-31, evidence: documented}}
  - {component: build-tools, system: windows, download: 2000, disk: 6000, <<: *rough}
  - {component: build-tools, download: 110, disk: 450, <<: *rough}
