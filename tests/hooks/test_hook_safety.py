"""A hook never blocks or breaks the session, whatever it is given and whatever state we are in."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handoff_tui.clients.claude import payloads
from handoff_tui.clients.programs import hook_command
from handoff_tui.protocol import wire
from tests.support.waiting import until
from tests.support.world import BIN

PROMPT = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "typed words"}
EVENTS = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "Stop",
    "PermissionRequest",
]
FIELDS = "prompt prompt_id cwd tool_name tool_input tool_response file_path content edits lines"
FIELDS += " structuredPatch bashEditDiff files hunks filePath command session_title agent_id"
VALUES = st.recursive(
    st.none() | st.integers() | st.text() | st.sampled_from(["Edit", "Write", "Bash", "Read"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(FIELDS.split()), inner)
    ),
    max_leaves=12,
)


def hook(world, payload, *arguments, patient=False):
    """Runs `handoff-hook` with its real deadline. It must exit 0 and keep stderr empty."""
    env = {k: v for k, v in os.environ.items() if patient or k != "HANDOFF_HOOK_SECONDS"}
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    done = subprocess.run(
        [BIN / "handoff-hook", *arguments],
        input=data,
        cwd=world.root,
        env=env,
        capture_output=True,
        timeout=35,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def test_bad_input_is_ignored(world):
    whole = json.dumps(PROMPT).encode()
    for payload in (
        b"",
        b"\xff\xfe\0",
        whole[:40],
        b"[]",
        b"null",
        b"[" * 100_000,
        b'{"session_id": 5}',
    ):
        assert hook(world, payload, patient=True) == b""
    assert hook(world, PROMPT | {"hook_event_name": "Unheard"}, "--what", "ever") == b""
    assert world.json("log") == []
    hook(world, b"\xef\xbb\xbf" + whole.replace(b"words", b"caf\xe9"), patient=True)
    assert world.json("log")[0]["text"] == "typed caf\ufffd"
    assert "Traceback" not in (world.project.data / "hub.log").read_text()


@pytest.mark.parametrize("victim", ["hub_pid", "database_pid"])
def test_prompts_pass_a_frozen_process_and_are_recorded_when_it_resumes(world, victim):
    world.configure(frozen_seconds=600)
    world.run("send", "backend", "do not lose me")
    pid = world.hub.call("status")[victim]
    os.kill(pid, signal.SIGSTOP)
    try:
        for number in range(8):
            assert (
                hook(world, PROMPT | {"prompt_id": str(number), "session_title": "backend"}) == b""
            )
        assert (
            "is frozen" in world.run("doctor", check=False, env={"HANDOFF_HOOK_SECONDS": ""}).stdout
        )
        assert b"typed words" not in (world.project.data / wire.MISSED).read_bytes()
    finally:
        os.kill(pid, signal.SIGCONT)

    until(lambda: world.query("MATCH (r:Request) RETURN count(r)") == [[8]])
    until(lambda: b"do not lose me" in hook(world, PROMPT, patient=True))  # once they have let go


def test_a_hub_that_hangs_up_never_blocks_a_prompt_or_wakes_on_stop(world):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(world.project.sockets / wire.SOCKET))
        listener.listen()

        def hang_up():
            for _ in range(2 * 11):  # each hook tries twice
                listener.accept()[0].close()

        threading.Thread(target=hang_up, daemon=True).start()
        assert hook(world, PROMPT) == b""
        for _ in range(10):
            assert hook(world, PROMPT | {"hook_event_name": "Stop"}) == b""


def test_a_hook_is_quiet_when_handoff_cannot_start_at_all(world, tmp_path, monkeypatch):
    monkeypatch.setenv("HANDOFF_DB_URL", "no address")
    assert hook(world, PROMPT | {"hook_event_name": "SessionStart"}) == b""
    assert "HANDOFF_DB_URL" in world.run("status", check=False).stderr
    monkeypatch.setenv("HANDOFF_HOME", "/dev/null/nowhere")
    assert hook(world, PROMPT) == b""
    assert "HANDOFF_HOME" in world.run("status", check=False).stderr


def test_our_own_model_calls_record_nothing(world, monkeypatch):
    monkeypatch.setenv("HANDOFF_NESTED", "1")
    hook(world, PROMPT, patient=True)
    assert world.json("status")["roles"] == []


@settings(max_examples=300)
@given(st.sampled_from(EVENTS), st.dictionaries(st.sampled_from(FIELDS.split()), VALUES))
def test_any_payload_parses(name, fields):
    payload = json.dumps(fields | {"hook_event_name": name, "session_id": "s"}).encode()
    assert payloads.parse(payload, 1)[1].session == "s"


def test_the_hub_outlives_any_bytes_on_its_socket(world):
    pid = world.hub.call("status")["hub_pid"]
    words = st.sampled_from(["hook/0.1.0", "call/0.1.0", "wait/0.0.1", "watch/x", "what"])
    bodies = st.binary() | VALUES.map(lambda value: json.dumps(value).encode())

    @settings(max_examples=100)
    @given(st.binary() | st.builds(wire.frame, words, bodies) | st.just(b"call/0.1.0 -5\n"))
    def send(data):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(world.project.sockets / wire.SOCKET))
            connection.sendall(data)

    send()
    assert world.hub.call("status")["hub_pid"] == pid


@pytest.mark.parametrize(
    ("code", "barred"),
    [
        ("import handoff_hooks.main", "json re socket typing enum pathlib"),
        (
            "import handoff_tui.cli.main, handoff_tui.cli.mail",
            "redis numpy textual rich psutil mcp",
        ),
        ("import handoff_mcp.relay", "mcp asyncio pydantic pathlib subprocess"),
        ("import handoff_mcp.server as s; s.build()", "redis numpy textual onnxruntime"),
    ],
)
def test_each_entry_loads_only_what_it_needs(code, barred):
    script = f"import sys; before = set(sys.modules); {code}; print(*set(sys.modules) - before)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not set(barred.split()) & set(loaded.stdout.split())


def test_the_default_deadline_releases_a_session_from_a_hub_that_never_answers(world):
    """The hub says `busy` for ever, so only the deadline can end the wait and leave the note."""
    patience = []

    def keep_busy(listener):
        with listener.accept()[0] as peer, contextlib.suppress(OSError):
            while True:
                peer.sendall(wire.frame("busy"))
                patience.append(time.sleep(0.05))

    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(world.project.sockets / wire.SOCKET))
        listener.listen()
        threading.Thread(target=keep_busy, args=(listener,), daemon=True).start()
        env = {name: value for name, value in os.environ.items() if name != "HANDOFF_HOOK_SECONDS"}
        done = subprocess.run(
            hook_command(), input=json.dumps(PROMPT), cwd=world.root, env=env, text=True, timeout=35
        )

    assert done.returncode == 0
    assert len(patience) <= 25  # a slow machine sends fewer, never more


def test_a_start_waits_for_the_model_beside_the_lane(world, tmp_path):
    """The model's file is a pipe that nobody writes to, so its loading never ends."""
    world.run("decide", "Use gRPC", "--reason", "we need streaming")
    world.run("stop")
    (tmp_path / "model").mkdir()
    os.mkfifo(tmp_path / "model" / "tokenizer.json")
    world.configure(embedding_model=str(tmp_path / "model"))
    busy = world.session("busy")
    late = world.session("late", start=False)

    with ThreadPoolExecutor() as pool:
        starting = pool.submit(late.start)
        until(lambda: "late" in world.roles())  # which passes through the lane
        passed = not starting.done()
        busy.prompt("Go on")

    assert passed
    assert "we need streaming" in starting.result()
