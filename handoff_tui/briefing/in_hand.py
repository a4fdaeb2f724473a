"""The work that a role has in hand, for a session that starts without it."""

from handoff_tui import wording
from handoff_tui.briefing.telling import Telling
from handoff_tui.graph import reads, sessions
from handoff_tui.graph.store import Store
from handoff_tui.prose.pastes import gist
from handoff_tui.reasons import proposals
from handoff_tui.records import Record
from handoff_tui.text import abridged, one_line


def its_work(telling: Telling) -> None:
    store, session = telling.member.store, telling.member.session
    last = session if session.intent else sessions.latest_with_work(store, session.role)
    request = reads.by_id(store, last.intent) if last else None
    # After `/clear` or compaction the last request matters even if its turn has ended.
    if request and (not request.outcome or session.epoch):
        outcome = wording.quoted(abridged(request.outcome, telling.budget // 4))
        state = f" You closed with: {outcome}." if request.outcome else " It is unfinished."
        text = wording.quoted(abridged(gist(request.text), telling.budget // 6))
        telling.add(f"Your last request ({request.ref}): {text}.{state}{_edited(store, request)}")
        _add_what_it_went_on_from(telling, request)
    for record in reads.open_needs(store, author=session.role)[-3:]:
        telling.add(
            f"You are waiting on {wording.who(record.to)} for {record.ref}: "
            f"{wording.quoted(record.text, 150)}"
        )


def _add_what_it_went_on_from(telling: Telling, request: Record) -> None:
    """A "yes" or "thanks" does not say what the work is."""
    store, room = telling.member.store, telling.budget // 8
    if not (found := proposals.accepted_by(store, request)):
        return
    if found.proposal:
        telling.add(
            f"{request.ref} answered your words: {wording.quoted(abridged(found.proposal, room))}"
        )
    if asked := found.asked:
        text = wording.quoted(abridged(gist(asked.text), room))
        telling.add(f"The request before that ({asked.ref}): {text}.{_edited(store, asked)}")


def _edited(store: Store, request: Record) -> str:
    paths = ", ".join(map(wording.name, reads.paths_edited_for(store, [request.id])))
    return f" Files changed for it: {one_line(paths, 300)}." if paths else ""
