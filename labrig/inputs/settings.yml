# The properties of the settings' JSON Schema. Tasks add their own.
#   x-expected   what an error says was expected
#   x-host-wide  an environment cannot override it
#   x-path       a path on the controller, relative to the site, which must exist
#   x-public     every user of a host can read it, so a secret in it is an error. A text here says what to do instead
#   x-git, x-repository  a URL whose path git or the package manager shows to users, so a token there is an error
#   writeOnly    a secret, which no message quotes and which must not be empty
#   x-sources    a list or mapping of entries with a source each, which is such a path unless it is a URL
#   x-spellings  patterns for other ways to write a word, in lower case, each with what it stands for
#   x-requirements, x-patches  a list of those

stack:
  description: >-
    The components to install. `auto` installs every component that suits the host, and `[]` installs none. A listed
    component brings its dependencies, and the host is refused if the component cannot work.
  type: [string, array]
  pattern: ^auto$
  x-expected: auto or a list of components
  default: auto
stack_extra:
  description: Components to add to `stack`.
  type: array
  default: []
stack_exclude:
  description: Components to leave out of `stack`.
  type: array
  default: []
environments:
  description: >-
    Additional named environments, each with the settings that it overrides. Users run them from `envs/NAME/bin` in the
    install root.
  type: object
  propertyNames:
    pattern: ^(?!default$)[A-Za-z0-9][A-Za-z0-9_.-]{0,39}$
    x-expected: a name of letters, digits, dots and dashes other than `default`
  default: {}
  x-host-wide: true
python_packages:
  description: Python packages to install, written as pip requirements. They never replace the chosen torch.
  type: array
  items: {type: string, minLength: 1, x-expected: a requirement such as numpy>=2}
  x-requirements: true
  default: []
python_packages_extra:
  description: Packages to add to `python_packages`, so that a group or a host can extend the list.
  type: array
  items: {type: string, minLength: 1, x-expected: a requirement such as numpy>=2}
  x-requirements: true
  default: []
python_requirements:
  description: >-
    Files in the site whose packages are added to `python_packages`: pip's requirements files, `pyproject.toml` or
    `pyproject.toml[EXTRA]`, and conda's `environment.yml`.
  type: array
  items: {type: string, minLength: 1, x-expected: a file such as requirements.txt}
  default: []
conda_equivalents:
  description: Maps a conda package that labrig does not know to a pip requirement, or to null to leave the package out.
  type: object
  additionalProperties: {type: [string, "null"], minLength: 1}
  default: {}
