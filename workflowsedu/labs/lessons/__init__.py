"""Each lesson's prediction, labs and challenge. Its prose is in the notebook of the same name."""
