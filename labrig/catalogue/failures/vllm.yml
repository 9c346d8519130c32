# vLLM.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: [is larger than the maximum number of tokens that can be stored in KV cache,
            "KV cache is needed, which is larger than the available KV cache memory",
            No available memory for the cache blocks, not enough GPU memory available to serve even a single token,
            exceeds available Mamba cache blocks]
    show: [cards, gpu-in-use]
    causes:
      - code: kv-cache-too-small
        cause: the weights leave too little GPU memory for the KV cache of the full context
        remedy: lower --max-model-len or --max-num-seqs, raise --gpu-memory-utilization, or use a quantised model or
          more GPUs
      - gpu-memory
    source: vLLM's v1/core/kv_cache_utils.py
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: [on startup is less than desired GPU memory utilization, "Free memory on device * on startup is less than",
            Error in memory profiling]
    show: [gpu-in-use]
    causes:
      - code: vllm-gpu-shared
        cause: other processes hold or release GPU memory that vLLM was told to take
        remedy: end those processes, or lower --gpu-memory-utilization
    source: vLLM's v1/worker
    <<: *january

  - signs: [is greater than the derived max_model_len, is smaller than max_model_len]
    causes:
      - code: max-model-len
        cause: --max-model-len is beyond what the model's configuration, or the batch limit, allows
        remedy: lower --max-model-len, raise --max-num-batched-tokens, or configure RoPE scaling as the model card says
    source: vLLM's config package
    <<: *january

  - signs: [must be divisible by tensor parallel size, is not aligned with the quantized weight shape,
            is not divisible by weight quantization block, is not divisible by min_thread,
            "AssertionError: * is not divisible by"]
    causes:
      - code: tensor-parallel-size
        cause: the model's heads or quantised blocks cannot be split over that many GPUs
        remedy: choose a --tensor-parallel-size that divides the number of heads or blocks, or use pipeline or expert
          parallelism
    source: vLLM's config package
    <<: *january

  - signs: [Failed to infer device type, Device string must not be empty,
            "No platform detected, vLLM is running on UnspecifiedPlatform", "RuntimeError: Unknown runtime environment"]
    show: [cards]
    causes:
      - code: vllm-no-platform
        cause: vLLM found no GPU that its build supports, because the driver is not visible or the wheel is for another
          kind of device
        remedy: check nvidia-smi where vLLM runs; a CPU or ROCm host needs vLLM's CPU or ROCm build
      - {code: container-without-gpu, needs: container}
      - cpu-torch
    source: vLLM's platforms package
    <<: *january

  - signs: [No module named 'vllm._C, "'_OpNamespace' '_C*' object has no attribute",
            "'_OpNamespace' '_moe_C' object has no attribute", Failed to import from vllm._C,
            No module named 'vllm.vllm_flash_attn]
    causes:
      - code: vllm-not-compiled
        cause: vLLM's compiled part did not load, because a source folder hides the installed package, or the build is
          for another torch or device
        remedy: run from outside the checkout, and install vLLM again in a fresh environment on Linux, with the torch
          that it pins
      - built-for-another-torch
    source: vLLM's messages
    <<: *january

  - signs: ["Model architectures * are not supported for now", but Transformers does not recognize this architecture,
            has no vLLM implementation, Unrecognized configuration class, Unrecognized model in,
            "Tokenizer class * does not exist or is not currently imported", "`rope_scaling` must be a dictionary with",
            data did not match any variant of untagged enum, Unknown quantization method, Unknown quantization type,
            "GGUF model with architecture * is not supported yet", Unknown RoPE scaling type,
            'CONFIG_MAPPING[config_dict["model_type"]]', "KeyError: 'llama", "KeyError: 'mistral", "KeyError: 'mixtral",
            "KeyError: 'qwen", "KeyError: 'gemma", "KeyError: 'phi", "KeyError: 'deepseek", "KeyError: 'glm",
            "KeyError: 'rope_type'", "KeyError: 'factor'", rope_scaling should have a, assert "factor" in rope_scaling,
            Found conflicts between 'rope_type=]
    causes:
      - code: library-older-than-model
        cause: vLLM or transformers is older than the model, and does not know its architecture or configuration
        remedy: upgrade vLLM and transformers to the releases that the model card names, or pass trust_remote_code for a
          model with its own code
      - wrong-model-path
      - library-versions
    source: the messages of vLLM and transformers, vllm-project/vllm#9515, vllm-project/vllm#4315
    <<: *january

  - signs: [There is no module or parameter named, Following weights were not initialized from checkpoint,
            "KeyError: *layers.*weight", "KeyError: *layers.*scale", Cannot find the config file for,
            does not match the quantization method specified, assert param_data.shape == loaded_weight.shape,
            assert loaded_weight.shape, "Attempted to load weight (*) into parameter"]
    causes:
      - code: weights-not-understood
        cause: the checkpoint's weights are named or quantised in a way that this release does not load
        remedy: upgrade vLLM, remove --quantization so that the model's own quantisation is used, and merge any adapter
          into the model first
      - library-versions
      - code: duplicate-checkpoint
        cause: the folder holds the weights twice or in another layout, such as Mistral's consolidated files beside
          Hugging Face's
        remedy: keep one set of weights in the folder, or name the layout with --load-format
    source: vLLM's model loaders
    <<: *january

  - signs: [tool choice requires --enable-auto-tool-choice, requires --tool-call-parser, invalid tool call parser]
    causes:
      - code: vllm-tool-options
        cause: the request uses tools, and the server was started without a parser for tool calls
        remedy: start vLLM with --enable-auto-tool-choice and the model's --tool-call-parser
    source: vLLM's entrypoints
    <<: *january

  - signs: ["The model `*` does not exist"]
    causes:
      - code: vllm-model-name
        cause: the request names a model that the server does not serve
        remedy: use the name that /v1/models lists, or set --served-model-name
    source: vLLM's entrypoints
    <<: *january

  - signs: [Engine core initialization failed, EngineDeadError, AsyncEngineDeadError, Engine process failed to start,
            WorkerProc initialization failed, "Engine core proc * died unexpectedly", Engine iteration timed out,
            "RPC call to * timed out", "ActorDiedError:", "RayActorError:", Background loop has errored already,
            MQEngineDeadError]
    general: true
    echo: true
    causes:
      - code: vllm-engine-died
        cause: vLLM's engine process failed or hung, and this message does not say why
        remedy: read the engine's own traceback, above this message; run with --enforce-eager and
          VLLM_LOGGING_LEVEL=DEBUG to narrow down the cause
      - gpu-memory
      - host-memory
    source: vllm-project/vllm#21882
    <<: *january

  - signs: [Ninja build failed, Error building extension ']
    general: true
    echo: true
    show: [toolkits]
    causes:
      - code: jit-build
        cause: a kernel that is compiled at first use, as FlashInfer's are, failed to build, most often because nvcc is
          missing or older than the GPU or torch
        remedy: "give the program a CUDA toolkit of torch's release (`stack_extra: [toolkit]`), or install
          flashinfer-jit-cache; delete the stale folder in ~/.cache"
      - no-compiler
      - out-of-memory
    source: vllm-project/vllm#50705, vllm-project/vllm#36077
    <<: *january

  - signs: [is not supported for quantization method, does not support float16, does not support dtype,
            VLLM_USE_V1=1 is not supported with, is greater than max_lora_rank, does not support LoRA yet,
            may be provided in one prompt, may be provided in one request, without `--allowed-local-media-path`,
            "The model does not support * API", Pipeline parallelism is not supported for this model,
            Pipeline parallelism is only supported for, only support 'bitsandbytes' load format,
            Please use Flashinfer backend for models with logits_soft_cap,
            Prequant BitsAndBytes models with tensor parallelism is not supported,
            GPU memory utilization must be less than 1.0, "LLMEngine, but envs.VLLM_USE_V1=",
            and is not supported anymore. Please use an older version of vLLM, LoRA does not support CPU offload]
    causes:
      - code: vllm-options
        cause: one of vLLM's options, or its default, does not suit this model or request
        remedy: change the option that the message names, such as --dtype, --max-lora-rank, --limit-mm-per-prompt or
          --runner
      - library-older-than-model
    source: vLLM's messages
    <<: *january

  - signs: ["multimodal tokens to * placeholders", Image features and image tokens do not match,
            prompt placeholders corresponding to, Failed to apply prompt replacement]
    causes:
      - code: multimodal-placeholders
        cause: the prompt's image placeholders do not match its images, because the template is wrong, the prompt was
          cut short, or transformers does not suit this release
        remedy: build the prompt with the model's chat template, raise the context, and use the transformers release
          that vLLM names
    source: the messages of vLLM and transformers
    <<: *january

  - signs: [Cannot provide a placement group, No available node types can fulfill resource request,
            Every node should have a unique IP address, Ray does not allocate any GPUs on the driver node,
            Current node has no GPU available]
    causes:
      - code: ray-cluster
        cause: Ray's cluster has too few free GPUs, or its nodes know each other by other addresses than vLLM does
        remedy: check `ray status`, and set VLLM_HOST_IP on each node to the address that Ray uses
    source: vLLM's Ray executor
    <<: *january

  - signs: [UVA is not available]
    causes:
      - code: no-pinned-memory
        cause: vLLM needs pinned memory here, but turns pinned memory off under WSL2
        remedy: run vLLM on Linux itself, or without CPU offloading and with a release that works under WSL2
    source: vLLM's messages
    <<: *january

  - signs: ["VLLM_PORT * appears to be a URI", "invalid literal for int() with base 10: 'tcp://"]
    causes:
      - code: vllm-port-variable
        cause: Kubernetes set VLLM_PORT to a URL, because a service is named vllm
        remedy: rename the service, or set enableServiceLinks to false
    source: vLLM's envs.py
    <<: *january

  - signs: ["world_size * is not equal to tensor_model_parallel_size"]
    causes:
      - code: vllm-under-a-launcher
        cause: vLLM starts its own processes, and a launcher such as torchrun has started several copies of vLLM
        remedy: start the program with plain python, and give the number of GPUs as tensor_parallel_size
    source: vllm-project/vllm#9875
    <<: *january
