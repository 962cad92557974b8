"""Reads a statement with a person's answers to what it leaves open."""

from collections.abc import Callable

from beanproof.statements.statement import Choice, Form, Question, Statement, UnsettledError


def read_asking(
    read: Callable[[Form], Statement], form: Form, choose: Callable[[Question], Choice | None] | None
) -> tuple[Statement, dict[Question, Choice]]:
    """Return the statement and the answers. A question with no answer is raised as an `UnsettledError`."""
    answers: dict[Question, Choice] = {}
    while True:
        try:
            return read(form), answers
        except UnsettledError as error:
            question = error.question
            if not choose or question in answers or not (choice := choose(question)):
                raise
        answers[question] = choice
        form = question.answer(choice, form)
