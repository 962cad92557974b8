"""A simulator of lives: who is paid, from which account, and how the owner writes it down."""
