# Settings for every host, which the inventory's variables outrank. Ansible does not read this file.
labrig_prefix_only: true
labrig_stack: []

labrig_environments:
  nlp:
    stack: [torch]
    python_requirements: [courses/nlp/requirements.txt]
    huggingface_models: [sentence-transformers/all-MiniLM-L6-v2]
  statistics:
    python_requirements: [courses/statistics/environment.yml]
    # conda's graphviz is the program `dot`, which the system has a package for.
    conda_equivalents: {graphviz: null}
    system_packages: [graphviz]
