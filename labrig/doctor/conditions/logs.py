"""Conditions on the program that wrote the log."""

from collections.abc import Iterator

from labrig.doctor.clues import PROGRAMS
from labrig.doctor.conditions.registry import condition
from labrig.doctor.facts import Facts, Unknown


def _written_by(facts: Facts, program: str, title: str) -> Iterator[str]:
    if program in facts.clues:
        yield f"the log is from {title}"
    elif not facts.is_own_step and facts.clues.keys().isdisjoint(PROGRAMS):
        raise Unknown


def _shows(facts: Facts, clue: str, evidence: str) -> Iterator[str]:
    """Yield the evidence if the log has the clue. A log may be only a part, so a missing clue rules nothing out."""
    if clue not in facts.clues:
        raise Unknown
    yield evidence


@condition("the program is ComfyUI")
def comfyui(facts: Facts) -> Iterator[str]:
    return _written_by(facts, "comfyui", "ComfyUI")


@condition("the program is Ollama")
def ollama(facts: Facts) -> Iterator[str]:
    return _written_by(facts, "ollama", "Ollama")


@condition("the program is llama.cpp, or is built on it")
def llama_cpp(facts: Facts) -> Iterator[str]:
    return ollama(facts) if "ollama" in facts.clues else _written_by(facts, "llama-cpp", "llama.cpp")


@condition("the program is vLLM")
def vllm(facts: Facts) -> Iterator[str]:
    return _written_by(facts, "vllm", "vLLM")


@condition("a traceback passes through a custom node of ComfyUI")
def custom_node(facts: Facts) -> Iterator[str]:
    return _shows(facts, "custom-node", "a traceback passes through custom_nodes")


@condition("the program uses flash-attn, xformers or SageAttention")
def attention_library(facts: Facts) -> Iterator[str]:
    return _shows(facts, "attention-library", "the log names an attention library")


@condition("the job spans several hosts")
def several_nodes(facts: Facts) -> Iterator[str]:
    return _shows(facts, "several-nodes", "the job uses the network between hosts")


@condition("the log names an AMD target")
def target_in_log(facts: Facts) -> Iterator[str]:
    return (f"the log's GPU is {target}" for target in facts.clues.get("gfx", ()))


@condition("the error came from pip or uv while it built a package")
def isolated_build(facts: Facts) -> Iterator[str]:
    return _shows(facts, "isolated", "the log is from the build of a package")


@condition("the failure is in one of labrig's own steps or proofs")
def own_step(facts: Facts) -> Iterator[str]:
    if facts.is_own_step:
        yield "labrig ran the command"
