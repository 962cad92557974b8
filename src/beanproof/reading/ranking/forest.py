"""Boosted decision trees over a table of named features."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from beanproof.reading.tagging.network import Floats, sigmoid


class Table(NamedTuple):
    """Rows of features. A name ending in + or - says that more of it can only help, or only harm."""

    names: tuple[str, ...]
    values: Floats

    @classmethod
    def of(cls, columns: Mapping[str, ArrayLike]) -> "Table":
        """Broadcast the columns against each other, with a row for each cell of the result."""
        arrays = [np.asarray(column) for column in columns.values()]
        values = np.empty((*np.broadcast_shapes(*{array.shape for array in arrays}), len(arrays)), np.float32)
        for index, array in enumerate(arrays):
            values[..., index] = array
        return cls(tuple(columns), values.reshape(-1, len(arrays)))


@dataclass(frozen=True)
class Forest:
    """All trees' nodes in one list. A right child follows its left one, and a leaf leads to itself."""

    roots: NDArray[np.int32]
    feature: NDArray[np.int32]
    threshold: Floats
    left: NDArray[np.int32]
    value: Floats
    depth: NDArray[np.int32]

    def predict(self, values: Floats) -> Floats:
        """Return the chance of a yes for each row."""
        offsets = np.arange(len(values))[:, None] * values.shape[1]
        flat, nodes = values.ravel(), np.tile(self.roots, (len(values), 1))
        for _ in range(int(self.depth)):
            asked = flat.take(offsets + self.feature.take(nodes))
            nodes = self.left.take(nodes) + (asked > self.threshold.take(nodes))
        return sigmoid(self.value[nodes].sum(axis=1))
