"""Makes notes in bulk from parts whose roles are known. `python -m training.tagger.generator` shows some.

In parts.txt, `@name` opens a list of choices, one a line, written in the markup of markup.py. `{name}`
stands for one of them, or for what a method of `_Values` gives. `{a~b}` is a or b, and `{a&b}` is both,
in any order. `@note KINDS WEIGHT` and `@alert KINDS WEIGHT` open a list of whole notes.
"""

import calendar
import random
import re
import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from beanproof.cache.tables import read_table
from beanproof.reading.phrasing import listed
from beanproof.reading.roles.inputs import Known
from beanproof.reading.roles.labels import Kind, Role
from beanproof.text.words import tokens
from training.corpus import all_charts
from training.tagger.markup import Labelled, Piece, pieces_of

_PARTS = Path(__file__).with_name("parts.txt")
_SIGNS = {"tilde": "~", "lbrace": "{", "rbrace": "}", "newline": "\n", "bar": "|"}
_KNOWN: dict[Role | None, tuple[float, float]] = {
    Role.PAYEE: (0.45, 0.05),
    Role.PERSON: (0.25, 0.25),
    Role.ITEM: (0.02, 0.01),
    Role.ACCOUNT: (0.05, 0.65),
    Role.RETRACTED: (0.1, 0.5),
    Role.COMMODITY: (0.02, 0.7),
}
"""How often words with a role are a payee of the ledger, and how often they are in an account's name."""
_UNITS = "two three four five six seven eight nine ten eleven twelve fifteen eighteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SYLLABLES = (
    "ka lo mer tin vus bra do zel ny pra gor fi shu al ben cor dale el fen ham ix jo ley mon or pex ro"
)
_TRADES = """
Market Cafe Deli Grill Bakery Pharmacy Garage Books Hardware Kitchen Bar Foods Energy Dental Motors Supply
Salon Pizza Gym Cinema Wireless Water Vets Cleaners Bistro House Express Co Ltd Store Tavern"""
_SIGNBOARDS = """
Green Golden Corner River Oak Red Lucky Happy Little Royal City Sunny North Old Silver Maple Harbor Pine
Garden Star Union Village Fox Lemon Pepper Copper Stone Moon Tiger Olive Anchor Bean Willow Metro"""
_NAMES = """
Alex Ana Ben Carlos Chloe Dan Dave Deepa Emma Fatima Grace Hannah Ian Jack Jen Kate Kim Leo Liam Lucy
Maria Mark Max Mei Mike Nina Noah Omar Pat Raj Rob Rosa Sara Sean Sofia Tom Wei Will Yuki Zoe Sue Frank"""


