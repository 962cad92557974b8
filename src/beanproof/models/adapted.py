"""The encoder's network with a low-rank adapter, computed with numpy.

The adapter is added at each product and never merged. So nothing is built on a first run, and the
plain encoder's vectors stay as they are.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from beanproof.models.onnx_arrays import read_arrays

Floats = NDArray[np.float32]

LAYERS, HEADS = 6, 12
PRODUCTS = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)
"""The matrices of one layer, in the order of the file."""
EPSILON = 1e-12
_ZERO = 128


class Base(NamedTuple):
    """The quantised weights of the encoder's file."""

    arrays: Mapping[str, NDArray[Any]]
    matrices: Mapping[str, tuple[NDArray[np.int8], Floats]]
    """Each product's whole numbers, and the scale of each column."""

    @classmethod
    def read(cls, network: Path) -> Self:
        """Read the encoder's ONNX file."""
        arrays = read_arrays(network)
        stored = [name for name in arrays if name.startswith("onnx::MatMul") and name.endswith("_quantized")]
        names = [f"encoder.layer.{layer}.{product}" for layer in range(LAYERS) for product in PRODUCTS]
        pairs = [(arrays[name], arrays[name.replace("_quantized", "_scale")]) for name in stored]
        return cls(arrays, dict(zip(names, pairs, strict=True)))

    def embedded(self, ids: NDArray[np.intp], places: NDArray[np.intp]) -> Floats:
        """Return the input vectors of word pieces, at some places in a text."""
        rows = {"word": ids, "position": places, "token_type": np.zeros(1, np.intp)}
        word, position, kind = (
            (self.arrays[f"embeddings.{table}_embeddings.weight_quantized"][at].astype(np.float32) - _ZERO)
            * self.arrays[f"embeddings.{table}_embeddings.weight_scale"]
            for table, at in rows.items()
        )
        vectors: Floats = word + position + kind
        return vectors


class Adapted:
    """The base, with an adapter's `down` and `up` matrices, biases, norms and vectors for word shapes."""

    def __init__(self, base: Base, adapter: Mapping[str, Floats]) -> None:
        self._base, self._adapter = base, adapter

    def states(self, ids: Sequence[int], shapes: Sequence[Sequence[int]]) -> Floats:
        """Return a vector for each word piece, in its context."""
        states = self._base.embedded(np.array(ids), np.arange(len(ids)))
        states += self._adapter["shapes"][np.array(shapes)].sum(axis=1)
        states = self._norm("embeddings", states)
        for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
            attended = self._product(f"{layer}.attention.output.dense", self._attend(layer, states))
            states = self._norm(f"{layer}.attention.output", states + attended)
            inner = self._product(f"{layer}.intermediate.dense", states)
            inner *= 0.5 + 0.5 * np.tanh(0.7978846 * inner * (1 + 0.044715 * inner * inner))
            states = self._norm(f"{layer}.output", states + self._product(f"{layer}.output.dense", inner))
        return states

    def _attend(self, layer: str, states: Floats) -> Floats:
        query, key, value = (
            self._product(f"{layer}.{name}", states).reshape(len(states), HEADS, -1).swapaxes(0, 1)
            for name in PRODUCTS[:3]
        )
        weights = softmax(query @ key.swapaxes(1, 2) * query.shape[-1] ** -0.5)
        mixed: Floats = (weights @ value).swapaxes(0, 1).reshape(states.shape)
        return mixed

    def _product(self, name: str, states: Floats) -> Floats:
        # Widening a matrix at each use is as quick as reading a widened one from memory.
        (numbers, scales), own = self._base.matrices[name], self._adapter
        change = states @ own[f"{name}.down"] @ own[f"{name}.up"] + own[f"{name}.bias"]
        result: Floats = states @ numbers.astype(np.float32) * scales + change
        return result

    def _norm(self, name: str, states: Floats) -> Floats:
        centred = states - states.mean(axis=-1, keepdims=True)
        scaled = centred / np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + EPSILON)
        result: Floats = scaled * self._adapter[f"{name}.LayerNorm.weight"]
        return result + self._adapter[f"{name}.LayerNorm.bias"]


def softmax(scores: Floats) -> Floats:
    """Return scores as probabilities along the last axis."""
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    chances: Floats = raised / raised.sum(axis=-1, keepdims=True)
    return chances
