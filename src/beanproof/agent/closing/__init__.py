"""From a new ledger to a month that agrees with the bank: start, reconcile, and what is left to do."""
