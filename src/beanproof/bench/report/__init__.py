"""The tables of one or more runs, for a terminal, a spreadsheet, a program or a browser."""
