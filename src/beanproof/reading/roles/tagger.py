"""The learned tagger: the encoder with the adapter that `python -m training` makes."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from beanproof.errors import BeanproofError
from beanproof.models.adapted import Adapted, Base, Floats, softmax
from beanproof.models.encoder import Encoder
from beanproof.models.threads import one_thread
from beanproof.reading.roles.inputs import Known, inputs_of
from beanproof.reading.roles.labels import KINDS, ROLES, Kind, Role
from beanproof.text.scanner import Token

SHIPPED = Path(__file__).parents[1] / "data" / "tagger.npz"
_MOST_CHARACTERS = 4000


class Tags(NamedTuple):
    """What the tagger makes of a text."""

    words: tuple[Token, ...]
    chances: Floats
    """A row for each word, and a column for each role."""
    kinds: dict[Kind, float]
    is_alert: bool
    """Whether a bank wrote the text."""

    def within(self, start: int, end: int) -> list[int]:
        """Return the places of the words that begin in a span."""
        return [at for at, word in enumerate(self.words) if start <= word.start < end]

    def chance(self, start: int, end: int, *roles: Role) -> float:
        """Return the mean chance that the words of a span have one of some roles."""
        chosen = self.chances[self.within(start, end)][:, [ROLES.index(role) for role in roles]]
        return float(chosen.sum()) / max(len(chosen), 1)


class Tagger:
    """Gives each word a role, and the note a kind."""

    def __init__(self, encoder: Encoder, path: Path = SHIPPED) -> None:
        self._encoder, base = encoder, Base.read(encoder.network)
        try:
            with np.load(path, allow_pickle=False) as stored:
                self._weights = {name: stored[name].astype(np.float32) for name in stored}
        except (OSError, KeyError, ValueError, BadZipFile) as error:
            raise BeanproofError(
                f"The tagger's weights in {path} are damaged ({error}). Reinstall beanproof."
            ) from error
        self._network = Adapted(base, self._weights)
        self.tag = lru_cache(maxsize=256)(self._tag)

    def _tag(self, text: str, known: Known) -> Tags:
        inputs = inputs_of(text[:_MOST_CHARACTERS], known, self._encoder.ids, self._encoder.marks)
        with one_thread():
            states = self._network.states(inputs.ids, inputs.shapes)
        kinds = softmax(self._head("kinds", states[0]) + self._head("cues", states).max(axis=0))
        return Tags(
            tuple(inputs.words),
            softmax(self._head("roles", states[inputs.firsts])),
            dict(zip(KINDS, kinds.tolist(), strict=True)),
            bool(self._head("alert", states[0]).argmax()),
        )

    def _head(self, name: str, states: Floats) -> Floats:
        scores: Floats = states @ self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
        return scores


@lru_cache(maxsize=2)
def tagger_of(encoder: Encoder) -> Tagger:
    """Return the shipped tagger, loading it once. Two Bookkeepers may take turns, as in Fava."""
    return Tagger(encoder)
