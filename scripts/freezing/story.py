"""A short history with every kind of record and edge.

Add decisions and needs only at its end: the calls frozen with earlier releases name their refs.
"""

import json
from pathlib import Path

from scripts.freezing.plugin_session import PluginSession
from scripts.freezing.sandbox import Sandbox

EDITS = [
    ("backend", "api.proto"),
    ("backend", "notes.txt"),
    ("backend", "server.py"),
    ("docs", "guide.md"),
    ("frontend", "api.proto"),
]
"""Who changes what in it, sorted."""


def play(sandbox: Sandbox) -> dict[str, str]:
    """Leaves its sessions running. Returns what they were told, by occasion."""
    frontend, backend = sandbox.session("frontend"), sandbox.session("backend")
    told = {}
    frontend.start()
    backend.start()
    frontend.prompt("Choose the API style")
    frontend.use("record_decision", decision="Use REST", reason="it is simple", topic="api")
    told["prompt"] = backend.prompt("Build the orders API on REST")
    frontend.write("api.proto", "service Orders {}")
    grpc = {"decision": "Use gRPC", "reason": "we need streaming", "topic": "api"}
    frontend.use("record_decision", **grpc, files=["api.proto"], replaces="d1")
    told["read"] = backend.read("api.proto")
    frontend.use("record_need", role="backend", need="Serve `OrderStream`")
    backend.write("server.py", "serve(OrderStream)", agent_id="helper", agent_type="Explore")
    backend.use("resolve_need", ref="n1", how="Served")
    backend.use("record_convention", rule="Run the tests first", reason="CI is slow")
    backend.use("record_convention", rule="Use the design tokens", role="frontend")
    backend.stop("The orders service streams.")
    backend.prompt("Let clients watch an order")
    backend.write("api.proto", "service Orders { rpc Watch }")
    backend.shell("echo 'Grüße, 世界' > notes.txt")
    backend.use(
        "record_decision", decision="Cache with `Redis`", reason="streaming is slow", topic="cache"
    )
    backend.use("retract_decision", ref="d5", reason="it served stale prices")
    backend.use("send_message", role="deploy", text="Waiting in the queue")
    backend.use("send_message", role="you", text="The service is up")
    backend.use("record_need", role="deploy", need="Open port 50051")
    backend.stop("I added Watch to `api.proto`, because polling the orders overloads the server.")
    frontend.stop("The API is gRPC.")
    told["start"] = frontend.clear()
    frontend.prompt("Show the `OrderStream` on the page")
    frontend.use("record_need", role="backend", need="Add paging")
    frontend.stop("It needs paging.")

    sandbox.run("send", "deploy", "A slip of the tongue")
    sandbox.run("forget", "--text", "slip of the tongue", "--yes")
    sandbox.run("rename", "deploy", "release")
    sandbox.run("import", str(_write_transcript(sandbox)))
    sandbox.run("knowledge", "--extract")
    _commit_and_branch(sandbox, backend)
    return told


def _commit_and_branch(sandbox: Sandbox, backend: PluginSession) -> None:
    backend.prompt("Commit the service")
    backend.shell("git add -A && git commit -qm 'Serve orders'")
    backend.stop("I kept `server.py` on one port, because the firewall drops every other port.")
    sandbox.shell("git mv notes.txt greeting.txt && git commit -qm 'Name the greeting'")
    sandbox.shell("git worktree add -qb docs ../docs")
    docs = sandbox.session("docs", sandbox.folder / "docs")
    docs.start()
    docs.prompt("Write the guide")
    docs.write("guide.md", "Orders stream.")
    docs.shell("git add -A && git commit -qm 'Add the guide'")
    docs.stop("The guide is one page, because nobody reads a second.")


def look_around(session: PluginSession) -> dict[str, str]:
    """The answer of each tool that `play` does not use."""
    questions = {
        "why": {"path": "api.proto"},
        "search": {"query": "streaming"},
        "timeline": {"topic": "api"},
        "memory": {},
        "knowledge": {},
        "insights": {},
        "catch_up": {},
        "graph_guide": {},
        "query_graph": {"cypher": "MATCH (d:Decision) RETURN d.text"},
    }
    return {tool: session.use(tool, **arguments) for tool, arguments in questions.items()}


def _write_transcript(sandbox: Sandbox) -> Path:
    shared = {"sessionId": "00000000-0000-4000-8000-000000000001", "cwd": str(sandbox.root)}
    shared |= {"gitBranch": "main", "timestamp": "2025-03-14T12:00:00Z"}
    rows = [
        {"type": "user", "uuid": "1", "promptId": "1", "message": {"content": "Sketch the shop"}},
        {
            "type": "assistant",
            "uuid": "2",
            "message": {"content": [{"type": "text", "text": "Ok"}]},
        },
    ]
    path = sandbox.folder / "past.jsonl"
    path.write_text("".join(json.dumps(shared | row) + "\n" for row in rows))
    return path
