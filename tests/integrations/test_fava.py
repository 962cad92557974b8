"""The extension's endpoints, in a real Fava application."""

import html
import json
import re
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from threading import Event

import pytest
from fava.application import create_app

from beanproof import Bookkeeper
from beanproof.integrations.fava import extension, keepers
from beanproof.statements.statement import MOST_BYTES
from tests.bench.scripted_server import serving

EXTENSION = '\n2026-01-01 custom "fava-extension" "beanproof.integrations.fava"\n'
PAGE, TODAY = "/beancount/extension/Beanproof/", "2026-03-18"
NOTE = "31.80 at Aldi on the Visa"
ENTRY = '2026-03-18 * "Aldi" "Groceries"\n  Expenses:Groceries  31.80 USD\n  Liabilities:Visa  -31.80 USD\n'
ROWS = b"Date,Description,Amount\n2026-03-12,QX VORTLE 88,-7.00\n2026-03-16,QX VORTLE 88,-9.00\n"
LISTS = "queue", "status", "log", "audit", "accounts", "author"


def found(pattern, reply):
    return html.unescape(re.search(pattern, reply.json["html"], re.DOTALL)[1])


def button(reply, endpoint):
    """The fields of the first control that posts to an endpoint."""
    return json.loads(found(f'data-post="{endpoint}" data-fields="(.*?)"', reply))


def is_settled(reply):
    return "bp-done" in reply.json["html"]


def booked(path, amount="31.80"):
    return path.read_text("utf-8").count(f"-{amount} USD")


@dataclass
class Visitor:
    """Sends what the page's script sends."""

    app: object

    def get(self, path, **query):
        path = path if path.startswith("/") else PAGE + path
        return self.app.test_client().get(path, query_string={"today": TODAY, **query})

    def post(self, endpoint, **options):
        return self.app.test_client().post(PAGE + endpoint, **options)

    def press(self, reply, endpoint, **more):
        fields = button(reply, endpoint) | more
        if "origin" in fields:
            fields["origin"]["today"] = TODAY
        return self.post(endpoint, json=fields)

    def propose(self, text=NOTE, **more):
        return self.post("card", json={"origin": {"kind": "note", "words": text, "today": TODAY}, **more})

    def upload(self, content=ROWS, **more):
        fields = {"name": "march.csv", "account": "Liabilities:Visa", "today": TODAY, **more}
        return self.post("read", json=fields | {"content": b64encode(content).decode()})

    def fields(self, card, action):
        return {
            "ticket": found('data-ticket="(.*?)"', card),
            "origin": json.loads(found('data-origin="(.*?)"', card)),
            "entry": found(r"<textarea[^>]*>\n(.*?)</textarea>", card),
            "changed": "data-changed" in card.json["html"],
            "action": action,
        }

    def answer(self, card, action, **fields):
        return self.post("answer", json=self.fields(card, action) | fields)


@pytest.fixture
def visit(household):
    household.write_text(household.read_text("utf-8") + EXTENSION, "utf-8")
    with ExitStack() as watchers:

        def start(poll_watcher=True, **options):
            app = create_app([household], load=True, poll_watcher=poll_watcher, **options)
            if not poll_watcher:
                watchers.enter_context(app.config["LEDGERS"].ledgers[0].watcher)
            return Visitor(app)

        yield start


@pytest.fixture
def fava(visit):
    return visit()


@pytest.fixture
def queued(keep, note):
    return lambda text="31.80 groceries": keep(confidence=0.5).add(note(text))


def test_a_saved_entry_goes_to_its_file_and_fava_has_it_at_once(visit, household):
    (included := household.with_name("march.beancount")).write_text("", "utf-8")
    options = 'include "march.beancount"\n2026-01-01 custom "fava-option" "default-file" "march.beancount"\n'
    household.write_text(household.read_text("utf-8") + options, "utf-8")
    fava = visit(poll_watcher=False)
    card = fava.propose()
    assert "you owe 31.80 more on Visa" in card.json["html"]
    assert booked(included) == 0
    assert "march.beancount:" in fava.answer(card, "approve").json["html"]
    assert (booked(household), booked(included)) == (0, 1)
    assert "31.80" in fava.get("/beancount/api/journal").text


