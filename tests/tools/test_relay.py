"""The MCP relay: whichever of its processes dies, the session keeps its tools."""

import contextlib
import json
import os
import signal
import subprocess

import psutil
import pytest

from handoff_hooks import prompt_route
from handoff_tui.clients.programs import lasting_server_command
from tests.support.client import CLAUDE
from tests.support.endpoint import say, use, use_handoff
from tests.support.waiting import gone, until

MODERN = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


class Server:
    """The installed command. With a folder of its own, it shares no process with other tests."""

    def __init__(self, folder, runtime):
        shell, python = lasting_server_command()[:4], lasting_server_command()[4]
        code = (
            f"from handoff_tui import locate; locate.runtime_folder = lambda: {str(runtime)!r}; "
            "import handoff_mcp.__main__"
        )
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [*shell, python, "-I", "-c", code], cwd=folder, stdin=pipe, stdout=pipe, text=True
        )
        self.runtime = str(runtime)

    def send(self, method, **parameters):
        message = {"jsonrpc": "2.0", "id": method, "method": method, "params": parameters}
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def call(self, tool, **more):
        self.send("tools/call", name=tool, arguments={}, **more)
        return self.receive()["result"]

    def relay(self):
        return until(psutil.Process(self.process.pid).children)[0]

    def shared(self):
        """The process that forks, then its workers."""
        found = [
            process
            for process in psutil.process_iter(["cmdline"])
            if "handoff_mcp.shared" in (words := process.info["cmdline"] or [])
            and words[-1].startswith(self.runtime)
        ]
        return sorted(found, key=psutil.Process.create_time)

    def is_at_rest(self):
        """No worker is in the session's folder, and one is ready for the next call."""
        with contextlib.suppress(psutil.Error):
            return [process.cwd() for process in self.shared()] == ["/", "/"]


@pytest.fixture
def runtime(tmp_path_factory):
    return tmp_path_factory.mktemp("run")


