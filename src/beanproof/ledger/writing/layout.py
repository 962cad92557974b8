"""How postings stand on their lines, and making a new entry look like its neighbours."""

import re
import textwrap
from collections import Counter
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

_NAME = r"(?:[A-Za-z0-9-]|[^\x00-\x7f])+"
_POSTING = re.compile(
    r"(?P<indent>[ \t]+)"
    rf"(?P<account>(?:[*!&#?%][ \t]*|[A-Z][ \t]+)?(?![a-z0-9-]){_NAME}(?::{_NAME})+)"
    r"(?P<gap>[ \t]*)(?P<units>[^;{@]*)"
    r'(?P<valuation>(?:[^;"]|"(?:[^"\\]|\\.)*")*)(?P<comment>.*)'
)
_PLAIN_UNITS = re.compile(r"(?P<whole>[-+]?\d[\d,]*)(?P<fraction>\.\d*)?[ \t]+[A-Z/]\S*")


class PostingLine(NamedTuple):
    """The parts of a posting as written. `account` includes the posting's flag."""

    indent: str
    account: str
    gap: str
    units: str
    valuation: str
    comment: str

    @classmethod
    def split(cls, line: str) -> "PostingLine | None":
        """The parts of `line`, if it is a posting."""
        if not (match := _POSTING.match(line)):
            return None
        indent, account, gap, units, valuation, comment = match.groups()
        return cls(indent, account, gap, units.strip(), valuation.strip(), comment.rstrip())

    def __str__(self) -> str:
        amount = f"{self.units} {self.valuation}".strip()
        line = self.indent + self.account + (f"{self.gap or '  '}{amount}" if amount else "")
        return f"{line}  {self.comment}" if self.comment else line

    def anchors(self) -> dict[str, int]:
        """The points of a plain amount that people line up, each as its distance from the amount's start."""
        if not (match := _PLAIN_UNITS.fullmatch(self.units)):
            return {}
        point = len(match["whole"])
        return {"end": point + len(match["fraction"] or ""), "point": point, "start": 0}


# The samples for the entries of a batch overlap in all but a few lines.
@lru_cache(maxsize=2048)
def _spacing(line: str) -> tuple[str, str, tuple[tuple[str, int], ...]] | None:
    """A posting's indent and gap, and the column of each anchor."""
    if not (posting := PostingLine.split(line)):
        return None
    start = len(posting.indent + posting.account + posting.gap)
    return posting.indent, posting.gap, tuple((name, start + at) for name, at in posting.anchors().items())


class Layout(NamedTuple):
    """A file's habit: amounts either line up at a column, or follow their account after a fixed gap."""

    indent: str = "  "
    gap: str = "  "
    anchor: str = ""
    column: int = 0

    @classmethod
    def of(cls, sample: str) -> "Layout":
        """The habit that most postings in `sample` follow."""
        postings = list(filter(None, map(_spacing, sample.split("\n"))))
        if not postings:
            return cls()
        indent = Counter(indent for indent, _, _ in postings).most_common(1)[0][0]
        gaps = Counter(gap for _, gap, columns in postings if columns)
        columns = Counter(chain.from_iterable(columns for _, _, columns in postings))
        if not gaps:
            return cls(indent)
        (gap, spaced), ((anchor, column), aligned) = gaps.most_common(1)[0], columns.most_common(1)[0]
        if gap.strip(" ") or (spaced >= aligned and len(gap) <= 4):
            return cls(indent, gap)
        return cls(indent, anchor=anchor, column=column)

    def apply(self, text: str, newline: str) -> str:
        """Lay out a candidate. Only white space changes, and every line keeps its number."""
        lines = []
        depth = 1
        for line in text.removesuffix("\n").split("\n"):
            if posting := PostingLine.split(line):
                line, depth = str(posting._replace(indent=self.indent, gap=self._gap(posting))), 2
            elif line.startswith((" ", "\t")):
                line = self.indent * depth + line.lstrip(" \t")
            else:
                depth = 1
            # Beancount does not see a one-letter currency that stands right before a carriage return.
            lines.append(f"{line} " if newline != "\n" and re.search(r"[\d ][A-Z]$", line) else line)
        return newline.join(lines) + newline

    def _gap(self, posting: PostingLine) -> str:
        distance = posting.anchors().get(self.anchor)
        if distance is None:
            return self.gap
        return " " * max(2, self.column - distance - len(self.indent + posting.account))


def in_style_of(old: str, text: str, newline: str) -> str:
    """Return a text laid out like the one that it replaces. A line that both have keeps its bytes."""
    kept = {tuple(line.split()): line + "\n" for line in old.split("\n")[:-1] if line.strip()}
    text = textwrap.dedent(text.removeprefix("\ufeff").replace("\r\n", "\n")).strip("\n")
    lines = Layout.of(old.replace("\r\n", "\n")).apply(text, newline).split("\n")[:-1]
    return "".join(kept.get(tuple(line.split()), line + "\n") for line in lines)
