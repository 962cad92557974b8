"""From known answers to thresholds, and what a threshold then does."""

import datetime
import json
import random
from decimal import Decimal

import pytest

from beanproof import BankRow, BeanproofError, Bookkeeper, Decision
from beanproof.agent.calibration.bounds import Point, curve, needed, passing
from beanproof.agent.calibration.measuring import Goal, Measurement, Outcome
from beanproof.agent.calibration.replay import Replay
from beanproof.agent.calibration.thresholds import Calibration, Kind
from beanproof.ledger.ledger import Ledger
from beanproof.models.encoder import Encoder


def result(answers, notes=None, **goal):
    return Measurement("scripted", Kind.NOTES, notes or len(answers), answers).result(Goal(**goal))


def test_the_bound_is_the_exact_binomial_one():
    assert needed(0.02) == 149
    assert Point(0.9, 100, 0).bound == pytest.approx(1 - 0.05**0.01)
    assert Point(0.9, 100, 5).bound == pytest.approx(0.10225, abs=1e-4)


def test_the_promise_holds_in_95_of_100_samples():
    # Entries are right as often as they claim, so those from t up are wrong at the rate (1 - t) / 2.
    draw, thresholds = random.Random(0), []
    for _ in range(200):
        chances = [draw.uniform(0.6, 1) for _ in range(400)]
        passed = passing(curve((chance, draw.random() < chance) for chance in chances), 0.1)
        thresholds += [min(point.threshold for point in passed)] if passed else []
    assert len(thresholds) > 50 and sum(threshold < 0.8 for threshold in thresholds) <= 10


def test_one_early_mistake_does_not_spoil_a_long_record():
    answers = [(1 - at / 10_000, at != 3) for at in range(1000)]
    assert result(answers, error=0.02).point.accepted == 1000


def test_too_few_answers_promise_nothing_and_say_what_they_could():
    short = result([(0.9, True)] * 148, error=0.02)
    assert (short.outcome, short.changes, short.to_json()["least_error"]) == (Outcome.TOO_FEW, False, 0.03)
    assert result([(0.9, True)] * 149, error=0.02).threshold == 0.9


def test_what_the_reader_bears_out_does_not_hide_a_models_own_errors():
    answers = [(float("inf"), True)] * 2000 + [(0.99, False)] * 5
    assert result(answers, error=0.02).outcome is Outcome.UNSAFE


def test_a_budget_takes_the_highest_threshold_that_meets_it():
    answers = [(at / 100, True) for at in range(20, 100)]
    assert result(answers, 100, defer=0.3).threshold == 0.3
    assert result(answers, 100, defer=0.1).outcome is Outcome.OVER_BUDGET
    assert result(answers[:10], defer=0.3).outcome is Outcome.TOO_FEW


def test_a_replayed_entry_sees_only_those_before_it(household):
    books = Ledger.open(household).books
    seen = [
        (
            case.note.text,
            len(case.pipeline.ledger.books.entries),
            len(case.pipeline.reader.precedents.entries),
        )
        for case in Replay(books, 3, Encoder.load)
    ]
    assert seen == [("Fernwood", 0, 0), ("Aldi", 1, 1), ("Aldi", 2, 2)]
    assert [case.date.day for case in Replay(books, 1, Encoder.load)] == [9]


@pytest.mark.parametrize("kind", Kind)
def test_a_threshold_moves_add_both_ways_for_its_own_kind_of_note(household, note, kind):
    row = BankRow(datetime.date(2026, 3, 18), "Liabilities:Visa", Decimal("-31.80"), "USD")
    notes = {Kind.NOTES: note("31.80 at Aldi on the Visa"), Kind.ROWS: note("ALDI", row)}
    keeper, other = Bookkeeper.open(household), notes[Kind.ROWS if kind is Kind.NOTES else Kind.NOTES]
    untouched, confidence = keeper.propose(other).decision, keeper.propose(notes[kind]).confidence
    for threshold, decision in (1, Decision.REVIEW), (confidence, Decision.ACCEPT), (None, Decision.REVIEW):
        Calibration.store(Ledger.open(household), kind, "builtin", {"threshold": threshold})
        assert (keeper.propose(notes[kind]).decision, keeper.propose(other).decision) == (decision, untouched)


@pytest.mark.parametrize(
    "content",
    ["{", "[]", '{"version": 2}', json.dumps({"version": 1, "proposers": {"a": {"threshold": -1}}})],
)
def test_a_damaged_or_newer_file_stops_the_command(household, tmp_path, monkeypatch, content):
    (tmp_path / "kept.json").write_text(content, "utf-8")
    monkeypatch.setenv("BEANPROOF_CALIBRATION", str(tmp_path / "kept.json"))
    with pytest.raises(BeanproofError, match=r"kept\.json can't be used"):
        Bookkeeper.open(household).propose("31.80 at Aldi on the Visa")
