"""The extension's endpoints, in a real Fava application."""

import html
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

import pytest
from fava.application import create_app

from beanproof import Bookkeeper
from beanproof.integrations.fava import cards

EXTENSION = '\n2026-01-01 custom "fava-extension" "beanproof.integrations.fava"\n'
PAGE = "/beancount/extension/Beanproof/"
NOTE = "31.80 at Aldi on the Visa"
ENTRY = '2026-03-18 * "Aldi" "Groceries"\n  Expenses:Groceries  31.80 USD\n  Liabilities:Visa  -31.80 USD\n'


@dataclass
class Visitor:
    """Sends what the page's script sends."""

    app: object

    def get(self, path):
        return self.app.test_client().get(path if path.startswith("/") else PAGE + path)

    def post(self, endpoint, **options):
        return self.app.test_client().post(PAGE + endpoint, **options)

    def propose(self, text=NOTE):
        return self.post("propose", json={"note": text, "today": "2026-03-18"})

    def fields(self, card, action):
        shown = card.json["html"]
        entry = html.unescape(re.search(r"<textarea[^>]*>\n(.*?)</textarea>", shown, re.DOTALL)[1])
        return {"ticket": re.search('data-ticket="(.*?)"', shown)[1], "action": action, "entry": entry}

    def answer(self, card, action, **fields):
        return self.post("answer", json=self.fields(card, action) | fields)


@pytest.fixture
def visit(household):
    household.write_text(household.read_text("utf-8") + EXTENSION, "utf-8")
    with ExitStack() as watchers:

        def start(**options):
            app = create_app([household], load=True, **options)
            if not options.get("poll_watcher"):
                watchers.enter_context(app.config["LEDGERS"].ledgers[0].watcher)
            return Visitor(app)

        yield start


@pytest.fixture
def fava(visit):
    return visit(poll_watcher=True)


@pytest.fixture
def queued(keep, note):
    return lambda text="31.80 groceries": keep(confidence=0.5).add(note(text))


def booked(path, amount="31.80"):
    return path.read_text("utf-8").count(f"-{amount} USD")


def test_a_saved_entry_goes_to_its_file_and_fava_has_it_at_once(visit, household):
    (included := household.with_name("march.beancount")).write_text("", "utf-8")
    options = 'include "march.beancount"\n2026-01-01 custom "fava-option" "default-file" "march.beancount"\n'
    household.write_text(household.read_text("utf-8") + options, "utf-8")
    fava = visit()
    card = fava.propose()
    assert "you owe 31.80 more on Visa" in card.json["html"]
    assert booked(included) == 0
    assert "march.beancount:" in fava.answer(card, "approve").json["html"]
    assert (booked(household), booked(included)) == (0, 1)
    assert "31.80" in fava.get("/beancount/api/journal").text


def test_an_edit_is_checked_and_shown_before_it_can_be_written(fava, household):
    edited = fava.answer(fava.propose(), "approve", entry=ENTRY.replace('"Groceries"', '"Party food"'))
    assert not edited.json["settled"] and booked(household) == 0
    assert "Party food" not in fava.answer(edited, "back").json["html"]
    assert fava.answer(edited, "approve").json["settled"]
    assert "Party food" in household.read_text("utf-8")


def test_a_verdict_in_the_request_counts_for_nothing(fava, household):
    refused = fava.answer(fava.propose(), "check", entry=ENTRY.replace("-31.80", "-13.80"))
    assert 'data-action="approve"' not in refused.json["html"]
    assert not fava.answer(refused, "approve", decision="accept", findings=[]).json["settled"]
    assert fava.answer(refused, "approve", ticket="made-up", entry=ENTRY).status_code == 409
    assert "Aldi" not in household.read_text("utf-8").split(EXTENSION)[1]


def test_a_doubt_that_arose_since_the_card_was_shown_stops_the_write(fava, household):
    card = fava.propose()
    household.write_text(household.read_text("utf-8") + ENTRY, "utf-8")
    again = fava.answer(card, "approve")
    assert "booked already" in again.json["html"] and booked(household) == 1
    assert fava.answer(again, "approve").json["settled"] and booked(household) == 2


def test_an_account_is_opened_only_on_request(fava, household):
    card = fava.answer(fava.propose(), "check", entry=ENTRY.replace("Expenses:Groceries", "Expenses:Food"))
    assert "Open Expenses:Food" in card.json["html"]
    fava.answer(fava.answer(card, "open"), "approve")
    assert "open Expenses:Food" in household.read_text("utf-8")