def test_the_tools_outlast_each_process_and_none_outlasts_the_session(world, runtime):
    server = Server(world.root, runtime)
    with server.process:
        hello = {"capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        server.send("initialize", protocolVersion="2025-06-18", **hello)
        assert server.receive()["result"]["serverInfo"]["name"] == "handoff"
        until(server.is_at_rest)
        assert not server.call("catch_up")["isError"]

        hub = psutil.Process(world.hub.call("status")["hub_pid"])
        hub.suspend()
        server.send("tools/call", name="catch_up", arguments={})
        server.send("ping")
        assert server.receive()["id"] == "ping"
        for process in server.shared():
            process.kill()
        hub.resume()
        assert "Call again" in server.receive()["result"]["content"][0]["text"]
        assert not server.call("catch_up")["isError"]

        (killed := server.relay()).kill()
        until(lambda: gone(killed.pid))
        assert not server.call("catch_up")["isError"]
    until(lambda: not server.shared())
    assert not os.listdir(runtime)


def test_a_subscription_holds_no_worker_and_bad_lines_do_no_harm(world, runtime):
    server = Server(world.root, runtime)
    with server.process:
        server.send("subscriptions/listen", _meta=MODERN, notifications={"toolsListChanged": True})
        assert server.receive()["method"] == "notifications/subscriptions/acknowledged"
        until(server.is_at_rest)
        for line in ("[]", "{", '{"id": {}, "method": 1}', '{"id": 1, "method": "tools/call"}'):
            print(line, file=server.process.stdin, flush=True)
        server.send("tools/call", name="on_tool_event", arguments=None, _meta=MODERN)
        while (answer := server.receive()).get("id") != "tools/call":
            assert "error" in answer
        assert answer["result"]["content"] == [{"type": "text", "text": ""}]


def test_it_works_where_no_process_can_be_shared(world, runtime):
    (runtime / "file").touch()
    server = Server(world.root, runtime / "file")
    with server.process:
        server.send("tools/list", _meta=MODERN)
        assert "record_decision" in [tool["name"] for tool in server.receive()["result"]["tools"]]
        (own,) = server.relay().children()
    until(lambda: gone(own.pid))


def shows_a_failure(pane):
    return any(words in pane.screen().lower() for words in ("error", "hook failed"))


def test_a_killed_server_comes_back_and_shows_no_error(world, claude, endpoint, tmux):
    pane = tmux.open(world.root, CLAUDE, "Begin at once", "--permission-mode", "acceptEdits")
    until(lambda: endpoint.sent("Begin at once"))
    # Whether the very first request has the tools is a race, which `benchmarks` measures.
    for number in range(20):
        if "handoff__record_decision" in json.dumps(endpoint.requests[-1]["tools"]):
            break
        pane.submit(cue := f"Try number {number}.")
        until(lambda cue=cue: endpoint.sent(cue))

    family = psutil.Process(pane.pid).children(recursive=True)
    (relay,) = [p for p in family if p.cmdline()[1:4] == ["-I", "-m", "handoff_mcp"]]
    os.kill(relay.pid, signal.SIGKILL)
    endpoint.script(
        "Go on",
        use("Write", file_path=str(world.root / "a.py"), content="a = 1\n"),
        use_handoff("record_decision", decision="D", reason="R", topic="t"),
        say("All is done."),
    )
    pane.submit("Go on")
    pane.shows("All is done.")
    assert not shows_a_failure(pane)
    chain = "MATCH (e:Edit)<-[:CAUSED]-(r)-[:LED_TO]->(d) RETURN e.path, r.text, d.text"
    assert world.query(chain) == [["a.py", "Go on", "D"]]


def served_session(claude, endpoint):
    """A real session whose prompts go through its server, and a way to take a turn in it."""
    pane = claude.open("api")

    def turn(prompt):
        endpoint.script(cue := prompt[:10], say(f"Did: {cue}"))
        pane.submit(prompt)
        pane.shows(f"Did: {cue}")
        return endpoint.sent(cue)[-1]

    assert any(turn(f"Hello {n}.") and prompt_route.is_served(pane.pid) for n in range(20))
    return pane, turn


def test_each_prompt_is_briefed_once_whether_its_server_lives_or_not(world, claude, endpoint):
    pane, turn = served_session(claude, endpoint)
    family = psutil.Process(pane.pid).children(recursive=True)
    (shell,) = [p for p in family if p.name() == "sh" and "handoff_mcp" in p.cmdline()]
    prompts = []

    def is_briefed_once():
        number = len(prompts)
        world.run("decide", f"Store prices in unit {number}", "--reason", f"Reason {number}.")
        prompts.append(f'Price {number} is "${{cwd}}" in the café')
        return turn(prompts[-1]).count(f"Reason {number}.") == 1

    assert is_briefed_once()
    (relay,) = shell.children()
    relay.kill()
    until(lambda: [child for child in shell.children() if child != relay])
    assert prompt_route.is_served(pane.pid)  # a prompt that was under way is not left to nobody
    assert is_briefed_once() and not shows_a_failure(pane)

    for process in (shell, *shell.children()):
        process.kill()
    until(lambda: not prompt_route.is_served(pane.pid))
    assert is_briefed_once()
    calls = len(endpoint.requests)
    world.run("send", "api", "Use cents")
    assert until(lambda: endpoint.sent("Use cents"))[0].count("Use cents") == 1
    assert len(endpoint.requests) == calls + 1
    stored = world.query("MATCH (r:Request) WHERE r.text STARTS WITH 'Price' RETURN r.text")
    assert sorted(row[0] for row in stored) == prompts


def test_a_briefing_that_the_client_gave_up_on_is_told_at_the_next_prompt(world, claude, endpoint):
    _, turn = served_session(claude, endpoint)
    world.run("decide", "Store prices as cents", "--reason", "Floats lost a cent")
    hub = psutil.Process(world.hub.call("status")["hub_pid"])
    hub.suspend()
    try:
        turn("How are prices stored?")
    finally:
        hub.resume()
    until(lambda: world.query("MATCH (r:Request {text: 'How are prices stored?'}) RETURN r"))
    assert not endpoint.sent("Floats lost a cent")
    assert "Floats lost a cent" in turn("And how are prices stored now?")
