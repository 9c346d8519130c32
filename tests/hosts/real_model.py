"""A real small language model, made into GGUF by llama.cpp's own converter and kept between runs."""

import shutil
import urllib.error
import urllib.request

import pytest

from labrig.catalogue import Catalogue
from tests.hosts.images import CACHE
from tests.sites import REPOSITORY

HUB = "https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main"
FILES = ("config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
MODEL = CACHE / "stack" / "smollm2" / "smollm2.gguf"


def converted_on(host):
    """Return the model's path, converting the model on `host` the first time.

    The host needs uv, the stack's kept cache, and llama.cpp deployed, which puts the converter's source there.
    """
    if MODEL.exists():
        return MODEL
    draft = MODEL.parent / "draft"
    draft.mkdir(parents=True, exist_ok=True)
    draft.chmod(0o777)
    try:
        for name in FILES:
            urllib.request.urlretrieve(f"{HUB}/{name}", draft / name)
    except urllib.error.HTTPError as error:
        if error.code not in (401, 403, 404):
            raise
        pytest.skip(f"the hub does not give this machine the model: {error}")
    catalogue, draft_on_host = Catalogue.load(REPOSITORY), "/opt/labrig/cache/smollm2/draft"
    torch = next(row["version"] for row in catalogue.rows("torch") if "cpu" in row["variants"])
    commit = catalogue.rows("llama_cpp")[0]["commit"]
    script = f"""
        set -e; cd "$(mktemp -d)"
        export HOME=$PWD PATH=/usr/local/bin:$PATH
        export UV_CACHE_DIR=/opt/labrig/cache/uv UV_SYSTEM_CERTS=1 UV_LINK_MODE=symlink
        tar xf /opt/labrig/cache/sources/{commit} --strip-components 3 --wildcards '*/llama.cpp/conver*' '*/gguf-py'
        uv -q venv
        uv -q pip install torch=={torch} transformers==4.57.6 sentencepiece
        .venv/bin/python convert_hf_to_gguf.py {draft_on_host} --outtype q8_0 --outfile {draft_on_host}/{MODEL.name}
    """
    host.run("runuser -u labrig -- sh", stdin=script.encode())
    (draft / MODEL.name).rename(MODEL)
    shutil.rmtree(draft)
    return MODEL