def test_an_alternative_can_be_picked_and_left_for_later(fava, keep, note):
    keeper = keep(confidence=0.5, accounts=("Expenses:Groceries", "Expenses:Rent"))
    keeper.add(note("31.80 for things"))
    card = fava.get("queue")
    assert [fava.answer(card, "pick", index=index).status_code for index in (-1, 1, "0")] == [409, 409, 400]
    fava.answer(fava.answer(card, "pick", index=0), "defer")
    assert ["Expenses:Rent" in verdict.entry for verdict in keeper.queue()] == [True]


def test_a_rejected_note_leaves_the_queue_and_no_other_page_can_approve_it(visit, queued, household):
    queued()
    one, other = visit(poll_watcher=True), visit(poll_watcher=True)
    card = other.get("queue")
    one.answer(one.get("queue"), "decline")
    assert Bookkeeper.open(household).queue() == []
    assert other.answer(card, "approve").status_code == 409 and booked(household) == 0


def test_a_long_queue_is_shown_from_its_oldest_note(fava, queued):
    queued("11.00 groceries"), queued("12.00 groceries")
    shown = fava.get("queue?most=1").json["html"]
    assert "11.00" in shown and "12.00" not in shown and 'data-most="2"' in shown


def test_the_oldest_tickets_lapse(fava, monkeypatch):
    monkeypatch.setattr(cards, "MOST_TICKETS", 1)
    old, new = fava.propose(), fava.propose()
    assert [fava.answer(card, "check").status_code for card in (old, new)] == [409, 200]


def test_threads_write_each_entry_once(fava, household):
    amounts = ["31.80", "42.15", "53.70"]
    with ThreadPoolExecutor(6) as pool:
        cards = list(pool.map(lambda amount: fava.propose(f"{amount} at Aldi on the Visa"), amounts))
        replies = list(pool.map(lambda card: fava.answer(card, "approve").status_code, cards * 2))
    assert sorted(replies) == [200] * 3 + [409] * 3
    assert [booked(household, amount) for amount in amounts] == [1, 1, 1]


def test_read_only_mode_shows_the_queue_and_changes_nothing(visit, queued, household, journal):
    queued()
    fava, before = visit(read_only=True, poll_watcher=True), journal()
    assert "read-only mode" in fava.get("").text and "<form" not in fava.get("").text
    card = fava.get("queue")
    assert "31.80 groceries" in card.json["html"] and "<button" not in card.json["html"]
    assert [fava.propose().status_code, fava.answer(card, "approve").status_code] == [401, 401]
    assert fava.get("answer").status_code == 404
    assert booked(household) == 0 and journal() == before


def test_incognito_mode_shows_no_amount(visit, queued):
    queued()
    fava = visit(incognito=True, poll_watcher=True)
    assert "incognito mode" in fava.get("").text
    assert {fava.get("queue").status_code, fava.get("audit").status_code, fava.propose().status_code} == {403}


def test_a_post_from_another_origin_is_refused(fava, household):
    fields = fava.fields(fava.propose(), "approve")
    for headers in (
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://localhost:8000"},
        {"Origin": "null"},
        {"Origin": "http://["},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert fava.post("answer", json=fields, headers=headers).status_code == 403, headers
    assert fava.post("answer", data=fields).status_code == 415
    assert fava.post("answer", json=fields, content_type="text/plain").status_code == 415
    assert booked(household) == 0
    proxied = {"Origin": "https://books.example", "Sec-Fetch-Site": "same-origin"}
    assert fava.post("answer", json=fields, headers=proxied).json["settled"]


def test_bad_requests_get_a_reason(fava):
    for body in ("{", "[]", '{"note": 5}', '{"note": "5", "today": "soon"}'):
        reply = fava.post("propose", data=body, content_type="application/json")
        assert reply.status_code == 400 and reply.json["error"]
    assert fava.propose("9" * 300_000).status_code == 413
    assert fava.answer(fava.propose(), "erase").status_code == 400
    assert "empty entry" in fava.answer(fava.propose(), "check", entry=" ").json["html"]


def test_characters_that_hide_or_reorder_text_are_spelled_out(fava):
    body = r'{"note": "31.80 \u202e \ud800", "today": "2026-03-18"}'
    shown = fava.post("propose", data=body, content_type="application/json").json["html"]
    assert r"31.80 \u202e \ud800" in shown and "not UTF-8" in shown


def test_a_failed_environment_is_named(fava, household):
    card = fava.propose()
    (household.parent / ".beanproof").write_text("a file in the folder's place", "utf-8")
    reply = fava.answer(card, "approve")
    assert reply.status_code == 500 and ".beanproof" in reply.json["error"]
    (household.parent / ".beanproof").unlink()
    assert fava.answer(card, "approve").json["settled"]
