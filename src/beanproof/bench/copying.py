"""How closely a model's pairs copy the worked example that it was shown."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from rapidfuzz.distance import Indel

from beanproof.bench.chats import Chat
from beanproof.bench.extraction import scenarios_in, transactions_in
from beanproof.bench.items import Item
from beanproof.bench.prompts import load_prompts

COPY = 0.9

Example = tuple[list[str], list[str]]


def likeness(text: str, examples: Iterable[str]) -> float:
    """Return the share of words, in order, that a text has in common with the nearest example.

    Numbers are left out, since a copy with a new amount or date is still a copy.
    """
    words = _words(text)
    return max((Indel.normalized_similarity(words, _words(example)) for example in examples), default=0.0)


def copying(chats: Iterable[Chat], items: Iterable[Item]) -> dict[str, dict[str, dict[str, float]]]:
    """For each model's scenarios and transactions: how many it wrote, their mean likeness, and the copies.

    A chat with no example is compared with the default one, which shows the likeness that chance gives.
    """
    default = _example(load_prompts()["example"])
    examples = {chat.first_id: _shown(chat) or default for chat in chats if chat.key is None}
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for item in items:
        parts = "scenarios", "transactions"
        texts = item.scenario, item.transaction
        for part, text, shown in zip(parts, texts, examples.get(item.chat, ()), strict=False):
            if text:
                scores[item.model][part].append(likeness(text, shown))
    return {model: {part: _summary(row) for part, row in parts.items()} for model, parts in scores.items()}


def _shown(chat: Chat) -> Example | None:
    shown = (_example(turn.prompt) for turn in chat.turns)
    return next((example for example in shown if all(example)), None)


def _example(prompt: str) -> Example:
    scenarios = [scenario for scenario, effect in scenarios_in(prompt).values() if effect]
    return scenarios, list(transactions_in(prompt).values())


def _summary(scores: Sequence[float]) -> dict[str, float]:
    copies = sum(score >= COPY for score in scores)
    return {"written": len(scores), "likeness": round(fmean(scores), 3), "copies": copies}


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+(?::\w+)*", text.casefold())
