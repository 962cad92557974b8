"""Keeps a person's answers about a layout, so that each question is asked once for an account."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from beanproof.statements.statement import Choice, Question, StatementError


class _Answer(msgspec.Struct, frozen=True):
    account: str
    layout: str
    flag: str
    value: str
    version: int = 1


class Remembered:
    """The answers in one folder. The file is only added to, and the last answer to a question counts."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "layouts.jsonl"

    def choice(self, account: str, question: Question) -> Choice | None:
        """Return the choice that was made before, if the question still offers it."""
        try:
            answers = msgspec.json.Decoder(_Answer).decode_lines(self.path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise StatementError(
                f"{self.path} can't be read ({error}). Delete it to be asked again."
            ) from error
        values = {(each.account, each.layout, each.flag): each.value for each in answers}
        value = values.get((account, question.layout, question.flag))
        return next((choice for choice in question.choices if choice.value == value), None)

    def add(self, account: str, answers: Iterable[tuple[Question, Choice]]) -> None:
        """Keep answers for the account's later statements."""
        records = [_Answer(account, asked.layout, asked.flag, str(choice.value)) for asked, choice in answers]
        if not records:
            return
        try:
            self.path.parent.mkdir(exist_ok=True)
            with self.path.open("ab") as file:
                file.write(msgspec.json.Encoder().encode_lines(records))
        except OSError as error:
            raise StatementError(f"Your answers can't be kept in {self.path} ({error.strerror}).") from error
