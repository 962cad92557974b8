from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beanproof.text.numerals import Number, parse_number


@pytest.mark.parametrize(
    ("cell", "decimal_comma", "expected"),
    [
        ("-1.080", True, "-1080"),
        ("1.080", False, "1.080"),
        ("1,00", None, "1.00"),
        ("1\u00a0234,56 €", None, "1234.56"),
        ("0,125", None, "0.125"),
        ("(12.00)", None, "-12.00"),
        ("12.00-", None, "-12.00"),
        ("12.00 DR", None, "-12.00"),
        ("−$1,200.50", None, "-1200.50"),
        ("Rs.99", None, "99"),
        ("20.-", None, "20"),
    ],
)
def test_a_cell_is_read_with_its_sign(cell, decimal_comma, expected):
    assert parse_number(cell, decimal_comma) == Number(Decimal(expected))


def test_an_unsettled_cell_gives_both_readings():
    assert parse_number("-1.080", None) == Number(Decimal(-1080), Decimal("-1.080"))


@pytest.mark.parametrize(
    "cell", ["", "n/a", "2026-03-11", "11.03.2026", "1,2,3", "Shop 12", "1e9", "NaN", "1/0"]
)
def test_other_cells_are_no_numbers(cell):
    assert parse_number(cell, None) is None


@settings(derandomize=True, deadline=None)
@given(st.integers(-(10**12), 10**12), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_notation_with_cents_reads_back(cents, separators):
    value = Decimal(cents).scaleb(-2)
    assert parse_number(f"{value:,.2f}".translate(str.maketrans(",.", separators)), None) == Number(value)
