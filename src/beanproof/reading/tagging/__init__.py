"""What each word, figure and account name of a note is likely to mean."""
