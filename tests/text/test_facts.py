from datetime import date
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beanproof.records import Books
from beanproof.text.facts import read_facts
from beanproof.text.numerals import parse_number

TODAY = date(2026, 3, 17)
BOOKS = Books({}, places={"USD": 2, "HOOL": 0})
PIECES = """0 1 2 12 31 000 2026 0000 1.080 99999999999999999999 / - . , : ' # ^ % $ € + ( ) x k n
a one half third hundred grand point and oh of on the last ago march may friday days year
dollars cents net th HOOL ½ ² İ
十 万 零 三 块 毛 月 日 年 分 之 点 前 тыс руб назад неделю"""


def test_tags_and_links_are_read_but_references_are_not():
    facts = read_facts("taxi 20 #trip-2026, #Work ^inv-12. Store #221, job #A12", TODAY, BOOKS)
    assert (facts.tags, facts.links) == (("trip-2026", "Work"), ("inv-12",))
    assert [figure.value for figure in facts.figures] == [20]


def test_what_is_not_consumed_makes_a_narration():
    text = "paid $900 on 3 March rent for April, invoice #12 #home"
    spans = read_facts(text, TODAY, BOOKS).spans
    assert [text[start:end] for start, end in spans] == ["$900", "on 3 March", "#home"]


def holds_together(text, today=TODAY):
    facts = read_facts(text, today, BOOKS)
    parse_number(text, None)
    places = sorted((found.start, found.end) for found in facts.figures + facts.dates)
    for spans in (places, facts.spans):
        assert all(0 <= start < end <= len(text) for start, end in spans)
        assert all(one[1] <= other[0] for one, other in pairwise(spans))
    assert all(figure.value.is_finite() and figure.value >= 0 for figure in facts.figures)


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_any_text_is_read(text):
    holds_together(text)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    st.lists(st.tuples(st.sampled_from(PIECES.split()), st.sampled_from(["", " "])), max_size=12), st.dates()
)
def test_any_jumble_of_numbers_and_dates_is_read(pieces, today):
    holds_together("".join(piece + gap for piece, gap in pieces), today)


@pytest.mark.parametrize("piece", ["9", "1,", "1-", "a1-", "111 ", "#a", "hundred ", "万", "十", "1/"])
def test_a_long_run_is_read(piece):
    holds_together(piece * 5000)
