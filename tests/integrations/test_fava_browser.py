"""The page in Chromium, served as the `fava` command serves it."""

import shutil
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
MARKUP = "</textarea><img src=x onerror=alert(1)>"
MORE = f"""
2026-01-01 custom "fava-extension" "beanproof.integrations.fava"

2026-03-10 * "{MARKUP}" "In a circle"
  Assets:Checking   5.00 USD
  Assets:Checking  -5.00 USD
"""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def page(browser, household, keep, note):
    """The extension's page, with one note on the queue."""
    household.write_text(household.read_text("utf-8") + MORE, "utf-8")
    keep(confidence=0.5).add(note(f"45.00 groceries {MARKUP}"))
    server = Server(("127.0.0.1", 0), create_app([household], poll_watcher=True))
    server.prepare()
    Thread(target=server.serve, daemon=True).start()
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.clock.set_fixed_time("2026-03-18T12:00:00")
    page.goto(f"http://127.0.0.1:{server.bind_addr[1]}/beancount/extension/Beanproof/")
    yield page
    page.close()
    server.stop()
    assert not errors


def test_a_note_reaches_the_file_and_the_journal_from_the_keyboard(page, household):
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


def test_a_queued_entry_is_edited_and_approved(page, household, keep):
    queue = page.locator("#bp-queue")
    entry, approve = queue.get_by_label("Entry", exact=True), queue.get_by_role("button", name="Approve")
    expect(queue.locator(".bp-heading")).to_contain_text(MARKUP)
    expect(page.locator("#bp-audit")).to_contain_text(MARKUP)
    assert page.locator("article img").count() == 0

    queue.get_by_role("button", name="Edit", exact=True).click()
    expect(entry).to_be_focused()
    entry.fill(edited := entry.input_value().replace(MARKUP, "for the party"))
    expect(approve).to_be_hidden()

    # The edit outlasts a look at an odd entry's source.
    page.locator("#bp-audit tr", has_text="In a circle").get_by_role("link").click()
    expect(page.locator(".cm-activeLine")).to_contain_text("In a circle")
    page.get_by_role("link", name="Beanproof").click()
    expect(entry).to_have_value(edited)

    entry.press("Control+Enter")
    expect(approve).to_be_visible()
    assert "45.00" not in household.read_text("utf-8")
    approve.dblclick()
    expect(queue).to_contain_text("Nothing waits for review.")
    assert household.read_text("utf-8").count("groceries for the party") == 1
    assert keep().queue() == []
