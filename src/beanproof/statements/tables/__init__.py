"""Finds out how to read a table that no standard describes, such as a CSV file or a sheet."""
