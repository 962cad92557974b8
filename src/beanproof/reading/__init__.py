"""What a text says: amounts, dates, events, accounts and precedents."""
