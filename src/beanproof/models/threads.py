"""One thread for small matrices. More only spin: twice the CPU time, and worse on a busy machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep numpy's products on one thread meanwhile."""
    with _controller().limit(limits=1, user_api="blas"):
        yield
