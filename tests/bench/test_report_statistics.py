import random

import pytest
from sklearn.metrics import cohen_kappa_score

from beanproof.bench.report.statistics import Graded, corrected, difference, kappa, share


def test_independent_items_get_wilsons_interval():
    found = share((number, number < 81) for number in range(263))
    # Newcombe's worked example, in "Two-sided confidence intervals for the single proportion".
    assert (found.low, found.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_chats_that_fail_as_wholes_widen_the_interval():
    spread = share((chat, number < 8) for chat in range(15) for number in range(20))
    lumped = share((chat, chat < 6) for chat in range(15) for _ in range(20))
    assert spread.value == lumped.value == 0.4
    assert lumped.high - lumped.low > 3 * (spread.high - spread.low)


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_one_chat_counts_as_one_trial(hits):
    found = share(("only", number < hits) for number in range(20))
    assert 0 <= found.low <= hits / 20 <= found.high <= 1
    assert found.high - found.low > 0.79
    change = difference([("only", number < hits, False) for number in range(20)])
    assert -1 <= change.low < 0 < change.high <= 1


@pytest.mark.parametrize(("chats", "shape"), [(3, 2), (15, 1), (15, 20)])
def test_intervals_hold_the_truth_about_as_often_as_they_say(chats, shape):
    chance, shares, changes = random.Random(1), 0, 0
    for _ in range(400):
        rates = [chance.betavariate(shape, 3 * shape) for _ in range(chats)]
        pairs = [
            (chat, chance.random() < rate, chance.random() < rate / 2)
            for chat, rate in enumerate(rates)
            for _ in range(20)
        ]
        found, change = share((chat, hit) for chat, hit, _ in pairs), difference(pairs)
        shares += found.low <= 0.25 <= found.high
        changes += change.low <= 0.125 <= change.high
    assert min(shares, changes) >= 0.92 * 400


@pytest.mark.parametrize(("doubtful_labels", "firm_labels"), [(30, 30), (8, 8), (30, 0)])
def test_labels_correct_a_biased_grader_though_its_doubts_are_labelled_more(doubtful_labels, firm_labels):
    chance, held, values = random.Random(1), 0, []
    for _ in range(200):
        items = []
        # The truth is a half. The grader misses most right answers where it doubts, and a tenth elsewhere.
        for doubtful, size, labels in (True, 60, doubtful_labels), (False, 240, firm_labels):
            for at in range(size):
                right = chance.random() < 0.5
                automatic = right and chance.random() > (0.8 if doubtful else 0.1)
                items.append(Graded(at % 15, doubtful, automatic, right if at < labels else None))
        found = corrected(items)
        held += found.low <= 0.5 <= found.high
        values.append(found.value)
    assert held >= 0.93 * 200
    assert sum(values) / 200 == pytest.approx(0.5 if firm_labels else 0.46, abs=0.02)


def test_with_every_item_labelled_the_corrected_rate_is_peoples():
    items = [Graded(at % 15, at < 20, at % 2 == 0, at % 7 < 2) for at in range(300)]
    found, people = corrected(items), share((item.chat, item.labelled) for item in items)
    assert (found.value, found.low, found.high) == pytest.approx((people.value, people.low, people.high))


def test_kappa_is_scikit_learns_and_undefined_for_one_class():
    first, second = "aabbbcacba", "abbbccacaa"
    assert kappa(list(zip(first, second, strict=True))) == pytest.approx(
        cohen_kappa_score([*first], [*second])
    )
    assert kappa([("a", "a")] * 5) is None
