"""Reading records. An index filters but does not order, so every read bounds what it sorts."""

from collections.abc import Iterable
from dataclasses import replace

from handoff_tui import refs as ref_parser
from handoff_tui.errors import HandoffError
from handoff_tui.events import derive_id
from handoff_tui.graph import renames
from handoff_tui.graph.store import COORDINATOR_ID, Store
from handoff_tui.records import (
    ANYONE,
    KINDS,
    REF_LETTERS,
    AnyKind,
    Decision,
    Edit,
    Kind,
    Need,
    Passage,
    Record,
    Request,
    Statement,
)
from handoff_tui.text import one_line

NUMBERED = (
    "UNWIND $refs AS ref OPTIONAL MATCH (own:Record {ref: ref}) "
    "OPTIONAL MATCH (lettered:Record {serial: ref}) WITH coalesce(own, lettered) AS n "
    "WHERE n IS NOT NULL"
)
"""Binds `n` to the records that were stored here under these numbers, teammates' too."""


def by_ids(store: Store, ids: Iterable[str]) -> list[Record]:
    wanted = [record_id for record_id in ids if record_id]
    match = "UNWIND $ids AS id MATCH (n:Record {id: id})"
    found = store.records(match, ids=wanted) if wanted else []
    if len(found) < len(set(wanted)) and store.last_number("passage"):
        found += store.records("UNWIND $ids AS id MATCH (n:Passage {id: id})", ids=wanted)
    return found


def by_id(store: Store, record_id: str) -> Record | None:
    return next(iter(by_ids(store, [record_id])), None)


def each(store: Store, kind: type[AnyKind], ids: Iterable[str]) -> list[AnyKind]:
    """Those of the ids that are records of this kind."""
    wanted = list(filter(None, ids))
    match = f"UNWIND $ids AS id MATCH (n:{KINDS[kind.kind].label} {{id: id}})"
    return store.read(kind, match, ids=wanted) if wanted else []


def one(store: Store, kind: type[AnyKind], record_id: str) -> AnyKind | None:
    return next(iter(each(store, kind, [record_id])), None)


def by_ref(store: Store, ref: str, kind: Kind | None = None) -> Record:
    typed = ref_parser.as_stored(ref)
    found = by_refs(store, [typed])
    if (named := ref_parser.parse(typed)) and named.kind == "passage" and not named.machine:
        found = store.records("MATCH (n:Passage {number: $number})", number=named.number)
    if not found:
        raise HandoffError(
            f"There is no {kind or 'record'} {one_line(ref, 40)!r}. Refs look like "
            f"{REF_LETTERS[kind or 'decision']}7; `handoff log` and the catch_up tool show them."
        )
    return found[0]


def require(store: Store, kind: type[AnyKind], ref: str) -> AnyKind:
    if not isinstance(found := by_ref(store, ref, kind.kind), kind):
        raise HandoffError(
            f"{ref_parser.as_stored(ref)} is not a {kind.kind}. "
            f"Give a ref that starts with {REF_LETTERS[kind.kind]}."
        )
    return found


def require_statement(store: Store, ref: str) -> Statement:
    named = ref_parser.parse(ref)
    if named and named.kind == "passage":
        return require(store, Passage, ref)
    return require(store, Decision, ref)


def by_refs(store: Store, refs: Iterable[str]) -> list[Record]:
    """Newest first."""
    match = (
        "UNWIND $refs AS ref OPTIONAL MATCH (named:Record {ref: ref}) "
        "OPTIONAL MATCH (lettered:Record {serial: ref}) "
        "WITH DISTINCT coalesce(named, CASE WHEN lettered.person IS NULL THEN lettered END) AS n "
        "WHERE n IS NOT NULL"
    )
    spelt = [each for ref in refs for each in ref_parser.spellings(ref, store.letter)]
    return store.records(match, "ORDER BY n.at DESC, n.seq DESC", refs=spelt)


def with_patch(store: Store, edit: Edit) -> Edit:
    rows = store.db.read("MATCH (e:Edit {id: $id}) RETURN e.patch", id=edit.id)
    return replace(edit, patch=rows[0][0] or "") if rows else edit


