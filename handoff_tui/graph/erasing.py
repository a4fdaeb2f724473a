"""Finding and deleting records, and whatever repeats their words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from handoff_tui.events import derive_id
from handoff_tui.graph import deleting, entities
from handoff_tui.graph.store import COORDINATOR_ID, Store
from handoff_tui.records import KINDS
from handoff_tui.redaction.redact import redact
from handoff_tui.redaction.values import REDACTED

_WINDOW = 2_000  # a long read would hold up the next write, and with it a hook
# Lines of a file stand in a patch behind marks, and among the lines of its other side.
_SIDE = "string.replaceRegEx(string.replaceRegEx(n.patch, ${}, ''), $marks, '')".format
# A replaced decision's `closed_why` is only a copy of its successor's reason, which is swept.
_TEXTS = (
    "CASE WHEN $has_lines AND toLower(n.patch) CONTAINS toLower($word) "
    f"THEN [{_SIDE('added')}, {_SIDE('removed')}] "
    "ELSE [] END + [n.text, n.outcome, n.patch, n.reason, n.topic, n.resolution, n.branch, "
    "CASE n.closed_how WHEN 'retracted' THEN n.closed_why END] + coalesce(n.files, []) "
    "+ coalesce(n.`when`, [])"
)
_SPACES = "[ \t\r\n]+"
_TELLING = 24
_SESSION_TEXTS = ("doing", "detail", "title", "branch", "summary")
# Text is shown on one line, so any white space is a space. The cheap test goes first.
_MATCHES = (
    "($role = '' OR n.author = $role) AND ($before = 0 OR n.at < $before) AND ($text = '' OR any("
    f"t IN [s IN {_TEXTS} WHERE toLower(s) CONTAINS toLower($word)] "
    "WHERE toLower(t) CONTAINS toLower($text) OR any(line IN $lines "
    "WHERE string.replaceRegEx(toLower(t), $spaces, ' ') CONTAINS toLower(line))))"
)
_STILL_MATTERS = (
    "n.queued IS NOT NULL OR coalesce(n.status, '') = 'open' OR (n:Decision AND n.valid_to IS NULL)"
)


@dataclass(frozen=True)
class Selection:
    """A record is selected if it meets all that is given."""

    through: int
    """The newest `seq`, so that nothing is removed that the person was not shown."""
    text: str = ""
    role: str = ""
    before: int = 0
    spare_standing: bool = False


class Doomed(NamedTuple):
    id: str
    ref: str
    session: str
    person: str = ""
    """The teammate whose record it is."""


def selected(store: Store, selection: Selection) -> list[Doomed]:
    query = (
        "MATCH (n:Record) WHERE n.seq > $after AND n.seq <= $until WITH n "
        f"WHERE {_MATCHES} AND NOT ($spare_standing AND ({_STILL_MATTERS})) "
        "RETURN n.id, n.ref, coalesce(n.session, ''), coalesce(n.person, '') ORDER BY n.seq"
    )
    forms = _forms(selection.text)
    rows = _by_windows(store, query, selection.through, **asdict(selection), **forms)
    found = [Doomed(*row) for row in rows]
    # A note goes with the request that it was drawn from, whose words it may have changed.
    drawn = (
        []
        if selection.spare_standing or not found
        else store.db.read(
            "UNWIND $ids AS id MATCH (n:Decision {request: id}) WITH n WHERE n.drawn "
            "RETURN n.id, n.ref, n.session",
            ids=[each.id for each in found if each.ref.startswith(KINDS["request"].letter)],
        )
    )
    return list(dict.fromkeys([*found, *(Doomed(*row) for row in drawn)]))


def selected_passages(store: Store, selection: Selection) -> list[tuple[Doomed, set[str]]]:
    """Each with the ids of the records that it was made from."""
    query = (
        "MATCH (n:Passage) WHERE n.number > $after AND n.number <= $until WITH n "
        f"WHERE {_MATCHES} OPTIONAL MATCH (r)-[:SAID]->(n) WITH n, r "
        "WHERE coalesce(r.seq, 0) <= $through "
        "RETURN n.id, n.ref, n.session, coalesce(n.person, ''), "
        "[n.request] + coalesce(n.cites, []) ORDER BY n.number"
    )
    given = asdict(selection) | _forms(selection.text)
    rows = _by_windows(store, query, store.last_number("passage"), **given)
    return [(Doomed(*row[:4]), set(row[4])) for row in rows]


def passages_from(store: Store, ids: Sequence[str]) -> list[Doomed]:
    """Those said for the requests among these records, and the comments of the edits."""
    columns = "RETURN p.id AS id, p.ref AS ref, p.session AS session"
    rows = store.db.read(
        f"UNWIND $ids AS key MATCH (:Request {{id: key}})-[:SAID]->(p) {columns} "
        "UNION UNWIND $ids AS key MATCH (:Edit {id: key})<-[:CAUSED]-()-[:SAID]->(p) "
        f"WHERE key IN coalesce(p.cites, []) {columns}",
        ids=list(ids),
    )
    return [Doomed(*row) for row in rows]


def _forms(text: str) -> dict[str, object]:
    """A file with one secret that was redacted and one that was not is stored as neither is."""
    lines = [re.sub(_SPACES, " ", each) for each in (text, redact(text))]
    left = lines[1].replace(REDACTED, " ")
    if sum(map(str.isalnum, left)) < _TELLING:  # it would match whatever else was redacted
        lines, left = lines[:1], lines[0]
    word = max((each for each in left.split() if each in text), key=len, default="")
    marks = {"added": "(?m)^\\+.*$", "removed": "(?m)^-.*$", "marks": "(?m)^[-+ ]"}
    return {"word": word, "lines": lines, "spaces": _SPACES, "has_lines": " " in lines[0]} | marks


def quoting_records(store: Store) -> Iterator[list[Any]]:
    """The id, ref and text of each record that handoff itself wrote from other records."""
    query = (
        "MATCH (n:Record) WHERE n.seq > $after AND n.seq <= $until WITH n WHERE n.author = "
        "$coordinator OR n.kind = 'resolution' OR (n.origin = 'system' AND n.text STARTS WITH "
        "'Woken by ') RETURN n.id, n.ref, n.text ORDER BY n.seq"
    )
    return _by_windows(store, query, store.seq, coordinator=COORDINATOR_ID)


def briefings(store: Store) -> Iterator[list[Any]]:
    """The id, text, time and role of every briefing."""
    ids = [row[0] for row in store.db.read("MATCH (b:Briefing) RETURN b.id")]
    for start in range(0, len(ids), _WINDOW):
        yield from store.db.read(
            "UNWIND $ids AS id MATCH (b:Briefing {id: id}) OPTIONAL MATCH (s)-[:TOLD]->(b) "
            "RETURN b.id, b.text, b.at, s.role",
            ids=ids[start : start + _WINDOW],
        )


def delete_records(store: Store, ids: Sequence[str]) -> None:
    for label, labels in (("Passage", "Passage"), ("Record", deleting.RECORD)):
        match = f"UNWIND $ids AS id MATCH (n:{label} {{id: id}})"
        store.db.write(f"{match} {deleting.nodes(n=labels)}", ids=list(ids))


def remember_closed(store: Store, ids: Sequence[str]) -> None:
    """Before they expire: an import that brings one back must not make it stand again."""
    store.db.write(
        "UNWIND $ids AS id MATCH (n:Record {id: id}) "
        "WITH n, coalesce(n.valid_to, n.closed_at) AS at WHERE at IS NOT NULL "
        "OPTIONAL MATCH (n)<-[:SUPERSEDES]-(new) MERGE (c:Closing {id: n.id}) "
        "SET c.ref = '', c.at = at, c.how = coalesce(n.closed_how, n.status), c.why = '', "
        "c.session = coalesce(n.closed_in, ''), c.by = coalesce(new.id, '')",
        ids=list(ids),
    )


def blank_requests(store: Store, ids: Sequence[str]) -> None:
    """A wake's request quotes mail, but its edits and outcome are its own."""
    store.db.write(
        "UNWIND $ids AS id MATCH (n:Request {id: id}) SET n.text = 'Woken by mail', "
        "n.terms = null, n.details = null, n.vector = null, n.stale = true",
        ids=list(ids),
    )


