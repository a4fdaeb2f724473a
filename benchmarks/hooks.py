"""The prompt hook's time, a briefing's size, a shell command's cost, memory and restarts."""

import contextlib
import json
import multiprocessing
import os
import random
import socket
import subprocess
import sys
import time
import uuid

import psutil

from benchmarks import big_graph
from benchmarks.scratch import scratch_world
from benchmarks.table import Row, median_ms, p99_ms
from handoff_hooks.relay import Event
from handoff_mcp import workers
from handoff_tui.clients.programs import hook_command
from handoff_tui.database.connection import Database
from handoff_tui.graph import schema
from handoff_tui.hub import control
from tests.support.world import BIN, git

BARE = [sys.executable, "-I", "-S", "-c", ""]
_WRITES_PER_SECOND = 20  # one tool call a second in each of 20 sessions


def timed(command, payload=b"", env=None):
    started = time.perf_counter()
    subprocess.run(command, input=payload, env=env, stdout=subprocess.PIPE, check=True)
    return time.perf_counter() - started


def payload(world, session, event, **fields):
    """The part of a session's id before any # is its role."""
    common = {"session_id": session, "session_title": session.partition("#")[0]}
    return json.dumps(common | {"hook_event_name": event, "cwd": str(world.root)} | fields).encode()


def relay(world, session, event, **fields):
    """A hook without its process, as the MCP server runs it. Returns the reply's context."""
    output = []
    variables = {"CLAUDE_PROJECT_DIR": str(world.root), "HANDOFF_HOOK_SECONDS": "30"}
    Event(payload(world, session, event, **fields), variables).relay(output.append)
    return (
        json.loads(output[0])["hookSpecificOutput"].get("additionalContext", "") if output else ""
    )


def edit(world, session, turn, path):
    call = {"tool_name": "Edit", "tool_use_id": uuid.uuid4().hex, "prompt_id": turn}
    call["tool_input"] = {"file_path": str(world.root / path), "old_string": "a", "new_string": "b"}
    return sum(len(relay(world, session, event, **call)) for event in ("PreToolUse", "PostToolUse"))


def settle(world):
    """Until the model is loaded and the background has nothing left to do."""
    relay(world, "warm-up", "UserPromptSubmit", prompt="cart price", prompt_id="warm-up")
    world.hub.call("await_index")
    status = world.hub.call("status")
    processes = [psutil.Process(status[name]) for name in ("hub_pid", "database_pid")]
    while max(process.cpu_percent(0.5) for process in processes) > 10:
        pass
    return processes


def prompt_times(world, commands, rounds):
    """Each command, or function of the payload, in turn, so that all see the same machine."""
    chance, times = random.Random(2), [[] for _ in commands]
    env = os.environ | {"CLAUDE_PROJECT_DIR": str(world.root)}
    for number in range(rounds):
        session = f"timed-{number // 20}"
        if number % 20 == 0:
            relay(world, session, "SessionStart", source="startup")
        for command, taken in zip(commands, times, strict=True):
            fields = {"prompt": big_graph.sentence(chance, 12), "prompt_id": uuid.uuid4().hex}
            sent = payload(world, session, "UserPromptSubmit", **fields)
            taken.append(command(sent) if callable(command) else timed(command, sent, env))
            time.sleep(0.05)
    return times


def write_steadily(world, stop):
    chance = random.Random(3)
    for step in range(10**6):
        session, turn = f"writer-{step % 20}", f"turn-{step % 20}-{step // 100}"
        if step % 100 < 20:
            relay(
                world,
                session,
                "UserPromptSubmit",
                prompt=big_graph.sentence(chance, 12),
                prompt_id=turn,
            )
        else:
            edit(world, session, turn, big_graph.path(chance.randrange(3000)))
        if stop.wait(chance.expovariate(_WRITES_PER_SECOND)):
            return


def with_writers(world):
    stop = multiprocessing.Event()
    writer = multiprocessing.get_context("fork").Process(target=write_steadily, args=(world, stop))
    writer.start()
    try:
        return prompt_times(world, [[BIN / "handoff-hook"]], 300)[0]
    finally:
        stop.set()
        writer.join()


def edit_times(world):
    times = []
    for number in range(200):
        started = time.perf_counter()
        edit(world, f"writer-{number % 10}", "", big_graph.path(number))
        times.append(time.perf_counter() - started)
        time.sleep(0.02)
    return times


@contextlib.contextmanager
def as_installed(world):
    """Both hooks that Claude Code waits for at a prompt, side by side as it runs them."""
    client = world.session("client", start=False)
    (group,) = client._installed["UserPromptSubmit"]

    def run(sent):
        started = time.perf_counter()
        client._run(group["hooks"], sent.decode())
        return time.perf_counter() - started

    yield run


