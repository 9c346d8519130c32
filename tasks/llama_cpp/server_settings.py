"""Checks the `llama_server_*` settings for conflicts that do not depend on the machine."""

import re
from collections.abc import Iterator

from labrig.api import Address, Settings

from . import models

# In llama_server_args, these flags would bypass the checks below or the proof, or reveal a secret.
_RESERVED_FLAGS = {
    "--host": "llama_server_host",
    "--port": "llama_server_port",
    "--api-key": "llama_server_api_key",
    "--api-key-file": "llama_server_api_key",
    **dict.fromkeys(("-m", "--model", "-a", "--alias"), "llama_server_model"),
    **dict.fromkeys(("-fa", "--flash-attn"), "llama_server_flash_attention"),
    **dict.fromkeys(("-hft", "--hf-token"), "huggingface_token"),
}
# llama-server reads its keys as a row of CSV, so a part of a key with a comma would be accepted.
_KEY = re.compile(r"[!#-+\--~]+")


def conflicts(settings: Settings) -> Iterator[tuple[str, str]]:
    """Yield each conflicting setting with a message. No message may contain the API key."""
    host, key = settings["llama_server_host"], settings["llama_server_api_key"]
    if not key and not Address.of(settings, "llama_server").is_loopback:
        message = f"expected a loopback address, or else llama_server_api_key; {host} is open to others"
        yield "llama_server_host", message
    if key and not _KEY.fullmatch(key):
        yield (
            "llama_server_api_key",
            "expected ASCII letters, digits and punctuation, with no space, comma or double quote",
        )
    for word in settings["llama_server_args"]:
        if (flag := re.split("[= ]", word)[0].replace("_", "-")) in _RESERVED_FLAGS:
            yield "llama_server_args", f"expected no {flag}; set {_RESERVED_FLAGS[flag]} instead"
    model, declared = settings.pinned("llama_server_model"), models.names(settings)
    if model and declared and model not in declared:
        yield "llama_server_model", f"expected one of {', '.join(declared)}, found {model}"
    backend, built = settings.pinned("llama_server_backend"), settings.pinned("llama_cpp_backend")
    if backend and built and backend not in built:
        yield "llama_server_backend", f"expected one of the backends in llama_cpp_backend, found {backend}"
