"""Inspect's entry point: importing this registers the tasks and the providers."""

from beanproof.bench.provider import local, own
from beanproof.bench.tasks import keyed, study

__all__ = ["keyed", "local", "own", "study"]
