"""Hooks, catch-up and import make the same records, whatever the order and however often."""

import os
import signal
from datetime import UTC, datetime

from tests.support.endpoint import TOOL_PREFIX, say, use, use_handoff
from tests.support.transcripts import Transcript
from tests.support.waiting import gone, until
from tests.support.world import World, make_repository

SAME = ("id", "kind", "subkind", "text", "outcome", "request", "origin", "op", "reason", "topic")
SAME += ("files", "replaces", "closed_how", "closed_why", "status", "resolution", "to")


def test_a_real_session_imports_as_its_hooks_recorded_it(world, claude, endpoint, tmp_path):
    def decide(text, **more):
        return use_handoff("record_decision", decision=text, reason="why", topic="api", **more)

    pane = claude.open("backend")
    writes = [use("Write", file_path=str(world.root / f"{n}.py"), content="1\n") for n in "abc"]
    endpoint.script("Build it", *writes, say("It is built."), say("Nothing to record."))
    pane.submit("Build it")
    pane.shows("Nothing to record.")
    endpoint.script(
        "Settle it",
        decide("Use REST", files=["a.py"]),
        decide("Use gRPC", replaces="d1"),
        use_handoff("record_convention", rule="Test first", role="qa"),
        use_handoff("record_need", role="qa", need="Try it"),
        use_handoff("record_need", role="qa", need="Try it twice"),
        use_handoff("resolve_need", ref="n1", how="Not needed", status="withdrawn"),
        say("It is settled."),
    )
    pane.submit("Settle it")
    pane.shows("It is settled.")
    pane.submit("/exit")
    until(lambda: world.roles()["backend"]["state"] == "ended")

    def records(graph):
        found = [r for r in graph.json("log") if r["kind"] != "message"]
        return sorted(([r[key] for key in SAME] for r in found), key=str)

    other = World(make_repository(tmp_path / "elsewhere"))
    try:
        other.run("import", tmp_path / "user home" / ".claude" / "projects")
        assert records(other) == records(world)
        assert len(records(other)) == 10
    finally:
        other.close()


def test_what_was_closed_stays_closed_in_any_order_of_import(world, tmp_path):
    def decide(transcript, ref, text, **more):
        arguments = {"decision": text, "reason": "why", "topic": text} | more
        transcript.tool(f"{TOOL_PREFIX}record_decision", arguments, f"Recorded decision {ref}.")

    first = Transcript(start=datetime(2025, 3, 1, tzinfo=UTC)).prompt("Choose")
    decide(first, "d7", "Use REST")
    decide(first, "d8", "Use XML")
    later = Transcript().prompt("Think again")
    decide(later, "d9", "Use gRPC", replaces="d7")
    later.tool(f"{TOOL_PREFIX}retract_decision", {"ref": "d8", "reason": "too slow"})

    def closed():
        return {d["text"]: d["closed_how"] for d in world.json("log", "--kind", "decision")}

    for transcript in (later, first):
        world.run("import", transcript.save(tmp_path))
    wanted = {"Use REST": "replaced", "Use XML": "retracted", "Use gRPC": ""}
    assert closed() == wanted
    assert "Use gRPC" in world.run("timeline", "REST").stdout

    world.configure(retention_days=1)
    until(lambda: closed() == {"Use gRPC": ""})
    world.configure(retention_days=0)
    world.run("stop")
    world.run("import", first.save(tmp_path))
    assert closed() == wanted


def test_catching_up_resumes_after_a_kill(world, tmp_path):
    session = world.session("backend")
    transcript = Transcript(world.root, session.id, datetime.now(UTC))
    for number in range(600):
        transcript.prompt(f"Step {number}").write(f"file{number}.py", "1\n")
    hub = world.hub.call("status")["hub_pid"]

    session.hook("SessionEnd", reason="other", transcript_path=str(transcript.save(tmp_path)))
    until(lambda: world.hub.call("status")["records"])
    os.kill(hub, signal.SIGKILL)
    until(lambda: gone(hub))

    edits = "MATCH (e:Edit) RETURN count(e)"
    until(lambda: world.query(edits) == [[600]], 120, lambda: world.query(edits))
