"""How a flow, a scenario and an export show themselves."""

from typing import Any


class Drawable:
    """Something with flows, which a notebook shows as their cards."""

    def chart(self, *, width: int | None = None, dark: bool = False) -> Any:
        """The flows as an Altair chart, with the findings of `review` on the cards.

        Args:
            width: The width to lay it out for, in pixels. If None, 900.
            dark: Use the dark theme.

        Example:
            >>> flow = wf.Flow("Sign-in", wf.ApiEndpoint(), [wf.WaitFor(5)])
            >>> chart = wf.Scenario([flow]).chart(dark=True)
        """
        from workflowsedu.charts.views.flow.unrun import chart_of

        return chart_of(self, width, dark)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from workflowsedu.charts.widget import bundle_of

        return bundle_of(self.chart(), repr(self))