def delete_briefings(store: Store, ids: Sequence[str]) -> None:
    match = "UNWIND $ids AS id MATCH (b:Briefing {id: id})"
    store.db.write(f"{match} {deleting.nodes(b='Briefing')}", ids=list(ids))


def mark_forgotten(store: Store, ids: Sequence[str]) -> None:
    """Only the id is kept, so that no import adds the record again."""
    store.db.write("UNWIND $ids AS id MERGE (:Forgotten {id: id})", ids=list(ids))


def drop_gist_vectors(store: Store, sessions: Sequence[str]) -> None:
    """A session's gist is a sum that includes the removed records' vectors."""
    query = "UNWIND $ids AS id MATCH (g:Gist {session: id}) SET g.vector = null, g.files = []"
    store.db.write(query, ids=list(sessions))


def file_mark(path: str) -> str:
    """The id under which a forgotten path is marked."""
    return derive_id("file", path)


def scrub_names(store: Store, text: str) -> None:
    """Remove the text where it stands outside any record."""
    has = "toLower({}) CONTAINS toLower($text)".format
    paths = store.db.read(f"MATCH (f:File) WHERE {has('f.path')} RETURN f.path", text=text)
    mark_forgotten(store, [file_mark(path) for (path,) in paths])
    query = f"MATCH (c:Commit) WHERE {has('c.subject')} SET c.subject = '' RETURN c.sha"
    mark_forgotten(store, [derive_id("commit", sha) for (sha,) in store.db.write(query, text=text)])
    queries = [f"MATCH (s:Session) WHERE {has(f's.{p}')} SET s.{p} = ''" for p in _SESSION_TEXTS]
    queries += [
        f"MATCH (f:File) WHERE {has('f.path')} {deleting.nodes(f='File')}",
        f"MATCH (e:Entity) WHERE any(t IN [e.name] + coalesce(e.aliases, []) WHERE {has('t')}) "
        + deleting.nodes(e="Entity"),
        # An imported session's title names its role; any other role's name is an address.
        f"MATCH (r:Role)-[:RAN]->(s) WHERE r.named AND {has('r.name')} "
        "WITH r, collect(s.imported) AS imported WHERE NOT false IN imported "
        "SET r.name = 'past-' + left(r.id, 7), r.named = false",
    ]
    for query in queries:
        store.db.write(query, text=text)


