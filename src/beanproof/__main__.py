"""`python -m beanproof`."""

from beanproof.cli import main

main()
