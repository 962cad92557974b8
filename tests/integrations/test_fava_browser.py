"""The page in Chromium, served as the `fava` command serves it."""

import re
import shutil
import socket
from pathlib import Path
from threading import Thread

import pytest
from cheroot.wsgi import Server
from fava.application import create_app
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
EXAMPLES = Path(__file__).parents[2] / "examples"
DESKTOP, PHONE = {"width": 1200, "height": 800}, {"width": 360, "height": 700}
NOTE = "31.80 at Aldi on the Visa"
EXTENSION = '\n2026-01-01 custom "fava-extension" "beanproof.integrations.fava"\n'
MARKUP = "</textarea><img src=x onerror=alert(1)>"
CIRCLE = f'\n2026-03-10 * "{MARKUP}" "In a circle"\n  Assets:Checking  5.00 USD\n  Assets:Checking\n'
STATEMENT = f"""\
Date,Description,Amount,Balance
02 Mar 2026,ALDI 4411,-64.12,-64.12
03 Mar 2026,QX VORTLE 88 {MARKUP},-7.00,-71.12
09 Mar 2026,ALDI 4411,-28.40,-99.52
10 Mar 2026,QX VORTLE 88 {MARKUP},-9.00,-108.52
"""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


class Fava:
    """A server that can be started again on the same port."""

    def __init__(self, path):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.path, self.port = path, free.getsockname()[1]

    def start(self):
        app = create_app([self.path], load=True, poll_watcher=True)
        self.server = Server(("127.0.0.1", self.port), app, shutdown_timeout=0.1)
        self.server.prepare()
        (slug,) = app.config["LEDGERS"].ledgers_by_slug
        self.url = f"http://127.0.0.1:{self.port}/{slug}/extension/Beanproof/"
        Thread(target=self.server.serve, daemon=True).start()


@pytest.fixture
def fava(household):
    return Fava(household)


@pytest.fixture
def visit(browser, fava, household):
    """A function that opens the page on the ledger as it is by then."""
    pages, errors = [], []

    def start(viewport=DESKTOP, day="2026-03-18"):
        append(household, EXTENSION)
        fava.start()
        pages.append(page := browser.new_page(viewport=viewport, has_touch=viewport is PHONE))
        page.on("pageerror", errors.append)
        page.clock.set_fixed_time(f"{day}T12:00:00")
        page.goto(fava.url)
        expect(page.locator("#bp-queue")).to_contain_text(re.compile("[Ww]ait"))
        return page

    yield start
    for page in pages:
        page.close()
    fava.server.stop()
    assert not errors


@pytest.fixture
def queue(keep, note):
    """A function that puts notes on the queue, each a group of its own."""
    keeper = keep(confidence=0.5)
    return lambda *texts: [keeper.add(note(text)) for text in texts]


def append(path, text):
    path.write_text(path.read_text("utf-8") + text, "utf-8")


def press(root, name):
    root.get_by_role("button", name=name, exact=True).first.click()


def propose(page, text=NOTE):
    page.get_by_label("What happened?").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator("#bp-add .bp-card")).to_contain_text(text)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    return page.get_by_role("tabpanel")


def drop(page, content):
    files = page.evaluate_handle(
        "text => { const t = new DataTransfer(); t.items.add(new File([text], 'march.csv')); return t; }",
        content,
    )
    page.dispatch_event("#bp-add", "drop", {"dataTransfer": files})


def cut_off(page):
    """The text of what is wider than the screen, or than its own box."""
    return page.evaluate(
        """() => [...document.querySelectorAll("#beanproof *")]
            .filter((one) => one.offsetParent && !one.matches("input, select, option"))
            .filter((one) => one.getBoundingClientRect().right > innerWidth
                || (one.clientWidth && one.scrollWidth > one.clientWidth + 1))
            .map((one) => one.textContent)"""
    )


