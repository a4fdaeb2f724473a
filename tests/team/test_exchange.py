"""Several machines, each a clone with a hub of its own, and a real FalkorDB between them."""

import asyncio
import contextlib
import json
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

from hypothesis import given
from hypothesis import strategies as st

from benchmarks import big_graph
from handoff_tui.clients.claude.plugin import TOOL_RULE
from handoff_tui.errors import HandoffError
from handoff_tui.team import changes
from handoff_tui.team.server import PAGE
from handoff_tui.team.server import Server as TeamServer
from tests.notes.conftest import ScriptedModel
from tests.notes.test_notes import BACK_OFF, notes, work
from tests.support.falkordb import PASSWORD, Server, Wire
from tests.support.tls import tls_front
from tests.support.transcripts import Transcript
from tests.support.waiting import until
from tests.support.world import git
from tests.team.steps import decide, exchange, join
from tests.ui.driver import opened

DECISIONS = "MATCH (d:Decision) RETURN d.ref, d.text, d.closed_how, d.closed_why ORDER BY d.ref"


def test_reasons_corrections_needs_and_mail_cross_and_the_rest_stays_home(world, clone, server):
    other = clone("second")
    git(world.root, "switch", "-qc", "cents")
    mine, theirs = world.session("backend"), other.session("backend")
    mine.prompt("PRIVATE-PROMPT store prices")
    mine.write("prices.py", "PRIVATE_CODE = 100\n")
    old = mine.decide("Prices are integer cents", f"Floats lost a cent in {world.root}/tax.py")
    mine.call("send", role="qa", text="PRIVATE-MAIL")
    mine.stop("PRIVATE-OUTCOME")
    assert old == decide(other, "Ship on Tuesdays") == "d1"

    address = server.url.replace(f":{PASSWORD}@", "")
    said = world.run("team", "join", address, "--as", "One", "--yes", stdin=f"{PASSWORD}\n").stdout
    assert "which files changed" in said
    join(other, server.url, "two")
    join(other, server.url, "two")
    exchange(world, other)
    assert len(other.query(DECISIONS)) == 2
    assert [row[:2] for row in world.query(DECISIONS)] == [r[:2] for r in other.query(DECISIONS)]
    assert "integer cents" in world.run("show", old).stdout
    assert "Tuesdays" in other.run("show", old).stdout

    (other.root / "prices.py").write_text("x = 1\n")
    told = theirs.prompt("Look around") + theirs.read("prices.py")
    for part in ("one/backend", "cents, which is not in this clone", "changing this file now"):
        assert part in told
    assert "Floats lost a cent in tax.py" in told
    assert "Floats lost" in other.run("why", "prices.py").stdout
    assert other.json("search", "integer cents")[0]["role"] == "one/backend"
    assert other.roles()["one/backend"]["state"] == "idle"

    mine.decide("Prices are decimals", "Some currencies have three places", replaces=old)
    sent = mine.call("send", role="two/backend", text="Mind the rounding")["records"][0]["ref"]
    need = mine.call("need", role="two/backend", text="Migrate the orders")["record"]["ref"]
    world.run("send", "two", "Lunch?")
    exchange(world, other)
    told = theirs.prompt("Go on") + theirs.prompt("And on")
    for part in ("CORRECTION", "three places", "Mind the rounding", "Migrate the orders"):
        assert told.count(part) == 1
    assert "Lunch?" in other.run("inbox").stdout
    theirs.call("resolve", ref=need, how="All migrated")
    exchange(other, world)
    told = mine.prompt("Go on")
    assert ("All migrated" in told, "Mind the rounding" in told) == (True, False)
    assert world.json("show", sent)["record"]["status"] == "delivered"

    async def look():
        async with opened(other, frozen=False) as screen:
            await screen.shows("team online")
            screen.app.main.home.go_to(screen.app.desk.team.find("one/backend"))
            await screen.shows("On a machine of one's, on cents", "What it has shared")
            for key in "gRX":
                await screen.press(key)
                await screen.shows("one/backend runs on another machine")

    asyncio.run(look())
    assert "on another machine" in other.run("land", "one/backend", check=False).stderr
    assert "not one role" in other.run("send", "one/all", "Hello", check=False).stderr
    assert "On other machines: one/backend (" in other.session("web").briefing
    git(world.root, "add", ".")
    git(world.root, "commit", "-qm", "Cents")
    (other.root / "prices.py").unlink()
    git(other.root, "pull", "-q", "origin", "cents")
    said_of_line = other.run("why", "prices.py:1").stdout
    assert "one/backend probably wrote line 1" in said_of_line
    assert "Floats lost" in said_of_line

    assert server.holds("Mind the rounding")
    assert not any(map(server.holds, ("PRIVATE", str(world.root.parent), PASSWORD)))
    assert (world.project.data / "membership.json").stat().st_mode & 0o777 == 0o600
    assert PASSWORD not in said + world.run("team", "status", "--json").stdout

    join(world, server.url, "one", "all")
    exchange(world, other)
    assert other.query("MATCH (e:Edit) RETURN e.patch CONTAINS 'PRIVATE_CODE'") == [[True]]
    assert other.json("search", "PRIVATE-OUTCOME")
    assert not server.holds("PRIVATE-MAIL")

    mine.shell(
        "date > NOTES && git add . && git -c user.name=t -c user.email=t@example.com commit -qm "
        "'Round each line, because the bank rejects totals that differ by a cent'"
    )
    said = "MATCH (p:Passage {source: 'commit'}) RETURN p.ref, p.person, p.closed_why"
    ((ref, person, _),) = until(lambda: other.query(said))
    other.run("retract", ref, "The bank changed")
    until(lambda: [row[2] for row in world.query(said)] == ["The bank changed"])
    assert person == "one"

    before = other.query(DECISIONS)
    other.run("team", "leave")
    decide(world, "Made after it left")
    exchange(world)
    assert other.query(DECISIONS) == before
    assert [person["name"] for person in world.json("team", "status")["people"]] == ["one"]
    assert not (other.project.data / "membership.json").exists()
    assert "has left" in other.run("send", "one/backend", "Hello", check=False).stderr


