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
