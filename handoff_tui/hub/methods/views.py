"""What the screen's home, log and hand-offs pages show."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from handoff_tui.coordination import roles
from handoff_tui.errors import HandoffError
from handoff_tui.events import FAR_FUTURE
from handoff_tui.graph import reads, views
from handoff_tui.graph.store import Store
from handoff_tui.hub.core import Hub
from handoff_tui.hub.methods import reading
from handoff_tui.hub.registry import Call, method
from handoff_tui.hub.shapes import TOLD, Briefing, Entry, Tie
from handoff_tui.records import PERSON, REF_LETTERS, Kind, Record
from handoff_tui.text import one_line

_RECENT = 100
_LISTED = 300
_AFTER_RECORDS = 1 << 50  # a briefing follows the request of the same millisecond


@method()
def overview(hub: Hub, call: Call) -> dict[str, Any]:
    """`status`, with the edges between roles and what the person should look at."""
    store = hub.store
    needs = reads.open_needs(store)[:_RECENT]
    closed = [need for need in reads.latest(store, "need", 5) if need.closed]
    person = roles.find(store, PERSON)
    mail = hub.on_lane(hub.mailbox.waiting_for, person.id) if person else []
    return reading.status(hub, call) | {
        "ties": [
            *(Tie("need", n.role, n.to, (n.ref,), n.at, int(not n.closed)) for n in needs + closed),
            *_message_ties(store),
            *_learned_ties(store),
        ],
        "needs": needs[:20],
        "mail": [record for record in mail if record.kind == "message"][-20:],
        "decisions": [d for d in reads.latest(store, "decision", 12) if not d.closed],
    }


@method()
def log_page(
    hub: Hub,
    call: Call,
    *,
    at: int = FAR_FUTURE,
    seq: int = _AFTER_RECORDS,
    older: bool = True,
    limit: int = 150,
    only: str = "",
) -> dict[str, Any]:
    """Entries on one side of a place, oldest first. `only` has words, `@role` and `is:kind`."""
    store, wanted = hub.store, _parse_filter(hub.store, only)
    records = views.records_from(store, at, seq, older=older, limit=limit, only=wanted)
    entries = [_entry(record) for record in records]
    more = len(records) == limit
    if not wanted.words and not wanted.letters:
        edge = records[-1].at if more else 0 if older else FAR_FUTURE
        since, until = (edge, at - 1) if older else (at, edge - 1)
        entries += _told(store, views.briefings(store, limit, since=since, until=until), wanted)
    return {"entries": sorted(entries, key=lambda e: (e.at, e.seq)), "more": more}


@method()
def handoffs(hub: Hub, call: Call, *, view: str) -> list[Any]:
    """`learned`, `needs`, `messages` or `told`."""
    store = hub.store
    if view == "needs":
        closed = [need for need in reads.latest(store, "need", _RECENT) if need.closed]
        return reads.open_needs(store)[:_LISTED] + closed
    if view == "messages":
        return reads.latest(store, "message", _LISTED)
    told = views.briefings(store, _RECENT)
    if view == "told":
        return [_briefing(store, row) for row in told]
    lessons = [x for x in views.lessons(store, [row[0] for row in told]) if x.ref[0] in "de"]
    records = {r.ref: r for r in reads.by_refs(store, [x.ref for x in lessons[:_LISTED]])}
    return [
        {"learner": store.name_of(x.learner), "at": x.at, "via": x.via, "record": records[x.ref]}
        for x in lessons[:_LISTED]
        if x.ref in records
    ]


@method()
def record_in_full(hub: Hub, call: Call, *, ref: str) -> dict[str, Any]:
    """`show`, with the records that it points at and the roles that have learned it."""
    store, shown = hub.store, reading.show(hub, call, ref=ref)
    record: Record = shown["record"]
    return shown | {
        "replaces": reads.by_id(store, record.replaces),
        "successor": reads.successor(store, record) if record.valid_to else None,
        "cites": reads.by_ids(store, [record.reply_to, *record.cites]),
        "paths": reads.paths_edited_for(store, [record.id])[:_RECENT],
        "learners": [
            [store.name_of(r), at, via] for r, at, via in views.learners(store, record.id)
        ],
    }


@method()
def records_by_ref(hub: Hub, call: Call, *, refs: Sequence[str]) -> list[Record]:
    return reads.by_refs(hub.store, refs[:_LISTED])


@method()
def briefing_text(hub: Hub, call: Call, *, briefing: str) -> Briefing:
    if not (rows := views.briefing(hub.store, briefing)):
        raise HandoffError("That briefing is no longer stored.")
    return _briefing(hub.store, rows[0])


@method()
def mail_for_person(hub: Hub, call: Call) -> list[Record]:
    person = roles.find(hub.store, PERSON)
    return views.sent_to(hub.store, person.id, _RECENT) if person else []


@method()
def turning_points(hub: Hub, call: Call) -> list[int]:
    """The latest times at which a decision or a need was made or closed, oldest first."""
    records = reads.latest(hub.store, "decision", _LISTED) + reads.latest(
        hub.store, "need", _RECENT
    )
    return sorted({at for r in records for at in (r.at, r.valid_to, r.closed_at) if at})


def _briefing(store: Store, row: list[Any]) -> Briefing:
    return Briefing(row[0], row[1], store.name_of(row[2]), *row[3:])


def _entry(record: Record) -> Entry:
    text, detail = one_line(record.text, 200), record.subkind or record.origin or record.op
    place = (record.ref, record.at, record.seq)
    return Entry(*place, record.kind, record.role, text, record.to, detail, record.closed)


def _told(store: Store, briefings: list[Any], only: views.Only) -> list[Entry]:
    taught = defaultdict(list)
    for lesson in views.lessons(store, [row[0] for row in briefings]):
        taught[lesson.briefing].append(lesson)
    entries = []
    for key, at, role, via, *_ in briefings:
        if (lessons := taught.get(key)) and (not only.roles or role in only.roles):
            first = min(lessons, key=lambda x: (x.via != "correction", "denm".index(x.ref[0])))
            how = first.via if first.via == "correction" else via
            sender = f"from {store.name_of(first.author)}"
            text = f"{first.ref} {one_line(first.text, 200) if first.ref[0] in 'de' else sender}"
            entries.append(Entry(key, at, _AFTER_RECORDS, TOLD, store.name_of(role), text, "", how))
    return entries


def _message_ties(store: Store) -> list[Tie]:
    pairs = defaultdict(list)
    for message in reads.latest(store, "message", _RECENT):
        if message.subkind != "resolution":  # the need's own edge shows that
            pairs[message.role, message.to].append(message)
    return [
        Tie("message", *pair, tuple(m.ref for m in sent), sent[0].at, sum(m.queued for m in sent))
        for pair, sent in pairs.items()
    ]


def _learned_ties(store: Store) -> list[Tie]:
    pairs = defaultdict(list)
    for lesson in views.lessons(store, [row[0] for row in views.briefings(store, _RECENT)]):
        if lesson.ref[0] in "de":
            pairs[store.name_of(lesson.author), store.name_of(lesson.learner)].append(lesson)
    return [
        Tie("learned", *pair, tuple(dict.fromkeys(x.ref for x in lessons)), lessons[0].at)
        for pair, lessons in pairs.items()
    ]


def _parse_filter(store: Store, typed: str) -> views.Only:
    """It is applied while being typed, so a name or kind matches from its first letters."""
    authors, letters, words = [], [], []
    for word in typed[:200].lower().split():
        if word.startswith("@"):
            exact = roles.find(store, word[1:])
            begun = [r.id for r in store.roles.values() if r.name.startswith(word[1:])]
            authors += [exact.id] if exact else begun or [word]
        elif word.startswith("is:"):
            kinds: list[Kind] = [kind for kind in REF_LETTERS if kind.startswith(word[3:])]
            letters += [REF_LETTERS[kind] for kind in kinds] or [word]
        else:
            words.append(word)
    return views.Only(authors, letters, words)
