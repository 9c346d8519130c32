# Leads for an error that is not known, from the program or library that the error's last lines name.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: [bitsandbytes]
    lead: true
    causes:
      - code: bitsandbytes-release
        cause: the error is in bitsandbytes, whose release may have a bug, or may not suit this GPU, CUDA, system or
          transformers
        remedy: upgrade bitsandbytes, or list it in `stack`; run `python -m bitsandbytes` to test the install
      - bitsandbytes-without-gpu
    source: bitsandbytes-foundation/bitsandbytes#573
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: [sageattention, sageattn]
    lead: true
    causes:
      - sage-too-old
      - built-for-another-torch
      - attention-lacks-card
    source: SageAttention's README
    <<: *january

  - signs: [flash_attn, flash-attn, xformers]
    lead: true
    causes:
      - attention-api
      - built-for-another-torch
      - attention-lacks-card
    source: facebookresearch/xformers#735
    <<: *january

  - signs: [triton]
    lead: true
    causes:
      - triton-version
      - triton-compile
      - stale-triton-cache
    source: triton-windows' README
    <<: *january

  - signs: [custom_nodes]
    lead: true
    causes:
      - node-outdated
      - model-family-mismatch
    source: Comfy-Org/ComfyUI#5109
    <<: *january

  - signs: [comfy/, comfy\, ComfyUI]
    lead: true
    causes:
      - node-outdated
      - comfyui-requirements
      - wrong-loader
    source: Comfy-Org/ComfyUI#5109
    <<: *january

  - signs: [/vllm/, EngineCore, "[core.py:"]
    lead: true
    causes:
      - code: vllm-release
        cause: the error is in vLLM; this release may have a bug with this model, option or GPU, or may not support it
        remedy: upgrade vLLM in a fresh environment, or go back to the release that worked; try --enforce-eager
      - library-versions
    source: vllm-project/vllm#17077
    <<: *january

  - signs: [transformers, diffusers, huggingface_hub, /accelerate/]
    lead: true
    causes:
      - library-versions
      - library-older-than-model
    source: vllm-project/vllm#4912
    <<: *january

  - signs: [ollama, "source=*.go:"]
    lead: true
    causes:
      - runtime-older-than-model
      - stale-ollama-model
      - llama-bug
    source: ollama/ollama#8044
    <<: *january

  - signs: [llama_, llama.cpp, llama-cli, llama-server, ggml-cuda, ggml_backend, "convert*gguf"]
    lead: true
    causes:
      - llama-bug
      - runtime-older-than-model
      - bad-conversion
    source: ggml-org/llama.cpp#9612
    <<: *january

  - signs: [nvidia-container, nvidia-ctk, nvidia-docker]
    lead: true
    causes:
      - code: old-container-toolkit
        cause: NVIDIA's container toolkit is old, is damaged, is the distribution's own build, or has a bug in this
          release
        remedy: "install the current toolkit from NVIDIA's repository and configure the runtime again, as `stack_extra:
          [containers]` does"
      - {code: no-nvidia-driver, unless: driver-works}
    source: NVIDIA/nvidia-container-toolkit#772
    <<: *january

  - signs: [NCCL WARN, NCCL error, NCCL failure]
    lead: true
    causes:
      - nccl-settings
      - nccl-interface
      - peer-to-peer
    source: NVIDIA/nccl#1240
    <<: *january

  - signs: ["kernel: NVRM", "] NVRM:", "NVRM: GPU", "NVRM: The", nvidia-drm, nvidia-modeset, nvidia.ko,
            nvidia-installer]
    lead: true
    causes:
      - nvidia-driver-bug
      - two-drivers
    source: NVIDIA/open-gpu-kernel-modules#1117
    <<: *january

  - signs: [HIP error, ROCm error, hipError, HSA_STATUS, /opt/rocm, amdgpu, rocBLAS, rocm-smi]
    lead: true
    causes:
      - rocm-build-mismatch
      - no-code-object
    source: ROCm/legacy-rocm-build#4749
    <<: *january

  - signs: ["ninja: build stopped", "Command '['ninja'", "command*nvcc*failed with exit"]
    lead: true
    causes:
      - out-of-memory
      - toolkit-is-not-torchs
      - source-and-headers
    source: the messages of ninja and PyTorch
    <<: *january

  - signs: [site-packages/torch/, site-packages\torch\, dist-packages/torch/]
    lead: true
    causes:
      - torch-version
      - torch-bug
    source: PyTorch's messages
    <<: *january

  - signs: [subprocess-exited-with-error, metadata-generation-failed, Failed building wheel for,
            Could not build wheels for, Failed to build installable wheels]
    lead: true
    causes:
      - no-wheel-for-python
      - no-compiler
      - build-tool
    source: pip's messages
    <<: *january
