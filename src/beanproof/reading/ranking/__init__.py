"""From a tagged note to whole entries, each with its probability."""
