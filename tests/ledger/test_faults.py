"""Nothing is lost to other writers, a kill or a failing disk."""

import errno
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from beanproof.ledger.ledger import Ledger, LedgerError

unix_only = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and Unix permissions")

WRITER = """
import sys
from beanproof.ledger.ledger import Ledger
ledger = Ledger.open(sys.argv[1])
print("ready", flush=True)
text = sys.stdin.read()
for round in range(5):
    ledger.write(text.replace("Lunch", f"{sys.argv[2]}.{round}"))
"""

KILLER = """
import itertools, json, os, signal, sys
from pathlib import Path
import filelock
from beanproof.ledger.ledger import Ledger

path, text = Path(sys.argv[1]), sys.argv[2]
old = path.read_bytes()
for step in itertools.count():
    path.write_bytes(old)
    ledger = Ledger.open(path)
    if not os.fork():
        lines = itertools.count()
        def trace(frame, event, argument):
            if frame.f_code.co_filename.endswith("storage.py") or frame.f_code.co_name == "_store":
                if next(lines) == step:
                    os.kill(os.getpid(), signal.SIGKILL)
                return trace
        sys.settrace(trace)
        ledger.write(text, before=lambda receipt: None)
        os._exit(0)
    killed = os.WIFSIGNALED(os.wait()[1])
    print(json.dumps(path.read_bytes().decode()), flush=True)
    if not killed:
        break
"""


def test_eight_processes_lose_nothing(ledger_of, lunch, bean_check):
    path = ledger_of().path
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, path, str(n)], **pipes) for n in range(8)]
    assert all(writer.stdout.readline() for writer in writers)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda writer: writer.communicate(lunch().encode()), writers))
    assert [writer.returncode for writer in writers] == [0] * 8
    entries, errors = bean_check(path)
    assert not errors
    written = sorted(entry.narration for entry in entries if hasattr(entry, "narration"))
    assert written == [f"{n}.{turn}" for n in range(8) for turn in range(5)]


def test_threads_may_share_a_ledger(ledger_of, lunch):
    ledger = ledger_of()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(ledger.write, [lunch(what=n) for n in range(20)]))
    assert len(ledger.books.entries) == len(Ledger.open(ledger.path).books.entries) == 20


def test_the_lock_is_re_entrant_and_its_wait_is_bounded(ledger_of, lunch):
    ledger = ledger_of()

    def intrude():
        with Ledger.open(ledger.path).lock(patience=0.05):
            pass

    with ledger.lock(), ThreadPoolExecutor(1) as pool:
        ledger.write(lunch())
        with pytest.raises(LedgerError, match="Another process has held"):
            pool.submit(intrude).result()
    intrude()


@unix_only
def test_a_kill_at_each_line_of_a_write_leaves_the_old_ledger_or_the_new(ledger_of, lunch, tmp_path):
    path = ledger_of().path
    old = path.read_text("utf-8")
    run = subprocess.run([sys.executable, "-c", KILLER, path, lunch()], capture_output=True, check=True)
    *killed, new = map(json.loads, run.stdout.splitlines())
    assert new == old + '\n2026-03-17 * "Lunch"\n  Expenses:Food  12.50 USD\n  Assets:Cash  -12.50 USD\n'
    assert set(killed) == {old, new}
    assert sorted(left.name for left in tmp_path.iterdir()) == [".beanproof", "main.bean"]


@unix_only
def test_the_file_is_flushed_before_the_rename_and_the_folder_after(ledger_of, lunch, monkeypatch):
    ledger = ledger_of()
    flushes = []
    monkeypatch.setattr(os, "fsync", lambda fd: flushes.append((os.fstat(fd).st_ino, ledger.is_stale())))
    ledger.write(lunch())
    assert flushes == [(ledger.path.stat().st_ino, False), (ledger.path.parent.stat().st_ino, True)]


def test_a_full_disk_changes_no_file(ledger_of, lunch, tmp_path, monkeypatch):
    ledger = ledger_of(
        'include "rent.bean"\n', rent='2026-01-01 custom "fava-option" "insert-entry" ".*Rent"\n'
    )
    old = {path: path.read_bytes() for path in tmp_path.iterdir()}
    room = [True]

    def flush(_):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", flush)
    with pytest.raises(LedgerError, match="the disk is full"):
        ledger.write_all([lunch(), lunch(spent="Expenses:Rent")])
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == old
    assert not ledger.books.entries


@contextmanager
def without_privilege():
    """Permissions do not bind root."""
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


@unix_only
@pytest.mark.parametrize(
    ("folder_mode", "file_mode", "cause"),
    [
        (0o555, 0o666, "folder may be read-only"),
        (0o777, 0o444, "file is read-only"),
        (0o777, 0, "Can't read"),
    ],
)
def test_missing_permissions_are_named(ledger_of, lunch, folder_mode, file_mode, cause):
    ledger = ledger_of()
    ledger.write(lunch())
    old = ledger.path.read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "main.bean")
        path.write_bytes(old)
        path.chmod(file_mode)
        path.parent.chmod(folder_mode)
        with without_privilege(), pytest.raises(LedgerError, match=cause):
            Ledger.open(path).write(lunch())
        path.chmod(0o600)
        assert path.read_bytes() == old
