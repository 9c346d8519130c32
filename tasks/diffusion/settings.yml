comfyui_adopt:
  description: The host's folder of a ComfyUI that is there already, portable or with a venv, to get the stack in place.
  <<: &install
    type: [string, "null"]
    pattern: '^(/|(~|[A-Za-z]:)[\\/])[^\r\n]+$'
    x-expected: an absolute path on the host
    default: null
automatic1111_adopt: {description: "The same for AUTOMATIC1111's WebUI.", <<: *install}
forge_adopt: {description: "The same for Forge, from its one-click package or with a venv.", <<: *install}
reforge_adopt: {description: The same for reForge., <<: *install}

diffusion_models_path:
  description: >-
    The host's folder of models that all users of ComfyUI and the WebUIs see. `auto` is `models/diffusion`
    in the install root.
  type: string
  pattern: '^(auto$|(/|[A-Za-z]:[\\/]|\\\\)[^\n]+$)'
  x-expected: auto or an absolute path on the host
  default: auto

comfyui_nodes:
  description: >-
    Custom nodes for all users. Each is `kjnodes`, `florence2`, a source, or a mapping with `name`, `source`, `ref`
    and the requirements to `ignore`.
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
    x-expected: a node's name, its source, or a mapping with `name` or `source` and perhaps `ref` and `ignore`
  x-sources: true
  default: []
comfyui_attention:
  description: >-
    The attention that ComfyUI uses. `auto` measures the libraries in the stack, and takes the fastest that is accurate
    enough and passes its proof.
  type: string
  enum: [auto, pytorch, xformers, flash, sage]
  default: auto
comfyui_args:
  description: More arguments for ComfyUI, one word in each item.
  <<: &words {type: array, items: {type: string}, default: [], x-public: leave passwords to a proxy in front of the application, and tokens to each user}
comfyui_service: {description: Keep ComfyUI running from boot., <<: &switch {type: boolean, default: false}}
comfyui_host: &host {description: The address on which that service listens., type: string, default: 127.0.0.1}
comfyui_port: &port {description: That service's port., type: integer, minimum: 1024, maximum: 65535, default: 8188}

automatic1111_args: {description: "More arguments for AUTOMATIC1111's WebUI, one word in each item.", <<: *words}
automatic1111_repositories: &repositories
  description: Another `source` or `ref` for the repositories that it needs, by the name of each one's folder.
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
automatic1111_service: {description: Keep AUTOMATIC1111's WebUI running from boot., <<: *switch}
automatic1111_host: *host
automatic1111_port: {<<: *port, default: 7860}

forge_args: {description: "More arguments for Forge, one word in each item.", <<: *words}
forge_repositories: *repositories
forge_service: {description: Keep Forge running from boot., <<: *switch}
forge_host: *host
forge_port: {<<: *port, default: 7861}

reforge_args: {description: "More arguments for reForge, one word in each item.", <<: *words}
reforge_repositories: *repositories
reforge_service: {description: Keep reForge running from boot., <<: *switch}
reforge_host: *host
reforge_port: {<<: *port, default: 7862}
