import pytest

from beanproof.ledger.ledger import Change, Ledger, Refused
from beanproof.ledger.writing import editing

BOOKED = """
; March
2026-03-01 * "Bakery"  ; by hand
    Expenses:Food      4.00 USD
    Assets:Cash

2026-03-02 * "Bakery"
    Expenses:Food      5.00 USD
    ; a remark
    Assets:Cash

2026-03-02 * "Bakery"
    Expenses:Food      5.00 USD
    ; a remark
    Assets:Cash
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("ending", [slice(None), slice(-1)])
def test_one_write_changes_removes_and_adds_with_one_load(ledger_of, lunch, monkeypatch, newline, ending):
    path = ledger_of(BOOKED[ending]).path
    path.write_bytes(old := path.read_bytes().replace(b"\n", newline.encode()))
    ledger, loads, load = Ledger.open(path), [], editing.compile_sources
    monkeypatch.setattr(editing, "compile_sources", lambda sources: loads.append(1) or load(sources))
    first, second, third = ledger.excerpts(ledger.books.entries)
    marked = third.text.rstrip() + '\n  row: "7"\n'
    items = [
        lunch(),
        Change(third, marked),
        Change(first, first.text.replace("4.00", "14.00")),
        Change(second),
    ]
    receipts = ledger.write_all(items)
    assert len(loads) == 1
    text = path.read_bytes().decode().replace(newline, "\n")
    assert text.partition("; March\n")[2].startswith(
        '2026-03-01 * "Bakery"  ; by hand\n    Expenses:Food     14.00 USD\n    Assets:Cash\n\n'
        '2026-03-02 * "Bakery"\n    Expenses:Food      5.00 USD\n    ; a remark\n    Assets:Cash\n'
        '        row: "7"\n\n2026-03-17'
    )
    assert [entry.line for entry in ledger.books.entries] == [receipts[at].line for at in (2, 1, 0)]
    assert all(map(ledger.holds, receipts))
    ledger.remove(*reversed(receipts))
    assert path.read_bytes() == old
    assert not any(map(ledger.holds, receipts))


def test_equal_entries_take_one_change_each(ledger_of):
    ledger = ledger_of(BOOKED)
    _, twin, _ = ledger.excerpts(ledger.books.entries)
    ledger.write_all(Change(twin, twin.text.replace("Bakery", name)) for name in ("One", "Two"))
    assert [entry.narration for entry in ledger.books.entries] == ["Bakery", "One", "Two"]
    with pytest.raises(Refused, match="edited or removed"):
        ledger.write(Change(twin))


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("Food", "Fod", "unknown-account"),
        ("4.00", "9.00", "breaks-assertion"),
        ("    Assets:Cash\n", '    Assets:Cash\nplugin "os"\n', "forbidden-directive"),
        ("Assets:Cash", "Assets:Cash -3.00 USD", "unbalanced"),
    ],
)
def test_a_change_is_checked_in_its_place(ledger_of, lunch, old, new, code):
    ledger = ledger_of(BOOKED + "2026-03-05 balance Assets:Cash -14.00 USD\n")
    before, (first, second, _) = ledger.path.read_bytes(), ledger.excerpts(ledger.books.entries)
    text = first.text.replace(old, new)
    assert code in [finding.code for finding in ledger.attempt(text, first).findings]
    assert not ledger.attempt(first.text.replace("Food", "Rent"), first).findings
    with pytest.raises(Refused) as refusal:
        ledger.write_all(
            [lunch(), Change(second, second.text.replace("Bakery", "Cafe")), Change(first, text)]
        )
    assert (refusal.value.index, ledger.path.read_bytes()) == (2, before)


def test_a_change_that_a_pad_would_absorb_is_doubted(ledger_of):
    ledger = ledger_of(
        f"2026-02-01 pad Assets:Cash Equity:Opening\n{BOOKED}2026-03-05 balance Assets:Cash 9 USD\n"
    )
    first, *_ = ledger.excerpts(ledger.books.entries)
    findings = ledger.attempt(first.text.replace("4.00", "400.00"), first).findings
    assert [finding.code for finding in findings] == ["changes-other-entry"]


def test_a_removed_entry_comes_back_after_its_place_is_gone(ledger_of):
    ledger = ledger_of(BOOKED)
    receipt = ledger.write(Change(ledger.excerpts(ledger.books.entries)[0]))
    ledger.path.write_bytes(ledger.path.read_bytes().replace(b"; March\n", b"").rstrip())
    ledger.remove(receipt)
    assert (len(ledger.books.entries), ledger.problems) == (3, ())
