"""From a bank's file to its rows. `files.read_statement` is the way in."""
