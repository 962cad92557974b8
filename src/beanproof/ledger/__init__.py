"""Everything that touches Beancount or the files of a ledger."""
