from beanproof import Draft, Verdict
from beanproof.agent.journal.file import Journal
from beanproof.agent.journal.writes import Writes
from beanproof.ledger.ledger import Ledger


def replacing(household, note, old, new):
    ledger = Ledger.open(household)
    (excerpt,) = (one for one in ledger.excerpts(ledger.books.entries) if old in one.text)
    text = excerpt.text.replace(old, new)
    return Verdict(note(""), Draft(text, 0.5, "test", replaces=excerpt), text)


def test_approving_a_queued_replacement_changes_the_entry_and_adds_none(household, keep, note):
    before = household.read_bytes()
    keep().defer(replacing(household, note, "28.40", "33.40"))
    keeper = keep()
    verdict = keeper.reconsider(*keeper.queue())
    assert [finding.code for finding in verdict.findings] == ["unsure"]
    assert keeper.approve(verdict).written
    assert household.read_bytes() == before.replace(b"28.40", b"33.40")
    assert keeper.undo(keeper.last_write()) == ()
    assert household.read_bytes() == before


def test_a_replacement_is_refused_once_its_entry_has_changed(household, keep, note):
    verdict = replacing(household, note, "28.40", "33.40")
    household.write_bytes(edited := household.read_bytes().replace(b"28.40", b"28.45"))
    assert keep().approve(verdict).findings[0].code == "edited-since"
    assert household.read_bytes() == edited


def test_a_statement_adds_and_changes_in_one_step(household, keep, note):
    before, ledger = household.read_bytes(), Ledger.open(household)
    sure = [
        keep().propose(note("5.00 milk")),
        replacing(household, note, "-28.40 USD", '-28.40 USD\n    id: "7"'),
    ]
    writes = Writes(ledger, Journal(ledger))
    with writes.turn():
        assert all(verdict.written for verdict in writes.write_statement("visa.csv", sure, []))
    assert b'    id: "7"\n\n2026-03-18 * "5.00 milk"' in household.read_bytes()
    assert keep().undo(keep().last_write()) == ()
    assert household.read_bytes() == before