def scrub_closing_words(store: Store, selection: Selection) -> set[str]:
    """Blank what sessions wait for, and what a role wrote as it closed records; returns those."""
    store.db.write(
        "MATCH (s:Session) WHERE s.state IN ['waiting', 'paused'] AND $role IN ['', s.role] "
        "AND ($before = 0 OR s.state_at < $before) SET s.detail = ''",
        role=selection.role,
        before=selection.before,
    )
    if not (role := store.roles.get(selection.role)):
        return set()
    query = (
        "MATCH (n:{}) WHERE n.closed_by IN $names AND ($before = 0 OR coalesce(n.closed_at, "
        "n.valid_to) < $before) SET n.resolution = null, n.closed_why = null, n.terms = null, "
        "n.vector = null, n.stale = true RETURN n.ref"
    )
    given = {"names": [role.name, *role.aliases], "before": selection.before}
    labels = ("Need", "Decision", "Passage")
    return {ref for label in labels for (ref,) in store.db.write(query.format(label), **given)}


def unname_role(store: Store, role: str, names: Sequence[str]) -> None:
    """What others sent to it needs a role to point at. A new id keeps a namesake from having it."""
    key = derive_id("forgotten role", role, str(store.seq))
    given = {"old": role, "new": key, "name": f"forgotten-{key[:7]}", "names": list(names)}
    queries = [
        f"MATCH (n:{label}) WHERE n.closed_by IN $names SET n.closed_by = $name"
        for label in ("Decision", "Need", "Passage")
    ]
    queries += [
        "MATCH (:Role {id: $old})<-[:TO|FOR]-(n) SET n.recipient = $new, n.stale = true",
        "MATCH (:Role {id: $old})-[:RAN]->(s) SET s.role = $new, s.title = '', s.summary = null",
        "MATCH (r:Role {id: $old}) SET r.id = $new, r.name = $name, "
        "r.aliases = [], r.named = false",
    ]
    for query in queries:
        store.db.write(query, **given)


