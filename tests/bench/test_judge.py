import json
from collections import Counter

import pytest

from beanproof.bench.companies import load_company
from beanproof.bench.grading.compiling import compile_transaction
from beanproof.bench.judge.pairs import load_pairs, read_opinion
from beanproof.errors import BeanproofError
from beanproof.ledger.ratios import Position, Ratio
from tests.bench.made_runs import bench
from tests.bench.scripted_server import completion, serving


def test_neither_the_compiler_nor_arithmetic_gives_a_pair_away():
    known_pairs = load_pairs()
    assert min(Counter(known.kind == "sound" for known in known_pairs).values()) >= 20
    for known in known_pairs:
        item, company = known.item, load_company(known.item.company)
        error, reason, entries = compile_transaction(item.transaction, company.ledger)
        assert error is None, reason
        assert bool(known.flaw) == (known.kind != "sound")
        if known.kind != "absurd-entry":
            shift = Position.of(company.ledger, company.date).shift(entries[0].postings, Ratio(item.ratio))
            assert shift.direction == {"positive": "up", "negative": "down"}[item.effect], item.scenario


@pytest.mark.parametrize(
    ("reply", "opinion"),
    [
        ("It would be absurd to object.\n**Verdict:** Sound", "sound"),
        ("<think>Verdict: sound? No.</think>\n```\nVERDICT: absurd\n```", "absurd"),
        ('{"verdict": "absurd"}', "absurd"),
        ("Verdict: not sound.", "absurd"),
        ("The pair is sound, as the cash goes up.", "sound"),
        ("Absurd", "absurd"),
        ("Verdict: sound or absurd", "unparseable"),
        ("Verdict: sound\nVerdict: absurd", "unparseable"),
        ("The pair is sound if the scenario makes financial sense.", "unparseable"),
        ("Sound financial practice matters.", "unparseable"),
        ("<think>Verdict: sound", "unparseable"),
        ("", "unparseable"),
    ],
)
def test_a_verdict_is_read_and_never_guessed(reply, opinion):
    assert read_opinion(reply) == opinion


@pytest.fixture
def fewer(monkeypatch):
    """Two companies' pairs, which are graded sooner."""
    some = [known for known in load_pairs() if known.item.company in {"Airbus", "Bayer"}]
    monkeypatch.setattr("beanproof.bench.judge.pairs.load_pairs", lambda: some)


def test_catches_false_alarms_and_faults_are_kept_apart(fewer):
    def answer(request):
        asked = request["messages"][0]["content"]
        if "to an investor" in asked:
            return 200, completion("Verdict: absurd", finish="length")
        if "without borrowing" in asked:
            return "Understood."
        return "Verdict: absurd" if "selling off" in asked or "titanium" in asked else "Verdict: sound"

    with serving(answer) as server:
        found = json.loads(bench("judge", "--model", "vllm/m", "--base-url", server.url, "--json").stdout)
    model, *_, checks = found["tables"]["caught"]["rows"]
    assert [(cell["count"], cell["total"]) for cell in list(model.values())[1:]] == [(1, 4), (0, 4), (1, 10)]
    replies = found["tables"]["replies"]["rows"][0]
    assert (replies["unparseable"], replies["cut-off"], replies["server-failure"]) == (1, 1, 0)
    assert checks["absurd entries caught"]["value"] > checks["false alarms"]["value"]


def test_a_server_that_is_down_is_a_failure_and_is_not_asked_for_ever(fewer):
    with serving(lambda _: (500, {})) as server, pytest.raises(BeanproofError, match="failed on 20 of 20"):
        bench("judge", "--model", "vllm/m", "--base-url", server.url, "--retries", 0, "--concurrency", 1)
    assert len(server.requests) < 10
