"""Ask a model about each pair, in a chat of its own, as a run asks its questions."""

from collections.abc import Callable, Sequence
from itertools import count
from tempfile import TemporaryDirectory

from inspect_ai.model import Model

from beanproof.bench.calls import Calls
from beanproof.bench.chats import Chat, Turn
from beanproof.bench.companies import load_company
from beanproof.bench.judge.exhibits import Exhibit
from beanproof.bench.marking import marker_for
from beanproof.bench.plans import Exam, Plan, Script
from beanproof.bench.running import evaluate
from beanproof.bench.tasks import assemble
from beanproof.errors import BeanproofError


def hear(
    client: Model, exhibits: Sequence[Exhibit], max_tokens: int, progress: Callable[[int, int], None]
) -> list[Turn]:
    """Return the replies in the exhibits' order. A failure is a turn with a fault."""
    chats = [Chat(e.item.id, str(client), e.item.company, e.item.ratio, pairs=1) for e in exhibits]
    scripts = [Script(chat, (e.prompt,), (max_tokens,)) for chat, e in zip(chats, exhibits, strict=True)]
    # Neighbours about one company let a server reuse the balance sheet.
    scripts.sort(key=lambda script: script.chat.company)
    turns: dict[str, Turn] = {}
    done = count(1)
    task = assemble(
        Exam(Plan(), {}, tuple(scripts)),
        scripts,
        marker_for(load_company),
        Calls(),
        lambda: progress(next(done), len(scripts)),
        lambda chat: turns.update({chat.id: chat.turns[0]}),
    )
    with TemporaryDirectory() as folder:
        evaluate(task, client, folder, score=False)
    if len(turns) < len(chats):
        raise BeanproofError("Inspect failed: replies were lost.")
    return [turns[chat.id] for chat in chats]
