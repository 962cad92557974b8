"""The kinds of account and of event that the reader knows."""

from functools import cache, lru_cache
from typing import NamedTuple

from beanproof.cache.tables import read_table
from beanproof.records import Root

DEBIT, CREDIT = 0, 1
SIGNS = (1, -1)
ROOTS = tuple(Root)
REFUSALS = ("question", "plan", "failed", "chatter", "vague", "several")
"""What a note can be instead of one event."""


KIND_ROOTS = {kind: Root(root) for root, kinds in read_table("reading", "kinds").items() for kind in kinds}
KINDS = tuple(KIND_ROOTS)
PAYING = [KINDS.index("cash"), KINDS.index("card")]
MOVES = 2 * len(KINDS)


def move(kind: int, side: int) -> int:
    """Number a kind of account on one side, such as cash going out."""
    return 2 * kind + side


class Event(NamedTuple):
    """A kind of event, as the moves that it needs and those that it allows."""

    name: str
    required: tuple[frozenset[int], ...]
    allowed: frozenset[int]


def _read_events() -> tuple[Event, ...]:
    data = read_table("reading", "events")

    @cache
    def moves(role: str, side: int) -> frozenset[int]:
        kinds = "|".join(data["groups"].get(name, name) for name in role.rstrip("?").split("|"))
        return frozenset(move(KINDS.index(kind), side) for kind in kinds.split("|"))

    events = []
    for name, sides in data["events"].items():
        roles = [(role, DEBIT) for role in sides["debit"].split()]
        roles += [(role, CREDIT) for role in sides["credit"].split()]
        required = tuple(moves(role, side) for role, side in roles if not role.endswith("?"))
        events.append(Event(name, required, frozenset().union(*(moves(*role) for role in roles))))
    return tuple(events)


EVENTS = _read_events()


@lru_cache(maxsize=16384)
def fitting(moves: frozenset[int]) -> tuple[int, ...]:
    """Return the index of each event that these moves could record."""
    return tuple(
        index
        for index, event in enumerate(EVENTS)
        if moves <= event.allowed and all(moves & role for role in event.required)
    )
