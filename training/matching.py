"""Notes and known terms, paired with the accounts that they are about."""

import random
from collections.abc import Sequence

import numpy as np

from beanproof.models.encoder import Encoder
from beanproof.reading.tagging.chart import name_features, name_vectors
from beanproof.reading.tagging.features import thing_features
from beanproof.reading.tagging.network import Features
from beanproof.reading.tagging.passage import read_passage
from beanproof.reading.tagging.topics import Topics
from beanproof.records import Account, Books, Root
from training.corpus import TODAY, Chart
from training.fitting import Pairing
from training.lives.world import TOPICS, topic_account

_TERMS_A_CHART = 120
_INVENTED_CHARTS = 60


def _pairing(
    accounts: Sequence[Account], notes: Sequence[tuple[Features, set[str]]], encoder: Encoder
) -> Pairing:
    answers = np.array([[each.name in right for each in accounts] for _, right in notes], np.float32)
    answers /= answers.sum(axis=1, keepdims=True)
    features = [each for each, _ in notes]
    return Pairing(name_features(accounts, encoder), name_vectors(accounts, encoder), features, answers)


class Pairings:
    """Makes what the match between notes and names is trained on."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._known: dict[str, Features] = {}

    def _term(self, term: str) -> Features:
        if term not in self._known:
            self._known[term] = thing_features(read_passage(f"{term} 12", TODAY, Books({}), self._encoder))
        return self._known[term]

    def _terms(
        self, accounts: Sequence[Account], most: int, rng: random.Random
    ) -> list[tuple[Features, set[str]]]:
        topics = Topics(accounts, self._encoder)
        homed = [
            (term, accounts[home].name)
            for at, topic in enumerate(TOPICS)
            if topic.root in (Root.EXPENSES, Root.INCOME) and (home := topics.home(at)) is not None
            for term in (*topic.terms, *topic.merchants)
        ]
        return [(self._term(term), {name}) for term, name in rng.sample(homed, min(most, len(homed) // 10))]

    def of(self, chart: Chart) -> list[Pairing]:
        """Pair a chart's notes and habits, and some terms, with its accounts other than cash and cards."""
        accounts = [
            each for each in chart.accounts.values() if chart.kinds[each.name] not in ("cash", "card")
        ]
        names, books = {each.name for each in accounts}, chart.books()
        texts = [(example.text, example) for example in chart.examples]
        texts += [
            (f"{narration} {habit.example.payee * (not at)} 12", habit.example)
            for habit in chart.habits
            for at, narration in enumerate(habit.example.text.split("/"))
        ]
        notes = [
            (thing_features(read_passage(text, TODAY, books, self._encoder)), right)
            for text, example in texts
            if (right := names & {leg.account for leg in example.postings})
        ]
        notes += self._terms(accounts, min(_TERMS_A_CHART, len(notes)), random.Random(chart.name))
        return [_pairing(accounts, notes, self._encoder)] if notes else []

    def invented(self, count: int) -> list[Pairing]:
        """Pair terms with charts that are made of the topics' own names."""
        rng, found = random.Random(0), []
        spending = [topic for topic in TOPICS if topic.root in (Root.EXPENSES, Root.INCOME)]
        for _ in range(min(count, _INVENTED_CHARTS)):
            accounts = list({topic_account(topic, rng): None for topic in rng.sample(spending, 55)})
            found.append(_pairing(accounts, self._terms(accounts, 2 * _TERMS_A_CHART, rng), self._encoder))
        return found
