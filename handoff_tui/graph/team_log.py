"""The team's graph: one numbered log of changes. FalkorDB serialises writes, which orders them.

Each write leaves a random stamp. A hub that no longer finds the stamp at its place in the log
knows that the server has lost history.
"""

INDEXES = tuple(
    f"CREATE INDEX FOR (n:{label}) ON (n.{name})"
    for label, name in (("Head", "id"), ("Change", "id"), ("Change", "seq"), ("Change", "target"))
)

BEGIN = "MERGE (h:Head {id: 'head'}) ON CREATE SET h.seq = 0, h.stamp = '' RETURN h.seq"

# Each row is an id, the id of the record that it is about, a body, and its place among the rows:
# FalkorDB turns rows round unless they are sorted. The first of an id wins.
APPEND = (
    "MATCH (h:Head {id: 'head'}) WITH h, h.seq AS start, h.stamp AS previous "
    "UNWIND $rows AS row WITH h, start, previous, row, row[0] AS id, $forgotten + row[1] AS mark "
    "OPTIONAL MATCH (old:Change {id: id}) OPTIONAL MATCH (gone:Change {id: mark}) "
    "WITH h, start, previous, row, old, gone ORDER BY row[3] "
    "WITH h, start, previous, collect(CASE WHEN old IS NULL AND gone IS NULL THEN row END) AS new "
    "SET h.seq = start + size(new), h.stamp = CASE size(new) WHEN 0 THEN previous ELSE $stamp END "
    "FOREACH (i IN range(1, size(new)) | CREATE (:Change {id: new[i - 1][0], "
    "target: new[i - 1][1], body: new[i - 1][2], seq: start + i, stamp: $stamp})) "
    "RETURN start, previous, [row IN new | row[0]]"
)

# What was forgotten keeps its place and its id, so that no hub adds it again.
BLANK_AND_APPEND = (
    "UNWIND $blank AS target OPTIONAL MATCH (c:Change {target: target}) SET c.body = '' "
    f"WITH count(target) AS blanked {APPEND}"
)

# One row, so no limit on rows can cut it.
READ = (
    "MATCH (h:Head {id: 'head'}) OPTIONAL MATCH (c:Change) WHERE c.seq >= $after "
    "AND c.seq <= $through WITH h, c ORDER BY c.seq "
    "WITH h, collect(CASE WHEN c IS NOT NULL THEN [c.seq, c.stamp, CASE WHEN c.seq = $after "
    "THEN '' WHEN size(toStringOrNull(c.body)) <= $longest THEN c.body END] END) AS changes "
    "RETURN h.seq, timestamp(), changes"
)

NEXT_AFTER = "MATCH (c:Change) WHERE c.seq > $after RETURN min(c.seq)"

MEMBERS = "MATCH (c:Change {target: '-'}) WHERE c.id STARTS WITH 'member:' RETURN collect(c.body)"

# For users who may not publish: leave this machine's lease, and get those that have not lapsed.
SWAP_LEASES = (
    "MERGE (own:Lease {machine: $machine}) SET own.body = $body, own.at = timestamp() WITH own "
    "MATCH (l:Lease) WHERE l.at > timestamp() - $life RETURN collect(l.body)"
)