def prompt():
    with scratch_world() as world:
        big_graph.fill(world, 10_000)
        settle(world)
        with as_installed(world) as in_claude:
            bare, taken = map(median_ms, prompt_times(world, [BARE, in_claude], 150))
        recorded = "MATCH (s:Session)-[:RECEIVED]->(r) WHERE s.id STARTS WITH 'timed' RETURN r"
        assert len(world.query(recorded)) == 150
    figures = f"{taken:.1f} ms against {bare:.1f} ms"
    yield Row(
        "Prompt hook as installed in Claude Code, against bare Python", figures, taken / bare, 2
    )


def against_small(world, edges):
    """The hooks of a large, settled project against those of one with 10,000 edges."""
    large, many = with_writers(world), edit_times(world)
    with scratch_world() as other:
        big_graph.fill(other, 10_000)
        settle(other)
        small, few = with_writers(other), edit_times(other)
    figures = (
        f"{median_ms(large):.1f} ms (p99 {p99_ms(large):.0f}) against {median_ms(small):.1f} ms "
        f"(p99 {p99_ms(small):.0f})"
    )
    measure = f"Prompt hook at {edges:,} edges against 10,000, with 20 writers"
    yield Row(measure, figures, median_ms(large) / median_ms(small), 1.5)
    figures = f"{median_ms(many):.1f} ms against {median_ms(few):.1f} ms"
    measure = f"An edit's two hooks at {edges:,} edges against 10,000"
    yield Row(measure, figures, median_ms(many) / median_ms(few), 1.5)


def restart(world, edges):
    started = time.perf_counter()
    db = Database(world.project)
    schema.await_indexes(db)
    bare = time.perf_counter() - started
    assert schema.has_search_indexes(db)
    db.close()
    started = time.perf_counter()
    while not relay(world, "first", "SessionStart", source="startup"):
        pass
    ours = time.perf_counter() - started
    figures = f"{ours:.1f} s against {bare:.1f} s"
    return Row(f"Restart to first briefing at {edges:,} edges", figures, ours / bare, 0.25)


def memory():
    with scratch_world() as world:
        big_graph.fill(world, 61_000)  # the passages that the hub cuts bring it to 100,000
        processes = settle(world)
        prompt_times(world, [hook_command()], 40)
        world.hub.call("search", query="cart price")
        edges = world.query("MATCH ()-[e]->() RETURN count(e)")[0][0]
        hub, database = map(_megabytes, processes)
        figures = f"hub {hub:.0f} MB, database {database:.0f} MB"
        yield Row(f"Memory at {edges:,} edges, model loaded", figures, hub + database, 330, "MB")
        yield from _session_memory(world)


def _session_memory(world):
    session = world.session("further")
    waiter = psutil.Process(session.wait().pid)
    session.use("catch_up")
    shell = psutil.Process(session.connect().pid)
    (relay,) = shell.children()
    with workers.connect(workers.address()) as link:
        peer = link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        shared = psutil.Process(int.from_bytes(peer[:4], sys.byteorder))
    worker = max(child.memory_full_info().uss for child in shared.children()) / 1e6
    time.sleep(4)
    (spare,) = shared.children()
    whole = _megabytes(shared) + spare.memory_full_info().uss / 1e6
    sizes = [_megabytes(process) for process in (relay, shell, waiter)]
    figures = "relay {:.0f} MB, its shell {:.0f} MB, waiter {:.0f} MB".format(*sizes)
    yield Row("Memory for each further session", figures, sum(sizes), 25, "MB")
    figures = f"and {worker:.0f} MB for two seconds after a call to a tool"
    yield Row(
        "The SDK's process and a spare worker, once for all projects", figures, whole, 100, "MB"
    )


def _megabytes(process):
    return process.memory_info().rss / 1e6


def shell_command():
    with scratch_world() as world:
        for number in range(50_000):
            (world.root / str(number % 500)).mkdir(exist_ok=True)
            (world.root / str(number % 500) / f"{number}.txt").write_text(str(number))
        git(world.root, "add", ".")
        git(world.root, "commit", "-qm", "Many files")
        relay(world, "shell", "SessionStart", source="startup")
        settle(world)
        hooks, status = [], []
        for number in range(30):
            call = {
                "tool_name": "Bash",
                "tool_use_id": str(number),
                "tool_input": {"command": "sh x"},
            }
            started = time.perf_counter()
            relay(world, "shell", "PreToolUse", **call)
            (world.root / "0" / f"{number * 500}.txt").write_text("changed")
            time.sleep(0.005)
            relay(world, "shell", "PostToolUse", **call)
            hooks.append(time.perf_counter() - started - 0.005)
            found = len(world.hub.call("log", kind="edit"))
            status.append(timed(["git", "-C", world.root, "status", "--porcelain"]))
        control.stop(world.project)
    figures = (
        f"{median_ms(hooks):.1f} ms against {median_ms(status):.0f} ms; {found} of 30 edits found"
    )
    measure = "Time added to a shell command in 50,000 files, against one `git status`"
    yield Row(measure, figures, median_ms(hooks) / median_ms(status), 0.25)
