"""Feeds a parser mutated input, and reports crashes, hangs and time that grows faster than the input.

    for target in note statement reply; do python benchmarks/fuzz.py $target --seconds 600 & done; wait

The mutator is seeded and blind to coverage; an input that gives a new kind of answer joins the seeds. Times
are CPU times, so a busy machine raises no false alarm and shortens no run. It needs Unix timers. The exit
status is 1 if anything was found, and each finding's input is saved in `--out`.
"""

import argparse
import faulthandler
import gc
import json
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from fuzz_targets import TARGETS, Target

HANG_SECONDS = 5.0
GROWTH = 8
STEEPEST = 3 * GROWTH
"""Eight times the input takes 8 times as long if the time is linear, and 64 times if it is quadratic."""
LAST_DOUBLING = 2.8
"""Quadratic work that is so steep more than triples in the last doubling.
Linear work after a cheap start does not."""
NOISE_SECONDS = 0.02
PUMP_SHARE = 0.5
"""Of the CPU time, the part that goes to long inputs."""

_ODD = [
    *"\0\t\n\r\x1b\x7f\x85\xa0\xad\u0301\u200b\u202e\u202f\u2028\ufeff\ud800²½٣३１Ⅷ①İßŉ€£¥₹😀−–’",
    *"\"'`\\/()[]{}<>,.;:|#^%@*+-=&$ ",
    *("0", "00", "0.00", "-0", "0%", "100%", "1/0", "0/0", "1e999", "NaN", "Infinity", "null", "true"),
    *("9" * 18, "9" * 27, "9" * 60, "0." + "0" * 26 + "1", "1,234.567,8", "0001-01-01", "9999-12-31"),
]


class Hang(BaseException):
    """No `except Exception` in a parser may swallow it."""


def mutate(text: str, seeds: Sequence[str], chance: random.Random) -> str:
    """Change a few places: cut, repeat, or put in an oddity, a number or a piece of another seed."""
    for _ in range(chance.choice((1, 1, 2, 3, 5, 9))):
        start, end = _span(text, chance)
        other = chance.choice(seeds)
        piece = chance.choice(
            (
                "",
                chance.choice(_ODD),
                chance.choice(_ODD),
                chr(chance.randrange(chance.choice((0x80, 0x3000, 0x20000)))),
                str(chance.randrange(10 ** chance.choice((1, 2, 4, 9)))),
                text[start:end] * chance.randint(2, 12),
                other[slice(*_span(other, chance))],
                f" {other[slice(*_span(other, chance))]} ",
                other[chance.randint(0, len(other)) :],
            )
        )
        text = text[:start] + piece + text[chance.choice((start, end)) :]
    return text


def _span(text: str, chance: random.Random) -> tuple[int, int]:
    """A run of characters, words or lines."""
    start = chance.randint(0, len(text))
    pattern = chance.choice((r"(?s).", r"(?s).{1,12}", r"\d+", r"\w+", r"\b(?:\w+\W+){1,4}", r"(?m)^.*\n?"))
    found = re.compile(pattern).search(text, start)
    return found.span() if found else (start, len(text))


class Campaign:
    """One target's run."""

    def __init__(self, target: Target, seed: int, out: Path) -> None:
        self.target, self.out, self.chance = target, out, random.Random(seed)
        self.seeds, self.answers = list(target.seeds), set[object]()
        self.counts, self.found = Counter[str](), Counter[str]()
        self.slowest = self.pumping = 0.0

    def run(self, seconds: float) -> dict[str, object]:
        """Fuzz for so much CPU time, and return the figures."""
        began = time.process_time()
        while time.process_time() < began + seconds:
            way, text = self.chance.choice(self.target.ways), self.chance.choice(self.seeds)
            text = mutate(text, self.seeds, self.chance)[: self.target.longest]
            if self.pumping < PUMP_SHARE * ((now := time.process_time()) - began):
                self._pump(way, text)
                self.pumping += time.process_time() - now
            else:
                self._time(way, text)
        return {
            "executions": dict(self.counts),
            "slowest_seconds": round(self.slowest, 2),
            "kinds_of_answer": len(self.answers),
            "found": dict(self.found),
        }

    def _pump(self, way: str, text: str) -> None:
        """Repeat one piece until the input is long, and compare the time with that for an eighth of it."""
        start, end = _span(text, self.chance)
        piece = text[start:end]
        if not piece or self.chance.random() < 0.5:
            end, piece = start, self.chance.choice((" ", "\n", "0", "a", *self.chance.sample(_ODD, 4)))
        times = (self.target.longest - len(text)) // len(piece) // GROWTH
        counts = times, times * GROWTH // 2, times * GROWTH
        short, half, long = (text[:start] + piece * count + text[end:] for count in counts)
        self.counts["growth trials"] += 1
        # A pause of the collector can pass for growth once, but not three times.
        if times and all(self._is_steep(way, short, half, long) for _ in range(3)):
            self._report(f"super-linear in {way}: {piece[:12]!a}", long)

    def _is_steep(self, way: str, short: str, half: str, long: str) -> bool:
        slow = self._time(way, long)
        is_steep = slow > NOISE_SECONDS and slow > STEEPEST * self._time(way, short)
        return is_steep and slow > LAST_DOUBLING * self._time(way, half)

    def _time(self, way: str, text: str) -> float:
        self.counts[way] += 1
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
        began = time.thread_time()
        try:
            answer = self.target.parse(way, text)
        except (Exception, Hang) as error:
            frames = traceback.extract_tb(error.__traceback__)
            where = next((f for f in reversed(frames) if "beanproof" in Path(f.filename).parts), frames[-1])
            self._report(f"{type(error).__name__} at {Path(where.filename).name}:{where.lineno}", text, way)
            return 0.0
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        self.slowest = max(self.slowest, spent := time.thread_time() - began)
        if (way, answer) not in self.answers and len(text) < self.target.longest // GROWTH:
            self.answers.add((way, answer))
            self.seeds.append(text)
        return spent

    def _report(self, what: str, text: str, way: str = "") -> None:
        if what not in self.found:
            file = self.out / f"{len(self.found)}.json"
            saved = {"what": what, "way": way, "text": text, "trace": traceback.format_exc()}
            file.write_text(json.dumps(saved), "utf-8")
            print(f"{what}: {file}", file=sys.stderr, flush=True)
        self.found[what] += 1


def _give_up(*_: object) -> None:
    raise Hang


def main() -> None:
    """Fuzz one target, and print one line of JSON."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("build/fuzz"))
    given = parser.parse_args()
    (out := given.out / given.target).mkdir(parents=True, exist_ok=True)
    faulthandler.enable()
    signal.signal(signal.SIGVTALRM, _give_up)
    with tempfile.TemporaryDirectory() as folder:
        target = TARGETS[given.target](Path(folder))
        for way in set(target.ways):
            target.parse(way, target.seeds[0])
        gc.freeze()
        figures = Campaign(target, given.seed, out).run(given.seconds)
    print(json.dumps({"target": given.target, "seed": given.seed, "seconds": given.seconds, **figures}))
    sys.exit(bool(figures["found"]))


if __name__ == "__main__":
    main()
