"""Plain language in, a verified Beancount entry out.

    from beanproof import Bookkeeper

    verdict = Bookkeeper.open("books.beancount").add("31.80 at Aldi on the Visa")

The public names are listed in `__init__.pyi`. Each is imported on first use, so that `beanproof --help`
does not wait for Beancount.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
