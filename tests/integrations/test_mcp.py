"""The MCP server, on the household ledger: Aldi groceries on the Visa, a salary and an unused rent."""

import asyncio
import datetime
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from beanproof import Bookkeeper, Decision
from beanproof.integrations.mcp import server_for

NOTE = "31.80 at Aldi on the Visa yesterday"
VAGUE = "45.00 to Quillfeather yesterday"


def entry(amount="31.80", account="Expenses:Groceries", payee="Aldi"):
    return f'2026-03-17 * "{payee}" ""\n  {account}  {amount} USD\n  Liabilities:Visa\n'


def codes(answer):
    return {finding["code"] for finding in answer["findings"]}


@pytest.fixture
def serve(household):
    """A function that starts a server in this process, and returns a function that calls its tools."""

    def start(write=False):
        keeper = Bookkeeper.open(household, models=["builtin"])
        server = server_for(keeper, write=write, today=datetime.date(2026, 3, 18))

        async def calls(tool, arguments, times):
            async with Client(server) as client:
                return await asyncio.gather(*(client.call_tool(tool, arguments) for _ in range(times)))

        def call(tool, times=1, **arguments):
            results = asyncio.run(calls(tool, arguments, times))
            answers = [one.content[0].text if one.is_error else one.structured_content for one in results]
            return answers if times > 1 else answers[0]

        return call

    return start


def test_a_client_over_stdio_repairs_a_wrong_entry_and_finds_it_in_the_queue(household):
    before = household.read_bytes()
    arguments = ["-m", "beanproof", "mcp", "-f", str(household), "--today", "2026-03-18"]

    async def session():
        process = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        async with Client(process) as client:

            async def submit(text):
                return (await client.call_tool("submit", {"entry": text, "note": NOTE})).structured_content

            tools = (await client.list_tools()).tools
            assert all(tool.output_schema and tool.description for tool in tools)
            assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["submit"]
            taken = {name for tool in tools for name in tool.input_schema["properties"]}
            assert taken == {"entry", "note", "query", "replaces", "limit", "account", "balance", "date"}

            misspelt = await submit(entry("13.80", "Expenses:Grocery"))
            assert (misspelt["decision"], misspelt["queued"]) == ("reject", False)
            (finding,) = misspelt["findings"]
            assert finding["code"] == "unknown-account" and "Expenses:Groceries" in finding["hint"]
            transposed = await submit(entry("13.80"))
            assert transposed["decision"] == "reject" and "31.80" in str(transposed["findings"])
            repaired = await submit(entry())
            assert (repaired["queued"], repaired["written"], codes(repaired)) == (True, False, {"submitted"})
            (waiting,) = (await client.call_tool("list_queue", {})).structured_content["waiting"]
            assert (waiting["id"], waiting["note"]) == (repaired["id"], NOTE)

    asyncio.run(session())
    assert household.read_bytes() == before
    keeper = Bookkeeper.open(household)
    (queued,) = keeper.queue()
    assert keeper.reconsider(queued).decision is Decision.REVIEW
    assert keeper.approve(queued).written and "-31.80 USD" in household.read_text(encoding="utf-8")


def test_looking_up_stores_nothing(serve, household):
    call = serve()
    assert len(call("list_accounts")["accounts"]) == 5
    for query, first in [("grocery", "Expenses:Groceries"), ("visa card", "Liabilities:Visa")]:
        assert call("search_accounts", query=query)["accounts"][0]["name"] == first
    found = [account["name"] for account in call("search_accounts", query="Fernwood")["accounts"]]
    assert found == ["Assets:Checking", "Income:Salary"]
    (precedent,) = call("find_precedents", query="aldi")["precedents"]
    assert precedent["count"] == 2 and "28.40" in precedent["entry"]
    assert call("check", entry=call("propose", note=NOTE)["entry"], note=NOTE)["decision"] == "accept"
    assert call("list_queue") == {"total": 0, "waiting": []}
    assert list(household.parent.iterdir()) == [household]


