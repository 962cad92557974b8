import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beanproof.text.phrases import split
from beanproof.text.scanner import runs, scan
from beanproof.text.terms import terms
from beanproof.text.tokens import cut
from beanproof.text.words import tokens

NOTE = "Joe's A4 pads: $1,200.50 买纸，ok"


def test_each_view_of_one_note():
    assert " ".join(token.text for token in scan(NOTE)) == "Joe's A 4 pads : $ 1,200.50 买 纸 ， ok"
    assert " ".join(run.text for run in runs(NOTE)) == "Joe ' s A4 pads : $ 1 , 200 . 50 买纸 ， ok"
    assert " ".join(cut(NOTE)) == "joe ' s a 4 pads : $ 1,200.50 买 纸 ， ok"
    assert " ".join(token.stem for token in tokens(NOTE, ".")) == "joe a 4 pad 1 200 . 50 买 纸 ok"
    assert " ".join(terms(NOTE)) == "joe a pad 买纸 ok"
    assert " ".join(word.text for word in split(NOTE)) == "Joe's A4 pads: $1,200.50 买纸， ok"


@pytest.mark.parametrize("word", ["cafe\u0301s", "किराया", "ค่าอาหาร", "편의점"])
def test_accents_and_vowel_signs_stay_in_their_word(word):
    assert [(token.text, token.kind) for token in scan(word)] == [(word, "word")]


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.text() | st.text("a1.,'’ 买฿½_"))
def test_tokens_hold_all_but_the_white_space_at_their_spans(text):
    for found in list(scan(text)), runs(text):
        assert all(token.text == text[token.start : token.end] != "" for token in found)
        assert "".join(token.text for token in found) == "".join(text.split())