def test_an_edit_is_checked_and_shown_before_it_can_be_written(fava, household):
    edited = fava.answer(fava.propose(), "approve", entry=ENTRY.replace('"Groceries"', '"Party food"'))
    assert not is_settled(edited) and booked(household) == 0
    assert "Party food" not in fava.answer(edited, "back").json["html"]
    assert is_settled(fava.answer(edited, "approve"))
    assert "Party food" in household.read_text("utf-8")


def test_a_verdict_or_a_made_up_ticket_in_the_request_writes_nothing(fava, household):
    refused = fava.answer(fava.propose(), "check", entry=ENTRY.replace("-31.80", "-13.80"))
    assert 'data-action="approve"' not in refused.json["html"]
    assert not is_settled(fava.answer(refused, "approve", decision="accept", findings=[]))
    assert not is_settled(fava.answer(refused, "approve", ticket="made-up", entry=ENTRY))
    assert "Aldi" not in household.read_text("utf-8").split(EXTENSION)[1]


def test_a_doubt_that_arose_since_the_card_was_shown_stops_the_write(fava, household):
    card = fava.propose()
    household.write_text(household.read_text("utf-8") + ENTRY, "utf-8")
    again = fava.answer(card, "approve")
    assert "booked already" in again.json["html"] and booked(household) == 1
    assert is_settled(fava.answer(again, "approve")) and booked(household) == 2


def test_an_account_is_opened_only_on_request(fava, household):
    card = fava.answer(fava.propose(), "rebook", account="Expenses:Food")
    assert "Open Expenses:Food" in card.json["html"]
    fava.answer(fava.answer(card, "open"), "approve")
    assert "open Expenses:Food" in household.read_text("utf-8")


def test_an_alternative_can_be_picked(fava, keep, note, household):
    keep(confidence=0.5, accounts=("Expenses:Groceries", "Expenses:Rent")).add(note("31.80 for things"))
    card = fava.get("queue")
    assert "data-changed" not in fava.answer(card, "pick", index=-1).json["html"]
    fava.answer(fava.answer(card, "pick", index=0), "approve")
    assert re.search(r"Expenses:Rent +31.80", household.read_text("utf-8"))


@pytest.mark.parametrize(("action", "said"), [("approve", "Written"), ("decline", "Rej"), ("defer", "queue")])
def test_a_retry_finds_the_first_result_even_after_a_restart(visit, fava, household, journal, action, said):
    first = fava.answer(card := fava.propose(), action)
    state = household.read_bytes(), journal()
    assert said in first.json["html"]
    assert fava.answer(card, action).json == first.json == visit().answer(card, action).json
    assert (household.read_bytes(), journal()) == state


def test_a_rejected_note_can_be_approved_by_no_other_page_until_it_is_taken_back(visit, queued, household):
    queued()
    one, other = visit(), visit()
    card = other.get("queue")
    rejected = one.answer(one.get("queue"), "decline")
    assert "Rejected" in other.answer(card, "approve").json["html"] and booked(household) == 0
    one.press(rejected, "undo")
    assert is_settled(other.answer(other.get("queue"), "approve")) and booked(household) == 1


def test_a_long_queue_is_shown_in_steps(fava, queued):
    queued("11.00 groceries"), queued("12.00 groceries")
    shown = fava.get("queue", most=1).json["html"]
    assert "11.00" in shown and "12.00" not in shown and "data-most" in shown


def test_a_lapsed_ticket_gets_a_new_card_with_the_same_edit(visit, household, monkeypatch):
    monkeypatch.setattr(extension, "MOST_CARDS", 1)
    fava = visit()
    old, _ = fava.answer(fava.propose(), "rebook", account="Expenses:Rent"), fava.propose()
    again = fava.answer(old, "approve")
    assert "too old" in again.json["html"] and booked(household) == 0
    assert "Expenses:Rent" in fava.fields(again, "")["entry"]


def test_threads_write_each_entry_once(fava, household):
    amounts = ["31.80", "42.15", "53.70"]
    with ThreadPoolExecutor(6) as pool:
        cards = list(pool.map(lambda amount: fava.propose(f"{amount} at Aldi on the Visa"), amounts))
        assert all(pool.map(lambda card: is_settled(fava.answer(card, "approve")), cards * 2))
    assert [booked(household, amount) for amount in amounts] == [1, 1, 1]


