"""An editor takes no lock. The command line, the MCP server and Fava take the same one."""

import asyncio
import html
import itertools
import json
import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from fava.application import create_app
from mcp import Client, StdioServerParameters

from beanproof import BeanproofError, Bookkeeper, Note
from beanproof.ledger.writing import storage
from benchmarks import kills_books as books

EACH = 8


def save(path, line):
    path.write_bytes(line.encode() + path.read_bytes())


@pytest.mark.parametrize("change", ["add", "import", "undo"])
def test_an_editor_that_saves_at_each_flush_of_a_change_loses_nothing(prepare, tmp_path, monkeypatch, change):
    path, make, after = prepare(tmp_path, change, tmp_path)
    flush, before = os.fsync, books.restart(path)
    files = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    for moment in itertools.count():
        for file, content in files.items():
            file.write_bytes(content)
        flushes, acknowledged = itertools.count(), False

        def saving(descriptor, flushes=flushes, moment=moment):
            flush(descriptor)
            if next(flushes) == moment:
                save(path, "; saved\n")

        with monkeypatch.context() as patch, suppress(BeanproofError):
            patch.setattr(os, "fsync", saving)
            make()
            acknowledged = True
        if next(flushes) <= moment:
            break
        assert path.read_text("utf-8").startswith("; saved\n")
        booked = books.restart(path)
        assert booked == after if acknowledged else before & after <= booked <= before | after
    assert moment >= 4


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux swaps two files")
@pytest.mark.parametrize("saves", [1, 2, 3])
@pytest.mark.parametrize("renames", [False, True])
def test_a_save_in_the_instant_before_the_swap_stands(tmp_path, monkeypatch, saves, renames):
    keeper = Bookkeeper.open(path := books.make_ledger(tmp_path), models=["builtin"])
    swap, buffer, turns = storage._swap, path.read_bytes(), itertools.count(1)

    def saving(one, other):
        if (turn := next(turns)) <= saves:
            written = path.with_suffix(".new") if renames else path
            written.write_bytes(f"; save {turn}\n".encode() + buffer)
            written.replace(path)
        return swap(one, other)

    monkeypatch.setattr(storage, "_swap", saving)
    with pytest.raises(BeanproofError, match="Another program changed"):
        keeper.add(Note("31.80 at Aldi on the Visa", books.TODAY))
    assert path.read_bytes() == f"; save {saves}\n".encode() + buffer
    assert books.restart(path) == set()


def test_an_editors_change_after_the_check_gets_the_entry_judged_again(tmp_path):
    keeper = Bookkeeper.open(path := books.make_ledger(tmp_path), models=["builtin"])
    verdict = keeper.propose(Note("31.80 at Aldi on the Visa", books.TODAY))
    assert verdict.decision == "accept"
    save(path, "2026-03-31 balance Expenses:Groceries 336.00 USD\n")
    assert "breaks-assertion" in {finding.code for finding in keeper.commit(verdict).findings}
    assert books.restart(path) == set()


def test_the_command_line_the_mcp_server_and_fava_write_at_once(tmp_path):
    path = books.make_ledger(tmp_path)
    # The two servers warm up first, and begin when the command has answered its first row.
    warm, start = (threading.Barrier(3, timeout=300) for _ in range(2))
    with path.open("a", encoding="utf-8") as file:
        file.write('\n2026-01-01 custom "fava-extension" "beanproof.integrations.fava"\n')
    options = ["-f", str(path), "--today", str(books.TODAY)]

    def notes(first):
        return {one: f"{one} at Aldi on the Visa" for one in map(books.amount, range(first, first + EACH))}

    def command_line():
        words = [sys.executable, "-u", "-m", "beanproof", "add", *options, "--batch", "-", "--yes", "--json"]
        with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            process.stdin.writelines(json.dumps({"text": text}) + "\n" for text in notes(100).values())
            warm.wait()
            process.stdin.close()
            first = process.stdout.readline()
            start.wait()
            answers = [json.loads(line) for line in (first, *process.stdout)]
        return [books.amounts_in(answer["entry"])[0] for answer in answers if answer["written"]]

    async def assistant():
        words = ["-m", "beanproof", "mcp", *options, "--write"]
        server = StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))
        async with Client(server) as client:

            async def submit(amount, note):
                entry = f'{books.TODAY} * "Aldi" ""\n  Expenses:Groceries {amount} USD\n  {books.VISA}\n'
                answer = await client.call_tool("submit", {"entry": entry, "note": note})
                return answer.structured_content["written"]

            await client.call_tool("propose", {"note": "5.00 at Aldi"})
            warm.wait()
            start.wait()
            return [amount for amount, note in notes(200).items() if await submit(amount, note)]

    def browser():
        client = create_app([path], load=True, poll_watcher=True).test_client()

        def post(endpoint, **fields):
            return client.post(f"/beancount/extension/Beanproof/{endpoint}", json=fields).json

        def propose(note):
            return post("card", origin={"kind": "note", "words": note, "today": str(books.TODAY)})["html"]

        def approve(note):
            card = propose(note)
            origin = json.loads(html.unescape(re.search('data-origin="(.*?)"', card)[1]))
            entry = html.unescape(re.search(r"(?s)<textarea[^>]*>\n(.*?)</textarea>", card)[1])
            ticket = re.search('data-ticket="(.*?)"', card)[1]
            outcome = post("answer", ticket=ticket, origin=origin, action="approve", entry=entry)
            return "Written to" in outcome["html"]

        propose("5.00 at Aldi")
        warm.wait()
        start.wait()
        return [amount for amount, note in notes(300).items() if approve(note)]

    with ThreadPoolExecutor(3) as pool:
        writers = [
            pool.submit(writer) for writer in (command_line, lambda: asyncio.run(assistant()), browser)
        ]
    acknowledged = [writer.result() for writer in writers]
    assert list(map(len, acknowledged)) == [EACH] * 3
    assert books.restart(path) == set(itertools.chain(*acknowledged))
