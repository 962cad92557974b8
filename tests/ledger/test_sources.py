"""What a file remembers about its bytes stays true as it is edited."""

from hypothesis import given, settings
from hypothesis import strategies as st

from beanproof.ledger.sources import Source

WORDS = b"\n", b"push", b"\npop"
TEXTS = st.lists(st.sampled_from([b"\n", b"p", b"ush", b"op", b"push", b"x"]), max_size=12).map(b"".join)


@settings(deadline=None)
@given(TEXTS, st.lists(st.tuples(st.integers(0, 30), st.integers(0, 4), TEXTS), max_size=4))
def test_counts_outlast_any_edit(content, edits):
    source = Source(content)
    for start, cut, inserted in [(0, 0, b""), *edits]:
        start = min(start, len(source.content))
        source = source.spliced(start, start + cut, inserted)
        for word in WORDS:
            assert source.count(word) == source.content.count(word)
