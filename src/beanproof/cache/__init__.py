"""What is kept in the user's cache folder, to save time."""
