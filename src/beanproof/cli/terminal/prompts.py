"""Reading a person's keys and lines. What is pasted, or typed before a question is shown, answers nothing."""

import os
import sys
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from prompt_toolkit import Application, PromptSession
from prompt_toolkit.application import create_app_session
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.input import create_input
from prompt_toolkit.input.typeahead import clear_typeahead, store_typeahead
from prompt_toolkit.key_binding import KeyBindings, KeyPress, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.output import ColorDepth, DummyOutput, create_output
from prompt_toolkit.validation import Validator

from beanproof.cli.terminal.screen import Screen
from beanproof.display import visible

ENTER = ""
_LINE_ENDS = Keys.ControlM, Keys.ControlJ


def key(screen: Screen, question: str, answers: Mapping[str, str], before_text: Container[str] = ()) -> str:
    """Return the answer whose key is pressed. Raises EOFError at Ctrl-D, and KeyboardInterrupt at Ctrl-C.

    The answers in `before_text` lead to a line of text, which may follow their key at once.
    """
    bindings, keyboard, following = KeyBindings(), create_input(), list[KeyPress]()

    @bindings.add("c-c", eager=True)
    @bindings.add("c-d", eager=True)
    def _stop(event: KeyPressEvent) -> None:
        event.app.exit(exception=KeyboardInterrupt if event.data == "\x03" else EOFError)

    def _pressed(event: KeyPressEvent) -> None:
        # Keys that arrive together were not pressed one by one.
        burst = [*event.key_sequence, *event.key_processor.empty_queue()]
        typed = "".join(press.data for press in burst).replace("\r\n", "\n").replace("\r", "\n").lower()
        line = typed.removesuffix("\n")
        if "\n" in line or burst[0].key == Keys.BracketedPaste:
            return
        if answer := answers.get(line):
            event.app.exit(result=answer)
        elif (answer := answers.get(line[:1])) in before_text:
            following.extend(burst[1:])
            event.app.exit(result=answer)

    # The named keys have bindings by default, which would outrank one for any key.
    for name in Keys.Any, Keys.BracketedPaste, *_LINE_ENDS:
        bindings.add(name, eager=name is not Keys.Any)(_pressed)
    with keyboard.raw_mode():
        _discard_typed_ahead()
        screen.say(question, "bold", end=" ")
        try:
            answer = Application[str](key_bindings=bindings, input=keyboard, output=DummyOutput()).run()
        except (EOFError, KeyboardInterrupt):
            screen.say()
            raise
    store_typeahead(keyboard, following)
    screen.say(next(word for word, meant in answers.items() if meant == answer))
    return answer


def lines(screen: Screen, question: str) -> list[str]:
    """Return the filled lines that are typed or pasted. Raises EOFError at Ctrl-D."""
    bindings = KeyBindings()

    @bindings.add("c-m")
    @bindings.add("c-j")
    def _enter(event: KeyPressEvent) -> None:
        # Where a terminal does not mark a paste, its line ends have more keys behind them.
        if event.key_processor.input_queue:
            event.current_buffer.insert_text("\n")
        else:
            event.current_buffer.validate_and_handle()

    return [line.strip() for line in _prompt(screen, question, bindings).splitlines() if line.strip()]


def text(screen: Screen, question: str, default: str) -> str:
    """Return a line that begins as `default`; nothing if the person escapes."""
    return _prompt(screen, question, _escapable(), default=visible(default)).strip()


def choice(screen: Screen, question: str, complete: Callable[[str], Sequence[str]]) -> str:
    """Return one of the completions of what is typed: the chosen, or the first. Nothing after an escape."""
    fits = Validator.from_callable(
        lambda typed: bool(typed.strip() and complete(typed)), "Nothing fits that.", move_cursor_to_end=True
    )
    options: dict[str, Any] = {
        "completer": _Completions(complete),
        "validator": fits,
        "validate_while_typing": False,
    }
    typed = _prompt(screen, question, _escapable(), reserve_space_for_menu=6, **options)
    return typed and complete(typed)[0]


class _Completions(Completer):
    def __init__(self, complete: Callable[[str], Sequence[str]]) -> None:
        self._complete = complete

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        return (Completion(name, -len(document.text_before_cursor)) for name in self._complete(document.text))


def _escapable() -> KeyBindings:
    bindings = KeyBindings()
    for name in "escape", "c-c", "c-d":
        bindings.add(name, eager=True)(lambda event: event.app.exit(result=""))
    return bindings


def _prompt(screen: Screen, question: str, bindings: KeyBindings, default: str = "", **options: Any) -> str:
    with _on(screen):
        depth = None if screen.coloured else ColorDepth.MONOCHROME
        session = PromptSession[str](key_bindings=bindings, color_depth=depth, **options)
        return session.prompt([("bold", f"{question} ")], default=default)


@contextmanager
def _on(screen: Screen) -> Iterator[None]:
    # Asking a terminal for its cursor's place would stall each prompt on one that does not answer.
    os.environ.setdefault("PROMPT_TOOLKIT_NO_CPR", "1")
    with create_app_session(output=create_output(screen.stream)):
        yield


def _discard_typed_ahead() -> None:
    clear_typeahead(create_input())
    if sys.platform != "win32":
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
