"""What goes wrong in a flow. Start at `problem.py`; each kind of problem is a module in `kinds/`.

`diagnosis` finds the problems of a run, and `account` puts them in words. A `design` is flows that
have not run, in which each kind foresees its `finding`s. A `repair` is edits that may cure one.
"""