NAME_SWEEPS = (
    "MATCH (e:Entity) WHERE indegree(e) = 0 AND outdegree(e, 'FACT') = 0 "
    + deleting.nodes(e="Entity"),
    entities.DROP_UNUSED_NAMES,
)
SWEEPS = (
    # A replaced decision keeps a copy of its successor's reason.
    "MATCH (d:Decision) WHERE d.closed_how = 'replaced' AND indegree(d, 'SUPERSEDES') = 0 "
    "SET d.closed_why = null",
    "MATCH (s:Session) WHERE s.doing <> '' OPTIONAL MATCH (r:Request {id: s.intent}) "
    "WITH s, r WHERE r IS NULL OR r.text = 'Woken by mail' SET s.doing = ''",
    "MATCH (:Entity)-[f:FACT]->(:Entity) OPTIONAL MATCH (n:Record {id: f.source}) "
    "WITH f, n WHERE n IS NULL DELETE f",
    *NAME_SWEEPS,
    "MATCH (p:Passage) WHERE indegree(p, 'SAID') = 0 " + deleting.nodes(p="Passage"),
    # A renamed file is held up by the records on its earlier names.
    "MATCH (f:File) WHERE indegree(f) = indegree(f, 'RENAMED_TO') "
    "OPTIONAL MATCH (f)<-[:RENAMED_TO*]-(old) WHERE indegree(old) > indegree(old, 'RENAMED_TO') "
    "WITH f, count(old) AS held WHERE held = 0 " + deleting.nodes(f="File"),
    "MATCH (c:Commit) WHERE outdegree(c) = 0 " + deleting.nodes(c="Commit"),
    "MATCH (b:Branch) OPTIONAL MATCH (n:Record {branch: b.name}) "
    "WITH b, count(n) AS held WHERE held = 0 " + deleting.nodes(b="Branch"),
    "MATCH (c:Closing) SET c.why = ''",
)
"""Queries that remove what only deleted records held up. Each can run by itself."""


def delete_empty_sessions(store: Store, selection: Selection, live: Sequence[str]) -> None:
    """Ended sessions in the selection that have no request left, then roles with nothing left."""
    store.db.write(
        "MATCH (s:Session) WHERE NOT s.id IN $live AND $role IN ['', s.role] "
        "AND ($before = 0 OR s.last_at < $before) AND outdegree(s, 'RECEIVED') = 0 "
        "OPTIONAL MATCH (g:Gist {session: s.id}) OPTIONAL MATCH (s)-[:TOLD]->(b) "
        + deleting.nodes(s="Session", g="Gist", b="Briefing"),
        live=list(live),
        role=selection.role,
        before=selection.before,
    )
    store.db.write(
        "MATCH (r:Role) WHERE indegree(r) = 0 AND outdegree(r) = 0 "
        "AND coalesce(r.person, '') <> r.name " + deleting.nodes(r="Role")
    )


def counts(store: Store) -> dict[str, int]:
    """How many nodes of each label there are, and `edges`."""
    labels = (*(info.label for info in KINDS.values()), "Session", "Briefing", "Entity")
    found = {name: store.db.read(f"MATCH (n:{name}) RETURN count(n)")[0][0] for name in labels}
    return found | {"edges": store.db.read("MATCH ()-[e]->() RETURN count(e)")[0][0]}


def _by_windows(
    store: Store, query: str, last: int, /, **parameters: object
) -> Iterator[list[Any]]:
    for after in range(0, last, _WINDOW):
        yield from store.db.read(query, after=after, until=min(after + _WINDOW, last), **parameters)
