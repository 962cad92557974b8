"""Inspect's entry point: importing this registers the tasks and the `local/` provider."""

from beanproof.bench.provider import local
from beanproof.bench.tasks import keyed, study

__all__ = ["keyed", "local", "study"]
