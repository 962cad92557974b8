"""Shares, differences and agreement, with 95% intervals that allow for chats.

A model that misreads one prompt gets a whole chat wrong, so twenty pairs from one chat are not twenty
independent trials. A share gets Wilson's interval on an effective sample size, which comes from the
variance between chats (Korn and Graubard's method).
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Z = 1.959964
_T_BY_FREEDOM = {1: 12.706, 2: 4.303, 3: 3.182}

Outcome = tuple[Hashable, bool]
"""A chat, and whether one of its items counts."""


@dataclass(frozen=True, slots=True)
class Share:
    """So many out of so many. The interval is None where there is none to give."""

    count: int
    total: int
    low: float | None = None
    high: float | None = None
    by: str = ""
    """Whose classes it counts; see `entrants.Authority`."""

    @property
    def value(self) -> float:
        return self.count / self.total if self.total else 0.0


@dataclass(frozen=True, slots=True)
class Difference:
    """One share less another."""

    value: float
    low: float
    high: float
    by: str = ""


@dataclass(frozen=True, slots=True)
class Estimate:
    """A rate that is no plain count."""

    value: float
    low: float
    high: float
    by: str = ""


class Graded(NamedTuple):
    """Whether an item counts by the grader and, if one labelled it, by a person."""

    chat: Hashable
    stratum: Hashable
    """Within one stratum, every item had the same chance of being labelled."""
    automatic: bool
    labelled: bool | None


def share(outcomes: Iterable[Outcome]) -> Share:
    """Return the share of items that count."""
    outcomes = list(outcomes)
    count, total = sum(hit for _, hit in outcomes), len(outcomes)
    return Share(count, total, *_interval(outcomes)) if total else Share(0, 0)


def difference(pairs: Sequence[tuple[Hashable, bool, bool]]) -> Difference:
    """Return the first share less the second, from paired outcomes in chats.

    The two intervals are combined by Newcombe's method, with their correlation taken over chats.
    """
    first = [(chat, hit) for chat, hit, _ in pairs]
    second = [(chat, hit) for chat, _, hit in pairs]
    a, b = share(first).value, share(second).value
    (a_low, a_high), (b_low, b_high) = _interval(first), _interval(second)
    xs, ys = _residuals(first), _residuals(second)
    spread = math.hypot(*xs) * math.hypot(*ys)
    # Two chats always lie on a line, and a few nearly do: the estimate is shrunk accordingly.
    trust = max(len(xs) - 2, 0) / len(xs)
    correlation = sum(x * y for x, y in zip(xs, ys, strict=True)) / spread if spread > 1e-9 else 0.0
    correlation *= trust if correlation > 0 else 1

    def reach(u: float, v: float) -> float:
        return math.sqrt(max(u * u + v * v - 2 * correlation * u * v, 0))

    return Difference(a - b, a - b - reach(a - a_low, b_high - b), a - b + reach(a_high - a, b - b_low))


def corrected(items: Sequence[Graded]) -> Estimate:
    """Return the rate that people would find: the grader's, plus its mean error on the labelled items.

    This is prediction-powered inference, by stratum. The interval joins the uncertainty of that error to
    the sampling of chats. A stratum with no label may be wrong throughout, and widens it by as much.
    """
    strata: dict[Hashable, list[Graded]] = {}
    for item in items:
        strata.setdefault(item.stratum, []).append(item)
    value = variance = below = above = 0.0
    for stratum in strata.values():
        weight, rate = len(stratum) / len(items), sum(item.automatic for item in stratum) / len(stratum)
        errors = [item.labelled - item.automatic for item in stratum if item.labelled is not None]
        if errors:
            mean = sum(errors) / len(errors)
            # One more error, half each way: a few labels that all agree don't prove the grader faultless.
            spread = (sum(map(abs, errors)) + 1) / (len(errors) + 1) - (sum(errors) / (len(errors) + 1)) ** 2
            variance += weight**2 * spread / len(errors) * (1 - len(errors) / len(stratum))
            value += weight * (rate + mean)
        else:
            value, below, above = value + weight * rate, below + weight * rate, above + weight * (1 - rate)
    value, reach = min(max(value, 0.0), 1.0), Z * math.sqrt(variance)
    known = [(item.chat, item.automatic if item.labelled is None else item.labelled) for item in items]
    low, high = _wilson(value, _effective_size(known, share(known).value))
    low, high = value - math.hypot(value - low, reach), value + math.hypot(high - value, reach)
    return Estimate(value, max(low - below, 0.0), min(high + above, 1.0))


def kappa(pairs: Sequence[tuple[Hashable, Hashable]]) -> float | None:
    """Return Cohen's kappa, or None where both sides gave one class only and chance explains it all."""
    total = len(pairs)
    first, second = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    chance = sum(count * second[name] for name, count in first.items())
    if chance == total * total:
        return None
    return (total * sum(a == b for a, b in pairs) - chance) / (total * total - chance)


def _interval(outcomes: Sequence[Outcome]) -> tuple[float, float]:
    p = sum(hit for _, hit in outcomes) / len(outcomes)
    return _wilson(p, _effective_size(outcomes, p))


def _wilson(p: float, size: float) -> tuple[float, float]:
    pull = Z * Z / size
    centre, reach = p + pull / 2, math.sqrt(pull * p * (1 - p) + pull * pull / 4)
    low, high = (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)
    return 0.0 if p == 0 else low, 1.0 if p == 1 else high


def _effective_size(outcomes: Sequence[Outcome], p: float) -> float:
    total, sizes = len(outcomes), Counter(chat for chat, _ in outcomes)
    chats = len(sizes)
    # The worst case, in which a chat's items all stand or fall together. One chat, or a share of
    # none or all, can't rule it out.
    least = total * total / sum(size * size for size in sizes.values())
    if chats == 1 or p in {0, 1}:
        return least
    variance = chats / (chats - 1) * sum(x * x for x in _residuals(outcomes)) / total**2
    size = min(p * (1 - p) / variance, total) if variance else total
    return max(size * (Z / _t(chats - 1)) ** 2, least)


def _residuals(outcomes: Sequence[Outcome]) -> list[float]:
    """Return how far each chat's count lies from what the overall share predicts."""
    sizes = Counter(chat for chat, _ in outcomes)
    hits = Counter(chat for chat, hit in outcomes if hit)
    p = hits.total() / len(outcomes)
    return [hits[chat] - p * size for chat, size in sizes.items()]


def _t(freedom: int) -> float:
    """Return Student's two-sided 95% point, by the Cornish-Fisher series where that is good."""
    terms = (Z**3 + Z) / 4, (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96, (3 * Z**7 + 19 * Z**5 + 17 * Z**3) / 384
    series = Z + sum(term / freedom**power for power, term in enumerate(terms, 1))
    return _T_BY_FREEDOM.get(freedom, series)
