"""How a made-up ledger words its entries: tidily, tersely, as the bank does, or hardly at all."""

import datetime
import random
from collections.abc import Sequence

from training.lives.world import WORLD

_ONSETS = [*"bcdfghjklmnprstvwz", "br", "ch", "gr", "sh", "st", "tr"]
_RHYMES = ["a", "e", "i", "o", "u", "an", "el", "or", "in", "ar", "us", "en", "ol", "ex", "am"]
_SEEDED = random.Random(0)
# There are only so many names, so that the encoder reads each of them once.
_NAMES = [
    "".join(_SEEDED.choice(_ONSETS) + _SEEDED.choice(_RHYMES) for _ in range(_SEEDED.randint(2, 3))).title()
    for _ in range(1200)
]


def invent(rng: random.Random) -> str:
    """Return a name that means nothing."""
    return rng.choice(_NAMES)


class Voice:
    """One way of wording entries."""

    def __init__(self, rng: random.Random, styles: Sequence[str] = ()) -> None:
        self._rng = rng
        self._style = rng.choice(styles or ["tidy", "tidy", "tidy", "narration", "bank", "bank", "mixed"])
        self._told = rng.choice([0.5, 0.9, 1, 1] if styles else [0, 0.1, 0.5, 0.9, 1])
        self._blank = 0 if styles else rng.choice([0, 0, 0, 0.05, 0.2, 0.6])
        self._cheques = rng.choice([0, 0, 0.03, 0.1])
        self._chatty = rng.choice([0, 0.1, 0.5])
        self._chatter = [invent(rng).lower() for _ in range(60)]
        self._form = " ".join(
            f"{field}:{rng.randrange(999)}" for field in self._chatter[-rng.randint(2, 9) :]
        )
        self._habits: dict[str, tuple[str | None, str, str, int]] = {}

    def say(self, payee: str, thing: str, day: datetime.date) -> tuple[str, str]:
        """Return a payee and a narration."""
        rng, world = self._rng, WORLD
        if payee not in self._habits:
            blank = rng.choice(world["blank"][: rng.choice([1, 9])]) if rng.random() < self._blank else None
            self._habits[payee] = (
                blank,
                rng.choice(world["prefixes"]),
                rng.choice(world["places"]),
                rng.choice([11, 16, 40]),
            )
        blank, prefix, place, width = self._habits[payee]
        if blank is not None and rng.random() < 0.9:
            return "", f"{blank} {rng.randrange(9999)}" if blank == "Check" else blank
        if self._style == "bank" and rng.random() < self._cheques:
            return "", f"{rng.choice(world['numbered'])} {rng.randrange(9999)}"
        if payee and rng.random() > self._told:
            thing = ""
        if self._style == "bank" or (self._style == "mixed" and rng.random() < 0.5):
            name = payee.replace(" ", "") if rng.random() < 0.1 else payee
            reference = rng.choice(["", f"#{rng.randrange(999)}", f"{day:%m/%d}", f"{rng.getrandbits(32):X}"])
            place = place if rng.random() < 0.8 else rng.choice(world["places"])
            if prefix.endswith(":"):
                return "", f"{prefix}{name[:16]} {self._form} {reference} {thing}".upper()
            return "", f"{prefix}{name[:width]} {reference} {thing if width > 16 else place}".upper()
        if rng.random() < self._chatty:
            thing = " ".join(
                [thing, *rng.sample([*self._chatter, *[f"{day:%B}"] * 20], rng.randint(1, 4))]
            ).strip()
        if self._style == "narration":
            return "", rng.choice([f"{payee} {thing}", f"{thing} at {payee}", thing]) if thing else payee
        return payee, thing
