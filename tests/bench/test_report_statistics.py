import random

import pytest
from sklearn.metrics import cohen_kappa_score

from beanproof.bench.report.statistics import difference, kappa, share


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


def test_kappa_is_scikit_learns_and_undefined_for_one_class():
    first, second = "aabbbcacba", "abbbccacaa"
    assert kappa(list(zip(first, second, strict=True))) == pytest.approx(
        cohen_kappa_score([*first], [*second])
    )
    assert kappa([("a", "a")] * 5) is None
