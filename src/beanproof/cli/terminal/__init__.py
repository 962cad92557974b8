"""What the verbs show and ask: the screen, keys and prompts, and the dialogues that are built on them."""
