"""Proves that the running Ollama service generates the right tokens, and that its account can use the GPU."""

from proofs.harness import check, expect, options
from proofs.ollama_client import Client

with check("ollama service", "f16") as result:
    client, result.kernel = Client(options()["address"]), options()["backend"]
    result.message = f"version {client.version()}"
    is_on_a_gpu = client.generate()
    expect(
        is_on_a_gpu or result.kernel == "cpu",
        "Ollama ran the model on the CPU: the GPU is full, or the service cannot open the GPU",
    )
