"""Whatever line a client sends its MCP server is answered, briefly, and the server goes on."""

import json

from handoff_tui.protocol import wire


def call(name, arguments):
    given = {"name": name, "arguments": arguments}
    return json.dumps({"method": "tools/call", "params": given, "jsonrpc": "2.0", "id": 77})


def test_each_bad_line_is_answered(world):
    session = world.session("api")
    server, huge = session.connect(), "x" * (70 << 20)
    for line, number, said in (
        ("{not json", None, "not JSON"),
        ('{"jsonrpc": "2.0", "id": 77, "method": "tools/', 77, "not JSON"),
        ("[]", None, "JSON-RPC"),
        ('{"id": 77, "method": "ping"}', 77, "JSON-RPC"),
        ('{"jsonrpc": "2.0", "id": 77, "method": "tools/call", "params": 5}', 77, "JSON-RPC"),
        (call("search", {"query": json.loads("[" * 300 + "]" * 300)}), 77, "JSON-RPC"),
        (call("send_message", {"role": "you", "text": "half \ud83d"}), 77, "m1"),
        (call("send_message", {"role": "you", "text": huge}), 77, "limit of 1 MB"),
        (call("search", {"query": "a", "since": huge[:500_000]}), 77, "3d"),
        (call(huge[:500_000], {}), 77, "Unknown tool"),
        (call("on_tool_event", {"tool_input.content": huge}), 77, '"text": ""'),
    ):
        print(line, file=server.stdin, flush=True)
        reply = server.stdout.readline()
        assert (json.loads(reply)["id"], said in reply) == (number, True), reply[:300]
        assert len(reply) < 2_000
    assert (world.project.data / wire.SKIPPED).exists()
