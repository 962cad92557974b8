"""The sentence encoder: a quantised MiniLM, run by onnxruntime."""

import hashlib
import os
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from beanproof.cache.slots import Slot, stamp
from beanproof.errors import BeanproofError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WIDTH = 384

_VOCABULARY = "tokenizer.json"
_NETWORK = "onnx/model_quantized.onnx"
_SHA256 = {
    _VOCABULARY: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    _NETWORK: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
"""The files that the reader's weights were trained on. With others it would be wrong, and as confident."""
_MOST_TOKENS = 254
_MOST_CHARACTERS = 4000
_WORD = re.compile("[^\\W_\u3400-\u9fff]+|[^\\s\ud800-\udfff]")
_REMEDY = (
    f"Put {_VOCABULARY} and {_NETWORK} from https://huggingface.co/{REPOSITORY}/tree/{REVISION[:7]} "
    "in a folder, and set BEANPROOF_ENCODER to that folder."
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
            self._tokenizer, self._session = open_tokenizer(vocabulary), open_session(network)
        except Exception as error:  # Neither library has a base class for its errors.
            raise BeanproofError(
                f"The text encoder in {vocabulary.parent} can't be read ({error}). {_REMEDY}"
            ) from error
        self.network = network
        self.marks: tuple[int, int] = tuple(map(self._tokenizer.token_to_id, ("[CLS]", "[SEP]")))
        """The ids that open and close a text."""
        self._pieces = lru_cache(maxsize=32768)(self._cut)
        self._sentence = lru_cache(maxsize=16384)(lambda text: self._run(text).sentence)
        self._tokens = lru_cache(maxsize=256)(self._run)

    @classmethod
    def load(cls, folder: Path | None = None, progress: bool = False) -> Self:
        """Read the encoder from `folder`, `$BEANPROOF_ENCODER` or the hub's cache; else download it."""
        if folder is None and (named := os.environ.get("BEANPROOF_ENCODER")):
            folder = Path(named).expanduser()
        files = {
            name: _find(folder, name) if folder else _from_hub(name, progress and name == _NETWORK)
            for name in _SHA256
        }
        for name, file in files.items():
            _verify(name, file)
        return cls(files[_VOCABULARY], files[_NETWORK])

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a row of unit length for each text."""
        rows = [self._sentence(text[:_MOST_CHARACTERS]) for text in texts]
        return np.array(rows, dtype=np.float32).reshape(len(texts), WIDTH)

    def tokens(self, text: str) -> Tokens:
        """Return the vectors of a text and of its word pieces."""
        return self._tokens(text[:_MOST_CHARACTERS])

    def ids(self, word: str) -> list[int]:
        """Return the ids of a word's pieces."""
        return [piece for part in _WORD.findall(word) for piece, _, _ in self._pieces(part)]

    def _cut(self, word: str) -> list[tuple[int, int, int]]:
        """Return the id, start and end of each piece of a word or a sign. The tokenizer gives no offsets."""
        ids = self._tokenizer.encode(word, add_special_tokens=False).ids
        pieces, start = [], 0
        for count, piece in enumerate(ids, 1):
            length = len(self._tokenizer.id_to_token(piece).removeprefix("##"))
            end = len(word) if count == len(ids) else min(start + length, len(word))
            # Normalising can lengthen a word (a Hangul syllable is three letters); then pieces share a span.
            pieces.append((piece, min(start, end - 1), end))
            start = end
        return pieces

    def _run(self, text: str) -> Tokens:
        pieces = [
            (piece, word.start() + start, word.start() + end)
            for word in _WORD.finditer(text)
            for piece, start, end in self._pieces(word[0])
        ][:_MOST_TOKENS]
        first, last = self.marks
        ids = np.array([[first, *(piece for piece, _, _ in pieces), last]], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, feed)[0][0]
        spans = tuple((start, end) for _, start, end in pieces)
        return Tokens(_unit(states.mean(axis=0)), _unit(states[1:-1]), spans)


def open_tokenizer(file: Path) -> Any:
    """Read a tokenizer.json, with no padding and no truncation."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(file))
    tokenizer.padding = tokenizer.truncation = None
    return tokenizer.compile()


def open_session(network: Path) -> Any:
    """Open an ONNX file in onnxruntime, on one thread and with no telemetry."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read only as the library is imported.
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Older releases have telemetry on Windows alone, and this switch.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    # A fallback would print to standard output, and there is nothing to fall back to.
    return onnxruntime.InferenceSession(
        str(network), options, ["CPUExecutionProvider"], enable_fallback=False
    )


def _unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled.flags.writeable = False
    return scaled


def _find(folder: Path, name: str) -> Path:
    for path in folder / name, folder / Path(name).name:
        if os.path.isfile(path):  # noqa: PTH113 (`Path.is_file` raises where the folder is unreadable)
            return path
    raise BeanproofError(f"The text encoder's folder {folder} has no {name}. {_REMEDY}")


def _verify(name: str, file: Path) -> None:
    """Refuse a file that has another hash. One that has passed is not read again until it changes."""
    try:
        slot = Slot(bool, str(file), stamp(file))
        if slot.read():
            return
        content = file.read_bytes()
    except OSError as error:
        raise BeanproofError(
            f"The text encoder's {file} can't be read ({error.strerror}). {_REMEDY}"
        ) from error
    if name == _VOCABULARY:
        content = content.replace(b"\r\n", b"\n")  # As git checks it out on Windows.
    if hashlib.sha256(content).hexdigest() != _SHA256[name]:
        raise BeanproofError(
            f"The text encoder's {file} is damaged, or is not the one that beanproof was trained with. "
            f"{_REMEDY}"
        )
    slot.write(True)


def _from_hub(name: str, progress: bool) -> Path:
    """Return a file from the hub's cache, downloading it only if it is not there.

    The answer is remembered, since importing the hub's client to ask again adds 0.2 s to an `add`.
    """
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import constants

    slot = Slot(str, f"{REPOSITORY}/{name}", constants.HF_HUB_CACHE)
    if not ((path := slot.read()) and Path(path).is_file()):
        slot.write(path := _fetch(name, progress))
    return Path(path)


def _fetch(name: str, progress: bool) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, **options: object) -> None:
            options.update(desc="Fetching the text encoder", disable=not progress)
            super().__init__(**options)  # type: ignore[no-untyped-call]

    try:
        if isinstance(cached := try_to_load_from_cache(REPOSITORY, name, revision=REVISION), str):
            return cached
        return hf_hub_download(REPOSITORY, name, revision=REVISION, token=False, tqdm_class=Bar)
    except Exception as error:  # The hub passes on the errors of the network, the disk and its own.
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise BeanproofError(f"The text encoder could not be downloaded ({cause}). {_REMEDY}") from error
