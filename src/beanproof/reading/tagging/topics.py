"""General knowledge of what belongs in which account: a latte is Coffee, or else Restaurants or Food."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beanproof.cache.slots import Slot
from beanproof.cache.tables import read_table
from beanproof.models.encoder import Encoder
from beanproof.reading.tagging.brands import MOST_WORDS, topic_of_brand
from beanproof.records import Account, Root
from beanproof.text.words import tokens, words

Scores = NDArray[np.float32]

# How much a topic counts for an account of another: each step up or down, a near topic, Misc.
_BROADER, _NARROWER, _NEAR, _CATCH_ALL = 0.7, 0.35, 0.45, 0.12
_CATCH_ALLS = ("misc", "misc_income")
# A shop sells many things, so its name says less than the thing bought, and less still beside one.
_MERCHANT, _OUTRANKED = 0.85, 0.6
# How much each step from the leaf lowers a component's say, and the say of a guess by the encoder.
_PER_LEVEL, _GUESSED = 0.75, 0.7
_LEAST_SIMILARITY = 0.5
_SLIPS_FROM = 7


def _keys(text: str) -> list[tuple[str, int, int]]:
    """Stem a text's words but keep verb endings, since training is no train and booked no book."""
    keys = []
    for word, start, end in tokens(text):
        written = text[start:end].lower().removesuffix("s")
        ending = next((ending for ending in ("ing", "ed") if written.endswith(ending)), "")
        if word != "and":
            keys.append((word + ending, start, end))
    return keys


def phrase_key(phrase: str) -> str:
    """Return a phrase in the form in which it is looked up."""
    return " ".join(word for word, _, _ in _keys(phrase) if word)


class _Phrases(NamedTuple):
    """Stemmed phrases with their meanings, found in a text longest first."""

    meanings: dict[str, list[int]]
    longest: dict[str, int]
    """The most words of a phrase that begins with a word."""

    def add(self, listed: str, meaning: int) -> None:
        for phrase in listed.split(","):
            key = phrase_key(phrase).split()
            if key and meaning not in (known := self.meanings.setdefault(" ".join(key), [])):
                known.append(meaning)
                self.longest[key[0]] = max(len(key), self.longest.get(key[0], 0))

    def find(
        self, text: str, unlisted: Callable[[str], list[int]] | None = None
    ) -> Iterator[tuple[int, int, list[int]]]:
        keys = _keys(text)
        stems = tuple(word for word, _, _ in keys)
        taken = 0
        for at, word in enumerate(stems):
            if at < taken:
                continue
            longest = max(self.longest.get(word, 0), MOST_WORDS if unlisted else 0)
            for stop in range(min(len(stems), at + longest), at, -1):
                key = " ".join(stems[at:stop])
                if meanings := self.meanings.get(key) or (unlisted(key) if unlisted else None):
                    yield keys[at][1], keys[stop - 1][2], meanings
                    taken = stop
                    break


class _Sense(NamedTuple):
    topic: int
    merchant: bool


class _Stemmed(NamedTuple):
    rows: list[tuple[str, str, dict[str, str]]]
    """The root, the name and the fields of each topic."""
    names: dict[str, _Phrases]
    """By root. A meaning is a topic."""
    terms: _Phrases
    """A meaning is twice a topic, and one more for a merchant."""


def _stemmed() -> _Stemmed:
    """Read the topics, and stem their thousands of phrases."""
    stemmed = _Stemmed([], {root: _Phrases({}, {}) for root in Root}, _Phrases({}, {}))
    for root, table in read_table("reading", "topics").items():
        for name, fields in table.items():
            topic = len(stemmed.rows)
            stemmed.names[root].add(fields["names"], topic)
            stemmed.terms.add(fields.get("terms", ""), 2 * topic)
            stemmed.terms.add(fields.get("merchants", ""), 2 * topic + 1)
            links = {kind: fields[kind] for kind in fields.keys() & {"near", "joins", "parent", "paid"}}
            stemmed.rows.append((root, name, {**links, "label": fields["names"].split(",")[0].strip()}))
    return stemmed


