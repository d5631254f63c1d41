"""What a run means: its tables, fates and explanation, and sweeps over many runs."""
