"""Why an edit was made: the decisions behind it, or else the request and its closing words."""

from typing import NamedTuple

from handoff_tui.graph import reads
from handoff_tui.graph.store import Store
from handoff_tui.records import Record


class Reason(NamedTuple):
    request: Record | None
    decisions: list[Record]
    """Closed ones too; whoever briefs a session leaves those out."""


def reason_for(store: Store, edit: Record) -> Reason:
    request = reads.by_id(store, edit.request)
    if request and request.request:  # a finished subagent's prompt says nothing of the purpose
        request = reads.by_id(store, request.request) or request
    return Reason(request, reads.decisions_behind(store, edit))
