torch_version:
  description: The version of torch. `existing` uses the torch and other packages that `python_path` already has.
  type: string
  pattern: '^(auto|existing|[0-9]+\.[0-9]+(\.[0-9]+)?)$'
  x-expected: auto, existing or a version such as 2.14.1
  default: auto
torch_variant:
  description: The build of torch, such as `cu126` or `cpu`.
  type: string
  pattern: ^(auto|cpu|cu[0-9]+|rocm[0-9.]+)$
  x-expected: auto, cpu or a build such as cu130 or rocm10.0.0
  default: auto
torch_index_url:
  description: A mirror of the vendor's package index for the chosen torch build. The mirror is tried first.
  type: [string, "null"]
  pattern: ^(https?|file)://
  x-expected: an http, https or file URL
  default: null
multi_gpu_proof:
  description: On a host with several GPUs, test a copy between the GPUs and an all-reduce before torch goes live.
  type: boolean
  default: true
