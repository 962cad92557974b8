"""An encoder that keeps the vectors of a chart's accounts from one run to the next. It keeps none of a note.

The names of 60 accounts take 0.4 s to embed, which every `add` would otherwise pay.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from beanproof.cache.slots import Slot, stamp
from beanproof.models.encoder import WIDTH, Encoder, Vectors
from beanproof.records import Books

_PROBE = "Paid 1,234.56 for rent, groceries and a train ticket from the savings account"


class _Names(NamedTuple):
    texts: list[str]
    vectors: Vectors


class RememberingEncoder(Encoder):
    """Gives the same vectors as any other, as a text's vector depends on that text alone."""

    def __init__(self, vocabulary: Path, network: Path) -> None:
        super().__init__(vocabulary, network)
        import onnxruntime  # Not before the encoder has switched its telemetry off.

        # Another processor may round otherwise, and machines may share a cache. One vector shows it.
        rounding = super().embed([_PROBE]).tobytes()
        self._basis = ascii((stamp(vocabulary, network), onnxruntime.__version__, np.__version__, rounding))
        self._names: dict[str, Vectors] | None = None
        self._asked: dict[str, Vectors] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        if (names := self._names) is None:
            return super().embed(texts)
        new = [text for text in texts if text not in names]
        names.update(zip(new, super().embed(new), strict=True))
        self._asked.update((text, names[text]) for text in texts)
        return np.array([names[text] for text in texts], dtype=np.float32).reshape(len(texts), WIDTH)

    @contextmanager
    def remembering(self, chart: str) -> Iterator[None]:
        """Recall what was embedded for a chart before, and keep what is asked for meanwhile."""
        slot = Slot(_Names, chart, self._basis)
        known = slot.read() or _Names([], np.zeros((0, WIDTH), np.float32))
        self._names, self._asked = dict(zip(*known, strict=True)), {}
        try:
            yield
        finally:
            self._names = None
        if self._asked.keys() - known.texts:
            slot.write(_Names(list(self._asked), np.array(list(self._asked.values()))))


@contextmanager
def remembering(encoder: Encoder, books: Books, purpose: str) -> Iterator[None]:
    """Have the encoder remember the accounts of these books, if it is one that can."""
    if not isinstance(encoder, RememberingEncoder):
        yield
        return
    # A chart keeps its record as it grows, since new accounts come last.
    with encoder.remembering(" ".join([purpose, *list(books.accounts)[:8]])):
        yield
