"""Which pairs are labelled. Chance comes from hashes, so a seed draws the same on every machine."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Sequence

from beanproof.bench.items import Item

Slot = tuple[str, str, int, int]


def draw(
    items: Sequence[Item], size: int, seed: int, strata: Collection[str] = (), doubtful: Collection[str] = ()
) -> list[Item]:
    """Return `size` items of each model, from the same slots, shuffled together.

    They are spread evenly over the strata, `ratio` or `company` or both. A larger sample holds a smaller.
    The items whose ids are `doubtful` take up to half of the places, in whichever slots, and come first.
    Chance alone picks among the doubtful and among the rest, as the report's corrected rate requires.
    """
    items = [item for item in items if not item.key and not item.scenario_lost]
    holders = Counter(item.slot for item in items)
    # Slots that a fault took from some model are used last, so that all answer the same questions.
    shuffled = sorted(holders, key=lambda slot: (-holders[slot], _lot(seed, slot)))
    taken: Counter[tuple[str, str]] = Counter()
    rank: dict[Slot, tuple[int, int, str]] = {}
    for slot in shuffled:
        stratum = slot[0] * ("company" in strata), slot[1] * ("ratio" in strata)
        taken[stratum] += 1
        rank[slot] = -holders[slot], taken[stratum], _lot(seed, slot)
    by_model: dict[str, list[Item]] = {}
    for item in sorted(items, key=lambda item: rank[item.slot]):
        by_model.setdefault(item.model, []).append(item)
    sample: list[Item] = []
    for own in by_model.values():
        unsure, sure = ([item for item in own if (item.id in doubtful) is kind] for kind in (True, False))
        unsure = unsure[: max((size + 1) // 2, size - len(sure))]
        sample += unsure + sure[: size - len(unsure)]
    return sorted(sample, key=lambda item: (item.id not in doubtful, _chance(seed, item.id)))


def alias(item: Item) -> str:
    """Return a name that hides the model, and that no other run's pair has unless it says the same."""
    return "pair-" + _chance(item.id, item.scenario, item.effect, item.transaction)[:10]


def _lot(seed: int, slot: Slot) -> str:
    """A first repeat draws the lot that its slot has in a run without repeats."""
    return _chance(seed, slot if slot[-1] > 1 else slot[:-1])


def _chance(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()