def test_with_the_flag_an_accept_is_written_once_however_many_calls_race(serve, household):
    answers = serve(write=True)("submit", times=4, entry=entry(), note=NOTE)
    assert sum(answer["written"] for answer in answers) == 1
    assert household.read_text(encoding="utf-8").count("-31.80 USD") == 1


def test_handing_back_the_readers_unsure_guess_earns_no_accept(serve, household):
    call, before, unsure = serve(write=True), household.read_bytes(), 0
    for note in VAGUE, "lunch 12.00 on the Visa", "paid the landlord 70 from checking", "20 for bread":
        guess = call("propose", note=note)
        if guess["decision"] == "review" and guess["entry"]:
            unsure += 1
            assert not call("submit", entry=guess["entry"], note=note)["written"]
    assert unsure and household.read_bytes() == before


def test_what_waits_is_not_written_by_submitting_it_again(serve):
    first = serve()("submit", entry=entry(), note=NOTE)
    again = serve(write=True)("submit", entry=entry(), note=NOTE, replaces=first["id"])
    assert (again["id"], again["written"]) == (first["id"], False) and "queued" in codes(again)


def test_an_assistant_replaces_only_its_own_submissions(serve, keep, note):
    call, theirs = serve(), keep(confidence=0.1).add(note("9.00 for something"))
    first = call("submit", entry=entry("45.00", payee="Quill"), note=VAGUE)
    better = {"entry": entry("45.00", payee="Quillfeather"), "note": VAGUE}
    assert "not-replaceable" in codes(call("submit", **better, replaces=theirs.key))
    assert not call("submit", entry="nonsense", note=VAGUE, replaces=first["id"])["queued"]
    assert call("list_queue")["total"] == 2
    second = call("submit", **better, replaces=first["id"])
    assert [one["id"] for one in call("list_queue")["waiting"]] == [second["id"], theirs.key]


def test_bad_input_is_refused_and_reaches_no_other_file(serve, household):
    call, before = serve(write=True), household.read_bytes()
    other = household.parent.parent / "other.beancount"
    other.write_text("2026-01-01 open Expenses:Private\n", encoding="utf-8")
    for text, note, code in [
        (f'include "{other}"\n{entry()}', NOTE, "forbidden-directive"),
        (f'plugin "beancount.plugins.auto"\n{entry()}', NOTE, "forbidden-directive"),
        (f'2026-03-17 document Assets:Checking "{other}"\n{entry()}', NOTE, "forbidden-directive"),
        (entry("1/0"), NOTE, "syntax-error"),
        ("", NOTE, "no-transaction"),
        (entry(), " ", "empty-note"),
    ]:
        answer = call("submit", entry=text, note=note)
        assert answer["decision"] == "reject" and code in codes(answer)
    opening = f"2026-03-01 open Expenses:Aldi\n\n{entry(account='Expenses:Aldi')}"
    assert not call("submit", entry=opening, note=NOTE)["written"]
    assert household.read_bytes() == before


def test_a_failed_environment_names_its_cause(serve, household):
    call = serve()
    household.unlink()
    assert "does not exist" in call("propose", note=NOTE)


def test_status_and_the_difference_write_nothing(household, serve):
    call, before = serve(write=True), household.read_bytes()
    balances = {one["account"]: one["balance"] for one in call("status")["accounts"]}
    assert balances == {"Assets:Checking": "3000.00", "Liabilities:Visa": "-92.52"}
    found = call("difference", account="Liabilities:Visa", balance="-64.12", date="2026-03-17")
    assert (found["difference"], found["causes"][0]["kind"]) == ("28.40", "unmatched")
    assert not call("difference", account="Liabilities:Visa", balance="-92.52", date="2026-03-17")["asserted"]
    assert "nearest" in call("difference", account="Vsia", balance="1", date="2026-03-17")
    assert household.read_bytes() == before and list(household.parent.iterdir()) == [household]


def test_the_log_tells_who_wrote_what(household, serve, keep, note):
    written = keep().add(note("31.80 at Aldi"))
    (action,) = serve()("log", query="aldi")["actions"]
    assert (action["id"], action["by"], action["state"]) == (written.key, "scripted", "stands")
    assert (action["note"], action["entry"]) == ("31.80 at Aldi", written.entry)
