llama_cpp_backend:
  description: "`cuda`, `hip`, `vulkan` or `cpu`, or a list. `auto` is the vendor's own, or else Vulkan."
  type: [string, array]
  pattern: ^auto$
  items: {type: string, enum: [cuda, hip, vulkan, cpu]}
  minItems: 1
  x-expected: auto, or any of cuda, hip, vulkan, cpu
  default: auto
llama_cpp_options:
  description: CMake options, merged over labrig's. `null` removes one. One that is ignored is an error.
  type: object
  propertyNames: {pattern: "^[A-Za-z_][A-Za-z0-9_]*$", x-expected: "an option's name, without -D"}
  additionalProperties: {type: [string, "null"]}
  default: {}

llama_cpp_models:
  description: Models to put in `models/`. Each is a URL, a path on the controller, or a mapping. See [Models](models.md).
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
        items: {type: string, pattern: '^[0-9a-fA-F]{64}\Z', x-expected: the 64 digits of a SHA-256}
      token: {type: [string, "null"], writeOnly: true}
    additionalProperties: false
    x-expected: a URL, a path, or a mapping of repo, file, revision, url, path, name, sha256 and token
  default: []
  x-host-wide: true
llama_cpp_models_via:
  description: Who downloads models. The `controller` does so once for the fleet, and keeps them in its cache.
  type: string
  enum: [host, controller]
  default: host
  x-host-wide: true
huggingface_url:
  description: The Hugging Face hub, or a mirror of it.
  type: string
  pattern: '^https?://[^\s?#]+$'
  x-expected: an http or https URL
  default: https://huggingface.co
  x-host-wide: true
huggingface_token:
  description: A token for gated and private repositories. It is sent to `huggingface_url` alone.
  writeOnly: true
  type: [string, "null"]
  default: null
  x-host-wide: true

llama_server_service:
  description: Keep llama-server running from boot, with the default environment's llama.cpp.
  type: boolean
  default: false
  x-host-wide: true
llama_server_model:
  description: The name of the model in `llama_cpp_models` that is served and measured. `auto` is the first.
  type: string
  minLength: 1
  default: auto
  x-host-wide: true
llama_server_host:
  description: The address that llama-server listens on. Any but a loopback one needs `llama_server_api_key`.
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
  description: The key that clients must send. It appears in no command line, plan or log.
  writeOnly: true
  type: [string, "null"]
  default: null
  x-host-wide: true
llama_server_context:
  description: The size of the context, in tokens. `auto` leaves it to llama-server.
  <<: &count
    type: [integer, string]
    minimum: 1
    pattern: ^auto$
    x-expected: auto or a whole number from 1
    default: auto
    x-host-wide: true
llama_server_batch:
  description: The largest batch of a prompt, in tokens.
  <<: *count
llama_server_threads:
  description: How many of the processor's threads generate.
  <<: *count
llama_server_gpu_layers:
  description: How many layers go to the GPU. `auto` is as many as fit, or all where the version cannot tell.
  type: [integer, string]
  minimum: 0
  pattern: ^(auto|all)$
  x-expected: auto, all or a number of layers
  default: auto
  x-host-wide: true
llama_server_expert_offload:
  description: How many layers of a mixture of experts keep their experts in RAM, to save VRAM.
  type: [integer, string]
  minimum: 0
  pattern: ^all$
  x-expected: all or a number of layers
  default: 0
  x-host-wide: true
llama_server_flash_attention:
  description: "`auto` is on where it passes its proof, unless `labrig bench` found off to be faster."
  type: [boolean, string]
  pattern: ^auto$
  x-expected: auto, on or off
  default: auto
  x-host-wide: true
llama_server_backend:
  description: One of those in `llama_cpp_backend`. `auto` is the first, or the one that `labrig bench` found fastest.
  type: string
  enum: [auto, cuda, hip, vulkan, cpu]
  default: auto
  x-host-wide: true
llama_server_load_mode:
  description: How the model is read into memory.
  type: string
  enum: [auto, none, mmap, mlock, mmap+mlock, dio]
  default: auto
  x-host-wide: true
llama_server_args:
  description: More arguments for llama-server, one word each, passed as they are.
  x-public: for the server's key, set llama_server_api_key instead; for downloads, set huggingface_token instead
  type: array
  items: {type: string}
  default: []
  x-host-wide: true
