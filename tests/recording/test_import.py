import os
from datetime import UTC, datetime
from pathlib import Path

import pytest

from handoff_tui.clients.claude.transcript_rows import folder_name
from handoff_tui.errors import HandoffError
from handoff_tui.protocol.client import HubClient
from tests.support.endpoint import say, use, use_handoff
from tests.support.transcripts import Transcript
from tests.support.waiting import until
from tests.support.world import git

EDITS = (
    "MATCH (r:Role)-[:RAN]->()-[:RECEIVED]->(q)-[:CAUSED]->(:Edit)-[:TOUCHED]->(f) "
    "RETURN r.name, q.text, f.path ORDER BY f.path"
)


def size(world):
    return world.query("MATCH (n) OPTIONAL MATCH (n)-[e]->() RETURN count(DISTINCT n), count(e)")


def test_a_session_and_its_subagents_are_imported_once_and_redacted(world, tmp_path):
    t = (
        Transcript()
        .prompt("Add a cart, the password is " + "Hunter2!xyz")
        .write("src/cart.py", "a")
    )
    t.tool("Read", {"file_path": f"{t.cwd}/README.md"}).say("Added the cart.")
    agent = Transcript(f"{t.cwd}/.claude/worktrees/a1", t.session, t.clock, True, isSidechain=True)
    agent.prompt("You check the tax").clock = t.prompt("Something else").clock.replace(second=7)
    agent.write("tax.py").save(tmp_path / t.session / "subagents", "agent-a1")
    t.rows[-1]["timestamp"] = "2025-03-14T13:00:00Z"
    path = t.row("custom-title", customTitle="Backend").save(tmp_path)

    first, before = world.json("import", path), size(world)
    assert (first["sessions"], first["requests"], first["edits"]) == (1, 2, 2)
    asked = "Add a cart, the password is [redacted]"
    assert world.query(EDITS) == [["backend", asked, "src/cart.py"], ["backend", asked, "tax.py"]]
    assert world.query("MATCH (r)-[:READ]->(f) RETURN r.outcome, f.path") == [
        ["Added the cart.", "README.md"]
    ]
    assert "Added nothing" in world.run("import", path).stdout
    assert size(world) == before
    files = [file for file in world.project.data.rglob("*") if file.is_file()]
    assert not [file for file in files if b"hunter2" in file.read_bytes().lower()]


def test_it_finds_this_projects_sessions_and_no_neighbours(world):
    worktree = world.root.parent / "elsewhere"
    git(world.root, "worktree", "add", "-q", worktree)
    (world.root / "api").mkdir()
    projects = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects")
    assert "No transcripts" in world.run("import").stdout
    for name, cwd in (("a", world.root / "api"), ("b", worktree), ("c", f"{world.root}-api")):
        Transcript(cwd).prompt(name).write(f"{name}.py").save(projects / folder_name(cwd))
    world.run("import")
    assert [row[2] for row in world.query(EDITS)] == ["api/a.py", "b.py"]


def test_history_is_not_news_and_its_decisions_come_back(world, tmp_path):
    listener = world.session("frontend")
    listener.read("README.md")
    waiter = listener.wait()
    t = Transcript(world.root, start=datetime.now(UTC)).prompt("Pick a protocol").write("README.md")
    t.tool("SendMessage", {"to": "frontend", "message": "Old news"})
    record = "mcp__plugin_handoff_handoff__record_decision"
    t.tool(
        record,
        {"decision": "Use REST", "reason": "Simple", "topic": "api"},
        "Recorded decision d7.",
    )
    again = {"decision": "Use gRPC", "reason": "Streams", "topic": "api", "replaces": "d7"}
    world.run("import", t.tool(record, again, "Recorded decision d9.").save(tmp_path))
    assert listener.prompt("thanks") == ""
    assert waiter.poll() is None
    assert list(world.roles()) == ["frontend"]
    story = [(d["text"], d["closed_how"]) for d in world.json("timeline", "api")]
    assert story == [("Use REST", "replaced"), ("Use gRPC", "")]


