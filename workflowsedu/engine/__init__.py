"""SimPy: a scenario goes in, a trace comes out. Start reading at `execution.py`."""
