"""A comparison of modes in a folder: `replies.jsonl`, `outcomes.jsonl` and `table.md`."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from beanproof.agent.proposers import LanguageModel
from beanproof.bench.lines import write_lines
from beanproof.bench.modes.experiment import Entrant, Experiment
from beanproof.bench.modes.replies import Recording
from beanproof.bench.modes.table import VERSION, Outcome, table
from beanproof.bench.modes.tasks import Task
from beanproof.bench.runs import require_empty
from beanproof.errors import BeanproofError
from beanproof.files import write_whole
from beanproof.models.chat_settings import Effort


@dataclass(frozen=True, slots=True)
class Comparison:
    """Where replies are kept, and how those that are missing are asked for."""

    folder: Path
    base_url: str | None = None
    max_tokens: int | None = None
    replay: bool = False
    """Ask no model and write nothing: the table is worked out from the recorded replies."""
    reasoning_effort: Effort | None = None

    def run(
        self, field: Sequence[Entrant], tasks: Sequence[Task], progress: Callable[[int, int], None]
    ) -> list[Outcome]:
        """Return every entrant's outcome for every task. Running again asks only what is new."""
        replies = self.folder / "replies.jsonl"
        if not tasks:
            raise BeanproofError("There are no items to run.")
        if not replies.is_file():
            if self.replay:
                raise BeanproofError(f"{self.folder} has no recorded replies.")
            require_empty(self.folder)
        experiment = Experiment(field, Recording(replies, self.replay), self._connect)
        if not self.replay:
            self.folder.mkdir(parents=True, exist_ok=True)
            replies.touch()
        outcomes = []
        for outcome in experiment.outcomes(tasks):
            outcomes.append(outcome)
            progress(len(outcomes), len(field) * len(tasks))
        if not self.replay:
            write_lines(
                self.folder / "outcomes.jsonl", ({"version": VERSION} | asdict(one) for one in outcomes)
            )
            write_whole(self.folder / "table.md", table(outcomes).encode())
        return outcomes

    def _connect(self, name: str) -> LanguageModel:
        model = LanguageModel.named(name, self.base_url)
        settings = replace(
            model.settings, reasoning_effort=self.reasoning_effort or model.settings.reasoning_effort
        )
        if self.max_tokens:
            settings = replace(settings, max_tokens=self.max_tokens, thinking_tokens=0)
        return replace(model, settings=settings)
