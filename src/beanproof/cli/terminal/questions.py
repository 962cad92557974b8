"""Asks at a terminal what a statement leaves open."""

from beanproof.cli.terminal.screen import Screen
from beanproof.statements.statement import Choice, Question


def choose(screen: Screen, question: Question) -> Choice | None:
    """Return the reading that the person picks, or None if they stop."""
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