def test_offline_work_races_forgetting_and_a_server_that_loses_its_history(world, clone, server):
    other, wire = clone("second"), Wire(server)
    join(world, server.url, "one")
    join(other, wire.url, "two")
    contested, secret = decide(world, "Contested"), decide(world, "Use the SECRET-WORD")
    needs = [world.hub.call("need", role="anyone", text=t)["record"]["ref"] for t in "AB"]
    mine, theirs = world.session("api"), other.session("api")
    exchange(world, other)

    def claim(session):
        try:
            return bool(session.call("claim", ref=needs[0]))
        except HandoffError:
            return False

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(claim, (mine, theirs))) == [False, True]

    wire.cut()
    other.hub.call("retract", ref=contested, why="second to the server")
    assert "offline" in theirs.call("claim", ref=needs[1])["note"]
    assert decide(other, "Made on a train") != decide(world, "Made at home")
    state = other.json("team", "status")
    assert (state["state"], state["waiting"]) == ("offline", 3)
    world.hub.call("retract", ref=contested, why="first to the server")
    mine.call("claim", ref=needs[1])
    world.run("forget", "--text", "SECRET-WORD", "--yes")
    until(lambda: not server.holds("SECRET-WORD"))
    wire.mend()
    exchange(other, world)
    agreed = world.query(DECISIONS)
    assert agreed == other.query(DECISIONS)
    assert [row[3] for row in agreed if row[2]] == ["first to the server"]
    assert secret not in [row[0] for row in agreed]
    assert "reached the team before yours" in theirs.prompt("Go on")

    server.stop()
    backup = shutil.copytree(server.folder, server.folder.with_name("backup"))
    server.start()
    decide(other, "After the backup")
    exchange(other, world)
    agreed = world.query(DECISIONS)
    other.close()
    for restored in (backup, None):
        server.stop()
        shutil.rmtree(server.folder)
        shutil.copytree(restored, server.folder) if restored else server.folder.mkdir()
        server.start()
        exchange(world)
        assert server.holds("After the backup")
    third = clone("third")
    join(third, server.url, "three")
    assert third.query(DECISIONS) == agreed
    assert len({w.json("team", "status")["letter"] for w in (world, other, third)}) == 3
    wire.close()