def test_a_note_reaches_the_file_and_the_journal_from_the_keyboard(visit, household):
    page = visit()
    expect(page.get_by_label("What happened?")).to_be_focused()
    page.keyboard.insert_text("31.80 at Aldi on the Visa last night")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Save", exact=True)).to_be_focused()
    expect(page.locator("#bp-add")).to_contain_text("Groceries up 31.80; you owe 31.80 more on Visa")
    assert "31.80" not in household.read_text("utf-8")

    page.keyboard.press("Enter")
    expect(page.locator("#bp-add")).to_contain_text("Written to main.beancount:")
    assert '2026-03-17 * "Aldi" "Groceries"' in household.read_text("utf-8")
    expect(page.get_by_label("What happened?")).to_be_focused()
    expect(page.get_by_label("What happened?")).to_be_empty()
    page.get_by_role("link", name="Journal").click()
    expect(page.locator("article .transaction", has_text="2026-03-17")).to_contain_text("31.80")


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_month_goes_from_a_dropped_statement_to_an_assertion(visit, household, viewport):
    append(household, '\n2026-03-05 * "Kiosk" "Snack"\n  Expenses:Groceries  2.50 USD\n  Liabilities:Visa\n')
    page = visit(viewport, day="2026-12-01")
    drop(page, "Date,Description,Amount\n03/04/2026,KIOSK,-1.00\n")
    panel = page.get_by_role("tabpanel")
    panel.get_by_label("Its account").select_option("Liabilities:Visa")
    press(panel, "3 April 2026")
    expect(panel).to_contain_text("'03/04/2026' is 2026-04-03")

    drop(page, STATEMENT)
    expect(panel).to_contain_text("Now choose its account")
    panel.get_by_label("Its account").select_option("Liabilities:Visa")
    expect(panel).to_contain_text("To be queued: 2")
    expect(panel).to_contain_text("Booked already: 2")
    expect(panel).to_contain_text(MARKUP)
    assert not cut_off(page) and "bank-text" not in household.read_text("utf-8")
    press(panel, "Import")
    press(panel, "Settle the queue")

    panel.get_by_role("button", name="Change").click()
    page.keyboard.type("rnt")
    expect(panel.get_by_role("button", name="Expenses:Rent", exact=True).first).to_be_visible()
    assert not cut_off(page)
    page.keyboard.press("Enter")
    expect(panel.get_by_label("Entry", exact=True)).to_have_value(re.compile("Expenses:Rent"))
    panel.get_by_label("Always book this so").check()
    press(panel, "Approve all 2")
    expect(panel).to_contain_text("is booked to Expenses:Rent")

    visa = open_tab(page, "Status").locator(".bp-item", has_text="Liabilities:Visa").first
    expect(visa).to_contain_text("differs by 2.50 USD")
    press(visa, "Reconcile")
    press(visa, "Compare")
    press(visa, "Amend")
    press(visa, "Change Visa")
    press(visa, "Assets:Checking")
    expect(visa.get_by_role("button", name="Undo edits")).to_be_visible()
    assert not cut_off(page)
    visa.get_by_role("button", name="Save").click()
    expect(visa).to_contain_text("Changed in main.beancount")
    press(visa, "Compare again")
    press(visa, "Write this line")
    expect(visa).to_contain_text("Reconciled to 2026-03-10")
    assert re.search(r"2026-03-11 balance Liabilities:Visa +-108.52 USD", household.read_text("utf-8"))

    expect(open_tab(page, "Log")).to_contain_text(MARKUP)
    assert not cut_off(page) and page.locator("article img").count() == 0


def test_a_corrected_note_is_never_saved_with_its_old_amount(visit, household):
    propose(page := visit())
    page.get_by_label("What happened?").fill(NOTE.replace("31.80", "38.10"))
    expect(page.get_by_role("button", name="Save")).to_be_hidden()
    expect(page.get_by_text("The note has changed")).to_be_visible()
    page.locator(".bp-card").press("Control+Enter")
    propose(page, NOTE.replace("31.80", "38.10"))
    press(page, "Save")
    expect(page.locator("#bp-add")).to_contain_text("Written")
    assert ("38.10" in (text := household.read_text("utf-8")), "31.80" in text) == (True, False)


def test_two_taps_far_down_the_page_approve_one_card_and_nothing_moves(visit, queue, keep):
    queue(*(f"{amount}.00 for things" for amount in range(11, 17)))
    page = visit(PHONE)
    card, below = (page.locator(".bp-card", has_text=f"{amount}.00 for things") for amount in (14, 15))
    (approve := card.get_by_role("button", name="Approve")).evaluate(
        "e => e.scrollIntoView({block: 'center'})"
    )
    box, place = approve.bounding_box(), below.bounding_box()
    for _ in range(2):
        page.touchscreen.tap(box["x"] + 5, box["y"] + 5)
    expect(page.locator("#bp-queue")).to_contain_text("Waiting: 5")
    expect(page.locator("#beanproof")).not_to_have_class("bp-moved")
    page.touchscreen.tap(box["x"] + 5, box["y"] + 5)
    expect(page.locator('[aria-busy="true"]')).to_have_count(0)
    assert len(keep().queue()) == 5 and abs(below.bounding_box()["y"] - place["y"]) < 2
    expect(page.get_by_role("button", name="Undo", exact=True)).to_be_in_viewport()


