"""A note in another language, with English for its small words and the books' spelling for its names."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from beanproof.cache.tables import read_table
from beanproof.history.history import History
from beanproof.reading.roles.spans import Edit, edited
from beanproof.records import Account, Root
from beanproof.text.facts import Facts
from beanproof.text.figure import sums
from beanproof.text.tokens import Span, fold, without
from beanproof.text.words import stem, tokens

_HAN = "\u3400-\u9fff"
HAN = re.compile(f"[{_HAN}]")
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f]")
_GLOSSARY = read_table("reading", "glossary")
_PURSES = "cash", "card", "bank"
_SPENDING = "bought", "paid", "at", "for", "on", "with"
_GERMAN_SHARE = 0.1
_LATEST = 2000
_ROOT = 4
"""Words that share this many first letters, and all but their last two, are forms of one word."""


class Glossed(NamedTuple):
    """A note as the learned stages can read it."""

    english: str
    terse: str
    """The same, less the words that only say that something was bought."""
    rest: str
    """The words that the glossary lacks."""
    is_turned: bool
    """Whether a word or a question mark may turn the meaning round."""


def gloss(text: str, facts: Facts, history: History) -> Glossed | None:
    """Put "купил хлеб в Пятёрочке за 850" as "bought хлеб at Пятёрочка for 850". None for an English note."""
    said, accounts = without(text, facts.spans), history.books.accounts
    is_renamed = any(not name.startswith(account.root.title()) for name, account in accounts.items())
    narrations = tuple(entry.narration for entry in history.precedents.latest)
    is_german = _german().search(fold(text)) or _are_german(narrations)
    if not (has_other_script(said) or is_renamed or is_german) or not sums(facts.figures):
        return None
    texts = [entry.words for entry in history.precedents.entries[-_LATEST:]]
    texts += (each for account in accounts.values() for each in (account.name, *account.aliases))
    names = set(re.findall(r"[^\W\d_]+", " ".join(texts)))
    edits = list(_glosses(without(said, _chinese_names(said, names))))
    rest = without(said, [(edit.start, edit.end) for edit in edits])
    is_turned = any(edit.text in _GLOSSARY["turning"] for edit in edits) or bool({"?", "？"} & set(said))
    plain_days = (day for day in facts.dates if not (day.vague or day.incidental or day.alternative))
    edits += (Edit(day.start, day.end, str(day.date)) for day in plain_days)
    edits += _respelt(rest, names)
    terse = [edit._replace(text="") if edit.text in _SPENDING else edit for edit in edits]
    return Glossed(edited(text, edits), edited(text, terse), rest, is_turned)


def has_other_script(text: str) -> bool:
    """Whether a text has letters that are not Latin."""
    return bool(_OTHER_SCRIPT.search(text))


def is_form_of(word: str, other: str) -> bool:
    """Whether two stems differ only in their endings."""
    shared = Prefix.similarity(word, other)
    return word == other or shared >= max(_ROOT, min(len(word), len(other)) - 2)


def names_means(text: str) -> bool:
    """Whether a text has a way of paying that has no English name."""
    return any(name in text for name in _GLOSSARY["means"]["names"].split())


def purse_called(account: Account) -> str:
    """Return "cash", "card" or "bank" for an account that is called so in another language."""
    leaf = account.name.rpartition(":")[2]
    if account.root not in (Root.ASSETS, Root.LIABILITIES):
        return ""
    # A short word in Latin letters, such as "bar", is as likely to be English.
    found = (edit for edit in _glosses(leaf) if edit.end - edit.start >= _ROOT or has_other_script(leaf))
    return next((edit.text for edit in found if edit.text in _PURSES), "")


def _pattern(spellings: Iterable[str]) -> re.Pattern[str]:
    """Match any of some words, the longest first. The last group is the word without its ending."""
    words, letter = sorted(map(fold, spellings), key=len, reverse=True), rf"[^\W\d{_HAN}]"
    chinese = [word for word in words if HAN.match(word)]
    beginnings = [word[:-1] for word in words if word.endswith("*")]
    whole = [word for word in words if word not in chinese and not word.endswith("*")]
    first, second, third = ("|".join(group) or "(?!)" for group in (chinese, whole, beginnings))
    return re.compile(f"({first})|(?<!{letter})(?:({second})(?!{letter})|({third}){letter}*)")


@cache
def _german() -> re.Pattern[str]:
    return _pattern(_GLOSSARY["german"].split())


@cache
def _entries() -> tuple[re.Pattern[str], dict[str, str]]:
    """A pattern for all the words, and the English for each."""
    tables = _GLOSSARY["plain"] | _GLOSSARY["turning"]
    meanings = {word: english for english, spellings in tables.items() for word in spellings.split()}
    return _pattern(meanings), {fold(word).rstrip("*"): english for word, english in meanings.items()}


@lru_cache(maxsize=2)
def _are_german(narrations: tuple[str, ...]) -> bool:
    """Whether the owner writes in German, so that a note with no German marker is likely to be so too."""
    marked = sum(bool(_german().search(fold(each)) or set("äöüß") & set(each)) for each in narrations)
    return marked > _GERMAN_SHARE * len(narrations)


def _glosses(text: str) -> Iterator[Edit]:
    pattern, meanings = _entries()
    for found in pattern.finditer(fold(text)):
        yield Edit(*found.span(), meanings[found[found.lastindex or 0]])


def _chinese_names(text: str, names: Iterable[str]) -> Iterator[Span]:
    """The 买 of 买菜 is no verb of its own, where the books have that name. A way of paying is glossed."""
    for name in names:
        if len(name) > 1 and HAN.match(name) and not _entries()[0].fullmatch(name):
            yield from (found.span() for found in re.finditer(name, text))


def _respelt(text: str, names: Iterable[str]) -> Iterator[Edit]:
    """Put each word in the case or number that the books have."""
    spellings = {stem(name): name for name in sorted(names)}
    for word, start, end in tokens(text):
        if word not in spellings and (forms := [each for each in spellings if is_form_of(word, each)]):
            yield Edit(start, end, spellings[max(forms, key=lambda each: Prefix.similarity(word, each))])
