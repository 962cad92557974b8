"""Chooses the columns of a table for each part of a row: by flag, by heading, or else by content."""

import re
from collections.abc import Sequence

from beanproof.statements import words
from beanproof.statements.dates import column_readings, readings
from beanproof.statements.markers import marker_way
from beanproof.statements.statement import Cell, Form, StatementError
from beanproof.statements.tables.header import Table
from beanproof.statements.tables.headings import day_kind, heading
from beanproof.statements.tables.profile import SAMPLE, Profile, is_text, is_words
from beanproof.statements.tables.sources import Sources
from beanproof.statements.words import key


class Columns(Profile):
    """Where a table has its dates, money, marks, texts and ids."""

    def __init__(self, table: Table, form: Form, currency: str) -> None:
        super().__init__(table)
        self._form = form
        self.date = self._find_date()
        self.roles[self.date] = "date"
        self.made, self.posted = self._find_days()
        self.sources = Sources(self, form, currency)
        self.balances = [at for at in self.headed("balance") if self.cells[at] and not self.is_constant(at)]
        self.marker = self._find_marker()
        self.statuses = self.headed("status") or self.unheaded(_is_status, 0.99)
        self.descriptions, self.spare_texts = self._find_texts()
        self.id = next(filter(self._has_ids, self.headed("id") + self.headed("reference")), None)

    def _find_date(self) -> int:
        if self._form.date:
            return self.flagged(self._form.date, "--date-column")

        def standing(column: int) -> tuple[int, ...]:
            kind, is_constant = day_kind(self.header.cell(column)), self.is_constant(column)
            is_listed = (found := heading(self.header.cell(column))) and found.is_listed
            is_aside = kind == "aside" or (is_constant and not is_listed)
            return is_aside, self.rank(column), is_constant, kind == "posted"

        headed = sorted(self.headed("date"), key=standing)
        found = [at for at in headed if self.share(at, column_readings) > 0.5] or self.unheaded(readings)
        found = found or [at for at in self.places if self.share(at, readings) > 0.6] or headed
        if not found:
            raise StatementError(f"no column holds dates. Pass --date-column: {self.listed()}.")
        return next((at for at in found if 2 * len(self.cells[at]) >= len(self.lines)), found[0])

    def _find_days(self) -> tuple[int | None, int | None]:
        dated = [at for at in self.headed("date") if self.share(at, column_readings) > 0.5]
        made, posted = (
            next((at for at in dated if day_kind(self.header.cell(at)) == kind), None)
            for kind in ("made", "posted")
        )
        # Beside a column that says which day it holds, a plain "Date" is the other.
        if posted is None and made not in {None, self.date}:
            posted = self.date
        elif made is None and posted not in {None, self.date}:
            made = self.date
        return None if posted is None else made, posted

    def _find_marker(self) -> int | None:
        if self._form.marker:
            return self.flagged(self._form.marker, "--marker-column")
        if headed := [at for at in self.headed("marker") if any(line.cell(at) for line in self.lines)]:
            return headed[0]
        shares = {}
        for at in (at for at in self.places if self.roles.get(at, "kind") in {"kind", "description"}):
            cells = [cell for line in self.lines[:SAMPLE] if (cell := line.cell(at)) != ""]
            # A dash alone is more often an empty cell than a sign.
            if set(cells) - {"-"} and (at not in self.headed("description") or len(set(cells)) < 4):
                shares[at] = sum(bool(marker_way(cell)) for cell in cells) / len(cells)
        return max(shares, key=shares.__getitem__) if max(shares.values(), default=0) > 0.6 else None

    def _find_texts(self) -> tuple[list[int], list[int]]:
        """Return the columns that make a row's description, and those for a row that has none in them."""

        def worded(columns: Sequence[int]) -> list[int]:
            return [
                at for at in columns if at not in {self.marker, *self.statuses} and self.share(at, is_text)
            ]

        references = [at for at in self.headed("reference") if self.share(at, is_words) > 0.5]
        notes = worded(sorted(self.unheaded(is_words, 0.5) + self.headed("note")))
        texts = [self.flagged(name, "--description-column") for name in self._form.descriptions]
        if not texts:
            headed = worded(self.headed("description"))
            # A description may run on into columns that have no heading.
            rest = [at for at in notes if headed and at > headed[0] and not self.header.cell(at)]
            texts = headed + references + rest if headed else references + notes
        spare = [at for at in notes + worded(self.headed("kind")) if at not in texts]
        return texts or spare or worded(self.unheaded(is_text)), spare

    def _has_ids(self, column: int) -> bool:
        """Whether each row has a code of its own here. Numbering from 1 starts again in the next file."""
        cells = [str(cell) for cell in self.cells[column]]
        shortest = 6 if self.roles[column] == "reference" else 1
        return (
            len(set(cells)) == len(cells) == len(self.lines)
            and all(re.search(r"\d", cell) and " " not in cell and len(cell) >= shortest for cell in cells)
            and "1" not in cells
            and not any(re.fullmatch(r"[\d.,]+[Ee]\+\d+", cell) for cell in cells)
        )


def _is_status(cell: Cell) -> bool:
    return key(cell) in words.table("status")
