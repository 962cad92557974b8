"""Where an entry goes, how it looks there, and taking it back."""

import codecs
import stat

import pytest

from beanproof.ledger.ledger import Ledger, LedgerError, Refused


def marker(pattern, date="2026-01-01"):
    return f'{date} custom "fava-option" "insert-entry" "{pattern}"\n'


def edit(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


@pytest.mark.parametrize(
    ("postings", "expected"),
    [
        (
            "    Expenses:Rent         900.00 USD\n    Liabilities:Visa     -900.00 USD\n",
            "    Expenses:Food          12.50 USD\n    Assets:Cash           -12.50 USD\n",
        ),
        (
            "  Expenses:Rent  900.00 USD\n  Liabilities:Visa  -900.00 USD\n",
            "  Expenses:Food  12.50 USD\n  Assets:Cash  -12.50 USD\n",
        ),
        (
            "  Expenses:Rent       900 USD\n  Liabilities:Visa   -900.00 USD\n",
            "  Expenses:Food        12.50 USD\n  Assets:Cash         -12.50 USD\n",
        ),
        (
            "\tExpenses:Rent\t900 USD\n\tAssets:Cash\n",
            "\tExpenses:Food\t12.50 USD\n\tAssets:Cash\t-12.50 USD\n",
        ),
    ],
    ids=["currency column", "fixed gap", "decimal point", "tabs"],
)
def test_the_layout_follows_the_file(ledger_of, lunch, postings, expected):
    ledger = ledger_of(f'2026-02-01 * "Rent"\n{postings}' + "2026-02-02 price EUR 1.10 USD\n" * 600)
    assert ledger.write(lunch()).text == f'2026-03-17 * "Lunch"\n{expected}'


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("ending", ["; no line end", "", "\n", marker("Exp") + "; below\n"])
@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_no_other_byte_changes_and_undo_restores_them_all(ledger_of, lunch, newline, ending, mark):
    path = ledger_of("; trailing spaces  \n" + ending).path
    old = mark + path.read_bytes().replace(b"\n", newline.encode())
    path.write_bytes(old)
    ledger = Ledger.open(path)
    receipt = ledger.write(lunch(amount="3 V"))
    new = path.read_bytes()
    assert new.replace((receipt.lead + receipt.text + receipt.trail).encode(), b"") == old
    assert new.count(newline.encode()) == new.count(b"\n")
    assert new.split(b"\n")[receipt.line - 1].startswith(b"2026-03-17")
    assert ledger.books == Ledger.open(path).books
    ledger.remove(receipt)
    assert path.read_bytes() == old
    assert not ledger.books.entries


def test_links_and_permissions_are_kept(ledger_of, lunch, tmp_path):
    real = ledger_of().path
    real.chmod(0o640)
    link = tmp_path / "elsewhere" / "link.bean"
    link.parent.mkdir()
    link.symlink_to(real)
    ledger = Ledger.open(link)
    ledger.write(lunch())
    assert link.is_symlink()
    assert b"Lunch" in real.read_bytes()
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert ledger.state_folder == Ledger.open(real).state_folder


@pytest.mark.parametrize(
    ("a", "b", "file"),
    [
        ("", "", "main.bean"),
        (marker("Expenses:Food"), marker("Assets"), "b.bean"),
        (marker("Assets"), marker("Assets", "2026-02-01"), "b.bean"),
        (marker("Assets"), marker("Assets", "2026-03-17"), "a.bean"),
        (marker("Expenses:Food"), marker(".*"), "b.bean"),
        (marker("Cash"), "", "main.bean"),
        (marker("("), "", "main.bean"),
        (marker("Income"), '2026-01-01 custom "fava-option" "default-file"', "b.bean"),
        ('2026-01-01 custom "fava-option" "default-file" "b.bean"', "", "b.bean"),
        ('2026-01-01 custom "fava-option" "default-file" "not-included.bean"', "", "main.bean"),
    ],
)
def test_favas_options_choose_the_file(ledger_of, lunch, tmp_path, a, b, file):
    ledger = ledger_of('include "a.bean"\ninclude "b.bean"\n', a=a, b=b)
    assert ledger.write(lunch()).file == file
    assert [path.name for path in tmp_path.glob("*.bean") if b"Lunch" in path.read_bytes()] == [file]


def test_entries_line_up_above_their_marker_and_take_a_pushed_tag(ledger_of, lunch):
    ledger = ledger_of("pushtag #trip\n" + marker("Expenses") + "poptag #trip\n")
    receipts = ledger.write_all([lunch(what="One"), lunch(what="Two")])
    assert ledger.path.read_text("utf-8").endswith(
        f"pushtag #trip\n{receipts[0].text}\n{receipts[1].text}\n{marker('Expenses')}poptag #trip\n"
    )
    assert [entry.tags for entry in ledger.books.entries] == [("trip",), ("trip",)]


def test_a_batch_sees_its_earlier_texts_and_is_all_or_nothing(ledger_of, lunch):
    ledger = ledger_of(marker("Expenses:Food"))
    old = ledger.path.read_bytes()
    texts = [
        "2026-03-01 open Expenses:Pets\n" + lunch(spent="Expenses:Pets"),
        lunch(spent="Expenses:Pets"),
        lunch(),
    ]
    with pytest.raises(Refused) as refusal:
        ledger.write_all([*texts, lunch(spent="Expenses:Pest")])
    assert (refusal.value.index, refusal.value.findings[0].code) == (3, "unknown-account")
    assert ledger.path.read_bytes() == old
    assert not ledger.books.entries
    receipts = ledger.write_all(texts)
    lines = ledger.path.read_text("utf-8").splitlines(keepends=True)
    assert all("".join(lines[receipt.line - 1 :]).startswith(receipt.text) for receipt in receipts)


def test_an_edit_since_the_check_is_kept_and_heeded(ledger_of, lunch):
    ledger = ledger_of("; remark\n")
    assert ledger.attempt(lunch()).passes
    edit(ledger.path, "; remark", "2026-03-01 close Assets:Cash")
    with pytest.raises(Refused, match="was closed"):
        ledger.write(lunch())
    ledger.write(lunch(paid="Liabilities:Visa"))
    assert b"close Assets:Cash" in ledger.path.read_bytes()


def test_an_edit_at_the_last_moment_is_not_overwritten(ledger_of, lunch):
    ledger = ledger_of("; remark\n")
    announced = []

    def save(receipt):
        announced.append(receipt)
        edit(ledger.path, "remark", "saved")

    with pytest.raises(LedgerError, match="Another program changed"):
        ledger.write(lunch(), before=save)
    assert ledger.path.read_bytes().endswith(b"; saved\n")
    assert not ledger.holds(announced[0])


def test_an_older_twin_is_not_taken_for_the_entry(ledger_of, lunch):
    ledger = ledger_of()
    ledger.write(lunch())
    held = []
    second = ledger.write(lunch(), before=lambda receipt: held.append(ledger.holds(receipt)))
    assert (held, ledger.holds(second)) == ([False], True)
    ledger.path.write_bytes(b"Supper".join(ledger.path.read_bytes().rsplit(b"Lunch", 1)))
    assert not ledger.holds(second)
    with pytest.raises(LedgerError, match="edited"):
        ledger.remove(second)


@pytest.mark.parametrize("ending", ["; last", "; last\n"])
def test_undo_among_lines_that_came_later(ledger_of, lunch, ending):
    ledger = ledger_of(ending)
    receipt = ledger.write(lunch())
    ledger.path.write_bytes(
        b"; above\n" + ledger.path.read_bytes() + b'2026-04-01 * "Bad"\n  Assets:Cash 1 USD\n'
    )
    ledger.remove(receipt)
    assert ledger.path.read_bytes().startswith(b"; above\n")
    assert ledger.path.read_bytes().endswith(b'; last\n2026-04-01 * "Bad"\n  Assets:Cash 1 USD\n')


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("12.50", "13.50", "was edited"),
        ("-12.50 USD\n", '-12.50 USD\n    seen: "yes"\n', "was edited"),
        (
            "-12.50 USD\n",
            "-12.50 USD\n2026-04-01 balance Assets:Cash -12.50 USD\n",
            "main.bean:13 would get an error",
        ),
    ],
)
def test_undo_refuses(ledger_of, lunch, old, new, cause):
    ledger = ledger_of()
    receipt = ledger.write(lunch())
    edit(ledger.path, old, new)
    edited = ledger.path.read_bytes()
    with pytest.raises(LedgerError, match=cause):
        ledger.remove(receipt)
    assert ledger.path.read_bytes() == edited


def test_a_ledger_in_memory_cannot_be_written(lunch):
    with pytest.raises(LedgerError, match="no file"):
        Ledger.from_text("").write(lunch())
