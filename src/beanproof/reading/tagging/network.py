"""A network with one hidden layer over named features and dense vectors."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]


class Features(NamedTuple):
    """One input: hashes of the features that are present, and a vector."""

    hashes: NDArray[np.uint32]
    vector: Floats

    @classmethod
    def of(cls, names: Iterable[str], *vectors: Floats) -> "Features":
        hashes = {zlib.crc32(name.encode("utf-8", "replace")) for name in names}
        return cls(np.array(sorted(hashes), np.uint32), np.concatenate(vectors).astype(np.float32))


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-np.clip(logits, -30, 30)))
    return chances


def logit(chances: Floats) -> Floats:
    clipped = np.clip(chances, 1e-6, 1 - 1e-6)
    logits: Floats = np.log(clipped / (1 - clipped))
    return logits


def as_chances(logits: Floats, choices: int) -> Floats:
    chances = sigmoid(logits)
    if choices:
        odds = np.exp(logits[:, -choices:] - logits[:, -choices:].max(axis=1, keepdims=True))
        chances[:, -choices:] = odds / odds.sum(axis=1, keepdims=True)
    return chances


@dataclass(frozen=True)
class Network:
    """Answers several yes-or-no questions about each input."""

    vocabulary: NDArray[np.uint32]
    """Sorted hashes; row i of `feature_weights` belongs to hash i."""
    feature_weights: NDArray[np.int8]
    feature_scales: Floats
    vector_weights: Floats
    hidden_bias: Floats
    output_weights: Floats
    output_bias: Floats
    choices: NDArray[np.int32]
    """So many of the last outputs are one choice among them, not separate questions."""

    def rows(self, features: Features) -> NDArray[np.intp]:
        """The rows of the features that training has seen."""
        at = np.searchsorted(self.vocabulary, features.hashes).clip(max=len(self.vocabulary) - 1)
        known: NDArray[np.intp] = at[self.vocabulary[at] == features.hashes]
        return known

    def predict(self, inputs: Sequence[Features]) -> Floats:
        """Return the chance of a yes for each input and question."""
        return as_chances(self.outputs(inputs), int(self.choices))

    def outputs(self, inputs: Sequence[Features]) -> Floats:
        """Return the last layer's sums for each input."""
        if not inputs:
            return np.zeros((0, len(self.output_bias)))
        hidden = np.stack([features.vector for features in inputs]) @ self.vector_weights + self.hidden_bias
        for index, features in enumerate(inputs):
            rows = self.rows(features)
            hidden[index] += (
                self.feature_scales[rows] @ self.feature_weights[rows] / np.sqrt(max(len(rows), 1))
            )
        sums: Floats = np.maximum(hidden, 0) @ self.output_weights + self.output_bias
        return sums
