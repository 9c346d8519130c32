container_runtime:
  description: >-
    The runtime for the `containers` component. `auto` keeps the host's runtime, or else installs Podman, which users
    run without root.
  type: string
  enum: [auto, podman, docker]
  default: auto
  x-host-wide: true
container_users:
  description: >-
    Network accounts that get the subordinate IDs that rootless Podman needs. Local accounts and the owners of folders
    in /home get these IDs automatically.
  <<: &users
    type: array
    items: {type: string, pattern: '^(?!\d+$)\w[\w.@\\ $-]*(?!\n)$', x-expected: a user's name}
    default: []
    x-host-wide: true
docker_group_members:
  description: Users to add to the docker group if the runtime is Docker. Each of these users can then become root.
  <<: *users
container_toolkit_repository_url:
  description: A mirror of `https://nvidia.github.io/libnvidia-container`.
  type: [string, "null"]
  pattern: ^(https?|file)://\S+$
  x-expected: an http, https or file URL
  default: null
  x-host-wide: true
  x-repository: true
container_toolkit_repository_fingerprint:
  description: The fingerprint of the key that signs `container_toolkit_repository_url`, if the mirror has its own key.
  type: [string, "null"]
  pattern: ^([0-9a-fA-F] *){40}$
  x-expected: the 40 digits of a key's fingerprint
  default: null
  x-host-wide: true
