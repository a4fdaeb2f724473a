"""The Cypher of the saved questions. It is shown to people, so it is written to be read."""

_DID = "MATCH (r:Role)-[:RAN]->(:Session)-[:RECEIVED]->(q:Request)"
_EDITED = f"{_DID}-[:CAUSED]->(e:Edit)"
_DECIDED = "MATCH (r:Role)-[:AUTHORED]->(d:Decision)"
_DECISION = "RETURN d.ref AS ref, r.name AS role, d.text AS decision, d.reason AS reason"
_NEED = "MATCH (asker:Role)-[:AUTHORED]->(n:Need{})-[:FOR]->(owner:Role)"
_OPEN_NEED = _NEED.format(" {status: 'open'}")

OPEN_NEEDS = f"""{_OPEN_NEED}
RETURN n.ref AS ref, owner.name AS owner, asker.name AS asker, n.text AS need
ORDER BY n.seq"""

WAITING = f"""{_OPEN_NEED}
WITH asker, owner, n ORDER BY n.seq
RETURN asker.name AS role, owner.name AS waits_on, collect(n.ref) AS needs
ORDER BY role, waits_on"""

OWED_BY = f"""{_OPEN_NEED}
WHERE owner.name = $role
RETURN n.ref AS ref, owner.name AS owner, asker.name AS asker, n.text AS need
ORDER BY n.seq"""

CLOSED_NEEDS = f"""{_NEED.format("")}
WHERE n.status <> 'open'
RETURN n.ref AS ref, n.text AS need, n.status AS status, n.closed_by AS role, n.resolution AS how
ORDER BY n.closed_at DESC"""

WHO_CHANGED = """MATCH (f:File) WHERE f.path = $path OR f.path ENDS WITH ('/' + $path)
WITH f MATCH (f)<-[:TOUCHED]-(e:Edit)<-[:CAUSED]-(q:Request)<-[:RECEIVED]-()<-[:RAN]-(r:Role)
WITH f, r, q, max(e.seq) AS last
OPTIONAL MATCH (q)-[:LED_TO]->(d:Decision) WHERE d.files IS NULL OR f.path IN d.files
WITH f, r, q, last, collect(d.ref + coalesce(' (' + d.closed_how + ')', '') + ': '
  + d.text + ' Reason: ' + d.reason) AS decisions
RETURN r.name AS role, f.path AS path, q.ref AS ref, q.text AS request, decisions
ORDER BY last DESC"""

CHANGED_SINCE = """MATCH (e:Record) WHERE e.at >= $since
WITH e WHERE e:Edit
WITH e.path AS path, e.author AS author, count(e) AS edits, max(e.seq) AS last
MATCH (r:Role {id: author})
RETURN path, r.name AS role, edits
ORDER BY last DESC"""

CHANGED_BY = f"""{_EDITED}
WHERE r.name = $role
WITH e.path AS path, r.name AS role, count(e) AS edits, max(e.seq) AS last
RETURN path, role, edits
ORDER BY last DESC"""

SHARED_FILES = """MATCH (e:Edit) WITH DISTINCT e.path AS path, e.author AS author
MATCH (r:Role {id: author})
WITH path, r ORDER BY r.name
WITH path, collect(r.name) AS roles WHERE size(roles) > 1
RETURN path, roles
ORDER BY size(roles) DESC, path"""

BUSIEST_FILES = """MATCH (e:Edit)
RETURN e.path AS path, count(e) AS edits
ORDER BY edits DESC, path LIMIT 20"""

STANDING = f"""{_DECIDED}
WHERE d.kind = 'decision' AND d.valid_to IS NULL
{_DECISION}
ORDER BY d.seq DESC"""

DECIDED_BY = f"""{_DECIDED}
WHERE r.name = $role AND d.valid_to IS NULL
{_DECISION}
ORDER BY d.seq DESC"""

DECIDED_ABOUT = f"""{_DECIDED}-[:ABOUT]->(t:Entity)
WHERE d.valid_to IS NULL AND $topic IN [name IN t.aliases + t.name | toLower(name)]
{_DECISION}
ORDER BY d.seq DESC"""

DECIDED_IN_WORDS = f"""{_DECIDED}
WHERE d.valid_to IS NULL
  AND any(ending IN [' ', 's ', '.', 's.', ',', 's,', ':', ';'] WHERE
    toLower(' ' + coalesce(d.topic, '') + ' ' + d.text + ' ') CONTAINS (' ' + $topic + ending))
{_DECISION}
ORDER BY d.seq DESC"""

CLOSED_DECISIONS = """MATCH (d:Decision) WHERE d.valid_to IS NOT NULL
OPTIONAL MATCH (next:Decision)-[:SUPERSEDES]->(d)
RETURN d.ref AS ref, d.text AS decision, d.closed_how AS how, d.closed_by AS role,
  d.closed_why AS why, next.ref AS replaced_by
ORDER BY d.valid_to DESC"""

CONVENTIONS = """MATCH (d:Decision {kind: 'convention'}) WHERE d.valid_to IS NULL
OPTIONAL MATCH (d)-[:FOR]->(r:Role)
RETURN d.ref AS ref, coalesce(r.name, 'everyone') AS binds, d.text AS convention
ORDER BY d.seq"""

WORKING = """MATCH (r:Role)-[:RAN]->(s:Session) WHERE s.state <> 'ended'
OPTIONAL MATCH (q:Request {id: s.intent})
RETURN r.name AS role, s.state AS state, q.ref AS ref, q.text AS request
ORDER BY role"""

LEARNED = f"""{_DECIDED}<-[:LEARNED]-(:Session)<-[:RAN]-(learner:Role)
WHERE learner <> r
WITH DISTINCT learner, r, d ORDER BY d.seq
RETURN learner.name AS role, r.name AS learned_from, collect(d.ref) AS decisions
ORDER BY role, learned_from"""

UNDELIVERED = """MATCH (sender:Role)-[:AUTHORED]->(m:Message {status: 'queued'})-[:TO]->(r:Role)
RETURN m.ref AS ref, sender.name AS sender, r.name AS recipient, m.text AS message
ORDER BY m.seq"""
