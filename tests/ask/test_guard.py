import socket
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from handoff_tui.ask import screening
from handoff_tui.errors import HandoffError
from tests.support.waiting import until

SPINS = (
    "WITH range(1, 3000) AS r RETURN reduce(a = 0, x IN r | "
    "a + reduce(b = 0, y IN r | b + reduce(c = 0, z IN r | c + 1)))"
)


def refusal(world, query, method="cypher"):
    with pytest.raises(HandoffError) as refused:
        world.hub.call(method, query=query)
    return str(refused.value)


def test_rows_are_objects_without_what_search_keeps(world):
    world.session("backend").decide("Prices are cents", "floats round", "prices")
    world.hub.call("search", query="cents")
    (row,) = world.json("cypher", "MATCH p = (r:Role)-[e]->(d:Decision) RETURN r.name, d, e, p;")
    assert row["r.name"] == "backend"
    assert (row["d"]["label"], row["d"]["reason"]) == ("Decision", "floats round")
    assert row["e"] == row["p"][1] == {"type": "AUTHORED"}
    (mapped,) = world.json("cypher", "MATCH (d:Decision) RETURN properties(d) AS d, 0.0/0 AS nan")
    assert not {"terms", "vector"} & {*row["d"], *mapped["d"]}
    assert mapped["nan"] == "nan"
    typed = "\ufeff// saved on Windows\r\nRETURN 'a\x1b[2Jb' AS text // the end\r\n"
    assert world.run("cypher", "-", stdin=typed).stdout.splitlines()[:2] == ["text", "a[2Jb"]
    assert "Label Scan" in world.run("cypher", "--plan", "MATCH (r:Role) RETURN r").stdout


def test_writes_are_refused(world):
    world.session("backend")
    for query in (
        "CREATE (:Role {name: 'x'})",
        "MATCH (r:Role) sEt/**/r.name = 'x' RETURN r",
        "MATCH (n) DETACH DELETE n",
        "CALL { MERGE (:X) } RETURN 1",
        "FOREACH (x IN [1] | CREATE (:X))",
        "RETURN 1; MATCH (n) DELETE n",
        "DROP INDEX FOR (r:Role) ON (r.id)",
        "CREATE CONSTRAINT FOR (r:Role) REQUIRE r.id IS UNIQUE",
        "CALL db.idx.fulltext.drop('Record')",
        "CALL db.idx.fulltext.createNodeIndex('Role', 'name')",
    ):
        assert "read-only" in refusal(world, query), query
    assert "read-only" in refusal(world, "CREATE (:X)", "plan")
    assert world.query("MATCH (r:Role) RETURN r.name") == [["backend"]]
    harmless = "RETURN 'CREATE x; LOAD CSV' AS `delete`, {set: 1}.set AS downloadCsv"
    assert world.hub.call("cypher", query=harmless)["rows"] == [["CREATE x; LOAD CSV", 1]]


def test_load_csv_is_refused_before_it_fetches(world):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        source = f"FROM 'https://127.0.0.1:{listener.getsockname()[1]}/a' AS row RETURN row"
        for start in (
            "LOAD CSV",
            "load\r\n\tcsv with headers",
            "LoAd/* ' */CsV",
            "LOAD // it's\nCSV",
            "LOAD\u00a0CSV",
            "WITH '\\\\' AS a LOAD CSV",
            "WITH '//' AS `'` LOAD CSV",
            "CYPHER a=1 LOAD CSV",
            "CALL { LOAD CSV",
        ):
            for method in ("cypher", "plan"):
                assert "LOAD CSV reaches" in refusal(world, f"{start} {source}", method), start
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_rows_are_cut_and_said_so(world):
    done = world.run("cypher", "--json", "UNWIND range(1, 100000) AS n RETURN n")
    assert done.stdout.count("{") == 1000
    assert "Cut" in done.stderr
    assert not world.hub.call("cypher", query="UNWIND range(1, 1000) AS n RETURN n")["cut"]
    huge = "UNWIND range(1, 9999) AS a UNWIND range(1, 9999) AS b RETURN a, b LIMIT 1000000000"
    assert world.hub.call("cypher", query=huge)["cut"]


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("RETURN 1 LIMIT 3", "RETURN 1 LIMIT 3"),
        ("WITH 1 AS a LIMIT 99 RETURN a.limit", "WITH 1 AS a LIMIT 99 RETURN a.limit LIMIT 9"),
        (
            "RETURN 1 union RETURN 'limit' LIMIT 50;",
            "RETURN 1 LIMIT 9 union RETURN 'limit' LIMIT 9",
        ),
        ("CALL { RETURN 1 AS a } RETURN a // x", "CALL { RETURN 1 AS a } RETURN a LIMIT 9"),
        ("CALL db.labels()", "CALL db.labels()"),
    ],
)
def test_only_the_outermost_returns_are_limited(typed, sent):
    assert screening.limited(screening.screen(typed), 9) == sent


def test_bad_queries_name_the_cause(world):
    assert "empty" in refusal(world, " // nothing")
    assert "20,000" in refusal(world, "RETURN " + "1+" * 20_000)
    assert "Invalid input" in refusal(world, "METCH (n) RETURN n")
    assert "Division by zero" in refusal(world, "UNWIND [1, 0] AS n RETURN 1 / n")
    assert "24 MB" in refusal(world, "RETURN range(1, 2000000)")
    assert world.run("cypher", "RETURN nothing", check=False).returncode == 1


def test_a_runaway_is_stopped_while_recording_goes_on(world):
    world.configure(cypher_seconds=1, cypher_megabytes=100)
    backend = world.session("backend")
    backend.decide("Before", "it must survive")
    database = world.hub.call("status")["database_pid"]
    assert "timed out after 1 s" in refusal(world, SPINS)
    product = ", ".join(f"(n{n})" for n in range(14))
    assert "timed out after 1 s" in refusal(world, f"MATCH {product} RETURN count(*)")
    world.configure(cypher_seconds=200, cypher_megabytes=100)
    until(lambda: "memory limit" in refusal(world, "RETURN size(range(1, 60000000))", "plan"))
    with ThreadPoolExecutor() as pool:
        runaway = pool.submit(refusal, world, SPINS)
        hub = psutil.Process(world.hub.call("status")["hub_pid"])
        (copy,) = until(
            lambda: [p for s in hub.children() if s.name() == "sh" for p in s.children()]
        )
        until(lambda: copy.cpu_times().user > 0.3)
        backend.prompt("During the query")
        assert world.query("MATCH (r:Request) RETURN r.text") == [["During the query"]]
        assert not runaway.done()
        copy.kill()
    assert world.hub.call("status")["database_pid"] == database
    assert not list(world.project.data.rglob("dump.rdb"))
    texts = world.json(
        "cypher", "MATCH (n:Record) WHERE n.text > '' RETURN n.text AS text ORDER BY n.seq"
    )
    assert texts == [{"text": "Before"}, {"text": "During the query"}]


def test_a_hub_answers_any_number_of_queries(world):
    for number in range(110):
        assert world.hub.call("cypher", query=f"RETURN {number}")["rows"] == [[number]]
