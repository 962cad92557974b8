"""The study's models, and the names that its files give to things."""

from dataclasses import dataclass

from beanproof.cache.tables import read_table

_FACTS = read_table("bench", "study")


@dataclass(frozen=True, slots=True)
class StudyModel:
    code: str
    """In the ids of the output table."""
    name: str
    """In the paper's tables."""
    repository: str


MODELS = tuple(StudyModel(**fields) for fields in _FACTS["models"])
RATIO_CODES: dict[str, str] = _FACTS["ratios"]
PRESETS = {"study": tuple(f"vllm/{model.repository}" for model in MODELS)}


def chat_id(model: str, ratio: str, company: str) -> str:
    """Name a chat as the study does. An item's id is this and its number."""
    code = next(code for code, name in RATIO_CODES.items() if name == ratio)
    return f"{model}-{code}-{company.replace(' ', '_')}"


def item_id(chat: str, number: int) -> str:
    return f"{chat}{number:02}"
