# yaml-language-server: $schema=../labrig.schema.json
## Settings for every host. To use an example below, delete the "# " in front of it and edit the value.
## The manual's reference lists all the other settings, and the first line lets your editor complete them.

## The components to install. The default, auto, is llama.cpp and every library that suits the host.
# stack: [torch, triton, bitsandbytes]
## Components to add or leave out. Applications, such as ollama and comfyui, are installed only if you add them.
# stack_extra: [ollama]
# stack_exclude: [llama.cpp]

## Python packages, system packages and Hugging Face models for all users.
# python_packages: [transformers, jupyterlab]
# python_requirements: [requirements.txt]
# system_packages: [ffmpeg]
# huggingface_models: [openai/whisper-tiny]

## More Python environments, such as one for each course. Each can override the settings above.
# environments:
#   nlp: {python_packages: [transformers, peft]}

## By default, labrig chooses the versions that suit each host's GPU.
# python_version: "3.12"
# torch_version: "2.13"

## By default, labrig installs a GPU driver where none works, and never reboots a host.
# driver_manage: false
# reboot: when-idle
# maintenance_window: Mon-Fri 22:00-06:00; Sat,Sun

## The proxy through which hosts reach the internet.
# proxy_url: http://proxy.example:3128
