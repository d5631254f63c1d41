"""The ipywidgets that show labs and predictions."""