python_imports:
  description: >-
    Maps a package in `python_packages` to the modules that its proof imports. An empty list imports nothing. For other
    packages, labrig chooses the modules.
  type: object
  additionalProperties:
    type: array
    items: {type: string, pattern: '^\w+(\.\w+)*$', x-expected: a module's name such as PIL.Image}
  default: {}
runtime_env:
  description: Environment variables for the environment's programs. A variable that is already set keeps its value.
  x-public: true
  type: object
  propertyNames: {pattern: "^[A-Za-z_][A-Za-z0-9_]*$", x-expected: the name of an environment variable}
  additionalProperties: {type: string}
  default: {}
system_packages:
  description: >-
    Packages to install with the system's package manager: a list, or a mapping from `apt`, `dnf` and `chocolatey` to
    lists. A host gets the packages of all its environments.
  type: [array, object]
  items: &system_package
    type: string
    pattern: '^[A-Za-z0-9]([A-Za-z0-9+._-]*[A-Za-z0-9+])?$'
    x-expected: a package's name such as ffmpeg
  propertyNames: {enum: [apt, dnf, chocolatey], x-spellings: {choco: chocolatey, yum: dnf}}
  additionalProperties: {type: array, items: *system_package}
  default: []
huggingface_models:
  description: >-
    Hugging Face repositories to download, so that every user can load them by name. An entry is a name, or a mapping
    with `repo` and any of `revision`, `include` and `exclude`. A host gets the models of all its environments.
  type: array
  items:
    type: [string, object]
    pattern: &repository '^[A-Za-z0-9_][A-Za-z0-9_.-]*(/[A-Za-z0-9_][A-Za-z0-9_.-]*)?$'
    x-expected: a repository such as openai/whisper-tiny, or a mapping with `repo`
    required: [repo]
    propertyNames: {enum: [repo, revision, include, exclude]}
    properties:
      repo: {type: string, pattern: *repository, x-expected: a repository such as openai/whisper-tiny}
      revision: {type: string, pattern: '^(?!.*\.\.)\w[\w./-]*$', x-expected: "a branch, a tag or a commit"}
      include: &globs {type: array, items: {type: string, minLength: 1}}
      exclude: *globs
  default: []
huggingface_cache:
  description: The folder on the host for `huggingface_models`. `auto` is `huggingface` in the install root.
  type: string
  pattern: '^(auto$|(/|(~|[A-Za-z]:)[\\/])[^\n]+$)'
  x-expected: auto or an absolute path on the host
  default: auto
  x-host-wide: true
jupyter_kernel:
  description: >-
    Whether the environment is a Jupyter kernel for all users. `true` adds ipykernel and the kernel. `auto` does so on a
    host that has Jupyter.
  type: [string, boolean]
  pattern: ^auto$
  x-expected: auto, true or false
  default: auto
modulefiles_path:
  description: >-
    The folder on the host for the environments' Lmod modules. `auto` is Lmod's own folder, and null writes no modules.
  type: [string, "null"]
  pattern: '^(auto$|(/|~/)[^\n]+$)'
  x-expected: auto or an absolute path on the host
  default: auto
  x-host-wide: true

gpu_vendor:
  description: The vendor whose GPUs are used. `cpu` uses no GPU. A host without that vendor's GPU is refused.
  type: string
  enum: [auto, nvidia, amd, intel, cpu]
  default: auto
  x-host-wide: true
gpu_arch:
  description: Use only the GPUs with these architectures, such as `sm_89` or `gfx1100`.
  type: [string, array]
  pattern: ^auto$
  items: &target
    type: string
    pattern: ^(sm_[0-9]+|gfx[0-9a-f]+|dg2|bmg)$
    x-spellings: {'(?:sm[-_]?)?([0-9]{1,2})\.([0-9])': 'sm_\1\2', 'sm-?([0-9]+)': 'sm_\1'}
    x-expected: a GPU architecture such as sm_89 or gfx1100
  x-expected: auto or a list of GPU architectures
  default: auto
  x-host-wide: true
gpu_devices:
  description: Use only the GPUs at these PCI addresses.
  type: [string, array]
  pattern: ^auto$
  items:
    type: string
    pattern: '^([0-9a-fA-F]{4,8}:)?[0-9a-fA-F]{2}:[0-9a-fA-F]{2}\.[0-7]$'
    x-expected: a PCI address such as 0000:01:00.0
  x-expected: auto or a list of PCI addresses
  default: auto
  x-host-wide: true
gpu_ids:
  description: >-
    Maps the PCI ID of a GPU that the catalogue lacks to its architecture, as in `{"10de:ffff": sm_120}`.
  type: object
  propertyNames: {pattern: "^(10de|1002|8086):[0-9a-f]{4}$", x-expected: "an NVIDIA, AMD or Intel PCI ID such as 10de:2204"}
  additionalProperties: *target
  default: {}
  x-host-wide: true

install_root:
  description: >-
    The folder on the host that labrig installs into. `auto` is `/opt/labrig` or `C:\labrig`. Without administrator
    rights, `auto` is `~/.local/share/labrig` or `~\AppData\Local\labrig`.
  <<: &host_path
    type: string
    pattern: '^(auto$|(/|(~|[A-Za-z]:)[\\/])[^\n]+$)'
    x-expected: auto or an absolute path on the host
    default: auto
  x-host-wide: true
keep_generations:
  description: >-
    How many generations (installed copies) of each environment and program to keep, including the live generation.
  type: integer
  minimum: 1
  default: 2
  x-host-wide: true
python_version:
  description: The environment's Python version, such as `3.12` or `3.12.7`.
  type: string
  pattern: '^(auto|3\.[0-9]+(\.[0-9]+)?)$'
  x-expected: auto or a version such as 3.12
  default: auto
python_path:
  description: An existing Python interpreter on the host to base the environment on. The interpreter is never modified.
  <<: *host_path
cuda_version:
  description: The CUDA version for torch and for compiling, such as `12.6`.
  <<: &release
    type: string
    pattern: '^(auto|[0-9]+(\.[0-9]+){0,2})$'
    x-expected: auto or a version such as 13.0
    default: auto
rocm_version:
  description: The ROCm version for torch and for compiling, such as `10.0`.
  <<: *release
toolkit_path:
  description: The folder of an existing CUDA or ROCm toolkit on the host to compile with.
  <<: *host_path

python_index_url:
  description: A mirror of the Python package index. If unset, uv uses its configured index.
  type: [string, "null"]
  pattern: ^(https?|file)://
  x-expected: an http, https or file URL
  default: null
python_packages_via:
  description: >-
    Which machine downloads wheels. With `controller`, the controller downloads each wheel once and caches it for all
    hosts.
  type: string
  enum: [host, controller]
  default: host
wheelhouse:
  description: >-
    A folder of wheels and sources on the controller. Hosts receive these files, and try them before downloading.
  type: [string, "null"]
  default: null
  x-path: true
  x-host-wide: true
offline:
  description: Download nothing, and use only the wheelhouse and the files already on the host.
  type: boolean
  default: false
  x-host-wide: true

driver_manage:
  description: Whether labrig may install, hold and repair GPU drivers.
  type: boolean
  default: true
  x-host-wide: true
driver_version:
  description: >-
    The NVIDIA driver's branch or version, such as `580`. On Windows, an AMD version works too. A working driver is
    replaced only if you set this.
  <<: *release
  x-expected: auto or a version such as 580
  x-host-wide: true
driver_source:
  description: Where the NVIDIA driver comes from. `vendor` is NVIDIA's repository, or RPM Fusion on Fedora.
  type: string
  enum: [auto, distribution, vendor]
  default: auto
  x-host-wide: true
driver_hold:
  description: Hold the NVIDIA driver's packages, so that system updates cannot change the driver while it is loaded.
  type: boolean
  default: true
  x-host-wide: true
reboot:
  description: When labrig may reboot a host. `when-idle` waits until no GPU job is running and nobody is logged in.
  type: string
  enum: [never, always, when-idle]
  x-spellings: {no|false|off: never}
  default: never
  x-host-wide: true
rocm_install:
  description: >-
    Whether ROCm's compiler comes from wheels (`pip`) or system packages. `auto` uses an existing compiler, or else
    `pip`.
  type: string
  enum: [auto, pip, system]
  default: auto

nvidia_repository_url:
  description: A mirror of `https://developer.download.nvidia.com/compute/cuda/repos`.
  <<: &mirror
    type: [string, "null"]
    pattern: ^(https?|file)://\S+$
    x-expected: an http, https or file URL
    default: null
    x-host-wide: true
    x-repository: true
nvidia_repository_fingerprint: &fingerprint
  description: The fingerprint of the key that signs `nvidia_repository_url`, if the mirror has its own key.
  type: [string, "null"]
  pattern: ^([0-9a-fA-F] *){40}$
  x-expected: the 40 digits of a key's fingerprint
  default: null
  x-host-wide: true
rpmfusion_repository_url: {description: A mirror of `https://download1.rpmfusion.org`., <<: *mirror}
rpmfusion_repository_fingerprint:
  description: The fingerprint of the key that signs `rpmfusion_repository_url`, if the mirror has its own key.
  <<: *fingerprint
rocm_repository_url: {description: A mirror of `https://stable.repo.amd.com/rocm`., <<: *mirror}
rocm_repository_fingerprint:
  description: The fingerprint of the key that signs `rocm_repository_url`, if the mirror has its own key.
  <<: *fingerprint
amdgpu_repository_url: {description: A mirror of `https://repo.radeon.com`., <<: *mirror}
amdgpu_repository_fingerprint:
  description: The fingerprint of the key that signs `amdgpu_repository_url`, if the mirror has its own key.
  <<: *fingerprint

build_policy:
  description: >-
    When to compile. `prebuilt-first` compiles a library only if no wheel suits the host. `source` always compiles the
    attention libraries. `prebuilt-only` compiles nothing, and downloads llama.cpp's release archive.
  type: string
  enum: [prebuilt-first, source, prebuilt-only]
  default: prebuilt-first
build_minutes:
  description: >-
    `stack: auto` skips a library that would take more minutes than this to compile. Listed libraries and llama.cpp have
    no limit. With `build_policy: source`, the default is no limit.
  type: number
  minimum: 0
  default: 30
build_hosts:
  description: The hosts whose builds other hosts may install, written as for `--limit`. `[]` shares no builds.
  type: array
  items: {type: string, pattern: '\S', x-expected: "a host, a group or a glob"}
  default: [all]
  x-host-wide: true
build_cache:
  description: >-
    The folder on the controller that caches builds for all hosts. If unset, the folder is `~/.cache/labrig/builds`.
  type: [string, "null"]
  minLength: 1
  default: null
  x-host-wide: true
build_cache_gb:
  description: The size limit of `build_cache`, in GB. The least recently used files are deleted, wheels before builds.
  type: number
  minimum: 0
  default: 50
  x-host-wide: true
build_memory_gb:
  description: >-
    The most memory, in GB, that a host's compiles may use together. If unset, the limit is 85% of the host's memory.
  type: [number, "null"]
  minimum: 0.1
  default: null
  x-host-wide: true
community_wheels:
  description: Whether a third party's wheel may be installed in place of compiling. The lock records the wheel's hash.
  type: boolean
  default: false

rollout_canary:
  description: >-
    The hosts that get a change first. `auto` picks one host for each distinct plan, and a number picks that many. Name
    hosts as for `--limit`, or use `none` for no canaries.
  type: [string, array]
  pattern: ^auto$
  items: {type: string, x-expected: "a host, a group or a glob"}
  x-expected: auto, none, a number or a list of hosts
  default: auto
  x-host-wide: true
rollout_batch:
  description: How many hosts are changed together in each wave after the canaries.
  <<: &amount
    type: [integer, string]
    minimum: 0
    pattern: '^(all|[0-9]+(\.[0-9]+)? ?%)$'
    x-expected: a count, a percentage such as 25%, or all
    x-host-wide: true
  default: all
rollout_max_failures:
  description: How many hosts may fail. If more fail, no further wave starts.
  <<: *amount
  default: 0
maintenance_window:
  description: >-
    When labrig may change a driver, restart a service or reboot a host, as in
    `Mon-Fri 22:00-06:00; Sat,Sun Europe/Berlin`. If unset, any time is allowed.
  type: [string, "null"]
  default: null
  x-host-wide: true
may_be_off:
  description: >-
    Allow the host, such as a laptop, to be unreachable. The host then has the status `off` and does not affect the exit
    code.
  type: boolean
  default: false
  x-host-wide: true
metrics:
  description: Write Prometheus metrics on GPUs, disk and generations every minute, for node_exporter's textfile collector.
  type: boolean
  default: false
  x-host-wide: true
metrics_path:
  description: The folder of node_exporter's textfile collector. The default suits Debian and Ubuntu.
  type: string
  pattern: '^/[^\n]+$'
  x-expected: an absolute path on the host
  default: /var/lib/prometheus/node-exporter
  x-host-wide: true

proxy_url:
  description: >-
    An HTTP proxy for all downloads on hosts. The controller also uses this proxy, unless it has its own proxy
    variables.
  type: [string, "null"]
  pattern: '^https?://([^\s/?#@]+@)?[^\s/?#@]+/?$'
  x-expected: a URL such as http://proxy.example:3128, with any password percent-encoded
  default: null
  x-host-wide: true
no_proxy:
  description: The host names and domains to reach without `proxy_url`.
  type: array
  items: {type: string, pattern: '^[^\s,]+$', x-expected: a name or a domain}
  default: []
  x-host-wide: true
python_mirror_url:
  description: A mirror of the python-build-standalone releases, from which uv downloads Python.
  type: [string, "null"]
  pattern: ^(https?|file)://
  x-expected: an http, https or file URL
  default: null
  x-host-wide: true

nvidia_driver_installer:
  description: On Windows, the NVIDIA driver's installer, as a URL or a file on the controller.
  <<: &installer
    type: [string, "null"]
    minLength: 1
    default: null
    x-path: true
    x-host-wide: true
amd_driver_installer:
  description: On Windows, the AMD Adrenalin driver's installer, as a URL or a file on the controller.
  <<: *installer
cuda_installer:
  description: >-
    On Windows, the CUDA toolkit's installer, as a URL or a file on the controller. The version must match the plan.
  <<: *installer
hip_sdk_installer:
  description: On Windows, the AMD HIP SDK's installer, as a URL or a file on the controller.
  <<: *installer
vulkan_sdk_installer:
  description: On Windows, the Vulkan SDK's installer, as a URL or a file on the controller.
  <<: *installer
chocolatey_installer:
  description: On Windows, Chocolatey's `install.ps1`, as a URL or a file on the controller.
  <<: *installer
chocolatey_source:
  description: A feed, or a folder on the host, that Chocolatey uses in place of its configured sources.
  x-public: store the feed's login on the host with `choco source add --user --password`, and give the feed's name here
  type: [string, "null"]
  minLength: 1
  default: null
  x-host-wide: true
