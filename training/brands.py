"""Builds the table of brands: `python -m training.brands`. It needs `npm`, to fetch the list.

The list is the name-suggestion-index of OpenStreetMap (BSD 3-Clause, by its contributors). The table
keeps a hash of each name with a topic.
"""

import json
import re
import subprocess
import tarfile
import tempfile
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from beanproof.models.encoder import Encoder
from beanproof.reading.tagging.brands import MOST_WORDS, SHIPPED, number_of
from beanproof.reading.tagging.topics import phrase_key
from training import corpus

PACKAGE = "name-suggestion-index@9.0.20261121"
_KINDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_SHORTEST = 4


def _fetch() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", PACKAGE], cwd=folder, check=True, capture_output=True)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            return json.load(archive.extractfile("package/dist/json/nsi.min.json"))["nsi"]


def _names(index: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield each name that a brand goes by in the English-speaking markets, with its topic."""
    topics = {kind: topic for topic, kinds in _KINDS["topics"].items() for kind in kinds.split()}
    for path, group in index.items():
        tree, _, kind = path.split("/")
        for item in group["items"] if tree != "operators" and kind in topics else ():
            places = (re.split(r"[-.]", str(place))[0] for place in item["locationSet"].get("include", ()))
            if set(places) & set(_KINDS["markets"].split()):
                spelt = (item["tags"].get(tag, "") for tag in ("brand", "name", "short_name", "network"))
                for name in {item["displayName"].partition(" (")[0], *spelt, *item.get("matchNames", ())}:
                    yield name, topics[kind]


def main() -> None:
    """Keep the names that have one clear topic and are no ordinary word or phrase."""
    encoder, votes = Encoder.load(), defaultdict(Counter)
    written = " ".join(
        phrase_key(" ".join(word for word in example.text.split() if word.islower()))
        for chart in corpus.all_charts()
        for example in chart.examples
        if not example.payee
    )
    for name, topic in _names(_fetch()):
        key = phrase_key(name)
        is_word = " " not in key and len(encoder.tokens(name).spans) == 1
        if name.isascii() and len(key) >= _SHORTEST and key.count(" ") < MOST_WORDS and not is_word:
            votes[key][topic] += 1
    table = {}
    for key, counts in votes.items():
        ((topic, count),) = counts.most_common(1)
        if 2 * count > counts.total() and f" {key} " not in written and not key.replace(" ", "").isdigit():
            table[number_of(key)] = topic
    names = sorted(table)
    topics, topic = np.unique([table[name] for name in names], return_inverse=True)
    np.savez_compressed(
        SHIPPED, names=np.array(names, np.uint32), topic=topic.astype(np.uint8), topics=topics
    )
    print(f"{len(names)} names of brands")


if __name__ == "__main__":
    main()