class _Values:
    """The parts that are drawn, not listed."""

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        topics = read_table("reading", "topics")["expenses"].values()
        self._shops, self._things = (
            [each.strip() for topic in topics for each in topic.get(field, "").split(",") if _is_plain(each)]
            for field in ("merchants", "terms")
        )
        self._payees = sorted({note.payee for chart in all_charts() for note in chart.examples} - {""})

    def _one(self, words: str) -> str:
        return self._rng.choice(words.split())

    def invented(self) -> str:
        return "".join(self._one(_SYLLABLES) for _ in range(self._rng.choice([2, 2, 3])))

    def Invented(self) -> str:
        return self._rng.choice([self.invented().title(), self._one(_SIGNBOARDS)])

    def gibberish(self) -> str:
        return "".join(self._rng.choices("bcdfgjklmnpqrstvwxz", k=self._rng.randint(2, 4)))

    def symbol(self) -> str:
        return "".join(self._rng.choices(string.ascii_uppercase, k=self._rng.randint(3, 4)))

    def name(self) -> str:
        return self._one(_NAMES)

    def shop(self) -> str:
        draw = self._rng.random()
        if draw < 0.5:
            return string.capwords(self._rng.choice(self._shops))
        if draw < 0.62:
            return self._rng.choice(self._payees)
        first, second, trade = self.Invented(), self.Invented(), self._one(_TRADES)
        forms = [f"{first} {trade}"] * 4 + [f"{first} {second}", f"{first} & {second}", f"{self.name()}'s"]
        forms += [f"{self.noun()} {trade}", f"{self.noun()} {self.noun()}"]
        return self._rng.choice([*forms, f"{first} {second} {trade}", self.invented().title()])

    def noun(self) -> str:
        """Any plain word, as shops and accounts are called after anything."""
        return self._rng.choice(self._rng.choice([self._things, _SIGNBOARDS.split()])).split()[-1].title()

    def SHOP(self) -> str:
        return self.shop().upper()

    def thing(self) -> str:
        return self._rng.choice(self._things)

    def things(self) -> str:
        common = "coffee beer ticket pizza book shirt taco pint sandwich stamp drink latte donut battery tyre"
        return (self._one(common) if self._rng.random() < 0.4 else self.thing()).removesuffix("s") + "s"

    def small(self) -> str:
        return str(self._rng.randint(2, self._rng.choice([12, 30, 99])))

    def three(self) -> str:
        return f"{self._rng.randrange(1000):03}"

    def four(self) -> str:
        return f"{self._rng.randrange(10000):04}"

    def id(self) -> str:
        digits = str(self._rng.randrange(100, 10 ** self._rng.choice([3, 4, 4, 4, 5, 5, 6, 9])))
        return self._rng.choice([digits] * 6 + [self.symbol()[:2] + digits, f"{self.three()}-{digits}"])

    def phone(self) -> str:
        forms = "1-800-{0}-{1}", "555-{1}", "0345 {0} {1}", "1800{0}{1}", "({0}) 555-{1}", "5{1}"
        return self._rng.choice(forms).format(self.three(), self.four())

    def time(self) -> str:
        hour, minute = self._rng.randint(1, 12), self._one("00 05 10 15 20 30 40 45 52")
        forms = "{0}:{1}", "{2}:{1}", "{0}pm", "{0} am", "{0}.{1}pm", "{0}:{1} PM", "{0}.{1}", "{2}:{1}:07"
        return self._rng.choice(forms).format(hour, minute, hour + 11)

    def ordinal(self) -> str:
        return self._one("1st 2nd 3rd 5th 9th 12th 14th 21st 23rd 28th first third tenth twelfth twentieth")

    def day(self) -> str:
        day, month, year = self._rng.randint(1, 28), self._rng.randint(1, 12), self._rng.randint(24, 27)
        forms = """
        {m}/{d}|{d}/{m}|{m:02}/{d:02}|{m:02}/{d:02}/20{y}|{d:02}/{m:02}/{y}|20{y}-{m:02}-{d:02}
        |{d} {B}|{B} {d}|{b} {d}|{d} {b}|{b} {d}, 20{y}|{d:02}-{b}-{y}|{d:02}{b}{y}|{d}{b}|{b}{d}
        |{m}-{d}|{d} {b} 20{y}|{d:02}-{m:02}-20{y}|{d}.{m}.20{y}|{d:02}-{m:02}-{y}|{B} {d}th
        |20{y}{m:02}{d:02}|{d}.{m}.|{d:02}-{b}-20{y}|{d:02}/{m:02}/20{y}|{d:02}.{m:02}.{y}"""
        names = {"B": calendar.month_name[month], "b": calendar.month_abbr[month]}
        return self._rng.choice(forms.split("|")).strip().format(d=day, m=month, y=year, **names)

    def round(self) -> str:
        return self._rng.choice([self.money(), self._one("20 40 50 60 100 200 250 500 1000 1,500 2k $300")])

    def bare(self) -> str:
        whole, draw = int(10 ** self._rng.uniform(0.3, self._rng.choice([2, 2, 3, 3.7]))), self._rng.random()
        cents = self._rng.randrange(100)
        if draw < 0.55:
            return f"{whole:,}.{cents:02}"
        return str(whole) if draw < 0.93 else self._rng.choice([f"{whole},{cents:02}", f"{whole}.5"])

    def marked(self) -> str:
        forms = "${0}|${0}|${0}|£{0}|€{0}|USD {0}|{0} USD|Rs.{0}|INR {0}|EUR {0}|{0} EUR|GBP {0}|AUD{0}"
        return self._rng.choice(forms.split("|")).format(self.bare())

    def money(self) -> str:
        draw = self._rng.random()
        if draw < 0.9:
            return self.bare() if draw < 0.7 else self.marked()
        unit, ten, word = self._one(_UNITS), self._one(_TENS), self._one("dollars bucks quid euros pounds")
        forms = [f"{self.bare()} {word}", f"{ten} {word}", f"{unit} {ten}", f"{ten} {unit[:5]} {word}"]
        forms += [f"{self.small()}{self._one('c p ¢ k')}", f"{self.small()} cents", f"{unit} hundred"]
        forms += [f"{self.small()} {word} and {self.small()} cents", f"{self.small()} {word} {self.small()}"]
        return self._rng.choice([*forms, f"{unit} {word}", "a tenner", f"{unit} grand", f".{self.small()}"])


def _is_plain(term: str) -> bool:
    return bool(term.strip()) and term.isascii()


def _split(text: str, sign: str) -> list[str]:
    """Split at a sign that stands outside all braces."""
    parts, depth = [""], 0
    for letter in text:
        depth += (letter == "{") - (letter == "}")
        if letter == sign and not depth:
            parts.append("")
        else:
            parts[-1] += letter
    return parts


