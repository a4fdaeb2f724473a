"""The requests that make up a role's present task, across /clear, restarts and other clients."""

from handoff_tui.graph import task_reads
from handoff_tui.graph.store import Store
from handoff_tui.prose import pastes
from handoff_tui.reasons.proposals import says_nothing
from handoff_tui.records import Request
from handoff_tui.sessions import assignments
from handoff_tui.text import one_line

_TITLE_LENGTH = 200


def first(store: Store, role: str, *, finished_too: bool = False) -> Request | None:
    """The one that `new` gave it, or else the first of its last session with a subject.

    A session that opens with "go on", or that `switch` started, goes on with the one before.
    """
    assignment = assignments.of(store, role)
    finished_at = 0 if finished_too else assignment.finished_at
    openings = task_reads.openings(store, role, max(assignment.since, finished_at))
    asked = [each for each in openings if each.origin != "system" and each.text]
    if assignment.titled and not finished_at:
        return next(iter(asked), None)
    sessions = {each.session: each for each in reversed(openings)}
    subjects = [each for each in asked if not says_nothing(each)]
    opened = [each for each in subjects if each is sessions[each.session]]
    return opened[-1] if opened else next(iter(subjects or asked), None)


def title(request: Request | None) -> str:
    return title_of(request.text) if request else ""


def title_of(text: str) -> str:
    return one_line(pastes.gist(text), _TITLE_LENGTH)
