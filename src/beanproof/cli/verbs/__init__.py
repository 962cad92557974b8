"""One module for each verb. Those of `beanproof bench` are in `cli/bench`."""