def test_one_person_with_two_machines_gets_mail_once_and_bad_changes_are_skipped(
    world, clone, server
):
    laptop, desktop = clone("laptop"), clone("desktop")
    graph = "handoff_team_" + join(world, server.url, "one")["team"]
    for machine in (laptop, desktop):
        join(machine, server.url, "two")
    exchange(laptop, world)
    world.run("send", "two/api", "Only once")
    exchange(world, laptop, desktop)
    sessions = [machine.session("api") for machine in (desktop, laptop)]
    exchange(laptop, desktop)
    assert "".join(session.prompt("Go on") for session in sessions).count("Only once") == 1
    assert "two" in world.run("send", "nobody/api", "hi", check=False).stderr
    infra = desktop.session("infra")
    until(lambda: "two/infra" in laptop.roles())
    laptop.run("send", "infra", "To my other machine")
    laptop.run("send", "two/api", "To the one here")
    exchange(laptop, desktop)
    assert "To my other machine" in infra.prompt("Go on")
    assert ("To the one here" in sessions[1].prompt("Go on")) != server.holds("To the one here")

    sound = {"change": "made", "id": "x", "ref": "d1zzz", "at": 1, "role": "new", "text": "Sound"}
    sound |= {"subkind": "decision", "from_the_future": [1]}
    unsound = [{"role": "you"}, {"files": ["../x"]}, {"text": "x" * 40_000}, {"change": "newer"}]
    bodies = [json.dumps(sound | {"id": f"x{n}"} | fault) for n, fault in enumerate(unsound)]
    for body in [*map(json.dumps, [*bodies, json.dumps(sound), "{"]), "7"]:
        append = "MATCH (h:Head) SET h.seq = h.seq + 1 CREATE (:Change {seq: h.seq, body: %s})"
        server.command("GRAPH.QUERY", graph, append % body)
    decide(laptop, "Afterwards")
    exchange(laptop, world)
    assert sorted(row[1] for row in world.query(DECISIONS)) == ["Afterwards", "Sound"]
    assert world.json("team", "status")["skipped"] == 6


def test_one_transcript_on_two_machines_and_two_replacements_at_once_end_alike(
    world, clone, server, tmp_path
):
    other, wire = clone("second"), Wire(server)
    arguments = {"decision": "Use REST", "reason": "Clients know it", "topic": "api"}
    tool = f"{TOOL_RULE}__record_decision"
    transcript = Transcript().prompt("Pick").tool(tool, arguments, "Recorded d1").save(tmp_path)
    decide(other, "Forgotten, so that there is a gap")
    other.run("forget", "--text", "a gap", "--yes")
    for machine, url in ((world, server.url), (other, wire.url)):
        machine.run("import", transcript)
        join(machine, url, "one")
    (shared,) = [row[0] for row in world.query(DECISIONS)]
    assert world.query(DECISIONS) == other.query(DECISIONS)
    assert {other.json("show", ref)["record"]["ref"] for ref in ("d2", shared)} == {shared}

    retracted = decide(world, "Retracted twice")
    exchange(world, other)
    wire.cut()
    for machine, text in ((other, "Use gRPC"), (world, "Use GraphQL")):
        decide(machine, text, replaces=shared)
        machine.hub.call("retract", ref=retracted, why=text)
    exchange(world)
    wire.mend()
    exchange(other, world)
    assert world.query(DECISIONS) == other.query(DECISIONS)
    for machine in (world, other):
        replaced = "MATCH (n)-[:SUPERSEDES]->(old) RETURN n.text, old.closed_why"
        assert machine.query(replaced) == [["Use GraphQL", "Why Use GraphQL"]]
    wire.close()

    restored, export = clone("restored"), tmp_path / "export.jsonl"
    export.write_text(other.run("export").stdout)
    restored.run("import", export)
    assert restored.query(DECISIONS) == other.query(DECISIONS)
    assert restored.json("show", "d2")["record"]["ref"] == shared


