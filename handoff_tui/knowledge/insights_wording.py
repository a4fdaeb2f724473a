"""Insights as lines, the same for a person and for a model."""

from handoff_tui.protocol.knowing_calls import Insights
from handoff_tui.text import one_line


def lines(found: Insights) -> list[str]:
    shown = []
    for insight in found["insights"]:
        shown += [insight["text"], *(f"  {one_line(line, 300)}" for line in insight["evidence"])]
    return [*shown, *filter(None, [found["note"]])]
