"""A statement that was dropped on the page, from its bytes to its import."""

import datetime
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec

from beanproof import Bookkeeper, Verdict
from beanproof.agent.closing.closing import Imported
from beanproof.agent.importing import Plan
from beanproof.statements.asking import read_asking
from beanproof.statements.statement import MOST_BYTES, Choice, Form, Question

MOST_REQUEST_BYTES = MOST_BYTES * 4 // 3 + 100_000
"""The largest statement in Base64, and room for the other fields."""


class Upload(msgspec.Struct):
    """A file with all that the person has said about it. The page sends it again with each answer."""

    name: str
    content: bytes
    account: str
    today: datetime.date
    form: Form = Form()
    answers: dict[str, str] = {}
    """The value that was chosen for each question's flag."""
    with_models: bool = True

    def choose(self, question: Question) -> Choice | None:
        """Return the person's answer to a question, if they have given it."""
        return next((one for one in question.choices if one.value == self.answers.get(question.flag)), None)


@dataclass(slots=True)
class Pending:
    """A plan that is on show, and then its result, which a retry gets again."""

    plan: Plan
    account: str
    answered: dict[Question, Choice]
    opening: Verdict | None
    with_models: bool
    done: Imported | None = None

    @classmethod
    def of(cls, upload: Upload, keeper: Bookkeeper) -> "Pending":
        """Read an upload and answer its rows. Nothing is written, and the file is not stored."""
        read = partial(keeper.importer.read, Path(upload.name), upload.account, content=upload.content)
        statement, answered = read_asking(read, upload.form, upload.choose)
        plan = keeper.importer.plan(statement, upload.today)
        return cls(plan, upload.account, answered, keeper.closing.opening(plan), upload.with_models)

    def commit(self, keeper: Bookkeeper, with_opening: bool) -> Imported:
        """Import the rows, once."""
        if self.done is None:
            self.done = keeper.closing.commit_import(self.plan, self.opening if with_opening else None)
            keeper.importer.remember(self.account, self.answered)
        return self.done
