"""The study's own files: its output table, its transcripts and its labels."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from beanproof.bench.chats import Chat, Turn
from beanproof.bench.companies import COMPANIES
from beanproof.bench.extraction import split_effect
from beanproof.bench.items import RATIOS, Item, Label, ScenarioClass, TransactionClass
from beanproof.bench.plans import PAIRS
from beanproof.bench.study import MODELS, RATIO_CODES, chat_id
from beanproof.bench.tables import Row, read_table, slug
from beanproof.errors import BeanproofError
from beanproof.inputs import read_text

_ID = re.compile(rf"(.+)-({'|'.join(RATIO_CODES)})-(\D+)(\d{{1,4}})", re.IGNORECASE)
# What spreadsheets and data frames write in an empty cell.
_BLANKS = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "\\n"}
# The study's table has a coarse class, which the compiler's message refines.
_COARSE = {"missing": "missing-transaction", "correct": "correct-compiles"}
_MESSAGES = {
    "syntax-error": "syntax-error",
    "invalid-token": "syntax-error",
    "unknown-account": "unknown-account",
    "does-not-balance": "balance-error",
}


def table_items(path: Path, encoding: str = "") -> list[Item]:
    """Read the output table, or some of its rows."""
    items: dict[str, Item] = {}
    for row in read_table(path, ("id", "scenario", "transaction"), encoding):
        item = _item(row)
        if items.setdefault(item.id, item) != item:
            raise BeanproofError(f"{row.place}: an earlier row has the id {item.id} and other text.")
    if not items:
        raise BeanproofError(f"{path} has no rows below its header.")
    return list(items.values())


def transcript_chats(files: Iterable[Path]) -> list[Chat]:
    """Read transcripts: each a list of the chat's metadata and its messages."""
    chats: dict[str, Chat] = {}
    for file in files:
        try:
            chat = _chat(file)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            raise BeanproofError(f"{file} is no transcript in the study's format: {error!r}.") from error
        if chats.setdefault(chat.id, chat) != chat:
            raise BeanproofError(f"{file} is a second transcript of {chat.id}.")
    return list(chats.values())


def table_labels(path: Path, ids: Collection[str], encoding: str = "") -> tuple[list[Label], list[str]]:
    """Return the labels for some items, and the ids in the file that are none of theirs."""
    rows = read_table(path, ("id",), encoding)
    if not rows:
        raise BeanproofError(f"{path} has no rows below its header.")
    if not {"scenario_error", "scenario_class", "transaction_class"} & rows[0].cells.keys():
        raise BeanproofError(f"{path} has no column Scenario_Error, Scenario_Class or Transaction_Class.")
    known = {name.casefold(): name for name in ids}
    labels: dict[str, Label] = {}
    strangers = []
    for row in rows:
        name = _cell(row, "id")
        if name.casefold() not in known:
            strangers.append(name)
            continue
        by = _cell(row, "by") or path.name
        scenario = _cell(row, "scenario_error") or _cell(row, "scenario_class")
        given = row.choice(ScenarioClass, scenario, "Scenario_Class")
        label = Label(known[name.casefold()], by, given, _transaction_class(row))
        if labels.setdefault(label.id, label) != label:
            raise BeanproofError(f"{row.place}: an earlier row labels {name} differently.")
    return [label for label in labels.values() if label.scenario_class or label.transaction_class], strangers


def _cell(row: Row, column: str) -> str:
    # Spreadsheets and web pages keep indentation by turning its spaces into no-break ones.
    text = row.cells.get(column, "").replace("\xa0", " ").strip()
    return "" if text.casefold() in _BLANKS else text


def _company(name: str, place: object) -> str:
    for company in COMPANIES:
        if slug(company) == slug(name):
            return company
    raise BeanproofError(f"{place}: {name[:60]!r} is none of the companies: {', '.join(COMPANIES)}.")


def _item(row: Row) -> Item:
    name = _cell(row, "id")
    match = _ID.fullmatch(name)
    if not match:
        raise BeanproofError(f"{row.place}: {name[:60]!r} is no id of the form Llama-CaR-Airbus07.")
    code, ratio_code, company, number = match.groups()
    model = next((model.name for model in MODELS if model.code.casefold() == code.casefold()), code)
    ratio = next(ratio for key, ratio in RATIO_CODES.items() if key.casefold() == ratio_code.casefold())
    company = _company(company, row.place)
    scenario, effect = split_effect(_cell(row, "scenario"))
    if claim := _cell(row, "effect"):
        effect = split_effect(f"Effect: {claim}")[1]
    chat = chat_id(code, ratio, company)
    return Item(name, model, company, ratio, int(number), chat, scenario, effect, _cell(row, "transaction"))


def _chat(file: Path) -> Chat:
    head, *messages = json.loads(read_text(file, "strict"))
    facts = head["metadata"]
    code = name = str(facts["model_name"])
    for model in MODELS:
        if name in {model.repository, model.repository.partition("/")[2]}:
            code, name = model.code, model.name
    ratio = slug(facts["ratio"]).removesuffix("-ratio")
    if ratio not in RATIOS:
        raise BeanproofError(f"{file}: {facts['ratio']!r} is none of the ratios: {', '.join(RATIOS)}.")
    company = _company(facts["company"], file)
    turns = tuple(_turns(messages))
    if len(turns) < 2:
        raise BeanproofError(f"{file} does not have the replies to both tasks.")
    return Chat(chat_id(code, ratio, company), name, company, ratio, PAIRS, turns)


def _turns(messages: list[dict[str, str]]) -> Iterator[Turn]:
    spoken = [message for message in messages if message["role"] != "system"]
    for prompt, reply in zip(spoken[::2], spoken[1::2], strict=True):
        if (prompt["role"], reply["role"]) != ("user", "assistant"):
            raise ValueError("user and assistant don't take turns")
        yield Turn(prompt["content"] + "", (reply["content"] or "") + "")


def _transaction_class(row: Row) -> TransactionClass | None:
    name = slug(_cell(row, "transaction_class"))
    if name == "incorrect":
        if "transaction_error" not in row.cells:
            raise BeanproofError(f"{row.place}: 'incorrect' needs the column Transaction_Error beside it.")
        message = slug(_cell(row, "transaction_error"))
        named = (fine for words, fine in _MESSAGES.items() if words in message)
        name = next(named, message) if message else "incorrect-compiles"
    return row.choice(TransactionClass, _COARSE.get(name, name), "Transaction_Class")
