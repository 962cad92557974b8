"""The plain note that the ranker is shown for an example."""

import numpy as np

from beanproof.history.history import History
from beanproof.models.encoder import Encoder
from beanproof.reading.glossary import gloss
from beanproof.reading.roles.accounts import Names
from beanproof.reading.roles.inputs import Known, inputs_of
from beanproof.reading.roles.labels import KINDS, ROLES
from beanproof.reading.roles.tagger import Tags
from beanproof.reading.roles.understanding import understand
from beanproof.text.facts import read_facts
from training.corpus import TODAY
from training.lessons import Lesson
from training.tagger.weak import marked_note


def plain_text(lesson: Lesson, history: History, names: Names, encoder: Encoder) -> str:
    """Return a lesson's note as a faultless tagger would leave it."""
    if not lesson.example.pieces:
        text = lesson.example.text
        glossed = gloss(text, read_facts(text, TODAY, history.books), history)
        return glossed.english if glossed else text
    note = marked_note(lesson.example, lesson.chart)

    def tag(text: str, known: Known) -> Tags:
        words = inputs_of(text, known, encoder.ids, encoder.marks).words
        roles = [piece.roles for piece in note.pieces for _ in piece.text]
        chances = np.array([[role in roles[word.start] for role in ROLES] for word in words], np.float32)
        kinds = {kind: (kind in note.kinds) / len(note.kinds) for kind in KINDS}
        return Tags(tuple(words), chances, kinds, bool(note.is_alert))

    return understand(note.text, TODAY, history, tag, names).plain
