"""Time beanproof beside `bean-check --no-cache` on generated ledgers. See docs/results.md.

    python benchmarks/speed.py                      # every target
    python benchmarks/speed.py --sizes 5000 --cases first later

It exits with 1 if a target is missed. Peak memory comes from `os.wait4`, so it needs a Unix.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from operator import truediv
from pathlib import Path
from typing import NamedTuple

from speed_ledgers import BANK, CARD, TODAY, Household

CASES = {
    "first": "first add",
    "later": "later add",
    "check": "check, running",
    "card": "next card, slowest",
    "import": "import 1,000 rows",
    "import-cold": "import, no cache",
    "import-typed": "import, 300 of the rows typed before",
    "import-pad": "import before a pad",
    "import-plugin": "import under a plugin",
    "audit": "audit",
    "audit-cold": "audit, no cache",
}
TARGETS = {
    2_000: {"later": 2.2},
    50_000: dict.fromkeys(CASES, 3.0)
    | {"first": 1.5, "later": 0.25, "check": 0.005, "card": 0.3, "import-pad": 6.0, "import-plugin": 6.0},
}
"""Times bean-check's, by the number of transactions."""
GROWTH = 10_000, 100_000, 12
"""From one size to the other, time and memory may grow so many times."""
SPARE_MEGABYTES = 300
"""Peak memory may be twice bean-check's, and this much."""

_BEAN_CHECK = [sys.executable, "-c", "from beancount.scripts.check import main; main()", "--no-cache"]
_PAD = f"2026-02-10 pad {CARD} Equity:Opening\n2026-04-01 balance {CARD} -1.00 USD\n"
_PLUGIN = 'plugin "beancount.plugins.check_closing"\n'
"""Like any other's plugin, this one is not among those whose effect is known without a load."""
_REVIEW = Path(__file__).with_name("speed_review.py")
_CHECKS = 30
_QUICK_REPEATS = 5


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


