ollama_backend:
  description: Ollama's backend. `auto` is CUDA or ROCm, or Vulkan for a GPU that Ollama's ROCm does not support.
  type: string
  enum: [auto, cuda, rocm, vulkan, cpu]
  default: auto
ollama_flash_attention:
  description: Whether Ollama uses flash attention. With `auto`, Ollama decides for each model.
  type: [boolean, string]
  pattern: ^auto$
  x-expected: auto, true or false
  default: auto
ollama_env:
  x-public: true
  description: Environment variables for Ollama, such as `OLLAMA_CONTEXT_LENGTH`. They override labrig's values.
  type: object
  propertyNames: {pattern: "^[A-Za-z_][A-Za-z0-9_]*$", x-expected: the name of an environment variable}
  additionalProperties: {type: string}
  default: {}
ollama_service:
  description: Run the default environment's Ollama as a service that starts at boot.
  type: boolean
  default: false
  x-host-wide: true
ollama_host:
  description: The address that Ollama's service listens on. Ollama has no authentication.
  type: string
  pattern: '^([A-Za-z0-9][A-Za-z0-9.-]*|[0-9A-Fa-f.]*:[0-9A-Fa-f.]*:[0-9A-Fa-f:.]*)$'
  x-expected: one address or host name with no port, such as 127.0.0.1 or 0.0.0.0
  default: 127.0.0.1
  x-host-wide: true
ollama_port:
  description: The port that Ollama's service listens on.
  type: integer
  minimum: 1024
  maximum: 65535
  default: 11434
  x-host-wide: true
ollama_models_path:
  description: >-
    The folder on the host for the Ollama service's models. `auto` is `data/ollama/models` in the install root.
  type: string
  pattern: '^(auto$|(/|[A-Za-z]:[\\/])[^\n]+$)'
  x-expected: auto or an absolute path on the host
  default: auto
  x-host-wide: true
ollama_args:
  description: Extra arguments for the service's `ollama serve`, one word per item.
  x-public: true
  type: array
  items: {type: string}
  default: []
  x-host-wide: true
