name: statistics
channels: [conda-forge]
dependencies:
  - python>=3.11
  - numpy>=2
  - python-graphviz
  - graphviz
  - pip:
      - tabulate
