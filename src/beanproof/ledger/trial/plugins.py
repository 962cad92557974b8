"""What a ledger's plugins can do to a new entry, as far as that is known without running them."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

_HARMLESS = "auto", "auto_accounts", "implicit_prices"
_CHECKING = (
    *_HARMLESS,
    "check_commodity",
    "check_drained",
    "coherent_cost",
    "leafonly",
    "nounused",
    "onecommodity",
    "sellgains",
    "unique_prices",
)
_COMPARING = *_CHECKING, "noduplicates", "pedantic"


class Plugins(StrEnum):
    """The least predictable of a ledger's plugins."""

    HARMLESS = "harmless"
    """There are none, or stock ones that change no transaction and report no error."""
    CHECKING = "checking"
    """Stock ones that look at costs, prices, closed accounts, and which account has which currency."""
    COMPARING = "comparing"
    """Stock ones that also look for duplicates."""
    FOREIGN = "foreign"
    """They may depend on anything, and do anything."""

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Plugins":
        """Class a ledger by its options. Any configuration makes a plugin foreign, as some run it as code."""
        used = set(map(tuple, options["plugin"]))
        if options["plugin_processing_mode"] == "default":
            for kind, names in (
                (cls.HARMLESS, _HARMLESS),
                (cls.CHECKING, _CHECKING),
                (cls.COMPARING, _COMPARING),
            ):
                if used <= {(f"beancount.plugins.{name}", None) for name in names}:
                    return kind
        return cls.FOREIGN