class Run:
    """The cases on one ledger. Each starts from the generated files, or from how the first add left them."""

    def __init__(self, folder: Path, size: int, seed: int, wordy: bool) -> None:
        self._pristine, self._books, self._cache = folder / "pristine", folder / "books", folder / "cache"
        self._used = folder / "used"
        self._pristine.mkdir(parents=True)
        household = Household(size, seed, wordy)
        self._main = str(self._books / household.write(self._pristine).name)
        statement, typed = household.statement(1000)
        (self._pristine / "card.csv").write_text(statement, "utf-8")
        self._additions = {
            "import-typed": "\n".join(typed[:900:3]),
            "import-pad": _PAD,
            "import-plugin": _PLUGIN,
        }
        (self._pristine / "bank.csv").write_text(household.strangers(12, 30), "utf-8")
        self._notes = 0
        # Both programs run from bytecode, as they do once pip has installed them.
        self._environment = {
            **{name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"},
            "PYTHONPYCACHEPREFIX": str(folder.parent / "bytecode"),
            "BEANPROOF_CACHE": str(self._cache),
        }
        self._reset()

    def bean_check(self) -> Cost:
        return self._time([*_BEAN_CHECK, self._main])[0]

    def measure(self, case: str) -> Cost:
        self._reset()
        if case == "first":
            cost = self._add()
            shutil.copytree(self._books, self._used / "books", dirs_exist_ok=True)
            shutil.copytree(self._cache, self._used / "cache", dirs_exist_ok=True)
            return cost
        if not case.endswith("-cold"):
            if not self._used.exists():
                self.measure("first")
            shutil.copytree(self._used, self._used.parent, dirs_exist_ok=True)
        if case in self._additions:
            with Path(self._main).open("a", encoding="utf-8") as file:
                file.write(f"\n{self._additions[case]}")
            self._beanproof("status")
        if case == "later":
            return self._add()
        if case == "check":
            cost, said = self._time([sys.executable, __file__, "--checks-on", self._main])
            return Cost(*json.loads(said), cost.megabytes)
        if case == "card":
            self._time([sys.executable, str(_REVIEW), "journal", self._main])
            self._beanproof("import", str(self._books / "bank.csv"), "-a", BANK, "--yes")
            cost, said = self._time([sys.executable, str(_REVIEW), "cards", self._main])
            return Cost(*json.loads(said), cost.megabytes)
        if case.startswith("import"):
            cost, said = self._beanproof("import", str(self._books / "card.csv"), "-a", CARD, "--yes")
            if len(said) != 1000 or sum(row["written"] for row in said) < 500:
                sys.exit("The import did not write most of its rows, so its time would mean little.")
            return cost
        return self._beanproof("audit", "--all")[0]

    def _reset(self) -> None:
        for folder in self._books, self._cache:
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(self._pristine, self._books)

    def _add(self) -> Cost:
        self._notes += 1
        cost, (said,) = self._beanproof("add", f"{30 + self._notes}.80 at Aldi on the Visa", "--yes")
        if not said["written"]:
            sys.exit(f"The note was not written, so its time would mean little: {said}")
        return cost

    def _beanproof(self, *words: str) -> tuple[Cost, list[dict[str, int]]]:
        options = "-f", self._main, "--today", str(TODAY), "--json"
        cost, said = self._time([sys.executable, "-m", "beanproof", *words, *options])
        return cost, [json.loads(line) for line in said.splitlines()]

    def _time(self, command: list[str]) -> tuple[Cost, bytes]:
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            process = subprocess.Popen(command, stdout=out, stderr=errors, env=self._environment)
            _, status, usage = os.wait4(process.pid, 0)
            wall, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
            out.seek(0), errors.seek(0)
            if process.returncode not in (0, 3):
                sys.exit(f"{' '.join(command)} failed:\n{(errors.read() + out.read()).decode()[:2000]}")
            peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
            return Cost(wall, usage.ru_utime + usage.ru_stime, peak), out.read()


def median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def time_checks(main: str) -> None:
    """Print the median wall and CPU time of checking an entry against its note, each one new."""
    from beanproof import Bookkeeper, Note

    keeper, costs = Bookkeeper.open(main), []
    for count in range(_CHECKS):
        entry = f'{TODAY} * "Aldi" "Groceries"\n  Expenses:Food:Groceries  {20 + count}.15 USD\n  {CARD}\n'
        wall, cpu = time.perf_counter(), time.process_time()
        verdict = keeper.check(entry, Note(f"{20 + count}.15 at Aldi on the Visa", TODAY))
        costs.append(Cost(time.perf_counter() - wall, time.process_time() - cpu, 0))
        if verdict.decision != "accept":
            sys.exit(f"The entry was not accepted: {verdict.findings}")
    print(json.dumps(median(costs)[:2]))


def help_is_light() -> bool:
    command = [sys.executable, "-X", "importtime", "-m", "beanproof", "--help"]
    lines = subprocess.run(command, capture_output=True, check=True).stderr.decode().splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    return "click" in loaded and loaded.isdisjoint({"beancount", "onnxruntime", "tokenizers"})


def lines(options: argparse.Namespace, folder: Path) -> Iterator[str]:
    """Measure, and yield the report. A target must be met in wall time and in CPU time."""

    def against(figure: float, target: float | None) -> str:
        return "" if target is None else f"{target:g}: {'met' if figure <= target else 'MISSED'}"

    warming = Run(folder / "warming", 200, options.seed, options.wordy)
    warming.bean_check(), warming.measure("first")
    yield "| Transactions | Case | Wall s | CPU s | Wall x | CPU x | Target x | Peak MB | Limit MB |"
    yield "|--:|---|--:|--:|--:|--:|---|--:|---|"
    costs = {}
    for size in sorted(options.sizes):
        run = Run(folder / str(size), size, options.seed, options.wordy)
        cases = options.cases or [*(TARGETS.get(size) or ("first", "later"))]
        # A shared machine's speed drifts, so each run is set against bean-check's just before and after it.
        checks, ratios = [run.bean_check()], {}
        for case in cases:
            runs, shares = [], []
            for _ in range(options.repeats * (_QUICK_REPEATS if size < GROWTH[0] else 1)):
                runs.append(run.measure(case))
                checks.append(run.bean_check())
                shares.append(Cost(*map(truediv, runs[-1], median(checks[-2:]))))
            costs[size, case], ratios[case] = median(runs), median(shares)
        base = median(checks)
        yield f"| {size:,} | bean-check | {base.wall:.2f} | {base.cpu:.2f} | | | | {base.megabytes:.0f} | |"
        for case in cases:
            (wall, cpu, peak), ratio = costs[size, case], ratios[case]
            target = against(max(ratio.wall, ratio.cpu), TARGETS.get(size, {}).get(case))
            limit = against(peak, round(2 * base.megabytes + SPARE_MEGABYTES))
            times = f"{wall:.3g} | {cpu:.3g} | {ratio.wall:.3g} | {ratio.cpu:.3g}"
            yield f"| {size:,} | {CASES[case]} | {times} | {target} | {peak:.0f} | {limit} |"
    yield ""
    small, large, most = GROWTH
    for case in CASES:
        if (small, case) in costs and (large, case) in costs:
            wall, cpu, peak = (b / a for a, b in zip(costs[small, case], costs[large, case], strict=True))
            growth = f"wall {wall:.1f}x, CPU {cpu:.1f}x, memory {peak:.1f}x"
            verdict = against(max(wall, cpu, peak), most)
            yield f"From {small:,} to {large:,}, {CASES[case]}: {growth} ({verdict})"
    yield f"--help loads neither Beancount nor the encoder: {'met' if help_is_light() else 'MISSED'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[*TARGETS, *GROWTH[:2]], help="transactions")
    parser.add_argument("--cases", nargs="+", choices=CASES, help="the default is those with a target")
    parser.add_argument("--repeats", type=int, default=3, help="how often each case runs")
    parser.add_argument("--wordy", action="store_true", help="give each entry a narration of its own")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--checks-on", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.checks_on:
        return time_checks(options.checks_on)
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        for line in lines(options, Path(folder)):
            print(line, flush=True)
            missed |= "MISSED" in line
    sys.exit(missed)


if __name__ == "__main__":
    main()
