"""Storing and reading passages.

They lack the label `Record` and a `seq`, so no log, digest or index of records has to step over
them. `number`, as in the ref, is their order.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from handoff_tui.graph import reads, renames
from handoff_tui.graph.store import Store
from handoff_tui.records import Decision, Edit, Passage, Placer, Request
from handoff_tui.refs import Ref

_STORED = ("id", "ref", "at", "text", "source", "author", "session", "request", "files", "cites")
_NUMBERED = "UNWIND $numbers AS number MATCH (n:Passage {number: number})"
_BETWEEN = "MATCH (n:Passage) WHERE n.number > $after AND n.number <= $through WITH n"
_AFFECT = "FOREACH (path IN n.files | MERGE (f:File {path: path}) CREATE (n)-[:AFFECTS]->(f))"
_PLACE = ("branch", "dropped_at", "elsewhere", "undone")
_MOST_TIES = 400


def add(store: Store, drafts: Sequence[Passage], more: Mapping[str, Mapping[str, Any]]) -> None:
    """On the lane: those that are new, and whose request is still there. `more` is by id."""
    there = known(store, [draft.id for draft in drafts])
    rows, number = [], store.last_number("passage")
    for draft in {draft.id: draft for draft in drafts if draft.id not in there}.values():
        number += 1
        draft = replace(draft, ref=str(Ref("passage", number)))
        given = {name: value for name in _STORED if (value := getattr(draft, name)) != ()}
        rows.append({**given, **more[draft.id], "number": number, "person": draft.person or None})
    if not rows:
        return
    store.db.require_room()
    try:
        store.db.write(
            "MATCH (m:Meta) SET m.last_passage = $last WITH m UNWIND $rows AS row "
            "MATCH (r:Request {id: row.request}) OPTIONAL MATCH (old:Passage {id: row.id}) "
            "WITH r, row, old WHERE old IS NULL "
            f"CREATE (r)-[:SAID]->(n:Passage) SET n = row {_AFFECT}",
            rows=rows,
            last=number,
        )
    finally:
        store.meta |= {"last_passage": number}


def known(store: Store, ids: Sequence[str]) -> set[str]:
    rows = store.db.read(
        "UNWIND $ids AS id MATCH (n:Passage {id: id}) RETURN id "
        "UNION UNWIND $ids AS id MATCH (n:Forgotten {id: id}) RETURN id",
        ids=list(ids),
    )
    return {row[0] for row in rows}


def add_files(store: Store, drafts: Sequence[Passage]) -> None:
    """A prompt is cut before anything is edited for it."""
    store.db.write(
        "UNWIND $rows AS row MATCH (n:Passage {id: row[0]}) WITH n, row WHERE n.files IS NULL "
        f"SET n.files = row[1] {_AFFECT}",
        rows=[[draft.id, draft.files] for draft in drafts],
    )


def numbered(store: Store, numbers: Iterable[int]) -> dict[int, Passage]:
    found = store.read(Passage, _NUMBERED, numbers=list(numbers))
    return {int(passage.ref[1:]): passage for passage in found}


def said_for(store: Store, requests: Sequence[str]) -> list[Passage]:
    match = "UNWIND $ids AS id MATCH (:Request {id: id})-[:SAID]->(n)"
    return store.read(Passage, match, "ORDER BY n.at, n.number LIMIT 400", ids=list(requests))


def comments_on(store: Store, path: str, until: int) -> list[tuple[int, str]]:
    """The number and text of those that may still be in the file."""
    rows = store.db.read(
        "MATCH (:File {path: $path})<-[:AFFECTS]-(n:Passage) WITH n WHERE n.source = 'comment' "
        "AND n.at < $until AND n.outdated IS NULL RETURN n.number, n.text",
        path=path,
        until=until,
    )
    return [(row[0], row[1]) for row in rows]


def set_outdated(store: Store, numbers: Sequence[int]) -> None:
    """No longer to be told, but owing no correction: its comment is gone, or it was decided."""
    store.db.write(f"{_NUMBERED} SET n.outdated = true", numbers=list(numbers))


def revive_comments(store: Store, ids: Sequence[str]) -> list[int]:
    query = (
        "UNWIND $ids AS id MATCH (n:Passage {id: id}) WITH n WHERE n.outdated "
        "AND n.valid_to IS NULL SET n.outdated = null RETURN n.number"
    )
    return [row[0] for row in store.db.write(query, ids=list(ids))]


def ties(store: Store, path: str) -> tuple[list[int], list[str]]:
    """The numbers of the passages that affect a file, and the latest requests that changed it."""
    file = "UNWIND $paths AS path MATCH (:File {path: path})"
    paths = [path, *renames.former(store, [path])]
    numbers = store.db.read(
        f"{file}<-[:AFFECTS]-(n:Passage) RETURN string.join(collect(toString(n.number)), ' ')",
        paths=paths,
    )[0][0]
    requests = store.db.read(
        f"{file}<-[:TOUCHED]-()<-[:CAUSED]-(r) WITH DISTINCT r ORDER BY r.at DESC "
        f"LIMIT {_MOST_TIES} RETURN collect(r.id)",
        paths=paths,
    )[0][0]
    return list(map(int, (numbers or "").split())), requests


def placed(store: Store, said: Sequence[Passage], place: Placer) -> list[Passage]:
    """Each on the branch of its turn's last edit, as `place` sees that."""
    match = (
        "UNWIND $ids AS id MATCH (:Request {id: id})-[:CAUSED]->(e) "
        "WITH id, max(e.seq) AS last MATCH (n:Edit {seq: last})"
    )
    found = store.read(Edit, match, ids=list({each.request for each in said})) if said else []
    edits = {edit.request: place(edit) for edit in found}
    return [
        replace(each, **{name: getattr(edit, name) for name in _PLACE})
        if (edit := edits.get(each.request))
        else each
        for each in said
    ]


