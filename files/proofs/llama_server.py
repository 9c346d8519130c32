"""Proves that the running llama-server has the right model, generates from it, and requires its API key."""

import json
import math
import os
import time
import urllib.error
import urllib.request
from contextlib import suppress
from typing import Any

from proofs.harness import check, expect, options

KEY = os.environ.get("LLAMA_API_KEY")
TOKENS = 8
COMPLETION = {
    "prompt": "The capital of France is",
    "n_predict": TOKENS,
    "temperature": 0,
    "ignore_eos": True,
    "n_probs": 1,
}
# A proxy must not come between the proof and the host's own server.
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def ask(path: str, body: object = None, key: str | None = KEY) -> Any:
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
    request = urllib.request.Request(options()["url"] + path, json.dumps(body).encode() if body else None, headers)
    with DIRECT.open(request) as response:
        return json.load(response)


def wait_until_loaded() -> None:
    """Wait until the model is loaded. Until then the server refuses the connection, and later answers 503."""
    while True:
        with suppress(OSError):
            ask("/health", key=None)
            return
        time.sleep(0.2)


def status_without_key() -> int:
    try:
        ask("/completion", COMPLETION, key=None)
    except urllib.error.HTTPError as error:
        return error.code
    return 200


def main() -> None:
    wait_until_loaded()
    with check("model") as result:
        served = [model["id"] for model in ask("/v1/models")["data"]]
        result.message = f"it serves {', '.join(served)}"
        expect(options()["model"] in served, f"{result.message}, not {options()['model']}")
    with check("completion") as result:
        answer = ask("/completion", COMPLETION)
        result.kernel, result.message = options()["setup"], f"it generated {answer['content']!r}"
        expect(answer["tokens_predicted"] >= TOKENS and answer["content"], result.message)
        # Older versions give no logarithms. A kernel that has gone wrong gives NaN, which arrives as null.
        logprobs = [token.get("logprob", 0) for token in answer.get("completion_probabilities", ())]
        expect(
            all(logp is not None and math.isfinite(logp) for logp in logprobs),
            "the token probabilities are missing or not finite",
        )
    if KEY:
        with check("key"):
            expect(status_without_key() == 401, "llama-server accepts a request without the API key")


main()
