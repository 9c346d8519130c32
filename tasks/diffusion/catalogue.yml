#   packages       what it imports, though the requirements of some releases lack it
#   model_folders  the kinds of model that are looked for in the shared folder
comfyui:
  - version: "0.45.1"
    commit: 02457b8c8cad2da1801ef69bd9c6d654c751d32c
    <<: &comfyui
      requirements: requirements.txt
      python: ">=3.10"
      torch: ">=2.7"
      packages: [requests]
      model_folders: [LLM, audio_encoders, background_removal, checkpoints, clip_vision, controlnet, detection,
                      diffusers, diffusion_models, embeddings, frame_interpolation, geometry_estimation, gligen,
                      hypernetworks, latent_upscale_models, loras, model_patches, optical_flow, photomaker,
                      style_models, text_encoders, upscale_models, vae, vae_approx]
    source: "Comfy-Org/ComfyUI: main.py, folder_paths.py, comfy/cli_args.py, comfy/ldm/modules/attention.py"
    date: 2026-12-25
    evidence: documented
    unconfirmed: the flags are from the revisions around this commit; if one for attention is wrong, its proof fails
      and the next kind of attention is used
  - {<<: *comfyui, version: "0.33.0", commit: 2f35f4a08176d993cded35dac3332be4f7287f41,
     source: its repository at this commit, date: 2027-01-04, evidence: resolved, ran: {pytorch: [cpu]}}

patches:
  # --front-end-version downloads into the tree. The working folder is the user's data folder.
  - name: front ends in the data folder
    component: comfyui
    versions: ">=0.3"
    edits:
      - file: app/frontend_management.py
        find: 'Path(__file__).parents[1] / "web_custom_versions"'
        replace: 'Path("web_custom_versions").resolve()'
    source: "Comfy-Org/ComfyUI: app/frontend_management.py"
    date: 2027-01-04
    evidence: documented

# The oldest CUDA that ComfyUI asks for in its torch, where every card has `oldest_target` or a newer one.
# With an older CUDA, ComfyUI starts, but turns off comfy-kitchen's kernels, so quantised models are much slower.
comfyui_cuda:
  - {cuda: "13", oldest_target: sm_75, source: "Comfy-Org/ComfyUI: README.md, comfy/quant_ops.py", date: 2026-12-31,
     evidence: documented}

# A commit is fetched by its hash, so the branch that has it does not matter.
comfyui_nodes:
  - name: kjnodes
    git: https://github.com/kijai/ComfyUI-KJNodes
    commit: 008eed9014016f481c7dcf6e51e4c67aa1f395a0
    <<: &node {source: its repository at this commit, date: 2026-12-31, evidence: documented}
  - name: florence2
    git: https://github.com/kijai/ComfyUI-Florence2
    commit: 9acc6e9f9b80ba333aa5fc58b3a5dae06e71af76
    <<: *node

# How an install that can be adopted is laid out, as places below the path that `<application>_adopt` names.
# `program` is a file of the application's checkout, and `pythons` are the folders that its Python may have.
layouts:
  - applications: [comfyui]
    program: ComfyUI/main.py
    pythons: [python_embeded, python_embedded]
    source: Comfy-Org/ComfyUI, .github/workflows/stable-release.yml and windows_release_dependencies.yml
    date: 2026-12-25
    evidence: documented
  - applications: [comfyui]
    program: main.py
    pythons: [venv, .venv]
    source: Comfy-Org/ComfyUI, .gitignore
    date: 2026-12-25
    evidence: documented
  - applications: [automatic1111, forge, reforge]
    program: webui/launch.py
    pythons: [system/python]
    source: "lllyasviel/stable-diffusion-webui-forge#1561, #1616"
    date: 2026-12-25
    evidence: documented
    unconfirmed: the one-click archives were not opened, and this layout is from users' copies of their environment.bat;
      an install that differs is refused unchanged, and a row in the site's catalogue can describe it
  - applications: [automatic1111, forge, reforge]
    program: launch.py
    pythons: [venv, .venv]
    source: AUTOMATIC1111/stable-diffusion-webui, webui.sh and webui.bat
    date: 2026-12-25
    evidence: documented

sizes:
  - {component: comfyui, download: 700, disk: 1500, <<: &rough {
     source: assumed from the builds beside it, date: 2026-12-31, evidence: documented}}