def test_damage_and_other_files_are_reported_while_the_rest_imports(world, tmp_path):
    path = Transcript().prompt("kept").save(tmp_path)
    path.write_text(path.read_text() + '{"type": "user", "mess')
    done = world.run("import", world.root / "README.md", path, check=False)
    assert done.returncode == 1
    assert "1 damaged line" in done.stderr and "line 2" in done.stderr
    assert "README.md is not a Claude Code transcript" in done.stderr
    assert world.query("MATCH (r:Request) RETURN r.text") == [["kept"]]


def test_an_interrupted_import_goes_on_from_where_it_was(world, tmp_path):
    t = Transcript()
    for number in range(150):
        t.prompt(f"task {number}").write("a.py").say(f"did {number}")
    path, client = t.save(tmp_path), HubClient(world.project)
    with pytest.raises(HandoffError):
        client.call("import_transcripts", paths=[str(path)], on_progress=lambda _: client.cancel())
    world.run("stop")
    world.run("import", path)
    whole = "r.outcome = replace(r.text, 'task', 'did') AND r.vector IS NOT NULL"
    assert world.query(f"MATCH (r:Request)-[:CAUSED]->(e) WHERE {whole} RETURN count(e)") == [[150]]
    assert world.query("MATCH (n:Record) RETURN count(n)") == [[300]]


def test_the_hub_catches_up_on_what_hooks_missed_and_tells_it(world, tmp_path):
    reader, writer = world.session("frontend"), world.session("backend")
    reader.prompt("Look around")
    reader.read("README.md")
    t = Transcript(world.root, writer.id, datetime.now(UTC)).prompt("Rename the shop")
    writer.turn = t.turn
    writer.write("seen.py", "x")  # its prompt's hook never arrived
    path = t.write("README.md", "Bazaar").save(tmp_path)
    writer.hook("SessionEnd", reason="other", transcript_path=str(path))
    expected = [["backend", "Rename the shop", name] for name in ("README.md", "seen.py")]
    until(lambda: world.query(EDITS) == expected)
    assert "Rename the shop" in reader.prompt("go on")

    # A queued prompt's hook runs in the turn before its own, and a command may have an alias.
    third = world.session("deploy")
    third.prompt("/review 12")
    t = Transcript(world.root, third.id).prompt("/code-review 12", third.turn).say("Reviewed.")
    pasted = '<pasted_content id="52d8">\nShip it\n</pasted_content id="52d8">'
    third.hook("UserPromptSubmit", prompt=pasted)
    third.stop("Reviewed.")
    third.turn = t.prompt(pasted).turn
    third.write("ship.py", "x")
    third.stop("Shipped.")
    assert ["deploy", "Ship it", "ship.py"] in world.query(EDITS)
    assert world.json("import", t.prompt(pasted).save(tmp_path))["requests"] == 1  # typed again
    asked = "MATCH (r:Request {session: $id}) RETURN r.text, r.outcome ORDER BY r.seq"
    assert world.query(asked, id=third.id) == [
        ["/review 12", "Reviewed."],
        ["Ship it", "Shipped."],
        ["Ship it", ""],
    ]


def test_a_real_client_gets_answers_and_its_transcript_adds_nothing(world, claude, endpoint):
    decision = {"decision": "Prices are integer cents", "reason": "Floats drift", "topic": "money"}
    endpoint.script(
        "Store the amounts",
        use("Write", file_path=str(world.root / "price.py"), content="import math\nCENTS = 100\n"),
        use_handoff("record_decision", **decision),
        say("Stored."),
    )
    claude.headless("Store the amounts", name="backend")
    records = "MATCH (n:Record) RETURN n.ref ORDER BY n.ref"
    assert world.query(records) == [["d1"], ["e1"], ["r1"]]
    imported = world.json("import", env=claude.env)
    assert (imported["transcripts"], imported["already_there"]) == (1, 3)
    assert world.query(records) == [["d1"], ["e1"], ["r1"]]

    endpoint.script(
        "Look into it",
        use_handoff("search", query="how do we represent currency values?"),
        use_handoff("why", path="price.py:2"),
    )
    claude.headless("Look into it", name="frontend")
    found, explained = (
        str(block["content"])
        for message in endpoint.requests[-1]["messages"]
        for block in message["content"]
        if isinstance(block, dict) and block["type"] == "tool_result"
    )
    assert "backend, decision: Prices are integer cents" in found
    assert "backend wrote line 2 of price.py" in explained
    assert "Store the amounts" in explained and "Floats drift" in explained