def test_a_lost_reply_is_said_and_a_retry_writes_nothing_more(visit, household):
    propose(page := visit())
    page.route("**/answer", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "Save")
    expect(page.locator("#bp-add")).to_contain_text("Fava did not answer")
    press(page, "Save")
    expect(page.locator("#bp-add")).to_contain_text("Written to")
    assert household.read_text("utf-8").count("-31.80") == 1


def test_a_rejection_can_be_taken_back(visit, queue, keep):
    queue("45.00 groceries")
    panel = visit().locator("#bp-queue")
    press(panel, "Reject")
    expect(panel).to_contain_text("Nothing waits for review.")
    press(panel, "Undo")
    expect(panel.locator(".bp-card")).to_contain_text("45.00 groceries")
    assert len(keep().queue()) == 1


def test_the_narration_follows_a_changed_account(visit):
    propose(page := visit())
    press(page, "Change Groceries")
    press(page.locator(".bp-options"), "Expenses:Rent")
    expect(page.get_by_label("Entry", exact=True)).to_have_value(re.compile('"Aldi" "Rent"'))


def test_an_edit_outlasts_another_report_and_a_restart(visit, fava, queue, household, keep):
    append(household, CIRCLE)
    queue(f"45.00 groceries {MARKUP}")
    page = visit()
    panel = page.locator("#bp-queue")
    entry, approve = panel.get_by_label("Entry", exact=True), panel.get_by_role("button", name="Approve")
    expect(panel.locator(".bp-heading")).to_contain_text(MARKUP)
    press(panel, "Edit")
    expect(entry).to_be_focused()
    entry.fill(edited := entry.input_value().replace(MARKUP, "for the party"))
    expect(approve).to_be_hidden()

    odd = open_tab(page, "Odd entries").locator(".bp-item", has_text="In a circle")
    expect(odd).to_contain_text(MARKUP)
    assert page.locator("article img").count() == 0
    odd.get_by_role("link").click()
    expect(page.locator(".cm-activeLine")).to_contain_text("In a circle")
    page.get_by_role("link", name="Beanproof").click()
    open_tab(page, "Queue")
    expect(entry).to_have_value(edited)

    fava.server.stop()
    fava.start()
    entry.press("Control+Enter")
    expect(approve).to_be_visible()
    expect(entry).to_have_value(edited)
    assert "45.00" not in household.read_text("utf-8")
    approve.dblclick()
    expect(panel).to_contain_text("Nothing waits for review.")
    assert household.read_text("utf-8").count("groceries for the party") == 1 and keep().queue() == []


def test_undo_moves_on_after_an_entry_was_aligned_or_deleted(visit, keep, note, household):
    keeper = keep()
    for text in "11.00 for things", "12.00 for things":
        keeper.approve(keeper.propose(note(text)))
    page = visit()
    text = re.sub(r'2026-03-18 \* "12.00.*?-12.00 USD\n', "", household.read_text("utf-8"), flags=re.DOTALL)
    household.write_text(re.sub(r" +(-?11.00 USD)", r"   \1", text), "utf-8")
    panel = open_tab(page, "Log")
    for amount in "12.00", "11.00":
        press(item := panel.locator(".bp-item", has_text=amount), "Undo")
        expect(item).to_contain_text("undone since")
    assert "for things" not in household.read_text("utf-8")


def test_fava_announces_another_programs_change_but_not_the_pages(visit, household):
    propose(page := visit())
    banner = page.get_by_text("File change detected")
    with page.expect_response("**/author") as asked:
        press(page, "Save")
    assert asked.value.json()["html"] == "page" and not banner.is_visible()
    append(household, CIRCLE)
    expect(banner).to_be_visible()


def test_the_example_ledger_takes_the_placeholder_and_has_nothing_odd(visit, household):
    shutil.copy(EXAMPLES / "household.beancount", household)
    page = visit()
    expect(open_tab(page, "Odd entries")).to_contain_text("none of")
    propose(page, page.get_by_label("What happened?").get_attribute("placeholder"))
    expect(page.locator("#bp-add .bp-badge")).to_have_text("Checked")
