"""What can be said of flows without running them: `rules` finds faults, `exports` reads Okta's."""

from workflowsedu.review.report import review

__all__ = ["review"]
