"""The attention benchmark: its shapes, its requests and its state file."""

from dataclasses import dataclass
from typing import Annotated, TypedDict

from labrig.shared.records import Amount, GenerationRecord, ProofRecord, Required, StateRecord, Time
from labrig.shared.requests import Request

ATTENTION = "attention-"
"""The name of an environment's state file starts with this."""
BASELINE = "torch"
LIBRARY_PROOFS = ("flash_attn", "xformers", "sageattention")
"""A component is an attention library if it has one of these proofs."""


class Shape(TypedDict):
    """The inputs of a model's attention. For `training` the mask is causal, and the backward pass is timed too."""

    name: str
    batch: int
    tokens: int
    heads: int
    head_size: int
    dtype: str
    training: bool


SHAPES = (
    # 1024 x 1024 pixels, with a negative prompt.
    Shape(name="SDXL", batch=2, tokens=4096, heads=10, head_size=64, dtype="float16", training=False),
    # 1024 x 1024 pixels, and 512 tokens of text.
    Shape(name="Flux", batch=1, tokens=4608, heads=24, head_size=128, dtype="bfloat16", training=False),
    # Wan 2.1 1.3B, with 81 frames of 832 x 480 pixels.
    Shape(name="Wan video", batch=1, tokens=32760, heads=12, head_size=128, dtype="bfloat16", training=False),
    # Llama 2 7B, at its full context.
    Shape(name="LLM training", batch=2, tokens=4096, heads=32, head_size=128, dtype="bfloat16", training=True),
)


class Timing(TypedDict, total=False):
    """One library at one shape. It has either a `message`, which says why it did not run, or all the figures.

    `seconds` is the median time of a call, and `spread` is the interquartile range as a share of that time.
    """

    shape: Required[str]
    library: Required[str]
    dtype: str
    seconds: Annotated[float, range(2**20)]
    spread: Amount
    peak_mb: Amount
    relative_error: Amount
    message: str


class AttentionRecord(StateRecord, total=False):
    """A measurement. `key` identifies the cards, the driver and the builds, and `host` is where it was made.

    `baseline` is the application's function through which torch's attention was called, if there is one.
    With `was_busy` nothing was measured, and `failure` says what kept the GPU busy.
    """

    key: Required[str]
    time: Required[Time]
    host: Required[str]
    gpu: Required[str]
    baseline: Required[str | None]
    shapes: Required[list[Shape]]
    timings: Required[list[Timing]]
    failure: Required[str | None]
    was_busy: bool


@dataclass(frozen=True, kw_only=True)
class MeasureAttention(Request):
    """Time the libraries of an environment's live generation, or of its adopted install, and write the state file.

    `subject` is the name of that generation, or of the install's state file. `function` and `env` are those of the
    application's `AttentionUse`.
    """

    environment: str
    subject: str
    is_adopted: bool
    key: str
    host: str
    shapes: tuple[Shape, ...]
    function: str | None
    env: dict[str, str]


@dataclass(frozen=True)
class KeepAttention(Request):
    """Write an environment's state file with the measurement of a like host."""

    environment: str
    record: AttentionRecord


def libraries_in(record: GenerationRecord) -> dict[str, ProofRecord]:
    """Return the proof of each attention library in a generation."""
    proofs = {name: part["proof"] for name, part in record.get("parts", {}).items()}
    return {name: proof for name, proof in proofs.items() if proof and proof.get("script") in LIBRARY_PROOFS}
