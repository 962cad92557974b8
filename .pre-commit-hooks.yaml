- id: beanproof
  name: beanproof
  description: Check the Beancount entries added since the last commit against the rest of the ledger.
  entry: beanproof pre-commit
  language: python
  # An included file can have any name, and the hook asks git itself what has changed.
  always_run: true
  pass_filenames: false
