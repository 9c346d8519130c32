"""A section for each setting, from the settings' schema."""

import json

from labrig.component.options import setting_descriptions
from labrig.inputs.schema import Rule, expectations
from labrig.site.site import Site

# The schema keeps related settings together. Each of these settings is the first of a group.
GROUPS = {
    "stack": "The stack and packages",
    "gpu_vendor": "GPUs",
    "install_root": "Folders and versions",
    "python_index_url": "Package sources",
    "driver_manage": "Drivers and reboots",
    "nvidia_repository_url": "Mirrors of vendors' repositories",
    "build_policy": "Builds",
    "rollout_canary": "Rollouts and monitoring",
    "proxy_url": "Proxies",
    "nvidia_driver_installer": "Windows installers",
    "xformers_log_kernel": "xformers",
    "container_runtime": "Containers",
    "comfyui_adopt": "ComfyUI and the WebUIs",
    "amdgpu_dkms": "AMD and Intel GPUs",
    "llama_cpp_backend": "llama.cpp and models",
    "llama_server_service": "llama-server",
    "ollama_backend": "Ollama",
    "torch_version": "torch",
}


def settings(site: Site) -> str:
    rules = site.schema["properties"]
    parts = []
    # Every component has a version, so the schema lists torch's version apart from torch's other settings.
    names = [name for name in rules if name != "torch_version"]
    names.insert(names.index("torch_variant"), "torch_version")
    for name in names:
        rule = rules[name]
        if name in GROUPS:
            parts.append(f"## {GROUPS[name]}")
        if not rule.get("x-reserved") and "x-component" not in rule:
            parts += [f"### `{name}`", rule["description"], _facts(rule)]
    parts += [
        "## Settings named after a component",
        "These names start with a component's name, written with `_` in place of `-` and `.`, as in `flash_attn_ref` "
        "and `llama_cpp_patches`. Using a setting for a component that does not support it is an error, because "
        "ignoring the setting would install the wrong thing.",
    ]
    for suffix, meaning in setting_descriptions().items():
        components = ", ".join(task.name for task in site.tasks.components.values() if suffix in task.takes)
        parts += [f"### `NAME_{suffix}`", meaning, f"Components: {components}."]
    return "".join(f"\n{part}\n" for part in parts)


def _facts(rule: Rule) -> str:
    default = rule["default"] if isinstance(rule["default"], str) else json.dumps(rule["default"])
    return f"Default: `{default}`. Accepts {' or '.join(expectations(rule))}." + " Host-wide." * ("x-host-wide" in rule)
