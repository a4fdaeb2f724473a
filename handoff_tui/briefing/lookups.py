"""What a session looks up, by any tool or command, counts as told and is owed its correction."""

from collections.abc import Iterator, Mapping

from handoff_tui import refs
from handoff_tui.events import now
from handoff_tui.graph import learned, passages, reads
from handoff_tui.graph.store import Store
from handoff_tui.records import Record
from handoff_tui.sessions.roster import Member

_MOST = 2_000


def note(member: Member, shown: Mapping[str, bool]) -> None:
    """On the lane. One that was not shown whole is still told whole by a briefing."""
    for via, is_whole in (("shown", True), ("lookup", False)):
        if ids := [key for key, whole in shown.items() if whole is is_whole]:
            learned.note_lookup(member.store, member.session, ids, now(), via)
    member.told.update(key for key, whole in shown.items() if whole)


def in_rows(store: Store, rows: object) -> list[Record]:
    """The decisions and passages that a query's rows hold. Only their values can tell."""
    values = list(dict.fromkeys(_strings(rows)))[:_MOST]
    named = [ref for ref in map(refs.parse, values) if ref]
    found = reads.by_refs(store, [str(ref) for ref in named if ref.kind == "decision"])
    found += passages.numbered(
        store, [ref.number for ref in named if ref.kind == "passage"]
    ).values()
    return found + learned.decisions_worded(store, values)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
