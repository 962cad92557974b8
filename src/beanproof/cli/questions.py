"""Asks at a terminal what a statement leaves open."""

from collections.abc import Callable

from beanproof.cli.screen import Screen
from beanproof.statements.statement import Choice, Form, Question, Statement, UnsettledError


def read_asking(
    read: Callable[[Form], Statement], form: Form, screen: Screen | None
) -> tuple[Statement, dict[Question, Choice]]:
    """Return the statement and the person's answers. With no screen or answer, the error names the flag."""
    answers: dict[Question, Choice] = {}
    while True:
        try:
            return read(form), answers
        except UnsettledError as error:
            question = error.question
            if not screen or question in answers or not (choice := _choose(question, screen)):
                raise
        answers[question] = choice
        form = question.answer(choice, form)


def _choose(question: Question, screen: Screen) -> Choice | None:
    choices = {str(number): choice for number, choice in enumerate(question.choices, 1)}
    screen.say(question.text)
    for number, choice in choices.items():
        screen.say(f"  {number}. {choice.shown}")
    try:
        while reply := screen.ask(f"Which is right? [1-{len(choices)}, or Enter to stop]"):
            if reply in choices:
                return choices[reply]
    except EOFError:
        screen.say()
    return None
