ollama_backend:
  description: What Ollama computes with. `auto` is the vendor's own, or Vulkan for a card that its ROCm lacks.
  type: string
  enum: [auto, cuda, rocm, vulkan, cpu]
  default: auto
ollama_flash_attention:
  description: Turns Ollama's flash attention on or off. With `auto`, Ollama decides for each model.
  type: [boolean, string]
  pattern: ^auto$
  x-expected: auto, true or false
  default: auto
ollama_env:
  x-public: true
  description: More of Ollama's variables, such as `OLLAMA_CONTEXT_LENGTH`. They outrank labrig's.
  type: object
  propertyNames: {pattern: "^[A-Za-z_][A-Za-z0-9_]*$", x-expected: the name of an environment variable}
  additionalProperties: {type: string}
  default: {}
ollama_service:
  description: Keep the default environment's Ollama running from boot.
  type: boolean
  default: false
  x-host-wide: true
ollama_host:
  description: The address that Ollama's service listens on. It asks nobody for a key.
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
  description: The folder on the host for the models of Ollama's service. `auto` is `data/ollama/models`.
  type: string
  pattern: '^(auto$|(/|[A-Za-z]:[\\/])[^\n]+$)'
  x-expected: auto or an absolute path on the host
  default: auto
  x-host-wide: true
ollama_args:
  description: More arguments for the service's `ollama serve`, one word each.
  x-public: true
  type: array
  items: {type: string}
  default: []
  x-host-wide: true
