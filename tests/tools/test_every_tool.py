"""Each tool, called as a client calls it."""

import pytest

from handoff_tui.errors import HandoffError
from tests.support.world import git


def test_each_tool_answers_and_those_that_say_they_only_read_write_no_record(world):
    api, web = world.session("api"), world.session("web")
    api.prompt("Choose the style")
    api.write("api.proto", "service Orders {}\n")
    grpc = {"decision": "Use gRPC", "reason": "we need streaming", "topic": "style"}
    calls = [
        (api, "record_decision", grpc | {"files": ["api.proto"]}, "d1"),
        (api, "record_convention", {"rule": "Test first"}, "d2"),
        (api, "retract_decision", {"ref": "d2", "reason": "too slow"}, "Retracted d2"),
        (api, "record_need", {"role": "anyone", "need": "Add paging"}, "n1"),
        (web, "claim_need", {"ref": "n1"}, "n1"),
        (web, "resolve_need", {"ref": "n1", "how": "Added"}, "resolved"),
        (api, "send_message", {"role": "web", "text": "Thanks"}, "web"),
        (web, "catch_up", {}, "Thanks"),
        (web, "ask_role", {"role": "api", "question": "Why gRPC?"}, "api"),
        (web, "why", {"path": "api.proto"}, "we need streaming"),
        (web, "search", {"query": "streaming"}, "Use gRPC"),
        (web, "timeline", {"topic": "style"}, "Use gRPC"),
        (web, "memory", {"view": "semantic"}, "Use gRPC"),
        (web, "knowledge", {}, "style"),
        (web, "insights", {"between": ["api", "api.proto"]}, "api.proto"),
        (web, "graph_guide", {}, "Decision"),
        (web, "query_graph", {"cypher": "MATCH (d:Decision) RETURN d.reason"}, "we need streaming"),
        (web, "pr", {}, "api.proto"),
    ]
    tools = {tool["name"]: tool for tool in web.request("tools/list")["tools"]}
    assert tools.keys() == {name for _, name, _, _ in calls}
    written = (
        "MATCH (n:Record) WHERE n:Decision OR n:Need OR n.kind = 'message' RETURN properties(n)"
    )

    def state():
        kept = ("text", "valid_to", "recipient", "resolution")
        return [[row[0].get(key) for key in kept] for row in world.query(written)]

    for session, name, arguments, expected in calls:
        if name == "pr":
            git(world.root, "switch", "-qc", "grpc")
            git(world.root, "add", ".")
            git(world.root, "commit", "-qm", "Add api.proto")
        before = state()
        assert expected in session.use(name, **arguments), name
        is_read_only = tools[name].get("annotations", {}).get("readOnlyHint", False)
        assert is_read_only == (state() == before), name


def test_a_long_reply_comes_in_pages_that_add_up_to_it(world):
    api, web = world.session("api"), world.session("web")
    refs = [api.decide(f"Rate {n} " + "is set " * 80, "as agreed " * 55, "tax") for n in range(10)]
    first, second = (api.use("timeline", topic="tax", page=page) for page in (1, 2))
    assert first == api.use("timeline", topic="tax") and len(first) <= 8_000
    assert "page=2" in first and "page=" not in second and not second.startswith(" ")
    lines = f"{first}\n{second}".split("\n")
    assert [line.split()[0] for line in lines if "Rate" in line] == refs
    for page, cause in ((3, "the last is page 2"), ("many", "whole number")):
        with pytest.raises(HandoffError, match=cause):
            api.use("timeline", topic="tax", page=page)

    web.use("send_message", role="api", text="word " * 1_598 + "the end")
    replies = [api.request("tools/call", name="catch_up", arguments={}) for _ in range(2)]
    texts = [reply["content"][0]["text"] for reply in replies]
    assert max(map(len, texts)) <= 8_000 and "the end" in texts[1] and "[Cut" not in texts[0]
