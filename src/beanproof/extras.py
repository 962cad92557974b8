"""Features whose libraries are installed only on request."""

from importlib.util import find_spec

from beanproof.errors import BeanproofError


class MissingExtraError(BeanproofError):
    """An optional library is not installed."""

    def __init__(self, extra: str, module: str) -> None:
        super().__init__(f"This needs {module}, which is not installed: pip install 'beanproof[{extra}]'")


def require(extra: str, *modules: str) -> None:
    """Stop with a hint unless an extra's top-level modules are there. Imports none of them."""
    for module in modules:
        if find_spec(module) is None:
            raise MissingExtraError(extra, module)
