"""What the `llama_server_*` settings must agree in, on any machine."""

import re
from collections.abc import Iterator

from labrig.api import Address, Settings

from . import models

# Among the further arguments, these would get round the checks below or the proof, or show a secret.
_OWN_FLAGS = {
    "--host": "llama_server_host",
    "--port": "llama_server_port",
    "--api-key": "llama_server_api_key",
    "--api-key-file": "llama_server_api_key",
    **dict.fromkeys(("-m", "--model", "-a", "--alias"), "llama_server_model"),
    **dict.fromkeys(("-fa", "--flash-attn"), "llama_server_flash_attention"),
    **dict.fromkeys(("-hft", "--hf-token"), "huggingface_token"),
}
# llama-server reads its keys as a row of CSV, so with a comma a part of the key would do.
_KEY = re.compile(r"[!#-+\--~]+")


def conflicts(settings: Settings) -> Iterator[tuple[str, str]]:
    """None of these messages may hold the key."""
    host, key = settings["llama_server_host"], settings["llama_server_api_key"]
    if not key and not address_in(settings).is_loopback:
        yield (
            "llama_server_host",
            f"expected a loopback address, or else llama_server_api_key; {host} is open to others",
        )
    if key and not _KEY.fullmatch(key):
        yield "llama_server_api_key", "expected ASCII letters, digits and signs, with no space, comma or double quote"
    for word in settings["llama_server_args"]:
        if (flag := re.split("[= ]", word)[0].replace("_", "-")) in _OWN_FLAGS:
            yield "llama_server_args", f"expected no {flag}; set {_OWN_FLAGS[flag]} instead"
    model, declared = settings.pinned("llama_server_model"), models.names(settings)
    if model and declared and model not in declared:
        yield "llama_server_model", f"expected one of {', '.join(declared)}, found {model}"
    backend, built = settings.pinned("llama_server_backend"), settings.pinned("llama_cpp_backend")
    if backend and built and backend not in built:
        yield "llama_server_backend", f"expected one of those in llama_cpp_backend, found {backend}"


def address_in(settings: Settings) -> Address:
    return Address(settings["llama_server_host"], settings["llama_server_port"])
