"""The confidence from which each proposer's entries may be written unseen."""

import codecs
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec

from beanproof.errors import BeanproofError
from beanproof.files import write_whole
from beanproof.ledger.ledger import Ledger
from beanproof.notes import Note
from beanproof.reading.proposals import SURE
from beanproof.reading.shipped import fingerprint

BUILTIN = "builtin"
VARIABLE = "BEANPROOF_CALIBRATION"


class Kind(StrEnum):
    """A bank row leaves only an account to be found, so its threshold says nothing of worded notes."""

    NOTES = "notes"
    ROWS = "rows"

    @classmethod
    def of(cls, note: Note) -> "Kind":
        """Return the kind of a note."""
        return cls.ROWS if note.row else cls.NOTES


_SECTIONS = {Kind.NOTES: "proposers", Kind.ROWS: "row_proposers"}


class _Measured(msgspec.Struct):
    threshold: Annotated[float, msgspec.Meta(ge=0, le=1)] | None
    weights: str = ""


class _Stored(msgspec.Struct):
    """What is read of the file. The grounds for each threshold are there for people."""

    version: Literal[1]
    proposers: dict[str, _Measured] = {}
    row_proposers: dict[str, _Measured] = {}


class CalibrationError(BeanproofError):
    """The thresholds can't be read."""

    def __init__(self, path: Path, trouble: str) -> None:
        super().__init__(
            f"The calibration {path} can't be used: {trouble}. Delete it to go back to the defaults."
        )


@dataclass(frozen=True, slots=True)
class Calibration:
    """Thresholds that were measured on known answers. None means that none is safe."""

    thresholds: Mapping[tuple[Kind, str], float | None] = field(default_factory=dict)
    """By kind of note and proposer."""

    @staticmethod
    def path(ledger: Ledger) -> Path:
        """Return where a ledger's thresholds are kept."""
        named = os.environ.get(VARIABLE)
        return Path(named).expanduser() if named else ledger.state_folder / "calibration.json"

    @classmethod
    def load(cls, ledger: Ledger) -> Self:
        """Read the thresholds. With no file, the defaults hold."""
        # A ledger that was made from text has no folder of its own.
        fields = _read(cls.path(ledger)) if ledger.path.is_file() else {}
        sections = {kind: fields.get(section, {}) for kind, section in _SECTIONS.items()}
        return cls(
            {(kind, name): _in_force(name, one) for kind in Kind for name, one in sections[kind].items()}
        )

    @classmethod
    def store(cls, ledger: Ledger, kind: Kind, proposer: str, measured: Mapping[str, object]) -> None:
        """Keep a `threshold` and the grounds for it, in one atomic step. The others stay."""
        path = cls.path(ledger).resolve()
        weights = {"weights": fingerprint()} if proposer == BUILTIN else {}
        with ledger.lock():
            fields = _read(path) or {"version": 1}
            fields.setdefault(_SECTIONS[kind], {})[proposer] = {**measured, **weights}
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                write_whole(path, msgspec.json.format(msgspec.json.encode(fields)) + b"\n")
            except OSError as error:
                raise BeanproofError(f"The calibration {path} can't be written: {error.strerror}.") from error

    def having(self, kind: Kind, proposer: str, threshold: float | None) -> Self:
        """Return the calibration with one threshold changed."""
        return replace(self, thresholds={**self.thresholds, (kind, proposer): threshold})

    def threshold(self, kind: Kind, proposer: str) -> float | None:
        """Return a proposer's threshold. A language model has none until it is measured here."""
        return self.thresholds.get((kind, proposer), None if "/" in proposer else SURE)


def _in_force(proposer: str, measured: Mapping[str, Any]) -> float | None:
    """A threshold that was measured on other weights may raise the reader's bar, but not lower it."""
    threshold: float | None = measured["threshold"]
    is_lower = proposer == BUILTIN and threshold is not None and threshold < SURE
    return SURE if is_lower and measured.get("weights") != fingerprint() else threshold


def _read(path: Path) -> dict[str, Any]:
    try:
        fields = msgspec.json.decode(path.read_bytes().removeprefix(codecs.BOM_UTF8), type=dict[str, Any])
        msgspec.convert(fields, _Stored)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise CalibrationError(path, str(error.strerror)) from error
    except (ValueError, RecursionError) as error:
        raise CalibrationError(path, f"it is damaged, or of another version ({error})") from error
    return fields
