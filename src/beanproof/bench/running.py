"""Hold a plan's chats through Inspect, keeping every reply as it arrives."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import inspect_ai
from filelock import FileLock, Timeout
from inspect_ai.model import Model

from beanproof.bench.calls import Calls
from beanproof.bench.plans import Suite
from beanproof.bench.provider import Serving, connect
from beanproof.bench.runs import Run
from beanproof.bench.scoring import item_grader, score_chats, versions
from beanproof.bench.tasks import assemble
from beanproof.errors import BeanproofError
from beanproof.models.chat_settings import Effort, chosen_for


def run_suite(
    path: Path,
    suite: Suite,
    models: Sequence[str],
    serving: Serving,
    shard: tuple[int, int] = (1, 1),
    progress: Callable[[int, int], None] = lambda done, total: None,
    reasoning_effort: Effort | None = None,
) -> Run:
    """Start a run, or resume the one at `path`. Progress is counted in turns."""
    # Inspect would read keys and addresses from a .env file in any folder above this one.
    os.environ["PYTHON_DOTENV_DISABLED"] = "1"
    everything = [script.given_to(model) for model in models for script in suite.repeated]
    mine = everything[shard[0] - 1 :: shard[1]]
    efforts = {
        model: effort
        for model in models
        if (effort := reasoning_effort or chosen_for(model).get("reasoning_effort"))
    }
    settings = suite.settings() | {"models": models, "shard": shard, "reasoning_effort": efforts or None}
    run = _resumed(path, settings)
    finished = {chat.id for chat in run.chats() if not chat.failed} if run else set()
    waiting = {script.chat.model for script in mine if script.chat.id not in finished}
    clients = {model: connect(model, serving, efforts.get(model)) for model in models if model in waiting}
    if run is None:
        planned = [script.chat.id for script in everything]
        run = Run.create(path, settings | {"versions": versions(), "planned": planned})
    total = sum(len(script.prompts) for script in mine)
    done = sum(len(script.prompts) for script in mine if script.chat.model not in waiting)

    def on_turn() -> None:
        nonlocal done
        done += 1
        progress(done, total)

    grader = item_grader(suite.companies.__getitem__)
    with _alone(run):
        progress(done, total)
        for model, client in clients.items():
            # Finished chats are played again from their kept replies, so that the newest log is whole.
            chats = [script for script in mine if script.chat.model == model]
            task = assemble(suite, chats, grader, Calls(run.path / "calls.jsonl"), on_turn, run.add_chat)
            log = _evaluate(task, client, str(run.path / "logs"))
            if lost := {script.chat.id for script in chats} - {chat.id for chat in run.chats()}:
                raise BeanproofError(f"{len(lost)} chat(s) could not be kept. {log} has the cause.")
        score_chats(run, run.chats(), grader)
    return run


def _resumed(path: Path, settings: Mapping[str, object]) -> Run | None:
    if not (path / "run.json").exists():
        return None
    run = Run.open(path)
    wanted = json.loads(json.dumps(settings))
    stored = {"repeats": 1} | run.settings
    changed = [name for name, value in wanted.items() if stored.get(name) != value]
    if changed:
        raise BeanproofError(
            f"{path} holds a run with other settings ({', '.join(changed)}). "
            "Repeat its command to resume it, or name a new folder."
        )
    return run


@contextmanager
def _alone(run: Run) -> Iterator[None]:
    try:
        lock = FileLock(run.path / ".lock", timeout=0).acquire()
    except Timeout as error:
        raise BeanproofError(f"Another process is running {run.path}.") from error
    with lock:
        yield


def _evaluate(task: inspect_ai.Task, client: Model, folder: str) -> str:
    """Run a task quietly, and return where its log is."""
    concurrency = client.config.max_connections or client.api.max_connections()
    logs = inspect_ai.eval(
        task,
        model=client,
        log_dir=folder,
        display="none",
        ctl_server=False,
        log_realtime=False,
        log_model_api=False,
        max_samples=concurrency,
        max_connections=concurrency,
    )
    if not logs or logs[0].status == "cancelled":
        raise KeyboardInterrupt
    if logs[0].error:
        raise BeanproofError(f"Inspect failed: {logs[0].error.message}")
    return logs[0].location
