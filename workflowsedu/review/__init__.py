"""Finds what flows will do in production, where they break, and what fixes them.

`analysis` asks each kind of problem what it foresees, and `report` shows those findings. A `trial`
runs a design. `breaking` and `fixing` search by trials, and a `load_test` joins their results to
the findings. `checking` does all that for files. Nothing here knows a kind of problem by name.
"""

from workflowsedu.review.analysis import review

__all__ = ["review"]
