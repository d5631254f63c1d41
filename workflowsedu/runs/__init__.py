"""What a user holds: one run with its tables and its account, or a sweep over many."""
