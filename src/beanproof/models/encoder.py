"""The sentence encoder: a quantised MiniLM, run by onnxruntime."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from beanproof.errors import BeanproofError
from beanproof.models.pieces import Cutter, Vocabulary
from beanproof.models.runtime import Optimised, open_session
from beanproof.patterns import with_scripts

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WIDTH = 384

_VOCABULARY = "tokenizer.json"
_NETWORK = "onnx/model_quantized.onnx"
_MOST_TOKENS = 254
_MOST_CHARACTERS = 4000
_WORD = with_scripts("[^\\W_\u3400-\u9fff]+|[^\\s\ud800-\udfff]")
_REMEDY = (
    f"Put {_VOCABULARY} and {_NETWORK} from https://huggingface.co/{REPOSITORY} in a folder, "
    "and set BEANPROOF_ENCODER to that folder."
)

Vectors = NDArray[np.float32]


class Tokens(NamedTuple):
    """A text as the encoder sees it. The arrays are shared, and so read-only."""

    sentence: Vectors
    """The whole text, of unit length."""
    vectors: Vectors
    """One row of unit length for each word piece, in its context."""
    spans: tuple[tuple[int, int], ...]
    """Where each piece stands in the text."""


class Encoder:
    """Turns text into vectors whose dot product is likeness of meaning.

    Texts run one at a time: the network picks its quantisation scale from its whole input, so in a
    batch a vector would depend on the other texts. Only the first 254 word pieces are read.
    """

    def __init__(self, vocabulary: Path, network: Path) -> None:
        try:
            pieces, ready = self._read(vocabulary, network)
            self._cutter, self._session = Cutter(pieces, vocabulary), open_session(ready)
        except Exception as error:  # onnxruntime has no base class for its errors.
            raise BeanproofError(
                f"The text encoder in {vocabulary.parent} can't be read ({error}). {_REMEDY}"
            ) from error
        self._pieces = lru_cache(maxsize=32768)(self._cutter.cut)
        self._sentence = lru_cache(maxsize=16384)(lambda text: self._run(text).sentence)
        self._tokens = lru_cache(maxsize=256)(self._run)

    @classmethod
    def load(cls, folder: Path | None = None, progress: bool = False) -> Self:
        """Read the encoder from `folder`, `$BEANPROOF_ENCODER` or the hub's cache; else download it."""
        if folder is None and (named := os.environ.get("BEANPROOF_ENCODER")):
            folder = Path(named).expanduser()
        if folder is None:
            return cls(_fetch(_VOCABULARY, progress=False), _fetch(_NETWORK, progress))
        return cls(_find(folder, _VOCABULARY), _find(folder, _NETWORK))

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a row of unit length for each text."""
        rows = [self._sentence(text[:_MOST_CHARACTERS]) for text in texts]
        return np.array(rows, dtype=np.float32).reshape(len(texts), WIDTH)

    def tokens(self, text: str) -> Tokens:
        """Return the vectors of a text and of its word pieces."""
        return self._tokens(text[:_MOST_CHARACTERS])

    def _read(self, vocabulary: Path, network: Path) -> tuple[Vocabulary, Path | Optimised]:
        return Vocabulary.read(vocabulary), network

    def _run(self, text: str) -> Tokens:
        pieces = [
            (piece, word.start() + start, word.start() + end)
            for word in _WORD(text).finditer(text)
            for piece, start, end in self._pieces(word[0])
        ][:_MOST_TOKENS]
        ids = np.array(
            [[self._cutter.first, *(piece for piece, _, _ in pieces), self._cutter.last]], np.int64
        )
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, feed)[0][0]
        spans = tuple((start, end) for _, start, end in pieces)
        return Tokens(_unit(states.mean(axis=0)), _unit(states[1:-1]), spans)


def _unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled.flags.writeable = False
    return scaled


def _find(folder: Path, name: str) -> Path:
    for path in folder / name, folder / Path(name).name:
        if os.path.isfile(path):  # noqa: PTH113 (`Path.is_file` raises where the folder is unreadable)
            return path
    raise BeanproofError(f"The text encoder's folder {folder} has no {name}. {_REMEDY}")


def _fetch(name: str, progress: bool) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import constants

    # The hub's own look-up imports its HTTP client, which would slow every start by a quarter second.
    snapshots = Path(constants.HF_HUB_CACHE, f"models--{REPOSITORY.replace('/', '--')}", "snapshots")
    for path in sorted(snapshots.glob(f"*/{name}")):
        if path.is_file():
            return path

    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, **options: object) -> None:
            options.update(desc="Fetching the text encoder", disable=not progress)
            super().__init__(**options)  # type: ignore[no-untyped-call]

    try:
        return Path(hf_hub_download(REPOSITORY, name, token=False, tqdm_class=Bar))
    except Exception as error:  # The hub passes on the errors of the network, the disk and its own.
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise BeanproofError(f"The text encoder could not be downloaded ({cause}). {_REMEDY}") from error