def latest(store: Store, kind: type[AnyKind], limit: int) -> list[AnyKind]:
    """The last records written of one kind, newest first."""
    last = store.last_number(kind.kind)
    numbers = range(last, max(last - limit, 0), -1)
    refs = [str(ref_parser.Ref(kind.kind, number)) for number in numbers]
    return store.read(kind, NUMBERED, "ORDER BY n.at DESC, n.seq DESC", refs=refs)


def log(
    store: Store,
    limit: int,
    *,
    before: int,
    after: int = 0,
    author: str = "",
    kind: Kind | None = None,
) -> list[Record]:
    """The latest records before a time, oldest first. It looks further back only as it must."""
    found: list[Record] = []
    span = before - after if after else 60_000
    while len(found) < limit and before > after:
        found += store.records(
            "MATCH (n:Record) WHERE n.at >= $start AND n.at < $end WITH n "
            "WHERE ($author = '' OR n.author = $author OR n.recipient = $author) "
            "AND n.ref STARTS WITH $letter",
            "ORDER BY n.at DESC, n.seq DESC LIMIT $limit",
            start=max(before - span, after),
            end=before,
            author=author,
            letter=REF_LETTERS[kind] if kind else "",
            limit=limit - len(found),
        )
        before, span = before - span, span * 4
    return found[::-1]


def open_needs(store: Store, *, recipient: str = "", author: str = "") -> list[Need]:
    """A recipient also has those that others have left for anyone."""
    return store.read(
        Need,
        "MATCH (n:Need {status: 'open'}) WITH n WHERE $author IN ['', n.author] AND "
        "($recipient IN ['', n.recipient] OR (n.recipient = $anyone AND n.author <> $recipient))",
        "ORDER BY n.seq",
        anyone=derive_id("role", ANYONE),
        recipient=recipient,
        author=author,
    )


def conventions(store: Store, role: str = "") -> list[Decision]:
    """The standing conventions that bind a role, or all of them."""
    return store.read(
        Decision,
        "MATCH (n:Decision {kind: 'convention'}) WITH n WHERE n.valid_to IS NULL "
        "AND ($role = '' OR n.recipient IS NULL OR n.recipient = $role)",
        "ORDER BY n.seq",
        role=role,
    )


def successor(store: Store, decision: Record) -> Decision | None:
    """The last decision in the chain that replaced this one."""
    if decision.kind != "decision" or not decision.closed:
        return None
    match = "MATCH (:Decision {id: $id})<-[:SUPERSEDES*]-(n:Decision)"
    return next(
        iter(store.read(Decision, match, "ORDER BY n.seq DESC LIMIT 1", id=decision.id)), None
    )


def on_same_topic(store: Store, decision: Decision) -> list[Decision]:
    return store.read(
        Decision,
        "MATCH (:Decision {id: $id})-[:ABOUT]->(:Entity)<-[:ABOUT]-(n:Decision) "
        "WHERE n.id <> $id AND n.valid_to IS NULL AND n.dropped_at IS NULL",
        "ORDER BY n.seq DESC LIMIT 20",
        id=decision.id,
    )


def decisions_on(store: Store, paths: Iterable[str], limit: int = 20) -> list[Decision]:
    """The standing decisions that affect any of the files, newest first."""
    return store.read(
        Decision,
        f"{renames.UNDER_ANY_NAME('AFFECTS')} AND n:Decision AND n.valid_to IS NULL",
        "ORDER BY n.seq DESC LIMIT $limit",
        names=renames.names(store, paths),
        limit=limit,
    )


def decisions_shaping(store: Store, path: str, limit: int, author: str = "") -> list[Decision]:
    """The standing decisions, naming no other file, of the requests that changed this one."""
    return store.read(
        Decision,
        f"{renames.UNDER_ANY_NAME('TOUCHED')} AND n.request IS NOT NULL "
        "WITH DISTINCT n.request AS request, name[0] AS path "
        "MATCH (n:Decision {request: request}) WITH n, path "
        "WHERE n.valid_to IS NULL AND n.drawn IS NULL AND $author IN ['', n.author] "
        "AND (n.files IS NULL OR path IN n.files)",
        "ORDER BY n.seq DESC LIMIT $limit",
        names=renames.names(store, [path]),
        author=author,
        limit=limit,
    )


