"""How each leg of an entry stands against its mirror image and its best rival.

The reader's first choice is often wrong on hard words, but it seldom thinks a right leg far less likely
than another. So a leg is judged by ratios of chances, never by whether the reader would have chosen it.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto

from beanproof.guard.collation import Collation
from beanproof.reading.catalogue import KINDS
from beanproof.reading.legs import Leg

_FLOOR = 1e-4
MIRROR_ODDS = 10.0
"""How many times likelier the other side must be before a direction is doubted."""
RIVAL_ODDS = 12.0
"""The same for another account."""
CERTAIN_ODDS = 1000.0
"""From here on, a direction contradicts the words."""
_CREDIBLE = 0.3
_UNSUPPORTED = 0.01


class Fault(Enum):
    """What seems wrong with a leg."""

    BACKWARDS = auto()
    OUTDONE = auto()
    UNSUPPORTED = auto()


@dataclass(frozen=True, slots=True)
class Misfit:
    """A leg in doubt."""

    leg: Leg
    fault: Fault
    rival: int | None = None
    certain: bool = False


def misfits(collation: Collation) -> list[Misfit]:
    """Return the legs that the words speak against, or say nothing for."""
    if collation.is_evident or not collation.legs:
        return []
    chances, legs = collation.analysis.chances, collation.legs
    mirror = {leg: (chances[leg.account, 1 - leg.side] + _FLOOR) / (leg.chance + _FLOOR) for leg in legs}
    whole = math.prod(mirror.values())
    if whole > MIRROR_ODDS and min(mirror.values()) > 1:
        certain = min(mirror.values()) > CERTAIN_ODDS
        return [Misfit(leg, Fault.BACKWARDS, certain=certain) for leg in legs]
    free = chances.copy()
    free[[line.leg.account for line in collation.all_lines if line.leg]] = 0
    found = []
    for leg in legs:
        if _pays_unnamed(collation, leg):
            continue
        rival = int(free[:, leg.side].argmax())
        if mirror[leg] > MIRROR_ODDS and chances[leg.account, 1 - leg.side] > _CREDIBLE:
            found.append(Misfit(leg, Fault.BACKWARDS))
        elif free[rival, leg.side] > max(RIVAL_ODDS * leg.chance, _CREDIBLE):
            found.append(Misfit(leg, Fault.OUTDONE, rival))
        elif leg.chance < _UNSUPPORTED:
            found.append(Misfit(leg, Fault.UNSUPPORTED))
    return found


def _pays_unnamed(collation: Collation, leg: Leg) -> bool:
    """Where neither the words nor a habit tell how something was paid, one way is as good as another."""
    clues = collation.analysis.clues
    paying = [at for at in range(len(clues.chart.accounts)) if clues.chart.kind_of(at) in ("cash", "card")]
    told = max(clues.mentions.strength[paying].max(initial=0), clues.history.by_payee[paying].max(initial=0))
    expected = collation.analysis.chances[paying, leg.side].sum()
    return (
        leg.account in paying
        and KINDS[leg.move // 2] in ("cash", "card")
        and told < 0.3
        and expected > 0.5
        and leg.side == 1
    )
