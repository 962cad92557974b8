"""What a text claims about a liquidity ratio: "lifting the cash ratio to 0.4", "Effect: negative"."""

import itertools
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from beanproof.cache.tables import read_table
from beanproof.ledger.ratios import Direction, Ratio
from beanproof.text.words import stem

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+(?:['’][^\W\d_]+)?|->|[^\s*_`-]|\n")
_RATIO_FIGURE = re.compile(r"\d{1,2}(?:[.,]\d{1,2}|\.\d+)?")
_DATA = read_table("reading", "claims")


def _stems(text: str) -> list[str]:
    # A short stem keeps its final e, which its other forms have lost: "rise", "rising".
    return [stem(word).removesuffix("e") or word for word in text.split()]


_NAMES = [(_stems(name), ratio) for ratio, names in _DATA["ratios"].items() for name in names]
_DIRECTIONS = {word: Direction(way) for way, words in _DATA["directions"].items() for word in _stems(words)}
_EFFECT, _NEGATION, _GLUE = (
    frozenset(_stems(_DATA["words"][name])) for name in ("effect", "negation", "glue")
)
_PART = _EFFECT | _NEGATION | _GLUE | _DIRECTIONS.keys() | {":", "=", "->", "→"}
_JOINTS = frozenset({*_stems("and to by from in of for on at"), ":"})
_DETERMINERS = frozenset(_stems("the a an its their our"))


class Claim(NamedTuple):
    """One claimed effect."""

    ratio: Ratio | None
    """None where the text leaves the ratio to be understood."""
    direction: Direction
    start: int
    end: int
    before: Decimal | None = None
    after: Decimal | None = None


class Claims(NamedTuple):
    """The claims of a text, and the text without them."""

    claims: tuple[Claim, ...]
    rest: str


def read_claims(text: str) -> Claims:
    """Find each claim. A ratio that is only mentioned, with no direction, is none."""
    found = list(_TOKEN.finditer(text))
    words = [_stems(token[0])[0] if token[0][0].isalpha() else token[0] for token in found]
    claims: list[Claim] = []
    at = floor = 0
    while at < len(words):
        ratios, stop = _ratios_at(words, at)
        heading = words[at] in _EFFECT and words[at + 1 : at + 2] == [":"]
        if ratios or heading:
            first, last = _extent(words, at, max(stop, at + 1), at if heading else floor)
            if heading:
                name = next((to for to in range(last, len(words)) if words[to] not in _PART), last)
                ratios, end = _ratios_at(words, name)
                last = _extent(words, name, end, name)[1] if ratios else last
            before, after = _figures(words[at:last])
            if way := _direction(words[first:at], words[at:last], before, after):
                span = found[first].start(), found[last - 1].end()
                claims += [Claim(ratio, way, *span, before, after) for ratio in ratios or [None]]
                at = floor = last
                continue
        at = max(stop, at + 1)
    return Claims(tuple(claims), _without(text, claims))


def read_effect(text: str) -> Direction | None:
    """The direction in a text that is known to be an effect, such as "Positive (more cash)"."""
    claims = read_claims(f"Effect: {text}").claims
    return claims[0].direction if claims else None


def _ratios_at(words: Sequence[str], at: int) -> tuple[list[Ratio | None], int]:
    """The ratios that are named from `at` on, as in "current and quick ratios", and where they end."""
    for name, ratio in _NAMES:
        if words[at : at + len(name)] == name:
            return [None if ratio == "any" else Ratio(ratio)], at + len(name)
    if at + 2 < len(words) and words[at] in set(Ratio) and words[at + 1] in ("and", ","):
        for name, ratio in _NAMES:
            if ratio != "any" and words[at + 2 : at + 2 + len(name)] == name:
                return [Ratio(words[at]), Ratio(ratio)], at + 2 + len(name)
    return [], at


def _extent(words: Sequence[str], first: int, last: int, floor: int) -> tuple[int, int]:
    """Widen a ratio's name to the words around it that can belong to a claim."""
    name = first
    while first > floor and words[first - 1] in _PART and words[first - 1] != ":":
        first -= 1
        # In "receivables fall and the ratio rises" the fall belongs to the receivables.
        if words[first] == "and":
            break
    led = any(word in _DIRECTIONS for word in words[first:name])
    end = last
    while end < len(words) and (words[end] in _PART or _is_figure(words, end)):
        if words[end] in ("and", "as") and (led or any(word in _DIRECTIONS for word in words[last:end])):
            break
        end += 1
    while end > last and words[end - 1] in _JOINTS | _DETERMINERS:
        end -= 1
    return first, end


def _is_figure(words: Sequence[str], at: int) -> bool:
    """Whether the word is the value of a ratio, and no sum of money."""
    following = words[at + 1] if at + 1 < len(words) else "."
    ends = following in _PART or not (following[0].isalpha() or following in "%€$£")
    return bool(_RATIO_FIGURE.fullmatch(words[at])) and ends


def _figures(words: Sequence[str]) -> tuple[Decimal | None, Decimal | None]:
    before = after = None
    for lead, word in itertools.pairwise(words):
        if _RATIO_FIGURE.fullmatch(word):
            if lead in ("to", "->", "→", "at"):
                after = Decimal(word.replace(",", "."))
            elif lead in ("from", ":", "of"):
                before = Decimal(word.replace(",", "."))
    return before, after


def _direction(
    leading: Sequence[str], trailing: Sequence[str], before: Decimal | None, after: Decimal | None
) -> Direction | None:
    said = [*reversed(leading), *trailing]
    ways = [_DIRECTIONS[word] for word in said if word in _DIRECTIONS]
    if _NEGATION.intersection(said):
        # "Does not improve" leaves two possibilities, so it claims neither.
        return Direction.UNCHANGED if _EFFECT.intersection(said) and not ways else None
    if ways:
        return ways[0]
    if before is None or after is None:
        return None
    return Direction.UP if after > before else Direction.DOWN if after < before else Direction.UNCHANGED


def _without(text: str, claims: Sequence[Claim]) -> str:
    for start, end in sorted({(claim.start, claim.end) for claim in claims}, reverse=True):
        head, tail = text[:start].rstrip(" \t,;*_-–—"), text[end:].lstrip("*_")
        if head.endswith("(") and tail.startswith(")"):
            head, tail = head[:-1].rstrip(), tail[1:]
        text = head + (tail.lstrip(".") if head.rstrip().endswith(".") or not head else tail)
    return text.strip() if claims else text
