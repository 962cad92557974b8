from decimal import Decimal

import pytest

from beanproof.text.arithmetic import read_sums


@pytest.mark.parametrize(
    ("text", "value"),
    [("tea 3.80*4", "15.20"), ("45.95-1.60 cash", "44.35"), ("(40 + 20) / 3", "20"), ("2+3×4", "14")],
)
def test_a_sum_is_worked_out_in_decimal(text, value):
    assert [found.value for found in read_sums(text)] == [Decimal(value)]


@pytest.mark.parametrize("text", ["1/0", "5-9", "(4+2", "2026-03-04", "12 *21", "2**9999", "10:30-11:00"])
def test_other_signs_between_digits_are_no_sum(text):
    assert list(read_sums(text)) == []