def test_a_closing_follows_its_record_whatever_page_each_falls_on(server):
    with contextlib.closing(TeamServer(server.url, "handoff_team_order")) as log:
        log.prepare()
        sent = [changes.Outgoing(f"id{n}", "-", f"body {n}") for n in range(PAGE)]
        bodies = [change.body for change in sent]
        assert log.append(sent).bodies == bodies
        assert [body for _, _, body in log.read(0).rows] == bodies


def kill_hub(world):
    os.kill(world.hub.call("status")["hub_pid"], signal.SIGKILL)


def test_a_history_of_many_pages_crosses_whole_and_a_killed_hubs_lease_lapses(world, clone, server):
    big_graph.fill(world, 4_000)
    other, wire = clone("second"), Wire(server, round_trip=0.5)
    join(world, server.url, "one", "all")
    with ThreadPoolExecutor() as pool:
        pool.submit(join, other, wire.url, "two")
        until(lambda: other.hub.call("status")["records"])
        wire.close()
        kill_hub(other)
    join(other, server.url, "two")
    shared = "MATCH (n:Record) WHERE NOT n:Message"  # a digest stays on its machine
    records = f"{shared} RETURN n.ref, n.text, n.outcome, n.patch ORDER BY n.ref"
    assert len(arrived := other.query(records)) > 1_000
    assert arrived == world.query(records)

    other.session("api")
    until(lambda: "two/api" in world.roles())
    kill_hub(other)
    until(lambda: "two/api" not in world.roles())


def test_what_is_wrong_with_an_address_is_named_and_a_users_rights_are_enough(
    world, server, tmp_path
):
    def refusal(url, person="one"):
        said = world.run("team", "join", url, "--as", person, "--yes", check=False).stderr
        assert "wrong-pw" not in said and PASSWORD not in said
        return said

    assert "password" in refusal(server.url.replace(PASSWORD, "wrong-pw"))
    assert "not the address" in refusal("localhost")
    assert "cannot be your name" in refusal(server.url, "you")
    closed = Server(tmp_path / "never started")
    assert f"Cannot reach the team's server at 127.0.0.1:{closed.port}" in refusal(closed.url)
    rights = (
        "~handoff_team_* &handoff_team_* +graph.query +graph.ro_query +publish +subscribe +info"
    )
    server.command("ACL", "SETUSER", "one", "on", ">own-pw", *rights.split())
    with tls_front(tmp_path, server.port) as (port, certificate):
        url = f"rediss://one:own-pw@localhost:{port}"
        assert "certificate" in refusal(url)
        assert world.json("team", "status")["joined"] is False
        decide(world, "Over TLS")
        join(world, f"{url}?ssl_ca_certs={certificate}", "one")
        assert server.holds("Over TLS")


@given(
    st.recursive(st.none() | st.integers() | st.text(), st.lists),
    st.sampled_from(list(changes.Made.model_fields)),
)
def test_any_value_in_any_field_is_read_or_skipped(value, name):
    body = {
        "change": "made",
        "id": "x",
        "ref": "d1k",
        "at": 1,
        "role": "a",
        "text": "t",
        name: value,
    }
    read = changes.read_change(json.dumps(body))
    assert read is None or changes.read_change(changes.outgoing(read).body) == read


def test_a_note_stays_home_until_it_is_confirmed(world, clone, server, tmp_path):
    other, model = clone("second"), ScriptedModel(tmp_path / "model")
    model.notes("webhooks reliable", BACK_OFF)
    world.configure(model_command=model.command, notes="model")
    join(world, server.url, "one")
    join(other, server.url, "two")
    work(world).hook("SessionEnd", reason="other")
    (note,) = until(lambda: notes(world))
    exchange(world, other)
    assert other.query(DECISIONS) == []

    world.run("notes", "confirm", note["ref"])
    exchange(world, other)
    assert [row[1] for row in other.query(DECISIONS)] == [BACK_OFF["text"]]
