"""What an import does with the rows that are not simply new."""
