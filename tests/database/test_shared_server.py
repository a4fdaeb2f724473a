"""`HANDOFF_DB_URL`, against a FalkorDB started apart from handoff, over loopback TCP."""

import os

import pytest
import redis

from tests.support.falkordb import PASSWORD, Server
from tests.support.graph import play_history
from tests.support.tls import tls_front
from tests.support.waiting import until
from tests.support.world import World, make_repository


@pytest.fixture
def server(tmp_path, monkeypatch):
    server = Server(tmp_path)
    server.start()
    monkeypatch.setenv("HANDOFF_DB_URL", server.url)
    yield server
    server.stop()


def test_the_main_job_one_graph_per_project_forget_and_the_guard(server, world, tmp_path):
    play_history(world)
    namesake = World(make_repository(tmp_path / "other" / world.root.name))
    assert namesake.json("log") == []
    (tmp_path / "backup").write_text(world.run("export").stdout)
    namesake.run("import", tmp_path / "backup")
    assert namesake.json("search", "streaming")[0]["text"] == "Use gRPC"
    namesake.close()

    assert world.json("status")["database_pid"] is None
    assert "we need streaming" in world.session("deploy").briefing
    assert "read-only" in world.run("cypher", "MATCH (n) DELETE n", check=False).stderr
    assert (
        "does not administer this server" in world.run("forget", "--text", "gRPC", "--yes").stdout
    )
    with redis.from_url(server.url) as client:
        stream = f"telemetry{{handoff_{world.project.id}}}"
        assert client.exists(stream) and "gRPC" not in str(client.xrange(stream))
    assert world.json("cypher", "MATCH (d:Decision {text: 'Use gRPC'}) RETURN d.ref") == []
    world.run("stop")
    assert server.answers()


def test_an_outage_is_named_and_survived(server, world):
    world.run("send", "backend", "before")
    pid = world.json("status")["hub_pid"]
    server.stop()
    complaint = world.run("send", "backend", "during", check=False).stderr
    assert f"Cannot reach the database at 127.0.0.1:{server.port}" in complaint
    assert PASSWORD not in complaint + (world.project.data / "hub.log").read_text()
    server.start()

    assert "before" in world.session("backend").prompt("Hello")
    assert world.json("status")["hub_pid"] == pid


def test_a_wrong_password_or_address_is_named(server, world):
    for url, complaint in {
        server.url.replace(PASSWORD, "wrong"): "refused the password",
        "localhost:6379": "not a database address",
    }.items():
        assert complaint in world.run("status", env={"HANDOFF_DB_URL": url}, check=False).stderr
    assert world.json("status")["roles"] == []


def test_tls_is_used_and_the_certificate_is_checked(server, world, tmp_path):
    with tls_front(tmp_path, server.port) as (port, certificate):
        url = f"rediss://:{PASSWORD}@localhost:{port}"
        refused = world.run("status", env={"HANDOFF_DB_URL": url}, check=False)
        assert "CERTIFICATE_VERIFY_FAILED" in refused.stderr
        trusted = {"HANDOFF_DB_URL": f"{url}?ssl_ca_certs={certificate}"}
        world.run("send", "backend", "over TLS", env=trusted)
        assert world.json("log", env=trusted)[0]["text"] == "over TLS"
        world.run("stop")


def test_no_read_is_cut_at_the_servers_limit_and_a_second_hub_is_refused(
    server, world, monkeypatch, tmp_path
):
    world.run("decide", "Use the SECRET-WORD", "--reason", "So")
    graph = f"handoff_{world.project.id}"
    many = "UNWIND range(1, 10050) AS n CREATE (:Briefing {id: toString(n), at: n, text: 'd1 x'})"
    server.command("GRAPH.QUERY", graph, many)
    assert world.run("export").stdout.count('"Briefing"') == 10_050
    world.run("forget", "--text", "SECRET-WORD", "--yes")
    left = server.command("GRAPH.QUERY", graph, "MATCH (b:Briefing) RETURN count(b)")
    assert left[1] == [[0]]

    first_home = os.environ["HANDOFF_HOME"]
    monkeypatch.setenv("HANDOFF_HOME", str(tmp_path / "another machine"))
    second = World(world.root)
    assert "handoff team join" in second.run("status", check=False).stderr
    world.run("stop", env={"HANDOFF_HOME": first_home})
    until(lambda: second.run("status", check=False).returncode == 0)
    second.close()
