"""What a model needs in order to write Cypher for this graph. Tests run all that it claims."""

import time

from handoff_tui.events import now
from handoff_tui.graph import description
from handoff_tui.graph.store import Store
from handoff_tui.settings import Settings

TRAPS = {
    "subquery": "No EXISTS { } or COUNT { }. Write WHERE (a)-[:R]->(), or size((a)-[:R]->()).",
    "regex": "No =~. Write toLower(n.text) CONTAINS 'word'.",
    "labels": "No (n:A|B). Write (n:Record) WHERE n:A OR n:B.",
    "apoc": "No APOC. Join strings with string.join(list, ', ').",
    "shortest": "shortestPath is directed only. For either direction, bind both ends, then "
    "WITH a, b MATCH p = allShortestPaths((a)-[*..6]-(b)).",
    "comprehension": "A variable used again in a second pattern comprehension of one clause "
    "gives [] or wrong values. Give each its own.",
    "parallel": "An unnamed relationship counts parallel edges once. To count them, name it "
    "and count that name.",
    "fulltext": "The full-text index holds stems, and punctuation in its queries is syntax. "
    "Use CONTAINS.",
    "betweenness": "algo.betweenness gives wrong scores. Do not use it.",
    "wcc": "algo.WCC ignores an unknown label and runs on everything.",
}
EXAMPLES = {
    "Open needs": "MATCH (a:Role)-[:AUTHORED]->(n:Need {status: 'open'})-[:FOR]->(b:Role) "
    "RETURN n.ref, a.name AS asker, b.name AS owner, n.text",
    "Who changed a file, and why": "MATCH (r:Role)-[:RAN]->(:Session)-[:RECEIVED]->(q:Request)"
    "-[:CAUSED]->(e:Edit)-[:TOUCHED]->(f:File) WHERE f.path ENDS WITH 'cart.py' "
    "OPTIONAL MATCH (q)-[:LED_TO]->(d:Decision) RETURN e.ref, r.name, q.text, d.reason "
    "ORDER BY e.at DESC LIMIT 20",
    "Standing decisions that mention a word": "MATCH (r:Role)-[:AUTHORED]->(d:Decision) "
    "WHERE d.valid_to IS NULL AND toLower(d.text + ' ' + d.reason) CONTAINS 'cents' "
    "RETURN d.ref, r.name, d.text, d.reason",
    "What replaced what": "MATCH (new:Decision)-[:SUPERSEDES]->(old:Decision) "
    "RETURN old.ref, old.text, new.ref, new.text, new.reason",
    "Edits per role in the last day": "MATCH (e:Edit) WHERE e.at > timestamp() - 86400000 "
    "MATCH (r:Role {id: e.author}) RETURN r.name, count(e) AS edits ORDER BY edits DESC",
    "Requests that changed nothing": "MATCH (q:Request {origin: 'person'}) "
    "WHERE NOT (q)-[:CAUSED]->() RETURN q.ref, q.text LIMIT 20",
    "Who was told a decision": "MATCH (r:Role)-[:RAN]->(:Session)-[:LEARNED]->"
    "(d:Decision {ref: 'd1'}) RETURN DISTINCT r.name",
    "Records that name a thing": "MATCH (n:Record)-[:MENTIONS|ABOUT]->(t:Entity) "
    "WHERE toLower(t.name) CONTAINS 'price' RETURN DISTINCT n.ref, n.text LIMIT 20",
}
_ROLES_SHOWN = 40


def guide(store: Store, settings: Settings) -> str:
    roles = sorted(store.roles.values(), key=lambda role: not role.named)[:_ROLES_SHOWN]
    return "\n".join(
        [
            "# The handoff graph (FalkorDB, openCypher)",
            f"Read-only, at most {settings.cypher_seconds:g} s and {settings.cypher_rows:,} rows, "
            "one statement, no parameters, no LOAD CSV.",
            f"Times are epoch milliseconds. It is now {now()} "
            f"({time.strftime('%A %Y-%m-%d %H:%M %z')}).",
            "\n## Nodes",
            "A Request, Edit, Decision, Need or Message also has the label Record and "
            f"{', '.join(description.RECORD.split())}. ref is short, like d12: return it, so that "
            "answers can cite it. author and recipient are a Role's id. A property that does "
            "not apply is null.",
            *(
                f"- {label.name} ({label.count:,}): {', '.join(label.properties)}. {label.note}"
                for label in description.labels(store)
            ),
            f"Role names, in lower case: {', '.join(role.name for role in roles) or 'none yet'}.",
            "\n## Edges",
            *(f"(:{start})-[:{kind}]->(:{end})" for start, kind, end in description.edges(store)),
            "A FACT stands while valid_to IS NULL; its source is a record's id.",
            "\n## Where FalkorDB differs",
            *(f"- {trap}" for trap in TRAPS.values()),
            "\n## Examples",
            *(f"// {title}\n{cypher}" for title, cypher in EXAMPLES.items()),
        ]
    )
