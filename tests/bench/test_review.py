import csv
import sys
from collections import Counter

import pexpect
import pytest

from beanproof.bench.companies import COMPANIES
from beanproof.bench.items import RATIOS, Fault
from beanproof.bench.review.sampling import draw
from beanproof.errors import BeanproofError
from tests.bench.made_runs import WRONG, bench, make_run, pair

EVERYTHING = [
    pair(number, model, company, ratio)
    for model in ("zebra", "yak")
    for company in COMPANIES
    for ratio in RATIOS
    for number in range(1, 21)
]


@pytest.fixture
def run(tmp_path):
    return make_run(tmp_path / "run", [(pair(n, model), WRONG) for model in ("zebra", "yak") for n in (1, 2)])


def slots(sample, model):
    return {item.slot for item in sample if item.model == model}


def test_each_model_is_asked_about_the_same_seeded_slots():
    sample = draw(EVERYTHING, 60, 0)
    assert len(sample) == 120
    assert slots(sample, "zebra") == slots(sample, "yak")
    assert sample == draw(EVERYTHING[::-1], 60, 0) != draw(EVERYTHING, 60, 1)
    assert set(sample) < set(draw(EVERYTHING, 70, 0))
    assert {item.model for item in sample[:10]} == {"zebra", "yak"}


def test_strata_get_equal_shares():
    assert set(Counter(item.chat for item in draw(EVERYTHING, 60, 0, ["ratio", "company"])).values()) == {4}


def test_slots_that_one_model_lost_are_passed_over():
    lost = [pair(n, "yak", fault=Fault.SERVER_FAILURE, scenario_lost=True) for n in range(3, 20)]
    sample = draw([*map(pair, range(1, 20)), pair(1, "yak"), pair(2, "yak"), *lost], 2, 0)
    assert sorted(item.number for item in sample) == [1, 1, 2, 2]


def test_doubtful_pairs_come_first_and_leave_room_for_the_others():
    few, most = ({item.id for item in EVERYTHING if item.number <= limit} for limit in (1, 19))
    assert [item.id in few for item in draw(EVERYTHING, 60, 0, doubtful=few)] == [True] * 30 + [False] * 90
    assert [item.id in most for item in draw(EVERYTHING, 20, 0, doubtful=most)] == [True] * 20 + [False] * 20
    assert len(draw(EVERYTHING, 60, 0, doubtful=most)) == 120


def test_the_review_begins_where_the_grader_cannot_tell(tmp_path):
    run = make_run(tmp_path, [(pair(n), (*WRONG, "", "", 0.5 if n == 9 else 1.0)) for n in range(1, 21)])
    bench("review", run.path, "--by", "Ada", "--size", 4, keys="6y")
    bench("review", run.path, "--by", "Bo", "--size", 4, "--uniform", keys="6y")
    assert [label.id == pair(9).id for label in run.labels()] == [True, False]


def test_the_keyboard_is_blind_and_resumes(run):
    first = bench("review", run.path, "--by", "Ada", keys="x6yb4nsm6").stdout
    assert "zebra" not in first
    assert "yak" not in first
    assert "0.48718 to 0.47172 by the entry: down" in first
    assert "9,295 EUR  Assets:Current:CashAndCashEquivalents" in first
    assert "1 of 4 pairs are labelled by Ada" in first
    assert "4 of 4 pairs are labelled" in bench("review", run.path, "--by", "Ada", keys="6y" * 3).stdout
    classes = Counter((result.scenario_class, result.transaction_by) for result in run.results())
    assert classes == {("correct", "Ada"): 3, ("incorrect-scenario", "Ada"): 1}


def test_a_terminal_takes_single_keys(run):
    words = ["-m", "beanproof", "bench", "review", str(run.path), "--by-model", "oracle"]
    with pexpect.spawn(sys.executable, words, timeout=60) as terminal:
        for question, key in ("First class", "6"), ("record it", "y"), ("First class", "\x03"):
            terminal.expect(question)
            terminal.waitnoecho()
            terminal.send(key)
        terminal.expect("1 of 4 pairs are labelled by oracle")
    assert [label.human for label in run.labels()] == [False]
    assert {result.scenario_by for result in run.results()} == {"grader"}


def filled(run, path, classes, separator=",", encoding="utf-8"):
    bench("review", run.path, "--export", path, "--by", "Ada")
    assert not {"zebra", "yak"} & set(path.read_text("utf-8").replace("-", " ").split())
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    for row, given in zip(rows[1:], classes, strict=False):
        row[-3:] = *given, "geprüft"
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    return path


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")])
def test_a_sheet_comes_back_as_a_spreadsheet_saves_it(run, tmp_path, separator, encoding):
    sheet = filled(
        run, tmp_path / "s.csv", [("Correct ", "CORRECT"), ("Missing effect", "")], separator, encoding
    )
    for _ in range(2):
        bench("review", run.path, "--import", sheet, "--by", "Ada")
    assert [(label.scenario_class, label.transaction_class, label.note) for label in run.labels()] == [
        ("correct", "correct-compiles", "geprüft"),
        ("missing-effect", None, "geprüft"),
    ]
    with pytest.raises(BeanproofError, match="already exists"):
        bench("review", run.path, "--export", sheet)


@pytest.mark.parametrize("doubtful", ["corect", "correct?", "-"])
def test_one_bad_row_stops_the_whole_sheet(run, tmp_path, doubtful):
    sheet = filled(run, tmp_path / "s.csv", [("correct", ""), (doubtful, "")])
    with pytest.raises(BeanproofError, match=r"line 5: .* is no scenario_class"):
        bench("review", run.path, "--import", sheet)
    assert run.labels() == []


def test_a_sheet_does_not_fit_another_run(run, tmp_path):
    other = make_run(
        tmp_path / "other", [(pair(n, m, scenario="Else."), WRONG) for m in ("zebra", "yak") for n in (1, 2)]
    )
    with pytest.raises(BeanproofError, match="another run's"):
        bench("review", other.path, "--import", filled(run, tmp_path / "s.csv", [("correct", "")]))
