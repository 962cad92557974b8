"""What these books have done before: payees, habits, corrections, and which entries are the same."""
