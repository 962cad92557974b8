"""The comparison of modes: one-shot, constrained, compiler-loop and agent."""
