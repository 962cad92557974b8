"""The protocol's wording, and the turns that it makes."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from string import Template

from beanproof.cache.tables import read_table
from beanproof.errors import BeanproofError
from beanproof.inputs import read_text

_BRIEFING = "role", "tasks", "input_format", "output_format", "rules", "example", "balance_sheet"
_PLACEHOLDERS = "company", "balance_sheet", "currency", "date", "ratio", "pairs"


def load_prompts(path: Path | None = None) -> dict[str, str]:
    """Return the default wording, with whatever a user's file words differently."""
    prompts: dict[str, str] = dict(read_table("bench", "prompts"))
    if path is None:
        return prompts
    try:
        own = tomllib.loads(read_text(path, "strict"))
    except tomllib.TOMLDecodeError as error:
        raise BeanproofError(f"{path} is not valid TOML: {error}.") from error
    for name, text in own.items():
        if name not in prompts:
            raise BeanproofError(f"{path}: {name!r} is no prompt. The prompts are {', '.join(prompts)}.")
        if not isinstance(text, str):
            raise BeanproofError(f"{path}: {name} must be a string.")
        try:
            Template(text).substitute(dict.fromkeys(_PLACEHOLDERS, ""))
        except (KeyError, ValueError) as error:
            raise BeanproofError(
                f"{path}: {name} has a $ that is none of ${', $'.join(_PLACEHOLDERS)}. "
                "Write $$ for a dollar sign."
            ) from error
    return prompts | own


def study_turns(
    prompts: Mapping[str, str], facts: Mapping[str, object], *, formulas: bool, example: bool, one_turn: bool
) -> tuple[str, ...]:
    """Return what the user says in one chat: the briefing, then the two tasks."""
    worded = {name: Template(text).substitute(facts) for name, text in prompts.items()}
    if formulas:
        worded["rules"] = _joined(worded["rules"], worded["formulas"])
    briefing = [worded[name] for name in _BRIEFING if worded[name] and (example or name != "example")]
    tasks = worded["scenarios"], worded["transactions"]
    if one_turn:
        return (_joined(*briefing, *tasks),)
    return *(_joined(turn, worded["acknowledge"]) for turn in briefing), *tasks


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
