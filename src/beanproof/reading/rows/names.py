"""What the names in a chart of accounts say about a bank row, with no help from history."""

import datetime
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from beanproof.history.index import Floats, TermIndex
from beanproof.models.encoder import Encoder
from beanproof.reading.tagging.topics import Topics
from beanproof.records import Account, Root
from beanproof.text.scanner import runs
from beanproof.text.terms import telling, terms
from beanproof.text.words import words

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_MOST_WORDS = 10


class ChartNames:
    """Scores for each account, in the order given."""

    def __init__(self, accounts: Sequence[Account], encoder: Encoder) -> None:
        self.accounts = accounts
        self.topics = Topics(accounts, encoder)
        self.roots = np.array([[account.root == root for root in Root] for account in accounts], dtype=float)
        self._encoder = encoder
        self._leaves, self._paths = TermIndex(), TermIndex()
        paths = [[" ".join(words(part)) for part in account.name.split(":")[1:]] for account in accounts]
        for account, path in zip(accounts, paths, strict=True):
            self._leaves.add(terms(" ".join(path[-1:])))
            self._paths.add(terms(" ".join([*path, *account.aliases])))
        leaves = encoder.embed(["".join(path[-1:]) for path in paths])
        meanings = leaves + 0.3 * encoder.embed(["".join(path[-2:][:1]) for path in paths])
        self._meanings = meanings / np.linalg.norm(meanings, axis=1, keepdims=True)
        parents = [account.name.rpartition(":")[0] for account in accounts]
        self.families = np.unique(parents, return_inverse=True)[1]
        """A number for each account, shared by those with the same parent."""
        self._years = np.array([int([0, *_YEAR.findall(account.name)][-1]) for account in accounts])
        self.heirs = _heirs(accounts)
        """Pairs of accounts, in two rows, where the second may have taken over from the first."""

    def topic(self, affinity: Floats) -> int:
        """Return the account that general knowledge picks, or -1."""
        return int(affinity.argmax()) if affinity.max(initial=0) > 0.3 else -1

    def affinity(self, text: str) -> Floats:
        """Return how well the things in a text belong in each account."""
        return self.topics.affinity(text[:300]).astype(np.float64)

    def scores(self, text: str, day: datetime.date) -> Floats:
        """Return a row for each way to judge a name: by topic, meaning, shared words and year."""
        found = telling(terms(text))
        # Word by word, since one telling word is lost in the vector of a statement's whole line.
        said = [run.text for run in runs(text[:300].lower()) if len(run.text) > 2 and run.text.isalpha()]
        plain = [word for word in said if set(terms(word)) <= set(found)]
        vectors = self._encoder.embed(list(dict.fromkeys(plain))[-_MOST_WORDS:])
        # A matrix product this small would spend longer on waking BLAS's threads than on the sums.
        meanings = np.einsum("wd,ad->wa", vectors, self._meanings)
        nearest, overall = meanings.max(axis=0, initial=0), meanings.sum(axis=0) / max(1, len(meanings))
        _, leaf = self._leaves.overlap(self._leaves.respell(found))
        asked, path = self._paths.overlap(self._paths.respell(found))
        year = np.where(self._years == day.year, 1, -np.sign(self._years))
        return np.array([self.affinity(text), nearest, leaf, path, overall, asked, year])


def _heirs(accounts: Sequence[Account]) -> NDArray[np.int64]:
    """Pair accounts that have one leaf, or differ only in their digits, and parents with their children."""
    numbers = {account.name: number for number, account in enumerate(accounts)}
    families = defaultdict(list)
    pairs = set()
    for name, number in numbers.items():
        parent, _, leaf = name.rpartition(":")
        families[accounts[number].root, leaf].append(number)
        families[accounts[number].root, re.sub(r"\d", "", name)].append(number)
        if parent in numbers:
            pairs.add((numbers[parent], number))
    for family in families.values():
        pairs.update((old, new) for old in family[-20:] for new in family[-20:] if old != new)
    return np.array(sorted(pairs), dtype=np.int64).reshape(-1, 2).T
