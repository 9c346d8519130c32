# llama.cpp and Ollama.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: [unknown model architecture, unknown pre-tokenizer type, unknown projector type,
            unsupported model architecture, requires a newer version of Ollama,
            may be incompatible with your version of Ollama, this model is not supported by your version of Ollama,
            "pull model manifest: 412", has invalid ggml type, "Error: unsupported architecture",
            error loading model vocabulary, this GGUF file is version,
            you may need to upgrade Ollama to the latest version]
    causes:
      - code: runtime-older-than-model
        cause: Ollama or llama.cpp is older than the model, and does not know its architecture or format
        remedy: run `labrig lock --upgrade ollama` or `labrig lock --upgrade llama.cpp`, or set ollama_version or
          llama_cpp_ref to a later release; then deploy
      - code: gguf-for-another-program
        cause: the GGUF file was made for another program or fork, or is not a language model
        remedy: use a file made for this program, such as the model from Ollama's own library
      - corrupt-model
    source: ollama/ollama#4002
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: [wrong number of tensors; expected, "tensor '*' has wrong shape", "tensor '*' not found",
            key not found in model, error loading model hyperparameters, ": missing tensor '",
            "error loading model: create_tensor", invalid model file, "unknown tensor '*' in model file",
            "tensor '*' has wrong size in model file", unrecognized tensor type,
            "llama.cpp: tensor '*' is missing from model", cannot find tokenizer merges in model file,
            "unknown tokenizer:", "invalid unordered_map<K, T> key", "error loading model: unordered_map::at"]
    causes:
      - runtime-older-than-model
      - code: bad-conversion
        cause: the GGUF file was converted wrongly, or by a converter that does not match this llama.cpp
        remedy: download the file again from its publisher, or convert it again with the current convert_hf_to_gguf.py
      - gguf-for-another-program
      - corrupt-model
    source: ggml-org/llama.cpp#7457, abetlen/llama-cpp-python#1646
    <<: *january

  - signs: [invalid magic characters, invalid magic number, invalid file magic, failed to read magic,
            data is not within the file bounds, supplied file was not in GGUF format, unexpectedly reached end of file,
            bad magic, "unknown (magic, version) combination", failed to read tensor info]
    causes:
      - corrupt-model
      - code: not-gguf
        cause: the file is in safetensors or the old GGML format, not in GGUF
        remedy: convert the model with convert_hf_to_gguf.py, or download a GGUF file of the model
      - runtime-older-than-model
    source: ggml's gguf.cpp, ggml-org/llama.cpp#543
    <<: *january

  - signs: ["too old, regenerate your model files", this format is no longer supported, GGUFv1 is no longer supported,
            is no longer compatible with your version of Ollama, "REMOVED, use Q4_0 with runtime repacking",
            please update this model to gguf format, this base model is not compatible with this version of ollama]
    causes:
      - code: model-older-than-runtime
        cause: the model file is in a format that this llama.cpp or Ollama no longer reads
        remedy: pull or download a current GGUF of the model, or convert the original again
    source: the messages of llama.cpp and Ollama, ggml-org/llama.cpp#361
    <<: *january

  - signs: ["split GGUF * is missing", illegal split file, invalid split file name, failed to load GGUF split,
            repository contains sharded GGUF]
    causes:
      - code: split-gguf
        cause: the model is split over several GGUF files, and a part is missing or the wrong part was named
        remedy: keep all the parts in one folder and name the first part, or join the parts with
          `llama-gguf-split --merge`
    source: the messages of llama.cpp and Ollama
    <<: *january

  - signs: [BPE pre-tokenizer was not recognized, "hf-to-gguf:Model * is not supported",
            "NotImplementedError: Architecture * not supported", Can not map tensor,
            Could not find a tokenizer matching, "File not found: *tokenizer.model", "Error: unknown data type:",
            "Error: unknown type", "open config.json: file does not exist", Vocab size mismatch]
    causes:
      - code: converter-lacks-model
        cause: llama.cpp's converter does not know this architecture or tokenizer, or the weights are already quantised
        remedy: use the latest convert_hf_to_gguf.py on the original, unquantised model; a new architecture needs
          support in llama.cpp first
      - wrong-model-path
      - library-versions
    source: llama.cpp's convert_hf_to_gguf.py
    <<: *january

  - signs: [failed to allocate compute buffers, failed to allocate compute pp buffers,
            failed to allocate buffer for kv cache, memory layout cannot be allocated,
            "ggml_gallocr_reserve_n*failed to allocate", unable to allocate backend buffer,
            not enough space in the context's memory pool, failed to allocate memory for model,
            failed to commit memory for model, "is too large to fit in a * buffer"]
    general: true
    show: [gpu-in-use]
    causes:
      - model-too-large-for-gpu
      - host-memory
    source: the messages of llama.cpp and Ollama
    <<: *january

  - signs: [exceeds the available context size, maximum context length is, is longer than the maximum model length,
            exceeds model's maximum context length, input length exceeds the context length,
            exceeds maximum context length, prompt is too long, exceed context window of,
            Context size has been exceeded, failed to find a memory slot for batch,
            failed to find free space in the KV cache, truncating input prompt, does not support K-shift,
            "max_tokens must be at least 1, got -"]
    causes:
      - code: context-too-small
        cause: the prompt and the answer do not fit in the context that the server was started with
        remedy: shorten the request, or raise the context (llama_server_context, num_ctx, --max-model-len); parallel
          slots share the context
    source: the messages of llama.cpp, Ollama and vLLM
    <<: *january

  - signs: [too large to process. increase the physical batch size, n_tokens_all <= cparams.n_batch,
            non-causal attention requires n_ubatch >= n_tokens, encoder requires n_ubatch >= n_tokens]
    causes:
      - code: batch-too-small
        cause: an input is longer than the batch; the whole input of an embedding, or a whole image, must fit in one
          batch
        remedy: raise --batch-size and --ubatch-size (num_batch in Ollama), or shorten the input
    source: llama.cpp's messages
    <<: *january

  - signs: [V cache quantization requires flash_attn, "quantized V cache*requires Flash Attention"]
    causes:
      - code: cache-needs-flash-attention
        cause: a quantised V cache works only with flash attention
        remedy: turn on llama_server_flash_attention or ollama_flash_attention, or keep the cache in f16
    source: llama.cpp's llama-context.cpp
    <<: *january

  - signs: ["vk::DeviceLostError", ErrorDeviceLost, device lost on Vulkan, VK_ERROR_DEVICE_LOST,
            CS has been cancelled because the context is lost]
    show: [cards, kernel]
    causes:
      - code: vulkan-device-lost
        cause: a batch of GPU work outlasted the driver's time limit, and the driver reset the GPU
        remedy: lower --ubatch-size, upgrade llama.cpp and Mesa, or raise the limit (amdgpu.lockup_timeout, or TdrDelay
          on Windows)
      - model-too-large-for-gpu
    source: ggml-org/llama.cpp#25664, ggml-org/llama.cpp#21724
    <<: *january

  - signs: [ErrorIncompatibleDriver, ErrorInitializationFailed, ErrorExtensionNotPresent, ErrorFeatureNotPresent,
            "ggml_vulkan: No devices found", Vulkan 1.2 required, does not support 16-bit storage,
            Compute pipeline creation failed, "libvulkan.so.1: cannot open shared object",
            Shared memory size too small for matrix multiplication]
    causes:
      - code: vulkan-driver
        cause: no Vulkan driver is installed for the GPU, or the driver is too old for ggml's shaders
        remedy: install or upgrade the GPU's Vulkan driver (mesa-vulkan-drivers), and check the driver by running
          vulkaninfo as the same user
    source: ggml's ggml-vulkan.cpp
    <<: *january

  - signs: ["no usable GPU found, --gpu-layers option will be ignored", not compiled with GPU offload support,
            no backends are loaded]
    warning: true
    show: [cards]
    causes:
      - code: llama-without-gpu
        cause: this llama.cpp has no GPU backend, or the backend's library or driver did not load
        remedy: list llama.cpp in `stack`, so that labrig builds it for the GPU; without labrig, build with GGML_CUDA,
          GGML_HIP or GGML_VULKAN, and keep the backend's libraries beside the program
    source: llama.cpp's common/arg.cpp
    <<: *january

  - signs: [no compatible GPUs were discovered, no GPU detected, "inference compute*id=cpu",
            "inference compute*library=cpu", no compatible amdgpu devices detected, Ollama will run in CPU-only mode,
            "gpu support may not be enabled, check that you have installed GPU drivers"]
    usual: true
    causes:
      - code: ollama-without-gpu
        likelier: cards
        cause: Ollama found no usable GPU and runs on the CPU, because its GPU libraries are missing, the GPU is hidden
          or unsupported, or the driver was not ready
        remedy: restart Ollama with OLLAMA_DEBUG=1 to see why; unset the *_VISIBLE_DEVICES variables, and install Ollama
          again with its CUDA or ROCm libraries
      - {code: driver-too-old, unless: amd-only}
      - container-without-gpu
    source: ollama/ollama#9517, ollama/ollama#13726
    <<: *january

  - signs: [msg=system CPU.0.LLAMAFILE=1 compiler=, "offloaded 0/* layers to GPU", offloading 0 repeating layers to GPU]
    usual: true
    causes:
      - code: backend-not-loaded
        cause: the model runs on the CPU, because the GPU backend's libraries are missing, are in the wrong folder, or
          are left from another release
        remedy: for Ollama, delete lib/ollama and reinstall all of Ollama, with its CUDA or ROCm libraries; for
          llama.cpp, build with a GPU backend
      - code: no-layers-on-gpu
        cause: no layer was placed on the GPU, because -ngl or num_gpu is 0, or the context or other jobs leave no room
        remedy: raise the number of layers, lower the context, or end other jobs on the GPU
      - ollama-without-gpu
    source: ollama/ollama#10798, ollama/ollama#12141
    <<: *january

  - signs: [failure during GPU discovery, GPU discovery watchdog timed out, failed to finish discovery before timeout,
            cuda driver library init failure, cudart init failure, nvml vram init failure]
    warning: true
    show: [cards]
    causes:
      - {code: amd-driver-too-old, needs: amd}
      - code: ollama-discovery
        cause: Ollama's search for GPUs crashed or timed out, as with libraries left from an earlier release, a virus
          scanner, or an unsupported second GPU
        remedy: delete Ollama's lib/ollama folder and install Ollama again, update the driver, and hide any integrated
          GPU; OLLAMA_DEBUG=2 shows the reason
      - {code: uvm-broken, unless: [windows, amd-only]}
    source: ollama/ollama#13002, Ollama's troubleshooting guide
    <<: *january

  - signs: ["pull model manifest: file does not exist", "pull model manifest: 400",
            "model * not found, try pulling it first",
            "Error: model '*' not found", invalid model name, "Error: invalid model reference",
            neither 'from' or 'files' was specified, no Modelfile or safetensors files found]
    causes:
      - code: no-such-ollama-model
        cause: no model has that name and tag, in the library or in this server's models folder, or the Modelfile's FROM
          names no file
        remedy: check the name against `ollama list` and Ollama's library, pull the model, and check OLLAMA_MODELS in
          the server's own account
      - runtime-older-than-model
      - code: other-models-folder
        cause: the server that answers uses another models folder; for example, a service and a user's own
          `ollama serve` have different folders
        remedy: run one server only, and set OLLAMA_MODELS for that server
    source: ollama/ollama#1770
    <<: *january

  - signs: [could not connect to ollama, Failed to connect to Ollama, ollama server not responding,
            ":11434*connection refused", "port=11434*Connection refused", "Failed to connect to*port 11434",
            "ECONNREFUSED*:11434", could not connect to a running Ollama instance, ":11434*actively refused"]
    causes:
      - code: ollama-not-running
        cause: no Ollama server listens at that address; by default Ollama listens on 127.0.0.1, which other hosts and
          containers cannot reach
        remedy: start the server (ollama_service), and set ollama_host for the server and OLLAMA_HOST for the client
      - no-permission
      - port-in-use
    source: Ollama's messages, ollama/ollama#3814, ollama/ollama#2727
    <<: *january

  - signs: ['Error: Head "http://*:11434/": EOF', 'Error: Head "http://*:11434/"*proxy',
            "something went wrong, please see the ollama server logs"]
    general: true
    echo: true
    causes:
      - code: proxy-takes-local-requests
        cause: HTTP_PROXY sends the client's requests for the local server to the proxy
        remedy: unset HTTP_PROXY, or add 127.0.0.1, 0.0.0.0 and localhost to NO_PROXY
      - ollama-not-running
    source: Ollama's FAQ, ollama/ollama-python#437
    <<: *january

  - signs: [does not support tools, does not support thinking, does not support chat, does not support generate,
            does not support embeddings, does not support insert, image input is not supported,
            missing data required for image input, tools param requires --jinja, tool_choice param requires --jinja]
    causes:
      - code: model-lacks-capability
        cause: the model, its template or the server's options do not offer what the request uses, such as tools, images
          or embeddings
        remedy: choose a model that has the capability, and pull that model again; llama-server needs --jinja, --mmproj
          or --embeddings
      - runtime-older-than-model
    source: the messages of Ollama and llama.cpp
    <<: *january

  - signs: [Failed to parse chat template, failed to apply template, this custom template is not supported,
            chat template parsing error, jinja2.exceptions.TemplateError, Conversation roles must alternate,
            default chat template is no longer allowed, tokenizer.chat_template is not set,
            Unable to generate parser for this template, error parsing tool call, Failed to parse input at pos,
            Failed to parse tool call arguments, returned invalid tool call arguments, "Error: template: * executing",
            "can't evaluate field * in type", "template: *function * not defined"]
    causes:
      - code: chat-template
        cause: the model's chat template is missing or rejects these messages, or the server cannot parse the template
          or the model's tool call
        remedy: upgrade the server, use the instruction-tuned model or pass a template, and check the order of the roles
      - code: stale-ollama-model
        needs: ollama
        cause: the model was pulled for an earlier Ollama, and its files or template no longer suit this release
        remedy: pull the model again
    source: the messages of llama.cpp, Ollama, vLLM and transformers
    <<: *january

  - signs: [timed out waiting for llama runner to start, timed out waiting for llama-server to start,
            client connection closed before server finished loading]
    causes:
      - code: slow-model-load
        cause: the server or the client timed out while the model was loading, which can happen with a slow disk or too
          little RAM
        remedy: raise OLLAMA_LOAD_TIMEOUT and the client's timeout, and keep the models on a local SSD
      - host-memory
    source: Ollama's llm package
    <<: *january

  - signs: [maximum pending requests exceeded]
    causes:
      - code: ollama-queue
        cause: Ollama's queue of requests is full
        remedy: send fewer requests at once, or raise OLLAMA_NUM_PARALLEL and OLLAMA_MAX_QUEUE in ollama_env
    source: Ollama's server/sched.go
    <<: *january

  - signs: ["Warning: client version is", the ollama server must be updated to use, RPC server version mismatch]
    warning: true
    causes:
      - code: server-version-differs
        cause: the server and the client are different releases, as when an old service, container or WSL2 copy still
          has the port
        remedy: stop or remove the other install, and restart the server from the current release
    source: Ollama's cmd package, ollama/ollama#6861
    <<: *january

  - signs: ["libllama*cannot open shared object", "libggml*cannot open shared object",
            "libmtmd*cannot open shared object", "undefined symbol: ggml_", "undefined symbol: llama_",
            llama-server binary not found, "ollama_llama_server*no such file", no suitable llama servers found,
            exit status 0xc0000135, exit status 0xc0000139, "llama runner process has terminated: exit status 127",
            potentially incompatible library detected in PATH, Unable to load dynamic library,
            Unable to load dynamic server library, "Failed to load shared library*llama",
            Shared library with base name 'llama' not found, "ollama_llama_server*executable file not found",
            "incompatible API version (backend:", no compatible rocm library found, unable to load amdhip64]
    causes:
      - code: llama-libraries
        cause: the program's own libraries are missing, or are mixed with the libraries of another release
        remedy: remove the old install and reinstall the whole program; keep its libraries beside the program, and keep
          other copies of ggml off the search path
      - {code: gpu-build-without-driver, unless: own-step}
      - code: runner-not-unpacked
        needs: ollama
        cause: an old Ollama unpacks its runners into the temporary folder, which is full, is mounted noexec, or was
          cleaned
        remedy: upgrade Ollama, or point OLLAMA_TMPDIR at a folder with room, and restart the server
    source: ollama/ollama#6541, ollama/ollama#9330, ollama/ollama#7012, abetlen/llama-cpp-python#1764
    <<: *january

  - signs: [LLAMA_CUBLAS is deprecated, The Makefile build is deprecated, The Makefile build has been replaced by CMake,
            Build system changed, "The binary * is deprecated"]
    causes:
      - code: llama-build-changed
        cause: the instructions are for an older llama.cpp, whose options, programs and Makefile have been replaced
        remedy: build with CMake and GGML_CUDA=ON, and run llama-cli or llama-server; or list llama.cpp in `stack`
    source: the messages of llama.cpp's build
    <<: *january

  - signs: ["GGML_ASSERT(*failed", "GGML_ASSERT:", "ggml*.cu:*: fatal error", "ggml*.cpp:*: fatal error",
            "panic: runtime error", ggml_abort, "ggml-cuda.cu:*: CUDA error", "ggml-cuda.cu:*: ROCm error",
            unsupported op ', cannot run the operation, Unexpected empty grammar stack]
    general: true
    causes:
      - code: llama-bug
        cause: llama.cpp or Ollama stopped at an internal check, because this release has a bug with this model, backend
          or option, or does not support it
        remedy: upgrade llama.cpp or Ollama, or go back to the release that worked; try without flash attention, cache
          quantisation or a split over several GPUs
      - bad-conversion
      - model-too-large-for-gpu
    source: ggml's messages
    <<: *january

  - signs: [llama runner process has terminated, llama runner process no longer running,
            llama-server process has terminated, model runner has unexpectedly stopped, llama runner terminated,
            an error was encountered while running the model, error loading model, failed to load model,
            unable to load model, 'Error: Post "http*/api/*: EOF', 'Post "http://127.0.0.1:*/completion": EOF',
            "wsarecv: An existing connection was forcibly closed", failed to start a llama runner,
            Could not load Llama model from path, Failed to create llama_context, assert self.model is not None,
            assert self.ctx is not None, "llama runner exited, you may not have enough available memory"]
    general: true
    echo: true
    causes:
      - runtime-older-than-model
      - model-too-large-for-gpu
      - llama-bug
      - corrupt-model
      - not-gguf
    source: ollama/ollama#8044, ollama/ollama#9330
    <<: *january

  - signs: ["invalid port, using default", "bind: cannot assign requested address",
            "bind: The requested address is not valid in its context", "Errno 99] Cannot assign requested address"]
    causes:
      - code: wrong-listen-address
        cause: OLLAMA_HOST, or the server's host option, is not an address of this machine
        remedy: set the address to 127.0.0.1, 0.0.0.0 or one of the host's own addresses, with an optional port
    source: ollama/ollama#6839
    <<: *january

  - signs: [CUDA GPU is too old, compute capability not in compiled architectures, unsupported Radeon iGPU detected]
    warning: true
    show: [cards]
    causes:
      - code: ollama-lacks-card
        cause: this build of Ollama has no kernels for the GPU, so Ollama does not use the GPU
        remedy: use the Vulkan backend (ollama_backend), or a release or build of Ollama that supports the GPU
    source: Ollama's discover package
    <<: *january

  - signs: [SYCL error, level_zero backend failed with error, UR_RESULT_ERROR_, PI_ERROR_,
            No device of requested type available, Native API failed]
    general: true
    causes:
      - code: intel-runtime
        cause: Intel's compute runtime does not see the GPU, or this release of the SYCL backend or of oneAPI has a bug
          on this GPU
        remedy: upgrade Intel's driver, Level Zero and the program, source oneAPI's setvars, and join the render group;
          or use llama.cpp's Vulkan backend, which does not need that runtime
      - gpu-memory
    source: ggml-org/llama.cpp#25881, ggml-org/llama.cpp#9612
    <<: *january

  - signs: ["ggml_metal*error:", failed to initialize the Metal library, "command buffer * failed with status"]
    general: true
    causes:
      - code: metal
        cause: Apple's Metal backend ran out of memory, or cannot compile its shaders on this macOS
        remedy: use a smaller model or context, and upgrade the program and macOS; labrig itself does not provision
          macOS
    source: ggml's Metal backend
    <<: *january

  - signs: ["json: cannot unmarshal", "invalid character '*looking for beginning of value", json.exception.parse_error,
            json.exception.type_error, illegal base64 data at input byte]
    general: true
    causes:
      - code: bad-request
        cause: a request or an answer is not the JSON that was expected, as with wrong quoting in a shell, a field of
          the wrong type, or a proxy's error page
        remedy: compare the request with the API's reference, send the body from a file, and keep local addresses out of
          the proxy with NO_PROXY
      - runtime-older-than-model
    source: the messages of Ollama and llama-server
    <<: *january

  - signs: ["requantizing from type * is disabled", Missing importance matrix for tensor,
            quantization is only supported for F16, this quantization requires an importance matrix,
            this quantization requires an imatrix]
    causes:
      - code: quantise-input
        cause: the model is already quantised, or that low-bit type needs an importance matrix
        remedy: quantise from F16 or BF16 weights, and pass --imatrix for the IQ types
    source: the messages of llama-quantize and Ollama
    <<: *january

  - signs: [mismatch between text model (n_embd, CLIP cannot be used as main model, failed to load multimodal model]
    causes:
      - code: wrong-projector
        cause: the projector file (mmproj) belongs to another model, or was given as the model
        remedy: pass the language model with -m, and the projector from the same repository with --mmproj
      - runtime-older-than-model
    source: llama.cpp's mtmd library
    <<: *january

  - signs: [draft model vocab type must match target model, "the draft model * is not compatible with the target model",
            draft model special tokens must match target model]
    causes:
      - code: wrong-draft-model
        cause: the draft model and the main model have different vocabularies
        remedy: use a draft model of the same family, or run without a draft model
    source: llama.cpp's messages
    <<: *january

  - signs: [built without libcurl, HTTPS is not supported. Please rebuild]
    causes:
      - code: llama-cannot-download
        cause: this llama.cpp was built without libcurl or OpenSSL, so it cannot download models
        remedy: download the file and pass it with -m (labrig downloads the models in llama_cpp_models), or install
          OpenSSL's development package and build again
    source: llama.cpp's messages
    <<: *january

  - signs: [command must be one of "from", "Error: no FROM line", "Error: unknown parameter '"]
    causes:
      - code: bad-modelfile
        cause: the Modelfile has a line that Ollama does not know, or a model file was given in place of the Modelfile
        remedy: start the Modelfile with FROM, and put text of several lines in triple quotes
    source: Ollama's parser package
    <<: *january

  - signs: ["ssh: no key found", "id_ed25519: no such file", "id_ed25519: The system cannot find",
            "unauthorized: access denied", you are not authorized to push, You need to be signed in to Ollama]
    causes:
      - code: ollama-key
        cause: Ollama's key is missing or damaged, or is not registered with the account
        remedy: if .ollama/id_ed25519 in the server's home folder is damaged, delete the file and restart the server. To
          register the key, sign in or add the server's public key to your Ollama account
    source: Ollama's messages
    <<: *january

  - signs: ["[GIN]*|403|"]
    causes:
      - code: ollama-origins
        cause: Ollama refuses requests from a web origin or host name that it does not know
        remedy: "add the origin to OLLAMA_ORIGINS in ollama_env, or have the proxy send `Host: localhost:11434`"
    source: Ollama's FAQ
    <<: *january

  - signs: [404 page not found]
    general: true
    causes:
      - code: wrong-endpoint
        cause: the server has no such path, because the base address has an extra or a missing /v1 or /api, or the
          server is too old for that endpoint
        remedy: correct the client's base address, and upgrade the server
    source: the message of Go's HTTP server
    <<: *january

  - signs: ["invalid nthread '", "invalid ftype '"]
    causes:
      - code: quantise-arguments
        cause: llama-quantize got its arguments in the wrong order, or got a type that this release does not have
        remedy: give the input, the output, the type and then any thread count; --help lists the types
    source: ggml-org/llama.cpp#9007
    <<: *january

  - signs: ["failed to quantize: basic_ios::clear"]
    causes:
      - code: quantise-output
        cause: llama-quantize cannot write its output, because the folder is missing or read-only
        remedy: correct the output's path
      - disk-full
    source: meta-llama/llama3#130
    <<: *january
