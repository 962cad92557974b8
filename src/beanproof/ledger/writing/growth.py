"""Where the lines of a ledger end up after many insertions. Only one above a marker has lines below it."""

from collections import defaultdict
from collections.abc import Iterable

from beanproof.ledger.writing.placement import Insertion


class Growth:
    """The work for each line or insertion grows with the number of markers, not of insertions."""

    def __init__(self, insertions: Iterable[Insertion]) -> None:
        self.gaps: dict[str, dict[int, int]] = defaultdict(dict)
        """For each file, how many lines were put in just above each marker, by the marker's old line."""
        starts = []
        for insertion in insertions:
            gaps, old = self.gaps[insertion.file], self.unmoved(insertion.file, insertion.line)
            starts.append((insertion.file, old, gaps.get(old, 0)))
            if insertion.trail:
                gaps[old] = gaps.get(old, 0) + insertion.growth
        self.lines = [self.moved(file, old - 1) + 1 + within for file, old, within in starts]
        """Where each insertion begins once all are in."""

    def moved(self, file: str, line: int) -> int:
        """Where a line of the old ledger stands in the new one."""
        return line + sum(lines for above, lines in self.gaps.get(file, {}).items() if above <= line)

    def unmoved(self, file: str, line: int) -> int:
        """Where a line of the new ledger, if it is not a new one, stood in the old one."""
        for above, lines in sorted(self.gaps.get(file, {}).items()):
            if line >= above + lines:
                line -= lines
        return line
