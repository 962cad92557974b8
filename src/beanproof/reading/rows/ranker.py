"""The learned weighing of the evidence about a bank row. `python -m training.rows` rebuilds it."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from beanproof.errors import BeanproofError

SHIPPED = Path(__file__).parents[1] / "data" / "rows.npz"
FORMAT = 1

Array = NDArray[np.float32]


def chances(scores: Array) -> Array:
    """Turn scores into chances along the last axis, leaving the rest to "none of these", which scores 0."""
    top = scores.max(axis=-1, keepdims=True, initial=0)
    odds = np.exp(scores - top)
    shares: Array = odds / (odds.sum(axis=-1, keepdims=True) + np.exp(-top))
    return shares


@dataclass(frozen=True)
class RowRanker:
    """A few small networks, one along the first axis of each array.

    Their chances are averaged, so that a row unlike any in training, on which they differ, is doubted.
    """

    hidden: Array
    bias: Array
    output: Array

    def weigh(self, features: Array) -> Array:
        """Return the chance that each candidate is the right booking."""
        scores = (np.maximum(features @ self.hidden + self.bias, 0) @ self.output)[..., 0]
        mean: Array = chances(scores).mean(axis=0)
        return mean

    def save(self, path: Path) -> None:
        """Write the weights as plain arrays."""
        halves = {name: array.astype(np.float16) for name, array in vars(self).items()}
        np.savez_compressed(path, format=FORMAT, **halves)

    @classmethod
    @cache
    def load(cls, path: Path = SHIPPED) -> Self:
        """Read the weights."""
        try:
            with np.load(path, allow_pickle=False) as arrays:
                if arrays["format"] != FORMAT:
                    raise ValueError(f"its format is {arrays['format']}, not {FORMAT}")
                return cls(*(arrays[field.name].astype(np.float32) for field in fields(cls)))
        except (OSError, ValueError, KeyError) as error:
            raise BeanproofError(f"{path} can't be read ({error}). Install beanproof again.") from error
