comfyui_adopt:
  description: The folder on the host of an existing ComfyUI (portable or with a venv) to install the stack into.
  <<: &install
    type: [string, "null"]
    pattern: '^(/|(~|[A-Za-z]:)[\\/])[^\r\n]+$'
    x-expected: an absolute path on the host
    default: null
automatic1111_adopt:
  description: The folder on the host of an existing AUTOMATIC1111 WebUI to install the stack into.
  <<: *install
forge_adopt:
  description: The folder on the host of an existing Forge (one-click or with a venv) to install the stack into.
  <<: *install
reforge_adopt: {description: The folder on the host of an existing reForge to install the stack into., <<: *install}

diffusion_models_path:
  description: >-
    The folder on the host for models that all users of ComfyUI and the WebUIs share. `auto` is `models/diffusion` in
    the install root.
  type: string
  pattern: '^(auto$|(/|[A-Za-z]:[\\/]|\\\\)[^\n]+$)'
  x-expected: auto or an absolute path on the host
  default: auto

comfyui_nodes:
  description: >-
    ComfyUI custom nodes for all users. An entry is `kjnodes`, `florence2`, a source such as a git URL, or a mapping
    with `name`, `source`, `ref` and the requirements to `ignore`.
  type: array
  items:
    type: [string, object]
    minLength: 1
    properties:
      name: &folder {type: string, pattern: '^\w[\w.-]*$', x-expected: "a name of letters, digits, dots and dashes"}
      source: &text {type: string, minLength: 1}
      ref: *text
      ignore: {type: array, items: *folder}
    anyOf: [{required: [name]}, {required: [source]}]
    additionalProperties: false
    x-expected: a node's name or source, or a mapping with `name` or `source` and optionally `ref` and `ignore`
  x-sources: true
  default: []
comfyui_attention:
  description: >-
    The attention library that ComfyUI uses. `auto` measures the libraries in the stack, and picks the fastest that is
    accurate enough and passes its proof.
  type: string
  enum: [auto, pytorch, xformers, flash, sage]
  default: auto
comfyui_args:
  description: Extra arguments for ComfyUI, one word per item.
  <<: &words {type: array, items: {type: string}, default: [], x-public: leave passwords to a proxy in front of the application, and tokens to each user}
comfyui_service:
  description: Run ComfyUI as a service that starts at boot.
  <<: &switch {type: boolean, default: false}
comfyui_host: &host {description: The address that the ComfyUI service listens on., type: string, default: 127.0.0.1}
comfyui_port: &port
  description: The port that the ComfyUI service listens on.
  type: integer
  minimum: 1024
  maximum: 65535
  default: 8188

automatic1111_args:
  description: Extra arguments for the AUTOMATIC1111 WebUI, one word per item.
  <<: *words
automatic1111_repositories: &repositories
  description: Overrides the `source` or `ref` of the repositories that AUTOMATIC1111 needs, by folder name.
  type: object
  propertyNames: *folder
  additionalProperties:
    type: object
    properties: {source: *text, ref: *text}
    minProperties: 1
    additionalProperties: false
    x-expected: a mapping with `source`, `ref` or both
  x-sources: true
  default: {}
automatic1111_service: {description: Run the AUTOMATIC1111 WebUI as a service that starts at boot., <<: *switch}
automatic1111_host: {description: The address that the AUTOMATIC1111 service listens on., <<: *host}
automatic1111_port: {description: The port that the AUTOMATIC1111 service listens on., <<: *port, default: 7860}

forge_args:
  description: Extra arguments for Forge, one word per item.
  <<: *words
forge_repositories:
  description: Overrides the `source` or `ref` of the repositories that Forge needs, by folder name.
  <<: *repositories
forge_service: {description: Run Forge as a service that starts at boot., <<: *switch}
forge_host: {description: The address that the Forge service listens on., <<: *host}
forge_port: {description: The port that the Forge service listens on., <<: *port, default: 7861}

reforge_args:
  description: Extra arguments for reForge, one word per item.
  <<: *words
reforge_repositories:
  description: Overrides the `source` or `ref` of the repositories that reForge needs, by folder name.
  <<: *repositories
reforge_service: {description: Run reForge as a service that starts at boot., <<: *switch}
reforge_host: {description: The address that the reForge service listens on., <<: *host}
reforge_port: {description: The port that the reForge service listens on., <<: *port, default: 7862}
