"""The system itself refuses the writes here; nothing is patched."""

import multiprocessing
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from beanproof import BeanproofError
from benchmarks import kills_books as books

resource = pytest.importorskip("resource", reason="needs Unix")

NOBODY = 65534
PAGE = resource.getpagesize()

each_change = pytest.mark.parametrize("change", ["add", "import", "undo"])


def attempts(path, make, after, shortages, cause):
    """Make the change under each shortage until it is acknowledged. Return how many times it was refused."""
    before = books.restart(path)
    for refusals, shortage in enumerate(shortages):
        try:
            with shortage:
                make()
        except BeanproofError as error:
            assert re.search(cause, str(error))
            # A change to two files may end between them.
            assert before & after <= books.restart(path) <= before | after
        else:
            assert books.restart(path) == after
            assert not list(path.parent.glob("*-tmp"))
            return refusals
    pytest.fail("The change never went through.")


@pytest.fixture
def small_disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={32 * PAGE}", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("may not mount a tmpfs")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@each_change
def test_a_disk_that_is_really_full(prepare, small_disk, tmp_path, change):
    @contextmanager
    def leaving(pages):
        filler = small_disk / "filler"
        filler.write_bytes(bytes(shutil.disk_usage(small_disk).free - pages * PAGE))
        try:
            yield
        finally:
            filler.unlink()

    path, make, after = prepare(small_disk, change, tmp_path)
    assert attempts(path, make, after, map(leaving, range(10)), "the disk is full|No space left")


@each_change
def test_a_journal_that_runs_out_of_room_within_a_record(prepare, tmp_path, change):
    @contextmanager
    def leaving(room):
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        most = (tmp_path / ".beanproof" / "journal.jsonl").stat().st_size + room
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, usual[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    path, make, after = prepare(tmp_path, change, tmp_path)
    assert attempts(path, make, after, map(leaving, range(100, 20_000, 700)), "File too large")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@each_change
@pytest.mark.parametrize("read_only", [".", ".beanproof/journal.jsonl"])
def test_a_folder_or_journal_that_is_read_only(prepare, change, read_only):
    def as_an_ordinary_user(pipe):
        if not os.getuid():
            os.setgid(NOBODY)
            os.setuid(NOBODY)
        with pytest.raises(BeanproofError) as refusal:
            make()
        pipe.send(str(refusal.value))

    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as name:
        path, make, after = prepare(folder := Path(name), change, folder)
        # The child may not be able to read Python's own files, so it must find the change rehearsed.
        (rehearsal := folder / "rehearsal").mkdir()
        prepare(rehearsal, change, rehearsal)[1]()
        before = books.restart(path)
        for file in folder, *folder.rglob("*"):
            with suppress(PermissionError):
                os.chown(file, NOBODY, NOBODY)
        (folder / read_only).chmod(0o555)
        told, telling = multiprocessing.Pipe()
        child = multiprocessing.get_context("fork").Process(target=as_an_ordinary_user, args=(telling,))
        child.start()
        child.join()
        assert child.exitcode == 0
        assert "permission denied" in told.recv().lower()
        (folder / read_only).chmod(0o700)
        assert books.restart(path) == before
        make()
        assert books.restart(path) == after
