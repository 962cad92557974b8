"""Kills each kind of write with SIGKILL, and checks the ledger and the journal after each.

    python benchmarks/kills.py --kills 200

Each worker is forked from this process, and changes one ledger until it dies. Most of a change is spent on
reading and checking, so three kills in four are timed from the moment when it first touches the disk. The
seed settles what the workers do, but not where a kill lands.
"""

import argparse
import json
import os
import random
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NoReturn

import kills_books as books
import kills_changes as changes

from beanproof import Bookkeeper, Note

ANYWHERE = 0.25
LONGEST_WAIT = 0.1
NUMBERS_A_WORKER = 48


def work(keeper: Bookkeeper, folder: Path, first: int, chance: random.Random, pipe: int) -> NoReturn:
    """Make changes until killed. Say when each is begun, reaches the disk, and is acknowledged."""
    untouched: list[str] = []

    def say(step: str, change: str, places: Mapping[str, object]) -> None:
        os.write(pipe, json.dumps([step, change, places]).encode() + b"\n")

    def watch(event: str, arguments: tuple[object, ...]) -> None:
        if untouched and event == "open" and _changes_books(*arguments):
            say("touching", untouched.pop(), {})

    sys.addaudithook(watch)
    try:
        for number in range(first + 8, first + NUMBERS_A_WORKER, 4):
            name, (goal, make) = changes.choose(changes.Turn(keeper, folder, number, chance))
            say("begun", name, goal)
            untouched[:] = [name]
            make()
            untouched.clear()
            now = changes.places(keeper, folder)
            reached = {thing: now.get(thing, changes.GONE) for thing in goal}
            assert all(place in goal[thing] for thing, place in reached.items()), (name, goal, reached)
            say("acknowledged", name, reached)
        signal.pause()
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def _changes_books(file: object, _: object, flags: int) -> bool:
    is_ours = str(file).endswith((".beanproof-tmp", "journal.jsonl"))
    return is_ours and bool(flags & (os.O_WRONLY | os.O_RDWR))


def kill_one(keeper: Bookkeeper, folder: Path, first: int, chance: random.Random) -> list[list]:
    """Fork a worker, kill it, and return all that it said."""
    reading, writing = os.pipe()
    own = random.Random(chance.random())
    if not (worker := os.fork()):
        work(keeper, folder, first, own, writing)
    os.close(writing)
    anywhere, said = chance.random() < ANYWHERE, []
    with os.fdopen(reading, "rb") as pipe:
        cue, count = "begun" if anywhere else "touching", chance.randint(1, 3)
        while count and (line := pipe.readline()):
            said.append(json.loads(line))
            count -= said[-1][0] == cue
        # The steps of a write take from microseconds to tens of milliseconds, so every scale gets its share.
        time.sleep(LONGEST_WAIT * (chance.random() if anywhere else 10 ** chance.uniform(-3, -0.5)))
        os.kill(worker, signal.SIGKILL)
        assert os.WIFSIGNALED(os.waitpid(worker, 0)[1]), "The worker failed before it was killed."
        return said + [json.loads(line) for line in pipe]


def run(kills: int, seed: int, folder: Path) -> Counter[str]:
    """Return what the kills met. Raises if anything was lost."""
    path, chance, tally = books.make_ledger(folder), random.Random(seed), Counter[str]()
    keeper = Bookkeeper.open(path, models=["builtin"])
    keeper.importer.plan(keeper.importer.read(books.statement(folder, 0), books.VISA), books.TODAY)
    for turn in range(kills):
        # This keeps the reader in step with the ledger, so that no worker has to.
        keeper.propose(Note("1.00 at Aldi on the Visa", books.TODAY))
        changes.fill_queue(changes.Turn(keeper, folder, turn * NUMBERS_A_WORKER, chance))
        expected, goal = changes.places(keeper, folder), {}
        said = kill_one(keeper, folder, turn * NUMBERS_A_WORKER, chance)
        for step, _, places in said:
            if step == "begun":
                goal = places
            elif step == "acknowledged":
                expected, goal = expected | places, {}
                tally["changes acknowledged"] += 1
        step, change, _ = said[-1]
        tally["kills"] += 1
        tally["between changes" if step == "acknowledged" else f"during {change}"] += 1
        tally["after the disk was touched"] += step == "touching"
        tally["left an intent with no outcome"] += bool(books.unsettled(path))
        books.restart(path)
        # The cache has no lock, so it deletes a draft only once that is an hour old.
        drafts, cached = ({*each.rglob("*.beanproof-tmp")} for each in (folder, folder / "cache"))
        assert drafts == cached, f"Kill {turn + 1} left {drafts - cached} for good."
        tally["drafts left in the cache"] = len(cached)
        found = changes.places(Bookkeeper.open(path, models=["builtin"]), folder)
        # The change that was cut off may have reached its goal, for each thing. Nothing else may differ.
        for thing in expected.keys() | found.keys():
            was, now = expected.get(thing, changes.GONE), found.get(thing, changes.GONE)
            assert now in (was, *goal.get(thing, ())), (
                f"Kill {turn + 1}, in {change}: {thing}, {was}, is {now}."
            )
    return tally


def main() -> None:
    """Print the tally as JSON."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BEANPROOF_CACHE"] = str(Path(folder, "cache"))
        print(json.dumps(run(given.kills, given.seed, Path(folder)), sort_keys=True))


if __name__ == "__main__":
    main()
