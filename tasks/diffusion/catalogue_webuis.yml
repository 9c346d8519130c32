#   python        the newest for which the packages that it pins have wheels, and the oldest that ROCm 10's torch has
#   torch         the releases to prefer. A card that none of them has kernels for gets the usual choice.
#                 AUTOMATIC1111 itself pins 2.1 and Forge 2.3, which have no kernels for recent cards
#   repositories  what its launcher would clone. CLIP, which it would build, is imported from its tree
#   packages      what CLIP needs, the last setuptools that has pkg_resources, and what the built-in extensions import.
#                 Later releases of mediapipe bring JAX, conflict with the pinned protobuf or lack the face mesh
#   ignore        requirements that are passed over. A bare URL goes by the name of its file
automatic1111:
  - &webui
    version: "1.10.1"
    commit: 82a973c04367123ae98bd9abdf80d9eda9b910e2
    requirements: requirements_versions.txt
    python: "3.11"
    torch: ["2.7.1", "2.8.0", "2.9.1"]
    packages: [ftfy, regex, tqdm, "setuptools<81"]
    flags:
      cpu: [--use-cpu, all, --no-half, --precision, full]
      pytorch: [--opt-sdp-attention]
      xformers: [--xformers]
    repositories: &cloned
      CLIP: &clip {git: "https://github.com/openai/CLIP", commit: d50d76daa670286dd6cacf3bcd80b5e4823fc8e1}
      BLIP: &blip {git: "https://github.com/salesforce/BLIP", commit: 48211a1594f1321b00f14c9f7a5b4813144b2fb9}
      stable-diffusion-webui-assets: &assets
        {git: "https://github.com/AUTOMATIC1111/stable-diffusion-webui-assets",
         commit: 6f7db241d2f8ba7457bac5ca9753331f0c266917}
      # Stability AI's own is gone. This copy is the one that the WebUI's dev branch has moved to.
      stable-diffusion-stability-ai:
        {git: "https://github.com/w-e-w/stablediffusion", commit: cf1d67a6fd5ea1aa600c4df58e5b47da45f6bdbf}
      generative-models:
        {git: "https://github.com/Stability-AI/generative-models", commit: 45c443b316737a4ab6e40413d7794a7f5657c19f}
      k-diffusion: {git: "https://github.com/crowsonkb/k-diffusion", commit: ab527a9a6d347f364e3d185ba6d714e22d80cb3c}
    source: "AUTOMATIC1111/stable-diffusion-webui at this commit: modules/launch_utils.py, modules/cmd_args.py"
    date: 2027-01-04
    evidence: resolved
    ran: {pytorch: [cpu]}

forge:
  - <<: *webui
    version: "2.0.1"
    commit: dfdcbab685e57677014f05a3309b48cc87383167
    packages: &forge_packages [ftfy, regex, tqdm, "setuptools<81", joblib, fvcore, addict, yapf, prettytable,
                               "mediapipe==0.10.9; python_version < '3.12'"]
    flags: &forge_flags {cpu: [--always-cpu], pytorch: [--attention-pytorch], xformers: [--xformers]}
    repositories:
      CLIP: *clip
      BLIP: *blip
      stable-diffusion-webui-assets: *assets
      huggingface_guess:
        {git: "https://github.com/lllyasviel/huggingface_guess", commit: 84826248b49bb7ca754c73293299c4d4e23a548d}
    source: "lllyasviel/stable-diffusion-webui-forge at this commit, the head of main: modules/launch_utils.py,
      modules/cmd_args.py, backend/args.py"

reforge:
  - <<: &reforge
      <<: *webui
      torch: ["2.9.1", "2.8.0", "2.7.1"]
      packages: *forge_packages
      flags: *forge_flags
      repositories:
        <<: *cloned
        stable-diffusion-stability-ai:
          {git: "https://github.com/joypaul162/Stability-AI-stablediffusion",
           commit: f16630a927e00098b524d687640719e4eb469b76}
    version: "3b56b26"
    commit: 3b56b268ad9158ee8b30900973b6ccda4ec22241
    # It requires its own build by a URL, which no mirror has. FastAPI brings the index's pydantic 1.10 instead.
    ignore: [pydantic-1.10.15-py3-none-any.whl]
    source: Panchovix/stable-diffusion-webui-reForge at this commit, on main
    unconfirmed: it ran with the commit of stable-diffusion-stability-ai that AUTOMATIC1111's row has
  - <<: *reforge
    version: "08175b4"
    commit: 08175b4969a18788a819801d3d3a288333323893
    source: "Panchovix/stable-diffusion-webui-reForge: modules/launch_utils.py at this commit, and modules/cmd_args.py and
      ldm_patched/modules/args_parser.py on main"
    date: 2026-12-31
    evidence: documented
    ran: {}
