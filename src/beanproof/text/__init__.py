"""What is written, with spans: words, numerals, amounts, currencies and dates."""
