"""Pairs that are known to be sound or absurd, and what a judge's reply says of one."""

import re
from dataclasses import dataclass
from enum import StrEnum
from string import Template

from beanproof.bench.companies import load_company
from beanproof.bench.items import Item
from beanproof.cache.tables import read_table
from beanproof.models.chat import without_thoughts

SOUND = "sound"

_WORD = r"(not |un)?(sound|absurd)\b(?!\s*(?:or\b|/|\?))"
_DECLARED = re.compile(rf"\bverdict(?: is)?[\W_]*{_WORD}")
_BARE = re.compile(rf"^[\W_]*(?:(?:the|this) pair is [*_]*)?{_WORD}[*_\"']*\s*(?:$|[.,:;!–—-])", re.MULTILINE)


class Opinion(StrEnum):
    """What came of asking."""

    SOUND = "sound"
    ABSURD = "absurd"
    UNPARSEABLE = "unparseable"
    CUT_OFF = "cut-off"
    SERVER_FAILURE = "server-failure"


@dataclass(frozen=True, slots=True)
class KnownPair:
    """A pair to be judged."""

    item: Item
    kind: str
    """`sound`, `absurd-scenario` or `absurd-entry`."""
    flaw: str
    prompt: str


def load_pairs() -> list[KnownPair]:
    data = read_table("bench", "judge")
    known_pairs = []
    for number, pair in enumerate(map(dict, data["pairs"]), 1):
        kind, flaw, name = pair.pop("kind"), pair.pop("flaw", ""), f"pair-{number:02}"
        lines = (
            f"{one.account} {one.number} {one.currency}" for one in load_company(pair["company"]).postings
        )
        prompt = Template(data["prompt"]).substitute(pair, balance_sheet="\n".join(lines))
        known_pairs.append(KnownPair(Item(name, "", number=number, chat=name, **pair), kind, flaw, prompt))
    return known_pairs


def read_opinion(reply: str) -> Opinion:
    """Return the one verdict that a reply gives. None, or both, is never guessed at."""
    text = without_thoughts(reply).casefold()
    found = _DECLARED.findall(text) or _BARE.findall(text)
    verdicts = {(word == SOUND) != bool(negation) for negation, word in found}
    if len(verdicts) != 1:
        return Opinion.UNPARSEABLE
    return Opinion.SOUND if verdicts.pop() else Opinion.ABSURD
