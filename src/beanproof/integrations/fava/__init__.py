"""A page in Fava. The ledger turns it on with one line:

2026-01-01 custom "fava-extension" "beanproof.integrations.fava"
"""

from beanproof.integrations.fava.extension import Beanproof

__all__ = ["Beanproof"]
