"""Removing records with all that was made from them, in steps small enough for hooks to pass."""

import re
import shutil
import time
from collections.abc import Callable, Sequence

from handoff_tui.database import repair
from handoff_tui.graph import erasing
from handoff_tui.graph.erasing import Doomed, Selection
from handoff_tui.graph.store import Store
from handoff_tui.hub.core import Hub

_AT_ONCE = 200
_REF = re.compile(r"\b[rednm]\d+\b")
_UNLINK_SECONDS = 5


def erase(hub: Hub, selection: Selection, doomed: Sequence[Doomed], *, for_good: bool) -> None:
    """`for_good` leaves a mark that keeps imports from adding the records again."""
    ids, refs = [record.id for record in doomed], {record.ref for record in doomed}
    with hub.indexer.paused():  # else it could write back words that it had just read
        if not selection.text:
            refs |= hub.on_lane(erasing.scrub_closing_words, hub.store, selection)
        _in_steps(hub, erasing.mark_forgotten, ids if for_good else [])
        # The copies go first: if this is cut short, the records still lead a second try to them.
        _erase_copies(hub, selection, refs, for_good=for_good)
        _in_steps(hub, erasing.drop_gist_vectors, sorted({r.session for r in doomed if for_good}))
        _in_steps(hub, erasing.delete_records, ids[::-1])
        if for_good:  # a session may have been told of them meanwhile
            _erase_copies(hub, selection, refs, for_good=True)
        sweep(hub)
        hub.on_lane(_finish, hub, selection)


def _erase_copies(hub: Hub, selection: Selection, refs: set[str], *, for_good: bool) -> None:
    """Whatever handoff quotes, it names by ref. The refs of the copies are added to `refs`."""
    notices: list[str] = []
    wakes: list[str] = []
    for record_id, ref, text in erasing.quoting_records(hub.store) if for_good else ():
        if ref not in refs and not refs.isdisjoint(_REF.findall(text)):
            (wakes if ref.startswith("r") else notices).append(record_id)
            refs.add(ref)
    briefings = [
        briefing
        for briefing, text, at, role in erasing.briefings(hub.store)
        if (for_good and not refs.isdisjoint(_REF.findall(text)))
        or _meets(selection, text, at, role)
    ]
    _in_steps(hub, erasing.mark_forgotten, notices + briefings if for_good else [])
    _in_steps(hub, erasing.delete_briefings, briefings)
    _in_steps(hub, erasing.blank_requests, wakes)
    _in_steps(hub, erasing.delete_records, notices)


def sweep(hub: Hub) -> None:
    for query in erasing.SWEEPS:
        hub.on_lane(hub.db.write, query)


def purge_files(hub: Hub) -> None:
    """Deleted text stays in the database's log until that is rewritten, and in copies of it."""
    hub.db.clear_query_copies()
    hub.db.rewrite_log()
    for copy in hub.project.data.glob(repair.COPIES):
        shutil.rmtree(copy)
    for log in hub.project.data.glob("*.log*"):
        log.write_bytes(b"")
    deadline = time.monotonic() + _UNLINK_SECONDS
    while hub.db.server and hub.db.server.keeps_old_logs() and time.monotonic() < deadline:
        time.sleep(0.02)


def _meets(selection: Selection, text: str, at: int, role: str | None) -> bool:
    return (
        selection.text.lower() in text.lower()
        and selection.role in ("", role)
        and (not selection.before or at < selection.before)
    )


def _in_steps(hub: Hub, write: Callable[[Store, Sequence[str]], None], ids: Sequence[str]) -> None:
    for start in range(0, len(ids), _AT_ONCE):
        hub.on_lane(write, hub.store, ids[start : start + _AT_ONCE])


def _finish(hub: Hub, selection: Selection) -> None:
    if selection.text:
        erasing.scrub_names(hub.store, selection.text)
    else:
        erasing.delete_empty_sessions(hub.store, selection, list(hub.team.members))
    hub.tool_calls.clear()
    hub.reload()
