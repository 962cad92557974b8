"""A conversation as it took place. Items are extracted from it, so they can be extracted again."""

from dataclasses import dataclass, replace

from beanproof.bench.items import Fault, Key


@dataclass(frozen=True, slots=True)
class Turn:
    """A prompt and the model's raw reply."""

    prompt: str
    reply: str
    fault: Fault | None = None
    error: str = ""
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True, slots=True)
class Chat:
    """One model's conversation about one company and ratio, or about one keyed scenario."""

    id: str
    model: str
    company: str
    ratio: str
    pairs: int
    """How many were asked for."""
    turns: tuple[Turn, ...] = ()
    one_turn: bool = False
    """Whether one reply holds both tasks. Otherwise the last two replies hold one each."""
    scenario: str = ""
    """On the keyed track, the scenario that the model was given."""
    key: Key | None = None
    number: int = 1
    """On the keyed track, the scenario's place among its company's."""
    repeat: int = 1
    """Which time the same prompts were sent. Each repeat takes the next seed."""

    @property
    def first_id(self) -> str:
        """The id of the first chat with the same model and prompts."""
        return self.id.removesuffix(self.suffix)

    @property
    def suffix(self) -> str:
        """What ends the ids of a later repeat and of its items."""
        return f"#{self.repeat}" if self.repeat > 1 else ""

    def repeated(self, repeat: int) -> "Chat":
        """Plan this chat as the given repeat."""
        again = replace(self, repeat=repeat)
        return replace(again, id=self.first_id + again.suffix)

    def with_model(self, model: str) -> "Chat":
        """Give a planned chat to a model, whose name then leads its id."""
        return replace(self, model=model, id=model + self.id)

    @property
    def failed(self) -> bool:
        """Whether the server broke it off, so that running it again may finish it."""
        return any(turn.fault is Fault.SERVER_FAILURE for turn in self.turns)
