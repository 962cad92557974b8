"""A run: a folder of plain JSON that can be read without Inspect.

`run.json` has the format's version and the settings. `chats.jsonl` has the raw replies, `items.jsonl`
the pairs taken from them, and `grades.jsonl` and `labels.jsonl` their classes.
"""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from beanproof.bench.chats import Chat
from beanproof.bench.items import Grade, Item, Label, Result
from beanproof.bench.lines import append_line, read_lines, write_lines
from beanproof.errors import BeanproofError
from beanproof.files import write_whole

if TYPE_CHECKING:
    from beanproof.bench.companies import Company

FORMAT = 1
GRADER = "grader"


def require_empty(path: Path) -> None:
    """Refuse a place for a new run, unless it is an empty folder or nothing is there."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise BeanproofError(f"{path} already exists. Name a new folder, or delete that one.")


@dataclass(frozen=True)
class Run:
    """The records of one benchmark run or import."""

    path: Path
    settings: dict[str, Any]
    """What it was run with. `track` is `study` or `keyed`; `tokens` and `copying` are by model."""

    @classmethod
    def create(cls, path: Path, settings: Mapping[str, Any] | None = None) -> Self:
        """Start a run in a folder that is new or empty."""
        require_empty(path)
        path.mkdir(parents=True, exist_ok=True)
        run = cls(path, {"track": "study", **(settings or {})})
        run.update()
        return run

    @classmethod
    def open(cls, path: Path) -> Self:
        """Open a run that exists."""
        try:
            fields = json.loads((path / "run.json").read_bytes())
            version, settings = fields["format"], dict(fields["settings"])
        except (FileNotFoundError, NotADirectoryError) as error:
            raise BeanproofError(
                f"{path} is no benchmark run: it has no run.json. `bench run` and `bench import` make one."
            ) from error
        except (ValueError, TypeError, KeyError) as error:
            raise BeanproofError(f"{path / 'run.json'} is damaged: {error}.") from error
        if version != FORMAT:
            raise BeanproofError(f"{path} has format {version}, and this beanproof reads format {FORMAT}.")
        return cls(path, settings)

    @property
    def name(self) -> str:
        return self.path.resolve().name

    def update(self, **settings: object) -> None:
        """Record more settings."""
        self.settings.update(settings)
        text = json.dumps({"format": FORMAT, "settings": self.settings}, indent=2)
        write_whole(self.path / "run.json", f"{text}\n".encode())

    def company(self, name: str) -> "Company":
        """Load the balance sheet that an item names."""
        from beanproof.bench.companies import company_from_text, load_company

        if name not in self.ledgers():
            return load_company(name)
        text = self.ledgers()[name]
        # A run may come from anyone, and these directives would run code or read files.
        if re.search(r"^\s*(plugin|include)\b", text, re.MULTILINE):
            raise BeanproofError(f"{self.path}: the balance sheet of {name} has a plugin or an include.")
        return company_from_text(name, text)

    def ledgers(self) -> dict[str, str]:
        """Return the balance sheets that came from a user's ledgers, by company."""
        return dict(self.settings.get("ledgers", {}))

    def chats(self) -> list[Chat]:
        """Return the raw conversations. An imported table has none."""
        chats = read_lines(self.path / "chats.jsonl", Chat)
        return list({chat.id: chat for chat in chats}.values())

    def add_chat(self, chat: Chat) -> None:
        """Keep a conversation, in place of an earlier attempt at it."""
        append_line(self.path / "chats.jsonl", chat)

    def write_chats(self, chats: Iterable[Chat]) -> None:
        write_lines(self.path / "chats.jsonl", chats)

    def items(self) -> list[Item]:
        return read_lines(self.path / "items.jsonl", Item)

    def write_items(self, items: Iterable[Item]) -> None:
        write_lines(self.path / "items.jsonl", items)

    def grades(self) -> dict[str, Grade]:
        """Return the grader's own classes, by item."""
        return {grade.id: grade for grade in read_lines(self.path / "grades.jsonl", Grade)}

    def write_grades(self, grades: Iterable[Grade]) -> None:
        write_lines(self.path / "grades.jsonl", grades)

    def labels(self) -> list[Label]:
        """Return every label, the oldest first."""
        return read_lines(self.path / "labels.jsonl", Label)

    def add_labels(self, labels: Iterable[Label]) -> None:
        """Keep labels. None is ever erased, so the file says who changed a class."""
        for label in labels:
            append_line(self.path / "labels.jsonl", label)

    def results(self) -> list[Result]:
        """Return each item with its classes: the latest that a person gave, or else the grader's."""
        grades = self.grades()
        scenarios = {id: (grade.scenario_class, GRADER) for id, grade in grades.items()}
        transactions = {id: (grade.transaction_class, GRADER) for id, grade in grades.items()}
        for label in self.labels():
            if label.human and label.scenario_class:
                scenarios[label.id] = label.scenario_class, label.by
            if label.human and label.transaction_class:
                transactions[label.id] = label.transaction_class, label.by
        results = []
        for item in self.items():
            scenario, scenario_by = scenarios.get(item.id, (None, GRADER))
            transaction, transaction_by = transactions.get(item.id, (None, GRADER))
            grade = grades.get(item.id)
            results.append(Result(item, grade, scenario, transaction, scenario_by, transaction_by))
        return results
