"""Language models as proposers: the prompt, the reply, the repair loop and the evidence."""
