"""The record of every decision and write, from which the queue and undo follow."""
