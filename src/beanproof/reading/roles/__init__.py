"""A role for every word of a note, and the rule that an entry honours them."""