# For the index in memory


def index_rows(store: Store, after: int, through: int) -> list[list[str]]:
    """Number, id, session, request, time, source, state, words and meaning of each."""
    fields = (
        "toString(n.number), n.id, n.session, n.request, toString(n.at), n.source, "
        "CASE WHEN n.valid_to IS NOT NULL THEN 'retracted' WHEN n.outdated THEN 'outdated' "
        "ELSE '' END, n.words, coalesce(n.meaning, '')"
    )
    # One string for all: the client takes far longer to parse a row than the server to find it.
    joined = store.db.read(
        f"{_BETWEEN} RETURN string.join(collect(string.join([{fields}], $field)), $row)",
        after=after,
        through=through,
        field="\x1f",
        row="\x1e",
    )[0][0]
    return [row.split("\x1f") for row in joined.split("\x1e")] if joined else []


def texts(store: Store, numbers: Sequence[int]) -> dict[int, str]:
    rows = store.db.read(f"{_NUMBERED} RETURN number, n.text", numbers=list(numbers))
    return {row[0]: row[1] for row in rows}


def set_meanings(store: Store, meanings: Mapping[int, str]) -> None:
    query = "UNWIND $rows AS row MATCH (n:Passage {number: row[0]}) SET n.meaning = row[1]"
    store.db.write(query, rows=list(meanings.items()))


def drop_meanings(store: Store, model: str) -> None:
    """Two models' vectors cannot be compared."""
    if "passage_model" in store.meta:
        for after in range(0, store.last_number("passage"), 500):
            store.db.write(f"{_BETWEEN} SET n.meaning = null", after=after, through=after + 500)
    store.set_meta(passage_model=model)


def closed_decisions(store: Store, since: int) -> list[Decision]:
    match = "MATCH (n:Decision) WHERE n.valid_to >= $since"
    return store.read(Decision, match, "ORDER BY n.valid_to DESC LIMIT 2000", since=since)


# What passages are cut from


def uncut_requests(store: Store, limit: int) -> list[Request]:
    """Those that got their closing words, or their prompt, after they were stored."""
    return store.read(Request, "MATCH (n:Request {uncut: true})", "LIMIT $limit", limit=limit)


def is_uncut(store: Store, request: str) -> bool:
    return bool(store.db.read("MATCH (n:Request {id: $id}) WHERE n.uncut RETURN 1", id=request))


def mark_cut(store: Store, requests: Sequence[Request]) -> None:
    store.db.write(
        "UNWIND $rows AS row MATCH (r:Request {id: row[0]}) WITH r, row "
        "WHERE coalesce(r.outcome, '') = row[1] SET r.uncut = null",
        rows=[[request.id, request.outcome] for request in requests],
    )


def edits_for(store: Store, requests: Iterable[str]) -> dict[str, list[tuple[int, str]]]:
    """For each request, when it changed which file, in order."""
    rows = store.db.read(
        "UNWIND $ids AS id MATCH (:Request {id: id})-[:CAUSED]->(e) WITH id, e ORDER BY e.at "
        "RETURN id, collect([e.at, e.path])[..500]",
        ids=list(requests),
    )
    return {request: [(at, path) for at, path in edits] for request, edits in rows}


def transcript_before(store: Store, at: int) -> tuple[int, str, str] | None:
    """The start, client and transcript of the last session that started before then."""
    rows = store.db.read(
        "MATCH (s:Session) WHERE s.started_at < $at AND s.transcript <> '' "
        "RETURN s.started_at, s.client, s.transcript ORDER BY s.started_at DESC LIMIT 1",
        at=at,
    )
    return (rows[0][0], rows[0][1] or "", rows[0][2]) if rows else None


def requests_around(store: Store, request: Request, *, later: bool, limit: int) -> list[Request]:
    """Its session's requests on one side of it, nearest first."""
    sign, order = (">", "") if later else ("<", " DESC")
    return store.read(
        Request,
        "MATCH (:Session {id: $session})-[:RECEIVED]->(n) WITH n "
        f"WHERE n.at {sign} $at OR (n.at = $at AND n.seq {sign} $seq)",
        f"ORDER BY n.at{order}, n.seq{order} LIMIT $limit",
        session=request.session,
        at=request.at,
        seq=request.seq,
        limit=limit,
    )


def requests_by_id(store: Store, ids: Iterable[str]) -> dict[str, Request]:
    return {request.id: request for request in reads.each(store, Request, set(ids))}


def unquoted(store: Store, sessions: Iterable[str]) -> set[str]:
    query = "UNWIND $ids AS id MATCH (s:Session {id: id}) WITH s WHERE s.unquoted RETURN s.id"
    return {row[0] for row in store.db.read(query, ids=list(sessions))}


def sessions_of(store: Store, role: str) -> list[str]:
    query = "MATCH (:Role {id: $role})-[:RAN]->(s) RETURN s.id"
    return [row[0] for row in store.db.read(query, role=role)]
