"""What simulated lives are made of: the table of the world, and the reader's topics."""

import random
import tomllib
from pathlib import Path
from typing import NamedTuple

from beanproof.cache.tables import read_table
from beanproof.records import Account, Root

WORLD = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


class Topic(NamedTuple):
    """One table of topics.toml, with its English words."""

    key: str
    root: Root
    parent: str
    names: list[str]
    terms: list[str]
    merchants: list[str]


def _listed(text: str) -> list[str]:
    return [" ".join(each.split()) for each in text.split(",") if each.strip() and each.isascii()]


TOPICS = [
    Topic(
        key,
        Root(root),
        fields.get("parent", ""),
        *(_listed(fields.get(part, "")) for part in ("names", "terms", "merchants")),
    )
    for root, table in read_table("reading", "topics").items()
    for key, fields in table.items()
]
_BY_KEY = {topic.key: topic for topic in TOPICS}


def topic_account(topic: Topic, rng: random.Random) -> Account:
    """Return an account for a topic, named in one of the usual ways."""
    path = [_BY_KEY[topic.parent], topic] if topic.parent and rng.random() < 0.7 else [topic]
    joint = rng.choice(["", "-"])
    names = (each.names[int(len(each.names) * rng.random() ** 2)] for each in path)
    parts = [joint.join(name.title().split()) for name in names]
    return Account(":".join([topic.root.title(), *parts]), topic.root)
