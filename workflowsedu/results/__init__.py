"""What a run means, as data: its tables, its fates and its losses. Start at `history.py`."""
