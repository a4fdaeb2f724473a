"""The log and the hand-offs between roles, a page at a time."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from handoff_tui import refs
from handoff_tui.errors import HandoffError
from handoff_tui.events import FAR_FUTURE, now
from handoff_tui.graph import log_reads, reads
from handoff_tui.graph.log_reads import Lesson, Only
from handoff_tui.graph.store import Role, Store
from handoff_tui.prose.headlines import headline
from handoff_tui.protocol.calls import Packed, pack, pack_all
from handoff_tui.protocol.shapes import TOLD, Briefing, Entry
from handoff_tui.protocol.showing_calls import AFTER_RECORDS, Learned, LogPage
from handoff_tui.records import KINDS, Decision, Edit, Kind, Message, Need, Record, Request
from handoff_tui.text import one_line

RECENT = 100
LISTED = 300


def latest(store: Store, limit: int, before: int, author: str, kind: Kind | None) -> list[Record]:
    if before:
        return reads.log(store, limit, before=before, author=author, kind=kind)
    # Records from before a clock was set back lie in the future.
    ahead = reads.log(
        store, limit, before=FAR_FUTURE, after=(at := now()), author=author, kind=kind
    )
    return reads.log(store, limit - len(ahead), before=at, author=author, kind=kind) + ahead


def page(store: Store, at: int, seq: int, *, older: bool, limit: int, only: Only) -> LogPage:
    records = log_reads.records_from(store, at, seq, older=older, limit=limit, only=only)
    more, told = len(records) == limit, []
    if not only.words and not only.letters:
        edge = records[-1].at if more else 0 if older else FAR_FUTURE
        since, until = (edge, at - 1) if older else (at, edge - 1)
        told = _told(store, log_reads.briefings(store, limit, since=since, until=until), only)
    return _page(records, told, more)


def since(store: Store, seq: int, at: int, limit: int) -> LogPage:
    records = log_reads.written_after(store, seq, limit) if seq < store.seq else []
    told = _told(store, log_reads.briefings_since(store, at, limit), Only()) if at else []
    return _page(records, told, store.seq - seq > limit)


def handoffs(
    store: Store, view: str
) -> list[Packed[Record]] | list[Packed[Briefing]] | list[Learned]:
    if view == "needs":
        closed = [need for need in reads.latest(store, Need, RECENT) if need.closed]
        return pack_all(list[Record](reads.open_needs(store)[:LISTED] + closed))
    if view == "messages":
        return pack_all(list[Record](reads.latest(store, Message, LISTED)))
    told = log_reads.briefings(store, RECENT)
    if view == "told":
        return pack_all(_briefing(store, row) for row in told)
    lessons = list(filter(passed_on, log_reads.lessons(store, [row[0] for row in told])))[:LISTED]
    records = {r.ref: r for r in reads.by_refs(store, [x.ref for x in lessons])}
    return [
        Learned(learner=store.name_of(x.learner), at=x.at, via=x.via, record=pack(records[x.ref]))
        for x in lessons
        if x.ref in records
    ]


def briefing(store: Store, key: str) -> Briefing:
    if not (rows := log_reads.briefing(store, key)):
        raise HandoffError("That briefing is no longer stored.")
    return _briefing(store, rows[0])


def turning_points(store: Store) -> list[int]:
    records: list[Record] = [
        *reads.latest(store, Decision, LISTED),
        *reads.latest(store, Need, RECENT),
    ]
    return sorted({r.at for r in records} | {r.ending.at for r in records if r.ending})


def passed_on(lesson: Lesson) -> bool:
    """It is another role's work, and not mail."""
    return refs.kind_of(lesson.ref) in ("decision", "edit")


def parse_filter(store: Store, typed: str, find_role: Callable[[Store, str], Role | None]) -> Only:
    """It is applied while being typed, so a name or kind matches from its first letters."""
    authors, letters, words = [], [], []
    for word in typed[:200].lower().split():
        if word.startswith("@"):
            exact = find_role(store, word[1:])
            begun = [r.id for r in store.roles.values() if r.name.startswith(word[1:])]
            authors += [exact.id] if exact else begun or [word]
        elif word.startswith("is:"):
            begun = [info.letter for kind, info in KINDS.items() if kind.startswith(word[3:])]
            letters += begun or [word]
        else:
            words.append(word)
    return Only(authors, letters, words)


def _page(records: list[Record], told: list[Entry], more: bool) -> LogPage:
    entries = sorted([*map(_entry, records), *told], key=lambda entry: (entry.at, entry.seq))
    return {"entries": pack_all(entries), "more": more}


def _briefing(store: Store, row: list[Any]) -> Briefing:
    return Briefing(row[0], row[1], store.name_of(row[2]), *row[3:])


def _entry(record: Record) -> Entry:
    text = one_line(headline(record) if record.kind == "request" else record.text, 200)
    detail = "note" if record.is_note else record.subkind
    if isinstance(record, Request | Edit):
        detail = record.origin if record.kind == "request" else record.op
    place = (record.ref, record.at, record.seq)
    return Entry(*place, record.kind, record.role, text, record.to, detail, record.closed)


def _told(store: Store, briefings: list[Any], only: Only) -> list[Entry]:
    taught = defaultdict(list)
    for lesson in log_reads.lessons(store, [row[0] for row in briefings]) if briefings else ():
        taught[lesson.briefing].append(lesson)
    entries = []
    for key, at, role, via, *_ in briefings:
        if (lessons := taught.get(key)) and (not only.roles or role in only.roles):
            first = min(lessons, key=_weight)
            how = first.via if first.via == "correction" else via
            sender = f"from {store.name_of(first.author)}"
            text = f"{first.ref} {one_line(first.text, 200) if passed_on(first) else sender}"
            entries.append(Entry(key, at, AFTER_RECORDS, TOLD, store.name_of(role), text, "", how))
    return entries


def _weight(lesson: Lesson) -> tuple[bool, ...]:
    kind = refs.kind_of(lesson.ref)
    return lesson.via != "correction", kind != "decision", kind != "edit", kind != "need"
