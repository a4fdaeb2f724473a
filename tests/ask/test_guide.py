import pytest
import redis
from falkordb import FalkorDB

from handoff_tui.ask.guide import EXAMPLES, TRAPS
from handoff_tui.errors import HandoffError
from handoff_tui.graph import description
from tests.support.commits import caught_up, commit

ENDS = "MATCH (a:N {n: 1}), (b:N {n: 3}) "
BOTH = "WITH [(a)-[:R]->(x) | x.n] AS p, [(a)<-[:S]-({0}) | {0}.n] AS q RETURN [p, q]"
FAILS = None
# For each trap: what falls into it and what that gives, then the advice and what that gives.
PROOFS = {
    "subquery": [
        ("MATCH (a:N) WHERE EXISTS { (a)-[:R]->() } RETURN count(a)", FAILS),
        ("MATCH (a:N {n: 2}) RETURN COUNT { (a)-[:R]->() }", FAILS),
        ("MATCH (a:N) WHERE (a)-[:R]->() RETURN count(a)", 2),
        ("MATCH (a:N {n: 2}) RETURN size((a)-[:R]->())", 1),
    ],
    "regex": [("RETURN 'Word' =~ 'W.*'", FAILS), ("RETURN toLower('Word') CONTAINS 'word'", True)],
    "labels": [
        ("MATCH (n:N|C) RETURN count(n)", FAILS),
        ("MATCH (n) WHERE n:N OR n:C RETURN count(n)", 104),
    ],
    "apoc": [
        ("RETURN apoc.text.join(['a', 'b'], ', ')", FAILS),
        ("RETURN string.join(['a', 'b'], ', ')", "a, b"),
    ],
    "shortest": [
        (ENDS + "RETURN length(shortestPath((b)-[*]-(a)))", FAILS),
        (ENDS + "WITH a, b MATCH p = allShortestPaths((b)-[*..6]-(a)) RETURN min(length(p))", 2),
    ],
    "comprehension": [
        ("MATCH (a:N {n: 2}) " + BOTH.format("x"), [[3], []]),
        ("MATCH (a:N {n: 2}) " + BOTH.format("y"), [[3], [1]]),
    ],
    "parallel": [
        ("MATCH (:N {n: 1})-[:R]->(b) RETURN count(b)", 1),
        ("MATCH (:N {n: 1})-[e:R]->(b) RETURN count(e)", 2),
    ],
    "fulltext": [
        ("CALL db.idx.fulltext.queryNodes('N', 'a@b.com') YIELD node RETURN count(node)", FAILS),
        ("MATCH (a:N) WHERE a.text CONTAINS 'a@b.com' RETURN count(a)", 1),
    ],
    "betweenness": [  # in a chain of 101, the middle lies between 50 nodes and 50 others
        (
            "CALL algo.betweenness({nodeLabels: ['C'], relationshipTypes: ['T']}) "
            "YIELD node, score WHERE node.c = 50 RETURN score IN [1250, 2500, 5000]",
            False,
        ),
    ],
    "wcc": [("CALL algo.WCC({nodeLabels: ['Unknown']}) YIELD node RETURN count(node)", 104)],
}


def test_every_trap_is_real(world):
    assert PROOFS.keys() == TRAPS.keys()
    world.hub.call("status")
    with FalkorDB(unix_socket_path=str(world.project.sockets / "db.sock")) as db:
        graph = db.select_graph("traps")
        graph.query("CREATE FULLTEXT INDEX FOR (n:N) ON (n.text)")
        graph.query(
            "CREATE (a:N {n: 1, text: 'a@b.com'})-[:R]->(b:N {n: 2})-[:R]->(:N {n: 3}), "
            "(a)-[:R]->(b), (a)-[:S]->(b) FOREACH (c IN range(0, 100) | CREATE (:C {c: c}))"
        )
        graph.query("MATCH (a:C), (b:C) WHERE b.c = a.c + 1 CREATE (a)-[:T]->(b)")
        for query, expected in (proof for proofs in PROOFS.values() for proof in proofs):
            if expected is FAILS:
                with pytest.raises(redis.ResponseError):
                    graph.ro_query(query)
            else:
                assert graph.ro_query(query).result_set == [[expected]], query


def test_the_guide_is_true_of_a_real_graph(shop):
    commit(shop.root, "Open the shop")
    caught_up(shop)
    session = shop.sessions[0]
    guide = session.use("graph_guide")
    for title, cypher in EXAMPLES.items():
        assert cypher in guide and shop.hub.call("cypher", query=cypher)["rows"], title
    for label, (properties, _) in description.NODES.items():
        real = {key for (key,) in shop.query(f"MATCH (n:{label}) UNWIND keys(n) AS k RETURN k")}
        assert set(properties.split()) <= real, label
    told = {(start, kind.split()[0], end) for start, kind, end in description.EDGES}
    for starts, kind, ends in shop.query(
        "MATCH (a)-[e]->(b) WHERE NOT b:Briefing RETURN DISTINCT labels(a), type(e), labels(b)"
    ):
        assert any((start, kind, end) in told for start in starts for end in ends), kind
    assert "- Need (4)" in guide and "vector" not in guide and "terms" not in guide

    with FalkorDB(unix_socket_path=str(shop.project.sockets / "db.sock")) as db:
        graph = db.select_graph(f"handoff_{shop.project.id}")
        graph.query("MATCH (f:File {path: 'Dockerfile'}) CREATE (:Ticket {due: 1})-[:NAMES]->(f)")
    guide = shop.run("cypher", "--guide").stdout
    assert "- Ticket (1): due" in guide and "(:Ticket)-[:NAMES]->(:File)" in guide

    assert session.use("query_graph", cypher="RETURN 1 AS n") == '["n"]\n[1]\n1 row'
    many = session.use("query_graph", cypher="UNWIND range(1, 5000) AS n RETURN n, 'some text'")
    assert len(many) <= 8_000 and "of more than 1,000 rows" in many
    with pytest.raises(HandoffError, match="read-only"):
        session.use("query_graph", cypher="CREATE ()")
