llama_cpp_backend:
  description: The llama.cpp backend, or a list of backends. On a GPU, `auto` prefers CUDA or HIP to Vulkan.
  type: [string, array]
  pattern: ^auto$
  items: {type: string, enum: [cuda, hip, vulkan, cpu]}
  minItems: 1
  x-expected: auto, or any of cuda, hip, vulkan, cpu
  default: auto
llama_cpp_options:
  description: >-
    CMake options for llama.cpp, which override labrig's options. `null` removes an option. An option that CMake ignores
    is an error.
  type: object
  propertyNames: {pattern: "^[A-Za-z_][A-Za-z0-9_]*$", x-expected: "an option's name, without -D"}
  additionalProperties: {type: [string, "null"]}
  default: {}

llama_cpp_models:
  description: >-
    llama.cpp models to put in `models/` in the install root. An entry is a URL, a path on the controller, or a mapping
    such as `{repo: OWNER/NAME, file: FILE}`.
  type: array
  items:
    type: [string, object]
    minLength: 1
    properties:
      repo: {type: string, pattern: '^\w[\w.-]*(/\w[\w.-]*)?$', x-expected: a repository such as OWNER/NAME}
      file: &text {type: string, minLength: 1}
      revision: *text
      url: {type: string, pattern: '^https?://', x-expected: an http or https URL}
      path: *text
      name:
        type: string
        pattern: '^[A-Za-z0-9][A-Za-z0-9._+-]{0,119}\Z'
        x-expected: a name of letters, digits, dots and dashes
      sha256:
        type: array
        items: {type: string, pattern: '^[0-9a-fA-F]{64}\Z', x-expected: the 64 digits of a SHA-256 hash}
      token: {type: [string, "null"], writeOnly: true}
    additionalProperties: false
    x-expected: a URL, a path, or a mapping of repo, file, revision, url, path, name, sha256 and token
  default: []
  x-host-wide: true
llama_cpp_models_via:
  description: >-
    Which machine downloads models. With `controller`, the controller downloads each model once and caches it for all
    hosts.
  type: string
  enum: [host, controller]
  default: host
  x-host-wide: true
huggingface_url:
  description: The address of Hugging Face or of a mirror.
  type: string
  pattern: '^https?://[^\s?#]+$'
  x-expected: an http or https URL
  default: https://huggingface.co
  x-host-wide: true
huggingface_token:
  description: A Hugging Face token for gated and private repositories. The token is sent only to `huggingface_url`.
  writeOnly: true
  type: [string, "null"]
  default: null
  x-host-wide: true

llama_server_service:
  description: Run the default environment's llama-server as a service that starts at boot.
  type: boolean
  default: false
  x-host-wide: true
llama_server_model:
  description: The name of the model in `llama_cpp_models` to serve and benchmark. `auto` is the first model.
  type: string
  minLength: 1
  default: auto
  x-host-wide: true
llama_server_host:
  description: The address that llama-server listens on. Any address other than loopback needs `llama_server_api_key`.
  type: string
  pattern: '^(?!.*\.sock$)[A-Za-z0-9:][A-Za-z0-9.:-]*\Z'
  x-expected: one address or host name, such as 127.0.0.1 or 0.0.0.0
  default: 127.0.0.1
  x-host-wide: true
llama_server_port:
  description: The port that llama-server listens on.
  type: integer
  minimum: 1024
  maximum: 65535
  default: 9931
  x-host-wide: true
llama_server_api_key:
  description: The API key that llama-server's clients must send. The key appears in no command line, plan or log.
  writeOnly: true
  type: [string, "null"]
  default: null
  x-host-wide: true
llama_server_context:
  description: llama-server's context size, in tokens. With `auto`, llama-server decides.
  <<: &count
    type: [integer, string]
    minimum: 1
    pattern: ^auto$
    x-expected: auto or a whole number from 1
    default: auto
    x-host-wide: true
llama_server_batch:
  description: The most prompt tokens that llama-server processes in a batch.
  <<: *count
llama_server_threads:
  description: How many CPU threads llama-server uses to generate tokens.
  <<: *count
llama_server_gpu_layers:
  description: >-
    How many layers llama-server puts on the GPU. `auto` is as many as fit, or all layers if that llama.cpp version
    cannot tell.
  type: [integer, string]
  minimum: 0
  pattern: ^(auto|all)$
  x-expected: auto, all or a number of layers
  default: auto
  x-host-wide: true
llama_server_expert_offload:
  description: How many layers of a mixture-of-experts model keep their experts in RAM, to save GPU memory.
  type: [integer, string]
  minimum: 0
  pattern: ^all$
  x-expected: all or a number of layers
  default: 0
  x-host-wide: true
llama_server_flash_attention:
  description: >-
    Whether llama-server uses flash attention. `auto` turns flash attention on if its proof passes, unless `labrig
    bench` found it slower.
  type: [boolean, string]
  pattern: ^auto$
  x-expected: auto, on or off
  default: auto
  x-host-wide: true
llama_server_backend:
  description: >-
    The backend in `llama_cpp_backend` that llama-server uses. `auto` is the fastest in `labrig bench`, or else the
    first.
  type: string
  enum: [auto, cuda, hip, vulkan, cpu]
  default: auto
  x-host-wide: true
llama_server_load_mode:
  description: How llama-server reads the model into memory.
  type: string
  enum: [auto, none, mmap, mlock, mmap+mlock, dio]
  default: auto
  x-host-wide: true
llama_server_args:
  description: Extra arguments for llama-server, one word per item.
  x-public: for the server's key, set llama_server_api_key instead; for downloads, set huggingface_token instead
  type: array
  items: {type: string}
  default: []
  x-host-wide: true