class _Catalogue:
    """The topics of `data/topics.toml`, indexed."""

    def __init__(self) -> None:
        slot = Slot(_Stemmed)
        if not (stemmed := slot.read()):
            slot.write(stemmed := _stemmed())
        rows, self.names, self._terms = stemmed
        self._index = index = {name: topic for topic, (_, name, _) in enumerate(rows)}
        self.roots = [root for root, _, _ in rows]
        self.are_categories = np.array([root in (Root.EXPENSES, Root.INCOME) for root in self.roots])
        self.labels = [fields["label"] for _, _, fields in rows]
        self.catch_alls = [index[name] for name in _CATCH_ALLS]
        self.lineage: list[list[int]] = []
        self.near: list[list[int]] = []
        self.joins: dict[int, set[int]] = {}
        for topic, (_, _, fields) in enumerate(rows):
            self.near.append([index[name.strip()] for name in fields.get("near", "").split(",") if name])
            if "joins" in fields:
                self.joins[topic] = {index[name.strip()] for name in fields["joins"].split(",")}
            line = [topic]
            while parent := rows[line[-1]][2].get("parent"):
                line.append(index[parent])
            self.lineage.append(line)
        self.reach = self._reach()
        manners = ([rows[at][2]["paid"] for at in line if "paid" in rows[at][2]] for line in self.lineage)
        self.billed = np.array([found[:1] == ["billed"] for found in manners], np.float32)

    def senses(self, text: str) -> Iterator[tuple[int, int, list[_Sense]]]:
        """Yield the start, the end and the senses of each known term in a text."""
        for start, end, meanings in self._terms.find(text, self._unlisted):
            yield start, end, [_Sense(meaning // 2, bool(meaning % 2)) for meaning in meanings]

    def _unlisted(self, key: str) -> list[int]:
        """Look up what is no listed term: a brand, or a long term with a letter dropped or two swapped."""
        if topic := topic_of_brand(key):
            return [2 * self._index[topic] + 1]
        if len(key) >= _SLIPS_FROM and key.isalpha():
            for at in range(1, len(key) - 2):
                meant = [key[at + 1] + key[at], *(letter + key[at : at + 2] for letter in "aeiou" + key[at])]
                for middle in meant:
                    if meanings := self._terms.meanings.get(key[:at] + middle + key[at + 2 :]):
                        return [meaning | 1 for meaning in meanings]
        return []

    def _reach(self) -> Scores:
        """Return how much a text's topic (row) counts for an account's topic (column)."""
        reach = np.zeros((len(self.roots), len(self.roots)), dtype=np.float32)

        def link(said: int, held: int, weight: float) -> None:
            reach[said, held] = max(float(reach[said, held]), weight)

        for topic, line in enumerate(self.lineage):
            for steps, broader in enumerate(line):
                link(topic, broader, _BROADER**steps)
                link(broader, topic, _NARROWER**steps)
                for near in self.near[broader]:
                    link(topic, near, _NEAR * _BROADER**steps)
            for catch_all in self.catch_alls:
                if self.roots[catch_all] == self.roots[topic]:
                    link(topic, catch_all, _CATCH_ALL)
        return reach

    def ties(self, account: Account) -> Scores:
        """Return how much the account's name and aliases say that it holds each topic."""
        ties = np.zeros(len(self.roots), dtype=np.float32)
        parts = [" ".join(words(part)) for part in account.name.split(":")[1:]]
        for level, part in enumerate(reversed(parts)):
            topics = self._named(part, parts[: len(parts) - level - 1], account.root)
            if topics:
                ties[topics] = _PER_LEVEL**level
                break
        for alias in account.aliases:
            ties[self._named(alias, parts, account.root)] = 1
        return ties

    def _named(self, part: str, path: list[str], root: str) -> list[int]:
        """Return the topics of one component, read in the light of the components above it."""
        names = self.names[root]
        found = [topics for _, _, topics in names.find(part)]
        for step in path[-1:]:
            # Pets:Food and Taxes:Sales spread one name over two components.
            for pair in (f"{step} {part}", f"{part} {step}"):
                found = [topics for *span, topics in names.find(pair) if span == [0, len(pair)]] or found
        if not found:
            # Expenses:Netflix and Expenses:Diapers are named after a term.
            senses = ([sense.topic for sense in senses] for _, _, senses in self.senses(part))
            found = [own for topics in senses if (own := [t for t in topics if self.roots[t] == root])]
        above = {topic for step in path for _, _, topics in names.find(step) for topic in topics}
        context = above | {topics[0] for topics in found if len(topics) == 1}
        named = {max(topics, key=lambda topic: self._support(topic, context)) for topics in found}
        if named <= set(self.catch_alls) and above:
            # Food:Other is for food, and not for everything.
            return []
        joint = {topic for topic, pair in self.joins.items() if pair & named and pair <= named | above}
        named = joint or named
        broader = {topic for narrow in named for topic in self.lineage[narrow][1:]}
        return sorted(named - broader - set(self.catch_alls) or named)

    def _support(self, topic: int, context: set[int]) -> int:
        return len(context.intersection(self.lineage[topic][1:]))


@cache
def _catalogue() -> _Catalogue:
    return _Catalogue()


@lru_cache(maxsize=4096)
def _ties(name: str, root: Root, aliases: tuple[str, ...]) -> Scores:
    return _catalogue().ties(Account(name, root, aliases=aliases))


@lru_cache(maxsize=16384)
def _said(text: str) -> tuple[int, ...]:
    return tuple({sense.topic for _, _, senses in _catalogue().senses(text) for sense in senses})


def topics_said(text: str) -> Scores:
    """Return how much a text speaks of each topic, or of one that leads to it."""
    said: Scores = _catalogue().reach[list(_said(text))].max(axis=0, initial=0)
    return said


@lru_cache(maxsize=64)
def known_terms(text: str) -> tuple[tuple[int, int, bool], ...]:
    """Return the start and the end of each known term in a text, and whether it is only a shop's name."""
    found = _catalogue().senses(text)
    return tuple((start, end, all(sense.merchant for sense in senses)) for start, end, senses in found)


def topics_held(texts: Iterable[str]) -> Scores:
    """Return how much of each topic an account holds, going by the words of its entries."""
    held, count = np.zeros(len(_catalogue().roots), np.float32), 0.5
    for said in filter(None, map(_said, texts)):
        held[list(said)] += len(said) ** -0.5
        count += 1
    shares: Scores = np.sqrt(held / count) * _catalogue().are_categories
    return shares


class Topics:
    """Scores, from 0 to 1 for each account in the order given, of where the things in a text belong."""

    def __init__(self, accounts: Sequence[Account], encoder: Encoder) -> None:
        self._catalogue = catalogue = _catalogue()
        ties = np.zeros((len(accounts), len(catalogue.roots)), dtype=np.float32)
        for row, account in enumerate(accounts):
            ties[row] = _ties(account.name, account.root, account.aliases)
        self._guess(ties, accounts, encoder)
        self.billed: Scores = ties @ catalogue.billed / ties.sum(axis=1).clip(1e-6)
        """Whether what each account holds is paid as a bill, and not in a shop."""
        self._fit = np.zeros((len(catalogue.roots), len(accounts)), dtype=np.float32)
        for row, topic in zip(*np.nonzero(ties), strict=True):
            self._fit[:, row] = np.maximum(self._fit[:, row], catalogue.reach[:, topic] * ties[row, topic])

    def _guess(self, ties: Scores, accounts: Sequence[Account], encoder: Encoder) -> None:
        """Tie each expense account whose name is unknown to the topic that sounds most like it.

        Under the other roots an unknown name is mostly a bank's or a person's, and says nothing.
        """
        unknown = [
            row for row, account in enumerate(accounts) if account.root == "expenses" and not ties[row].any()
        ]
        if not unknown:
            return
        topics = [topic for topic, root in enumerate(self._catalogue.roots) if root == "expenses"]
        labels = _embed_labels(encoder, tuple(self._catalogue.labels[topic] for topic in topics))
        leaves = encoder.embed([" ".join(words(accounts[row].name.rpartition(":")[2])) for row in unknown])
        for row, similarity in zip(unknown, leaves @ labels.T, strict=True):
            if similarity.max() >= _LEAST_SIMILARITY:
                ties[row, topics[similarity.argmax()]] = _GUESSED * similarity.max()

    def home(self, topic: int) -> int | None:
        """Return the one account in which a topic, by its place in the table, plainly belongs."""
        *_, second, best = np.sort([0, *self._fit[topic]])
        return int(self._fit[topic].argmax()) if best >= _NEAR and best > 1.2 * second else None

    def affinity(self, text: str) -> Scores:
        """Return how well the things in the text belong in each account."""
        best = np.zeros(self._fit.shape[1], dtype=np.float32)
        for _, _, scores in self.mentions(text):
            np.maximum(best, scores, out=best)
        return best

    def mentions(self, text: str) -> list[tuple[int, int, Scores]]:
        """Return the start, the end and the scores of each known term in the text, in order."""
        roots = self._catalogue.roots
        found = list(self._catalogue.senses(text))
        # Only a thing that the chart has a place for can outrank the shop.
        bought = {
            roots[senses[0].topic]
            for _, _, senses in found
            if not any(sense.merchant for sense in senses)
            and self._fit[senses[0].topic].max(initial=0) > _NEAR
        }
        mentions = []
        for start, end, senses in found:
            scores = np.zeros(self._fit.shape[1], dtype=np.float32)
            for topic, merchant in senses:
                # Rent paid and rent received are no rivals: the event settles the root.
                rivals = sum(roots[sense.topic] == roots[topic] for sense in senses)
                weight = rivals**-0.3
                if merchant:
                    weight *= _OUTRANKED if roots[topic] in bought else _MERCHANT
                np.maximum(scores, weight * self._fit[topic], out=scores)
            mentions.append((start, end, scores))
        return mentions


@lru_cache(maxsize=1)
def _embed_labels(encoder: Encoder, labels: tuple[str, ...]) -> Scores:
    return encoder.embed(list(labels))
