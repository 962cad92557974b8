"""A chart of accounts, prepared for finding its accounts in a note."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from beanproof.models.encoder import Encoder
from beanproof.reading.glossary import purse_called
from beanproof.reading.tagging.catalogue import KINDS, PAYING, ROOTS
from beanproof.reading.tagging.network import Features, Floats, Network
from beanproof.reading.tagging.passage import Passage
from beanproof.reading.tagging.senses import MEANS, PURSES, purse, term
from beanproof.reading.tagging.topics import Topics
from beanproof.reading.tagging.uses import Uses
from beanproof.records import Account, Root
from beanproof.text.words import stem, words

_FILLERS = frozenset({"and", "of", "on", "for", "in", "to", "the", "or", "from", "at", "s"})
_SHARED_PREFIX = 5
_THING = 0.4
_OWED = [KINDS.index(kind) for kind in ("payable", "borrowed", "lent", "prepaid", "accrued", "supplies")]
_DIGITS = re.compile(r"\d+")


def name_stems(name: str) -> list[str]:
    return [stem(word) for word in words(name) if word not in _FILLERS]


def _spoken(account: Account) -> str:
    """The name as someone would say it, the narrowest part first."""
    parts = reversed(account.name.split(":")[1:])
    return ", ".join(" ".join(word for word in words(part) if not word.isdigit()) for part in parts)


def _with_english_alias(account: Account) -> Account:
    english = purse_called(account)
    return replace(account, aliases=(*account.aliases, english)) if english else account


def _in_english(account: Account) -> Account:
    """The networks can't tell the kind of `Активы:Наличные`."""
    english = purse_called(account)
    return replace(account, name=f"{account.root.title()}:{english.title()}") if english else account


def name_vectors(accounts: Sequence[Account], encoder: Encoder) -> Floats:
    """Return the encoder's vector for each account's name."""
    return encoder.embed([_spoken(account) for account in accounts])


def _likely(chances: Floats) -> list[tuple[int, float]]:
    """The kinds worth considering for one account, with their shares."""
    kept = [int(kind) for kind in np.argsort(-chances)[:2] if chances[kind] >= 0.2 * chances.max()]
    return [(kind, float(chances[kind] / chances[kept].sum())) for kind in kept]


def name_features(accounts: Sequence[Account], encoder: Encoder) -> list[Features]:
    """What the names tell about the kinds of the accounts."""
    found = []
    for account, vector in zip(accounts, name_vectors(accounts, encoder), strict=True):
        _, *parents, leaf = account.name.split(":")
        path, last = name_stems(" ".join([*parents, leaf])), name_stems(leaf)
        features = ["", *path, *(f"leaf {word}" for word in last), *(word[:4] + "~" for word in path)]
        features += [f"{one} {two}" for one, two in zip(["^", *path], [*path, "$"], strict=True)]
        roots = np.array([account.root is root for root in ROOTS], np.float32)
        found.append(
            Features.of(
                [*features, *(f"{account.root} {cue}" for cue in features)],
                vector * 2,
                roots,
                np.array(purse(account.name)),
            )
        )
    return found


class Mentions(NamedTuple):
    """How a note points at each account. Matrices have a row an account and a column a word."""

    spelled: Floats
    """The share of the account's name that each word spells."""
    topical: Floats
    """How well the thing that each word names belongs in the account."""
    alike: Floats
    leaf_cover: Floats
    """The share of the last part of the name, or of an alias, that the note has."""
    path_cover: Floats
    rarity: Floats
    """How much the matched words single the account out."""
    phrase: Floats
    """The share of the name that stands together."""
    topic: Floats
    likeness: Floats
    like_entries: Floats
    place: NDArray[np.intp]
    """The word that points at the account most."""

    @property
    def strength(self) -> Floats:
        strongest: Floats = np.maximum.reduce([self.leaf_cover, self.path_cover, self.topic])
        return strongest


