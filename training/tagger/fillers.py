"""Counts which words the written notes have as filler: `python -m training.tagger.fillers`."""

import textwrap
from collections import Counter

from beanproof.reading.roles.labels import Role
from beanproof.reading.roles.tagger import SHIPPED
from beanproof.text.words import tokens
from training.tagger.markup import BOOKED
from training.tagger.weak import written_notes

_OFTEN, _SOMETIMES = 10, 3
_CUES = {Role.UNHAPPENED, Role.STATEMENT, Role.OTHERPAYER, Role.VAGUE, Role.INSTRUCTION, Role.UNKNOWN}
_FILE = '''# Written by `python -m training.tagger.fillers`. The words are stems.

# Often filler in a note that is booked, and less often a reason not to book one.
common = """
{common}"""

# The other words that have several times been such a reason.
telling = """
{telling}"""
'''


def main() -> None:
    fillers, cues = Counter[str](), Counter[str]()
    for note in written_notes():
        for text, roles in note.pieces:
            stems = [token.stem for token in tokens(text) if token.stem.isalpha()]
            fillers.update(stems if Role.FILLER in roles and note.kinds & BOOKED else ())
            cues.update(stems if roles & _CUES else ())
    common = {word for word, count in fillers.items() if count >= _OFTEN and count > cues[word]}
    lists = {"common": common, "telling": {word for word in cues if cues[word] >= _SOMETIMES} - common}
    wrapped = {name: textwrap.fill(" ".join(sorted(words)), 110) for name, words in lists.items()}
    SHIPPED.with_name("fillers.toml").write_text(_FILE.format(**wrapped), "utf-8")


if __name__ == "__main__":
    main()