def decisions_behind(store: Store, edit: Edit) -> list[Decision]:
    """Decisions and notes of the edit's request, or by its author on its file; closed ones too."""
    same_request = store.read(
        Decision,
        "MATCH (n:Decision {request: $request}) "  # a teammate may not share the request itself
        "WITH n WHERE coalesce(n.kind, '') <> 'convention'",  # a rule for all work explains no edit
        "ORDER BY n.drawn DESC, n.seq DESC LIMIT 100",
        request=edit.request,
    )
    same_file = store.read(
        Decision,
        "MATCH (:File {path: $path})<-[:AFFECTS]-(n:Decision) WITH n WHERE n.author = $author "
        "AND (n.valid_to IS NULL OR n.valid_to > $at) AND n.at < $at + 3600000 "
        "AND (n.drawn IS NULL OR (n.session = $session AND n.at > $at - 3600000))",
        "ORDER BY n.drawn DESC, n.seq DESC LIMIT 3",
        path=edit.path,
        author=edit.author,
        session=edit.session,
        at=edit.at,
    )
    named = [d for d in same_request if edit.path in d.files]
    general = [d for d in same_request if not d.files]
    return named + general or same_file or [d for d in same_request if not d.drawn]


def decided_edits(store: Store, path: str, session: str, limit: int) -> list[Edit]:
    """Other sessions' latest edits to a file, with patches, whose session decided something."""
    return store.edits(
        f"{renames.UNDER_ANY_NAME('TOUCHED')} AND n.session <> $session AND n.dropped_at IS NULL "
        "WITH n.session AS session, collect(n) AS edits "
        "MATCH (d:Decision {session: session}) WITH edits, d WHERE d.valid_to IS NULL "
        "UNWIND edits AS n WITH n, d WHERE d.request = n.request OR $path IN d.files "
        f"WITH DISTINCT n ORDER BY n.seq DESC LIMIT $limit",
        names=renames.names(store, [path]),
        path=path,
        session=session,
        limit=limit,
    )


def may_have_other_editors(store: Store, path: str, role: str, since: int) -> bool:
    return store.editors.may_have_others([path, *renames.former(store, [path])], role, since)


def edits_by_others(store: Store, path: str, role: str, since: int) -> list[Edit]:
    """The latest live edits to a file by each other role, newest first. A busy one hides none."""
    if not may_have_other_editors(store, path, role, since):
        return []
    return store.read(
        Edit,
        f"{renames.UNDER_ANY_NAME('TOUCHED')} "
        "AND n.at >= $since AND n.author <> $role AND n.imported IS NULL "
        "AND n.only_comments IS NULL "
        "WITH n ORDER BY n.seq DESC WITH n.author AS author, n.worktree AS worktree, "
        "n.inferred AS inferred, collect(n)[..3] AS latest UNWIND latest AS n",
        "ORDER BY n.seq DESC LIMIT 150",
        names=renames.names(store, [path]),
        role=role,
        since=since,
    )


def requests_in_turn(store: Store, session: str, turn: str) -> list[Request]:
    match = "MATCH (n:Request {turn: $turn}) WITH n WHERE n.session = $session"
    return store.read(Request, match, "ORDER BY n.seq", turn=turn, session=session)


def paths_edited_for(store: Store, requests: Iterable[str]) -> list[str]:
    rows = store.db.read(
        "UNWIND $ids AS id MATCH (:Request {id: id})-[:CAUSED]->(e) RETURN DISTINCT e.path",
        ids=list(requests),
    )
    return [row[0] for row in rows]


def led_to_decision(store: Store, requests: Iterable[str]) -> bool:
    match = "UNWIND $ids AS id MATCH (:Request {id: id})-[:LED_TO]->(d) RETURN d.id LIMIT 1"
    return bool(store.db.read(match, ids=list(requests)))


_WORK = (
    "MATCH (n:Record) WHERE n.seq > $after AND n.seq <= $until WITH n "
    "WHERE n.imported IS NULL AND n.author <> $coordinator"
)


def first_work_after(store: Store, after: int) -> int | None:
    """When the first record past a `seq` was made, imports and notices aside."""
    first: int | None = store.db.read(f"{_WORK} RETURN min(n.at)", **_since(store, after))[0][0]
    return first


def _since(store: Store, after: int) -> dict[str, object]:
    start = max(after, store.seq - 20_000)
    return {"after": start, "until": store.seq, "coordinator": COORDINATOR_ID}
