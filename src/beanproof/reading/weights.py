"""The learned parts of the reader, stored as plain arrays. `python -m training` rebuilds them."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from beanproof.reading.forest import Forest
from beanproof.reading.network import Network

SHIPPED = Path(__file__).parent / "data" / "reader.npz"


@dataclass(frozen=True)
class Weights:
    """The models, in the order in which a note meets them."""

    kinds: Network
    """An account's name: its kind, and whether it is the sort that usually pays."""
    notes: Network
    """A whole note: its moves, its event, or why it is none."""
    mentions: Network
    """The words around an account's name: its side."""
    figures: Network
    """The words around a number: its part in the entry."""
    legs: Forest
    """An account on one side: whether the entry has it."""
    portions: Forest
    """An amount for such a leg: whether it is the right one."""
    ranker: Forest
    """A whole entry: whether it is right."""

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {
            f"{name}.{part}": array
            for name, model in vars(self).items()
            for part, array in vars(model).items()
        }
        np.savez_compressed(path, **arrays)


@cache
def load_weights(path: Path = SHIPPED) -> Weights:
    models: dict[str, Any] = {}
    with np.load(path, allow_pickle=False) as arrays:
        for field in fields(Weights):
            model = Network if field.type is Network else Forest
            models[field.name] = model(*(arrays[f"{field.name}.{part.name}"] for part in fields(model)))
    return Weights(**models)
