# The manual as a searchable site. Zensical reads this file: run `zensical serve`.
site_name: labrig

theme:
  font: false  # the site then loads nothing from other servers
  features: [content.code.copy, navigation.footer, search.highlight]
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}

nav:
  - Introduction: index.md
  - Getting started:
      - getting-started/installation.md
      - getting-started/first-steps.md
  - Guides:
      - guides/linux-pc.md
      - guides/windows-pc.md
      - guides/new-lab.md
      - guides/ansible-repository.md
      - guides/course.md
      - guides/upgrading.md
      - guides/serving-a-model.md
      - guides/comfyui.md
      - guides/forks-and-patches.md
      - guides/offline-lab.md
      - guides/jupyter-vscode-slurm.md
      - guides/own-task.md
      - guides/failed-deploy.md
      - guides/students.md
  - Concepts:
      - concepts/sites.md
      - concepts/deploys.md
      - concepts/proofs.md
      - concepts/environments.md
      - concepts/drivers.md
      - concepts/libraries.md
      - concepts/builds.md
      - concepts/lock.md
      - concepts/rollouts.md
      - concepts/monitoring.md
      - concepts/disk.md
      - concepts/security.md
      - concepts/removal.md
      - concepts/services.md
      - concepts/models.md
      - concepts/model-servers.md
      - concepts/applications.md
      - concepts/adoption.md
      - concepts/containers.md
  - Reference:
      - reference/commands.md
      - reference/settings.md
      - reference/labrig-env.md
      - reference/inventory.md
      - reference/machines.md
      - reference/json.md
      - reference/doctor.md
      - reference/tasks.md
      - reference/windows.md
      - reference/platforms.md
      - reference/compatibility.md
      - reference/what-has-been-run.md
      - reference/benchmarks.md
      - reference/glossary.md
  - Contributing:
      - contributing/development.md
      - contributing/architecture.md
      - contributing/catalogue.md
