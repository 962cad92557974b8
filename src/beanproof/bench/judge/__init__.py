"""The test of a language model as the judge of other models' pairs."""
