"""A one-layer Llama with a known answer: after each letter it generates the next letter of the alphabet."""

import math
import random
import string
import struct
from pathlib import Path

Matrix = list[list[float]]

WIDTH, HIDDEN, EPSILON = 128, 256, 1e-5
SPECIAL = ["<unk>", "<s>", "</s>"]
TOKENS = [*SPECIAL, *(f"<0x{byte:02X}>" for byte in range(256))]
_ALIGNMENT = 32
_UINT32, _INT32, _FLOAT32, _BOOL, _STRING, _ARRAY = 4, 5, 6, 7, 8, 9


def token(letter: str) -> int:
    return len(SPECIAL) + ord(letter)


class TinyModel:
    def __init__(self) -> None:
        self._random = random.Random(0)
        embedding = self._noise(len(TOKENS), WIDTH, 1)
        # A token scores highest after the token whose embedding is its row of the output matrix.
        output = self._noise(len(TOKENS), WIDTH, 1 / 16)
        letters = string.ascii_lowercase
        for letter, following in zip(letters, letters[1:] + letters[0], strict=True):
            output[token(following)] = [value / 16 for value in embedding[token(letter)]]
        # The layer is strong enough to move the scores, and too weak to change their order.
        self.weights: dict[str, Matrix] = {
            "token_embd": embedding,
            "output": output,
            **{f"blk.0.attn_{name}": self._noise(WIDTH, WIDTH, 0.05) for name in ("q", "k", "v", "output")},
            **{f"blk.0.ffn_{name}": self._noise(HIDDEN, WIDTH, 0.06) for name in ("gate", "up")},
            "blk.0.ffn_down": self._noise(WIDTH, HIDDEN, 0.06),
        }

    def _noise(self, rows: int, columns: int, scale: float) -> Matrix:
        values = [self._random.gauss(0, scale) for _ in range(rows * columns)]
        halves = struct.unpack(f"<{len(values)}e", struct.pack(f"<{len(values)}e", *values))
        return [list(halves[start : start + columns]) for start in range(0, len(halves), columns)]

    def log_probabilities(self, letter: str) -> list[float]:
        """Return each token's log probability after one letter, in double precision. A lone token attends to itself."""

        def times(name: str, vector: list[float]) -> list[float]:
            return [math.fsum(a * b for a, b in zip(row, vector, strict=True)) for row in self.weights[name]]

        def normed(vector: list[float]) -> list[float]:
            scale = math.sqrt(math.fsum(value * value for value in vector) / WIDTH + EPSILON)
            return [value / scale for value in vector]

        def plus(left: list[float], right: list[float]) -> list[float]:
            return [a + b for a, b in zip(left, right, strict=True)]

        state = self.weights["token_embd"][token(letter)]
        state = plus(state, times("blk.0.attn_output", times("blk.0.attn_v", normed(state))))
        pairs = zip(times("blk.0.ffn_gate", normed(state)), times("blk.0.ffn_up", normed(state)), strict=True)
        state = plus(state, times("blk.0.ffn_down", [gate / (1 + math.exp(-gate)) * up for gate, up in pairs]))
        scores = times("output", normed(state))
        total = math.log(math.fsum(map(math.exp, scores)))
        return [score - total for score in scores]

    def write(self, path: Path) -> None:
        """Write the model as GGUF, version 3."""
        metadata = _metadata()
        index, data = b"", b""
        tensors = {
            name: ([len(rows[0]), len(rows)], [v for row in rows for v in row]) for name, rows in self.weights.items()
        }
        tensors |= dict.fromkeys(("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"), ([WIDTH], [1.0] * WIDTH))
        for name, (shape, values) in tensors.items():
            is_half = len(shape) == 2
            index += _text(f"{name}.weight") + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, is_half, len(data))
            data += _padded(struct.pack(f"<{len(values)}{'e' if is_half else 'f'}", *values))
        header = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(metadata))
        path.write_bytes(
            _padded(header + b"".join(_text(key) + value for key, value in metadata.items()) + index) + data
        )


def _metadata() -> dict[str, bytes]:
    def text(value: str) -> bytes:
        return struct.pack("<I", _STRING) + _text(value)

    def per_token(kind: int, items: bytes) -> bytes:
        return struct.pack("<IIQ", _ARRAY, kind, len(TOKENS)) + items

    sizes = {
        "context_length": 256,
        "embedding_length": WIDTH,
        "feed_forward_length": HIDDEN,
        "block_count": 1,
        "attention.head_count": 1,
    }
    kinds = [2, 3, 3] + [6] * 256  # unknown, control and byte tokens
    return {
        "general.architecture": text("llama"),
        **{f"llama.{name}": struct.pack("<II", _UINT32, size) for name, size in sizes.items()},
        "llama.attention.layer_norm_rms_epsilon": struct.pack("<If", _FLOAT32, EPSILON),
        "tokenizer.ggml.model": text("llama"),
        "tokenizer.ggml.tokens": per_token(_STRING, b"".join(map(_text, TOKENS))),
        "tokenizer.ggml.scores": per_token(_FLOAT32, bytes(4 * len(TOKENS))),
        "tokenizer.ggml.token_type": per_token(_INT32, struct.pack(f"<{len(kinds)}i", *kinds)),
        "tokenizer.ggml.add_bos_token": struct.pack("<I?", _BOOL, False),
        "tokenizer.ggml.add_space_prefix": struct.pack("<I?", _BOOL, False),
        "tokenizer.chat_template": text("{% for message in messages %}{{ message.content }}{% endfor %}"),
    }


def _text(value: str) -> bytes:
    return struct.pack("<Q", len(value.encode())) + value.encode()


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % _ALIGNMENT)
