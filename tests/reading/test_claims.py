"""Claims about ratios."""

from decimal import Decimal

import pytest

from beanproof.reading.claims import read_claims, read_effect


@pytest.mark.parametrize(
    ("text", "claims", "rest"),
    [
        ("Repaid 90, thereby lifting the quick ratio.", [("quick", "up")], "Repaid 90."),
        ("Bought stock (no effect on the cash ratio).", [("cash", "unchanged")], "Bought stock."),
        ("Receivables fall and the acid test is unchanged", [("quick", "unchanged")], "Receivables fall"),
        ("Paid rent.\n**Effect:** Negative", [(None, "down")], "Paid rent."),
        ("Sold a van. Effect: raises the current ratio", [("current", "up")], "Sold a van."),
        ("Lent 5, hurting the current and cash ratios", [("current", "down"), ("cash", "down")], "Lent 5"),
        ("Paid 40 for a gear ratio kit", [], "Paid 40 for a gear ratio kit"),
        ("It does not improve the cash ratio", [], "It does not improve the cash ratio"),
    ],
)
def test_claims_are_taken_out_of_the_text(text, claims, rest):
    found = read_claims(text)
    assert [(claim.ratio, claim.direction) for claim in found.claims] == claims
    assert found.rest == rest


def test_figures_give_the_direction_and_belong_to_the_span():
    text = "Paid 300; the current ratio goes from 1.4 to 1.25."
    (claim,) = read_claims(text).claims
    assert (claim.direction, claim.before, claim.after) == ("down", Decimal("1.4"), Decimal("1.25"))
    assert text[claim.start : claim.end] == "the current ratio goes from 1.4 to 1.25"


@pytest.mark.parametrize(
    ("text", "direction"),
    [("Positive (less is owed)", "up"), ("it falls", "down"), ("No change", "unchanged"), ("perhaps", None)],
)
def test_an_effect_on_its_own(text, direction):
    assert read_effect(text) == direction
