"""The learned parts of the reader, stored as plain arrays. `python -m training` rebuilds them."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, get_type_hints
from zipfile import BadZipFile

import numpy as np

from beanproof.errors import BeanproofError
from beanproof.reading.ranking.forest import Forest
from beanproof.reading.ranking.priors import Priors
from beanproof.reading.tagging.network import Network

SHIPPED = Path(__file__).parent / "data" / "reader.npz"


@dataclass(frozen=True)
class Weights:
    """The models, in the order in which a note meets them."""

    priors: Priors
    kinds: Network
    """An account's name: its kind, and whether it is the sort that usually pays."""
    names: Network
    """An account's name: a vector for what belongs in it."""
    things: Network
    """A whole note: a vector for what it is about, to be matched with those of the names."""
    notes: Network
    """A whole note: its moves, its event, its accounts' words and its pattern."""
    refusals: Network
    """A whole note: why it is no single event."""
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
            f"{name}.{part.name}": getattr(model, part.name)
            for name, model in vars(self).items()
            for part in fields(model)
        }
        np.savez_compressed(path, **arrays)


@cache
def load_weights(path: Path = SHIPPED) -> Weights:
    """Read the weights, once in a process."""
    models: dict[str, Any] = {}
    try:
        with np.load(path, allow_pickle=False) as arrays:
            for name, model in get_type_hints(Weights).items():
                parts = [np.asarray(arrays[f"{name}.{part.name}"], order="C") for part in fields(model)]
                # Half precision saves space, but numpy computes with it very slowly.
                models[name] = model(*(p.astype(np.float32) if p.dtype == np.float16 else p for p in parts))
    except (OSError, KeyError, ValueError, BadZipFile) as error:
        raise BeanproofError(
            f"The reader's weights in {path} are damaged ({error}). Reinstall beanproof."
        ) from error
    return Weights(**models)
