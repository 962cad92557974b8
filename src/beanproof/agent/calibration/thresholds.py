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
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.writing.storage import DRAFT
from beanproof.notes import Note
from beanproof.reading.proposals import SURE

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
    """Thresholds that were measured on known answers, by proposer. None means that none is safe."""

    thresholds: Mapping[str, float | None] = field(default_factory=dict)
    row_thresholds: Mapping[str, float | None] = field(default_factory=dict)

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
        sections = (fields.get(_SECTIONS[kind], {}) for kind in Kind)
        return cls(*({name: measured["threshold"] for name, measured in one.items()} for one in sections))

    @classmethod
    def store(cls, ledger: Ledger, kind: Kind, proposer: str, measured: Mapping[str, object]) -> None:
        """Keep a `threshold` and the grounds for it, in one atomic step. The others stay."""
        path = cls.path(ledger).resolve()
        draft = path.with_name(f"{path.name}.{os.getpid()}{DRAFT}")
        with ledger.lock():
            fields = _read(path) or {"version": 1}
            fields.setdefault(_SECTIONS[kind], {})[proposer] = measured
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                try:
                    draft.write_bytes(msgspec.json.format(msgspec.json.encode(fields)) + b"\n")
                    draft.replace(path)
                finally:
                    draft.unlink(missing_ok=True)
            except OSError as error:
                raise BeanproofError(f"The calibration {path} can't be written: {error.strerror}.") from error

    def for_kind(self, kind: Kind) -> "Calibration":
        """Return the calibration in which `thresholds` are those for one kind of note."""
        return replace(self, thresholds=self.row_thresholds) if kind is Kind.ROWS else self

    def having(self, kind: Kind, proposer: str, threshold: float | None) -> Self:
        """Return the calibration with one threshold changed."""
        if kind is Kind.ROWS:
            return replace(self, row_thresholds={**self.row_thresholds, proposer: threshold})
        return replace(self, thresholds={**self.thresholds, proposer: threshold})

    def threshold(self, proposer: str) -> float | None:
        """Return a proposer's threshold. Only the built-in reader has one before it is measured here."""
        return self.thresholds.get(proposer, SURE if proposer == BUILTIN else None)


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