def test_an_import_is_made_once_and_can_be_undone(visit, fava, household):
    plan, before = fava.upload(), household.read_bytes()
    assert "To be queued: 2" in plan.json["html"] and list(household.parent.iterdir()) == [household]
    assert visit().press(plan, "commit").status_code == 409
    done = fava.press(plan, "commit")
    assert fava.press(plan, "commit").json == done.json and len(Bookkeeper.open(household).queue()) == 2
    fava.press(done, "undo")
    assert (household.read_bytes(), Bookkeeper.open(household).queue()) == (before, [])


def test_one_row_can_be_taken_out_of_its_group(fava, household):
    fava.press(fava.upload(), "commit")
    card = fava.get("queue")
    assert "Approve all 2" in card.json["html"]
    refused = fava.answer(card, "approve", always="some other shop")
    assert "would not fit" in refused.json["html"] and booked(household, "7.00") == 0
    fava.answer(fava.answer(card, "alone"), "approve")
    assert (booked(household, "7.00"), booked(household, "9.00")) == (1, 0)


@pytest.mark.parametrize(
    ("content", "more", "cause"),
    [
        (b"", {}, "march.csv was not imported: it is empty"),
        (b"%PDF-1.7", {}, "a PDF"),
        (b"x" * (MOST_BYTES + 1), {}, "larger than 16 MiB"),
        (b"x" * (MOST_BYTES + 100_000), {}, "too long"),
        (ROWS, {"account": "Assets:Nowhere"}, "no account"),
        (ROWS, {"form": {"date_order": "soon"}}, "date_order"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_upload_has_the_commands_limits(fava, content, more, cause):
    assert cause in fava.upload(content, **more).json["error"]


def test_any_booked_entry_can_be_found_removed_and_brought_back(fava, household):
    before = household.read_bytes()
    card = fava.press(fava.get("log", words="aldi 64.12"), "card")
    removed = fava.answer(card, "remove")
    assert booked(household, "64.12") == 0 and fava.answer(card, "remove").json == removed.json
    fava.press(removed, "undo")
    assert household.read_bytes() == before


def test_an_amendment_is_not_made_to_another_entry_after_a_restart(visit, fava, household):
    card = fava.answer(fava.press(fava.get("log", words="64.12"), "card"), "rebook", account="Expenses:Rent")
    household.write_text(household.read_text("utf-8").replace("64.12", "65.12"), "utf-8")
    assert visit().answer(card, "approve").status_code == 409


def test_an_overdue_entry_is_ready_to_book(fava, household):
    rent = '\n{} * "Maple Court" "Rent"\n  Expenses:Rent  900.00 USD\n  Assets:Checking\n'
    days = "2025-11-03", "2025-12-03", "2026-01-03", "2026-02-03"
    text = household.read_text("utf-8").replace("2026-01-01 open", "2025-01-01 open")
    household.write_text(text + "".join(map(rent.format, days)), "utf-8")
    fava.answer(fava.press(fava.get("status"), "card"), "approve")
    assert '2026-03-03 * "Maple Court"' in household.read_text("utf-8")


def test_a_note_that_states_a_balance_is_compared_with_the_books(fava):
    assert "The books agree" in fava.propose("Visa balance 92.52").json["html"]


@pytest.fixture
def behind(visit, monkeypatch):
    """A function that starts Fava with a scripted model as its only proposer."""
    with ExitStack() as servers:

        def start(answer, timeout=60):
            monkeypatch.setenv("BEANPROOF_MODELS", "vllm/scripted")
            monkeypatch.setenv("BEANPROOF_TIMEOUT", str(timeout))
            monkeypatch.setenv("VLLM_BASE_URL", servers.enter_context(serving(answer)).url)
            return visit()

        yield start


@pytest.mark.parametrize(("hangs", "said"), [(False, "401"), (True, "took more than")])
def test_a_failing_or_hanging_model_is_named_and_the_note_can_wait(behind, household, hangs, said):
    release = Event()
    fava = behind(lambda _: release.wait(30 * hangs) or (401, {"error": {"message": "No."}}), timeout=0.5)
    card = fava.propose()
    release.set()
    assert "vllm/scripted" in card.json["html"] and said in card.json["html"]
    assert 'data-action="defer"' in card.json["html"] and is_settled(fava.answer(card, "defer"))
    assert [verdict.note.text for verdict in Bookkeeper.open(household).queue()] == [NOTE]


def test_a_slow_model_holds_up_nothing_else(behind, household, queued, monkeypatch):
    monkeypatch.setattr(keepers, "_PATIENCE_SECONDS", 0.01)
    asked, release = Event(), Event()
    fava = behind(lambda _: asked.set() or (release.wait(60) and ENTRY))
    queued("11.00 groceries")
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(fava.propose)
        assert asked.wait(60)
        assert is_settled(fava.answer(fava.get("queue"), "approve"))
        assert "still busy" in fava.propose("5.00 at Aldi").json["error"]
        assert "Expenses:Groceries" in fava.propose("5.00 at Aldi", with_models=False).json["html"]
        assert not slow.done()
        release.set()
        assert is_settled(fava.answer(slow.result(), "approve")) and booked(household) == 1


def posts(fava):
    """The endpoints that take a POST."""
    endpoints = fava.app.config["LEDGERS"].ledgers[0].extensions.get_extension("Beanproof").endpoints
    assert {name for name, method in endpoints if method == "GET"} == {*LISTS}
    return [name for name, method in endpoints if method == "POST"]


def test_read_only_mode_shows_the_lists_and_changes_nothing(visit, queued, household, journal):
    queued()
    fava, before = visit(read_only=True), journal()
    assert "read-only mode" in (page := fava.get("").text) and "bp-note" not in page and '"file"' not in page
    assert "31.80 groceries" in fava.get("queue").json["html"]
    assert not any("<button" in fava.get(name).json["html"] for name in ("queue", "status", "log", "audit"))
    assert {fava.post(name, json={}).status_code for name in posts(fava)} == {401}
    assert {fava.get(name).status_code for name in posts(fava)} == {404}
    assert booked(household) == 0 and journal() == before


def test_incognito_mode_shows_no_amount(visit):
    fava = visit(incognito=True)
    assert "incognito mode" in fava.get("").text
    replies = [*map(fava.get, LISTS), *(fava.post(name, json={}) for name in posts(fava))]
    assert {reply.status_code for reply in replies} == {403}


def test_a_post_from_another_origin_is_refused(fava, household):
    fields = fava.fields(fava.propose(), "approve")
    for name in posts(fava):
        for headers in (
            {"Origin": "http://elsewhere.example"},
            {"Origin": "http://localhost:8000"},
            {"Origin": "null"},
            {"Origin": "http://["},
            {"Sec-Fetch-Site": "cross-site"},
            {"Sec-Fetch-Site": "same-site"},
        ):
            assert fava.post(name, json=fields, headers=headers).status_code == 403, headers
        assert fava.post(name, data={"action": "approve"}).status_code == 415
        assert fava.post(name, json=fields, content_type="text/plain").status_code == 415
    assert booked(household) == 0
    proxied = {"Origin": "https://books.example", "Sec-Fetch-Site": "same-origin"}
    assert is_settled(fava.post("answer", json=fields, headers=proxied))


def test_bad_requests_get_a_reason(fava):
    for body in ("{", "[]", '{"origin": 5}', '{"origin": {"kind": "note", "today": "soon"}}'):
        reply = fava.post("card", data=body, content_type="application/json")
        assert reply.status_code == 400 and reply.json["error"]
    assert fava.propose("9" * 300_000).status_code == 413
    assert fava.answer(fava.propose(), "erase").status_code == 400
    assert "empty entry" in fava.answer(fava.propose(), "check", entry=" ").json["html"]
    asked = {"account": "Liabilities:Visa", "balance": "lots", "date": TODAY}
    assert "lots" in fava.post("reconcile", json=asked).json["error"]


def test_characters_that_hide_or_reorder_text_are_spelled_out(fava):
    body = r'{"origin": {"kind": "note", "words": "31.80 \u202e \ud800", "today": "2026-03-18"}}'
    shown = fava.post("card", data=body, content_type="application/json").json["html"]
    assert r"31.80 \u202e \ud800" in shown and "not UTF-8" in shown


def test_a_failed_environment_is_named(fava, household):
    card = fava.propose()
    (household.parent / ".beanproof").write_text("a file in the folder's place", "utf-8")
    reply = fava.answer(card, "approve")
    assert reply.status_code == 500 and ".beanproof" in reply.json["error"]
    (household.parent / ".beanproof").unlink()
    assert is_settled(fava.answer(card, "approve"))