class Generator:
    """Draws notes from parts.txt."""

    def __init__(self, rng: random.Random) -> None:
        self._rng, self._values = rng, _Values(rng)
        self._lists: dict[str, list[str]] = defaultdict(list)
        self._notes: list[tuple[list[str], frozenset[Kind], bool]] = []
        self._weights: list[int] = []
        for line in _PARTS.read_text("utf-8").splitlines():
            if line.startswith(("@note ", "@alert ")):
                source, kinds, weight = line.split()
                self._notes.append(
                    (choices := [], frozenset(map(Kind, kinds.split("/"))), source == "@alert")
                )
                self._weights.append(int(weight))
            elif line.startswith("@"):
                choices = self._lists[line[1:]]
            elif line and not line.startswith("# "):
                choices.append(line)

    def notes(self, count: int) -> Iterator[Labelled]:
        """Yield some notes."""
        for choices, kinds, is_alert in self._rng.choices(self._notes, self._weights, k=count):
            line = re.sub(r" +(?=[ ,.;:] |[,.;]$| )", "", self._expand(self._rng.choice(choices))).strip()
            yield Labelled(pieces_of(line), kinds, is_alert, is_fresh=True)

    def _expand(self, text: str) -> str:
        out, depth, start = "", 0, 0
        for at, letter in enumerate(text):
            if letter == "{":
                start, depth = start if depth else at + 1, depth + 1
            elif letter == "}":
                depth -= 1
                out += "" if depth else self._part(text[start:at])
            elif not depth:
                out += letter
        return out

    def _part(self, inner: str) -> str:
        if len(choices := _split(inner, "~")) > 1:
            return self._expand(self._rng.choice(choices))
        if len(parts := _split(inner, "&")) > 1:
            return " ".join(map(self._expand, self._rng.sample(parts, len(parts))))
        if inner in self._lists:
            return self._expand(self._rng.choice(self._lists[inner]))
        return _SIGNS.get(inner) or (getattr(self._values, inner)() if inner else "")


def _slip(word: str, rng: random.Random) -> str:
    """Drop, double or swap a letter, or leave the vowels out."""
    at = rng.randrange(1, len(word) - 1)
    slips = word[:at] + word[at + 1 :], word[: at + 1] + word[at:], word[0] + re.sub("[aeiou]", "", word[1:])
    return rng.choice([*slips, word[:at] + word[at + 1] + word[at] + word[at + 2 :]])


def roughened(note: Labelled, rng: random.Random) -> Labelled:
    """Return a note as it might be typed in haste or dictated."""
    case = rng.choices([str, str.lower, str.upper], [65, 33, 2])[0] if not note.is_alert else str
    is_spoken, slips = rng.random() < 0.12 and not note.is_alert, 0.2 * (rng.random() < 0.15)
    pieces = []
    for text, roles in note.pieces:
        text = re.sub(r"[A-Za-z]{4,}", lambda m: _slip(m[0], rng) if rng.random() < slips else m[0], text)
        pieces.append(
            Piece(
                case(re.sub(r"[,;:']|\.$", "", text) if is_spoken and roles == {Role.FILLER} else text), roles
            )
        )
    if case is str and rng.random() < 0.5:
        pieces[0] = pieces[0]._replace(text=pieces[0].text[:1].upper() + pieces[0].text[1:])
    return note._replace(pieces=tuple(pieces))


def acquainted(note: Labelled, accounts: frozenset[str], rng: random.Random) -> Labelled:
    """Return a note on a ledger that has some accounts, and happens to know some of the note's names."""
    found: tuple[set[str], set[str]] = set(), set(note.known.accounts or accounts)
    for text, roles in note.pieces:
        role = Role.PAYEE if roles == {Role.PAYEE, Role.PERSON} else min(roles) if len(roles) == 1 else None
        for stems, chance in zip(found, _KNOWN.get(role, (0.002, 0)), strict=True):
            if rng.random() < chance:
                stems.update(token.stem for token in tokens(text))
    return note._replace(known=Known(frozenset(found[0]), frozenset(found[1]) - listed("accounts", "empty")))


def reworded(notes: Sequence[Labelled], rng: random.Random) -> Iterator[Labelled]:
    """Yield each note with some of its names and figures taken from other notes of its source."""
    swapped = {Role.AMOUNT, Role.PAYEE, Role.ACCOUNT, Role.DATE, Role.ASIDE, Role.PERSON}
    pools = defaultdict(list)
    for note in notes:
        for piece in note.pieces:
            if piece.roles <= swapped:
                pools[piece.roles, note.is_alert].append(piece)
    for note in notes:
        pieces = [
            rng.choice(pools[piece.roles, note.is_alert])
            if piece.roles <= swapped and rng.random() < 0.5
            else piece
            for piece in note.pieces
        ]
        yield note._replace(pieces=tuple(pieces))


if __name__ == "__main__":
    for made in Generator(random.Random()).notes(40):
        print(*made.kinds, repr(made.text))
