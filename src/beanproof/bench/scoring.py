"""From raw replies to a run's items, grades and totals. It calls no model, so it can be done again."""

import platform
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from beanproof.bench.chats import Chat
from beanproof.bench.companies import Company
from beanproof.bench.copying import copying
from beanproof.bench.extraction import extract
from beanproof.bench.grading import Grader
from beanproof.bench.items import Grade, Item
from beanproof.bench.keyed.track import grade_keyed
from beanproof.bench.runs import Run

Track = Callable[[Sequence[Item]], Iterable[Item]]
ItemGrader = Callable[[Item], Grade]


def item_grader(company: Callable[[str], Company]) -> ItemGrader:
    """Return a function that grades an item once, though both Inspect's scorer and the run ask for it."""
    grader = Grader(company)
    return cache(lambda item: grade_keyed(item, company(item.company)) if item.key else grader.grade(item))


def score_chats(
    run: Run, chats: Iterable[Chat], grade: ItemGrader | None = None, track: Track = iter
) -> None:
    """Store chats in the plan's order, with all that follows from them."""
    places = {name: place for place, name in enumerate(run.settings.get("planned", []))}
    ordered = sorted(chats, key=lambda chat: places.get(chat.id, len(places)))
    run.write_chats(ordered)
    items = [item for chat in ordered for item in extract(chat)]
    run.update(tokens=_tokens(ordered), copying=copying(ordered, items))
    score_items(run, items, grade, track)


def score_items(
    run: Run, items: Sequence[Item], grade: ItemGrader | None = None, track: Track = iter
) -> None:
    """Store items and their grades. `track` may wrap the items in a progress bar."""
    grade = grade or item_grader(cache(run.company))
    run.write_items(items)
    run.write_grades([grade(item) for item in track(items)])
    run.update(graded_with=versions())


def versions() -> dict[str, str]:
    """Return the versions of whatever can change a reply or a grade."""
    found = {"python": platform.python_version()}
    for package in "beanproof", "beancount", "inspect-ai", "openai", "xllamacpp", "onnxruntime":
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found


def _tokens(chats: Iterable[Chat]) -> dict[str, dict[str, int]]:
    totals: dict[str, dict[str, int]] = {}
    for chat in chats:
        total = totals.setdefault(chat.model, {"input": 0, "output": 0})
        total["input"] += sum(turn.input_tokens for turn in chat.turns)
        total["output"] += sum(turn.output_tokens for turn in chat.turns)
    return {model: total for model, total in totals.items() if any(total.values())}
