# In order of preference, for a host whose distribution has no suitable one.
python:
  - {version: "3.13", <<: &managed {source: torch's package metadata, date: 2026-12-25, evidence: resolved}}
  - {version: "3.12", <<: *managed}
  - {version: "3.14", <<: *managed}
  - {version: "3.11", <<: *managed}
  - {version: "3.10", <<: *managed}
  - {version: "3.15", <<: *managed}

sizes:
  - {component: python, download: 60, disk: 160, <<: &rough {
     source: assumed from the builds beside it, date: 2026-12-31, evidence: documented}}