class Chart:
    """The accounts in a fixed order, with the words and vectors of their names."""

    def __init__(
        self,
        accounts: Sequence[Account],
        encoder: Encoder,
        kinds: Network,
        names: Network,
        uses: Uses,
    ) -> None:
        self.accounts = tuple(map(_with_english_alias, accounts))
        self.index = {account.name: at for at, account in enumerate(accounts)}
        self.roots = np.array([ROOTS.index(account.root) for account in accounts])
        self.vectors = name_vectors(accounts, encoder)
        self.contents: Floats = np.zeros_like(self.vectors)
        """The encoder's vector for what each account's entries say; zero where it has none."""
        self.contents[[self.index[name] for name in uses.words]] = encoder.embed(list(uses.words.values()))
        named = [_in_english(account) for account in accounts]
        features = name_features(named, encoder)
        self.meanings = names.outputs(features)
        guesses = kinds.predict(features)
        self.kinds: Floats = guesses[:, :-1] / guesses[:, :-1].sum(axis=1, keepdims=True)
        shown = dict.fromkeys(uses.holders, "investment")
        for name in (*uses.spenders, *uses.pockets, *uses.settlers):
            if self.kinds[self.index[name], _OWED].sum() < 0.5:
                shown[name] = "cash" if accounts[self.index[name]].root is Root.ASSETS else "card"
        for name, kind in shown.items():
            self.kinds[self.index[name]] *= 0.2
            self.kinds[self.index[name], KINDS.index(kind)] += 0.8
        self.kind = self.kinds.argmax(axis=1)
        self.likely_kinds = [_likely(row) for row in self.kinds]
        self.pays: Floats = self.kinds[:, PAYING].sum(axis=1)
        self.usual: Floats = guesses[:, -1]
        self.purses = np.array([purse(account.name) for account in named], np.float32)
        self.spenders, self.pockets = uses.spenders, uses.pockets
        self.purses[[self.index[name] for name in uses.pockets], list(PURSES).index("pocket")] = 1
        self.means = self._means()
        """Whether each account (rows) is one for each of `MEANS`."""
        self.families = np.unique([a.name.rpartition(":")[0] for a in accounts], return_inverse=True)[1]
        """A number for each account, shared by those with the same parent."""
        self._topics = Topics(accounts, encoder)
        self.billed = self._topics.billed
        self._index_words()

    def kind_of(self, at: int) -> str:
        kind: str = KINDS[int(self.kind[at])]
        return kind

    def affinity(self, text: str) -> Floats:
        """Return how well the things in a text belong in each account."""
        return self._topics.affinity(text)

    def is_another_kind(self, at: int, passage: Passage, mentions: Mentions) -> bool:
        """Whether a note shares a word with an account only in a term for something else.

        "Pet insurance" is no Car:Insurance, and "property tax" no Taxes:Income.
        """
        for start, end, affinity in self._topics.mentions(passage.text):
            first, last = passage.word_at(start), passage.word_at(end - 1)
            is_shared = any(word.startswith(passage.stems[last]) for word in self.stems[at])
            if first < last and is_shared and not mentions.spelled[at, first]:
                return bool(max(affinity[at], mentions.topic[at]) < _THING)
        return False

    def _means(self) -> Floats:
        named = dict(zip(PURSES, self.purses.T > 0, strict=True))
        credit, money = self.kind == KINDS.index("card"), self.kind == KINDS.index("cash")
        everyday = named["everyday"] | named["bank"]
        cash = money & (named["pocket"] | named["cash"] & ~everyday & ~named["stored"])
        bank = money & ~cash & ~named["savings"] & ~named["stored"]
        fits = {"cash": cash, "credit": credit, "card": credit | bank, "bank": bank}
        return np.array([fits[name] for name in MEANS], np.float32).T

    def _index_words(self) -> None:
        paths = [name_stems(account.name.partition(":")[2]) for account in self.accounts]
        aliases = [[name_stems(alias) for alias in account.aliases] for account in self.accounts]
        spread = Counter(
            word for path, more in zip(paths, aliases, strict=True) for word in set(path).union(*more)
        )
        self.stems = paths
        self.terms = np.array([term(path) for path in paths])
        self._words = {word: at for at, word in enumerate(spread)}
        self._rarity = np.array([1 / math.sqrt(count) for count in spread.values()], np.float32)
        self._spellings: dict[str, set[int]] = defaultdict(set)
        for word, at in self._words.items():
            self._spellings[word].add(at)
        for account in self.accounts:
            for spelling, parts in _contractions(account.name):
                self._spellings[spelling].update(self._words[part] for part in parts if part in self._words)
        self._path = self._shares(paths)
        # An alias is as good as the last part of the name.
        names = [
            [name_stems(a.name.rpartition(":")[2]), *more]
            for a, more in zip(self.accounts, aliases, strict=True)
        ]
        self._leaf = self._shares([name for group in names for name in group])
        self._first_name = np.cumsum([0, *map(len, names)])[:-1]

    def _shares(self, names: Sequence[Sequence[str]]) -> Floats:
        shares = np.zeros((len(names), len(self._words)), np.float32)
        for row, name in enumerate(names):
            columns = [self._words[word] for word in name if not word.isdigit() or len(name) == 1]
            shares[row, columns] = self._rarity[columns]
        normalised: Floats = shares / shares.sum(axis=1, keepdims=True).clip(1e-6)
        return normalised

    def _match(self, passage: Passage) -> Floats:
        """How surely each word of the note is each word of the chart, allowing for endings and slips."""
        matches = np.zeros((len(self._words), len(passage.stems)), np.float32)
        long_words = [word for word in self._words if len(word) >= _SHARED_PREFIX]
        for place, word in enumerate(passage.stems):
            if len(word) >= _SHARED_PREFIX and word not in self._spellings and word[0] != "<":
                slips = process.extract(word, long_words, scorer=OSA.distance, score_cutoff=1)
                near = [other for other, *_ in slips if other[0] == word[0]]
                near += [other for other in long_words if other[:_SHARED_PREFIX] == word[:_SHARED_PREFIX]]
                matches[[self._words[other] for other in near], place] = 0.7
            # The last digits of a card are an identifier to the networks, but name an account here.
            digits = _DIGITS.match(passage.text, passage.starts[place]) if word == "<id>" else None
            for spelling in (digits[0] if digits else word, word + passage.stem_at(place + 1)):
                matches[list(self._spellings.get(spelling, ())), place] = 1
        return matches

    def mentions(self, passage: Passage) -> Mentions:
        matches = self._match(passage)
        found = matches.max(axis=1)
        padded = np.pad(matches, ((0, 0), (2, 2)))
        nearby = np.maximum.reduce([padded[:, shift : shift + matches.shape[1]] for shift in range(5)])

        def best_name(per_name: Floats) -> Floats:
            return np.maximum.reduceat(per_name, self._first_name)

        spelled = np.maximum(best_name(self._leaf @ matches), self._path @ matches)
        together = np.maximum(best_name(self._leaf @ nearby), self._path @ nearby) * (spelled > 0)
        topical, pays = np.zeros_like(spelled), self.pays > 0.5
        for start, end, affinity in self._topics.mentions(passage.text):
            span = slice(passage.word_at(start), passage.word_at(end - 1) + 1)
            topical[:, span] = np.maximum(topical[:, span], affinity[:, None])
        # With a card called Ink or Holiday, the word is no thing that was bought, if another word is one.
        of_payer = (spelled[pays].max(axis=0, initial=0) > 0) & (spelled[~pays].max(axis=0, initial=0) == 0)
        if topical[~pays][:, ~of_payer].max(initial=0) >= _THING:
            topical[np.ix_(~pays, of_payer)] *= 0.3
        alike = self.vectors @ passage.vectors.T
        return Mentions(
            spelled=spelled,
            topical=topical,
            alike=alike,
            leaf_cover=best_name(self._leaf @ found),
            path_cover=self._path @ found,
            rarity=(self._path > 0) @ (found * self._rarity),
            phrase=together.max(axis=1),
            topic=topical.max(axis=1),
            likeness=self.vectors @ passage.meaning,
            like_entries=self.contents @ passage.meaning,
            place=(together + 0.3 * spelled + 0.7 * topical + 0.3 * alike).argmax(axis=1),
        )


def _contractions(name: str) -> Iterator[tuple[str, list[str]]]:
    """`PayPal` is typed as one word, and `CostOfGoodsSold` by its initials."""
    for component in name.split(":")[1:]:
        parts = words(component)
        if len(parts) > 1:
            yield stem("".join(parts)), [stem(part) for part in parts]
        if len(parts) > 2:
            yield stem("".join(part[0] for part in parts)), [stem(part) for part in parts]
