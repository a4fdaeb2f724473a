"""The hub and its database through starts, kills, freezes, damage and upgrades."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import redis

from benchmarks.faults import storm
from handoff_tui.database import backup, repair
from handoff_tui.graph import schema
from handoff_tui.hub import control
from handoff_tui.protocol import wire
from tests.support.graph import opened_store
from tests.support.waiting import gone, until


def texts(world):
    return [record["text"] for record in world.hub.call("log", limit=1000)]


def database_log(world):
    return next((world.project.data / "database" / "appendonlydir").glob("*.incr.aof"))


def test_ten_sessions_at_once_get_one_hub_and_one_server(world):
    def ours(process):
        try:
            return process.cwd().startswith(str(world.project.data)) and process.ppid() not in pids
        except psutil.Error:
            return False

    sessions = [world.session("worker", start=False) for _ in range(10)]
    with ThreadPoolExecutor(10) as pool:
        briefings = list(pool.map(lambda session: session.start(), sessions))
    status = world.json("status")
    pids = {status["hub_pid"], status["database_pid"]}

    assert all("Your role is worker" in briefing for briefing in briefings)
    assert len({role["name"] for role in status["roles"]}) == 10
    assert {p.pid for p in psutil.process_iter() if ours(p)} | pids == pids
    world.run("stop")
    assert all(map(gone, pids))
    assert len(world.roles()) == 10


def test_the_hub_leaves_when_nobody_needs_it_and_keeps_everything(world):
    world.configure(idle_minutes=0.01)
    session = world.session("backend")
    session.prompt("Remember me")
    status = world.hub.call("status")
    session.hook("SessionEnd", reason="other")

    until(lambda: gone(status["hub_pid"]) and gone(status["database_pid"]))
    assert texts(world) == ["Remember me"]


def test_kills_and_freezes_under_writers_lose_and_double_nothing(world):
    result = storm(world, rounds=4, writers=8)
    assert result.acknowledged > 20
    assert (result.lost, result.doubled) == (0, 0)


@pytest.mark.parametrize("victim", ["hub_pid", "database_pid"])
def test_a_process_that_stays_frozen_is_replaced_unaided(world, victim):
    world.configure(frozen_seconds=2)
    world.run("send", "backend", "before")
    session = world.session("backend", HANDOFF_HOOK_SECONDS="")
    pid = world.hub.call("status")[victim]
    os.kill(pid, signal.SIGSTOP)

    until(lambda: session.stop() or gone(pid))
    assert texts(world) == ["before"]


def scramble_a_write(log):
    start = log.index(b"note 20") - 120
    return log[:start] + b"\xff" * 100 + log[start + 100 :]


def test_a_damaged_log_is_copied_repaired_and_reported(world):
    for damage in (lambda log: log[:-20], lambda log: log + bytes(4096), scramble_a_write):
        for number in range(30):
            world.hub.call("send", role="backend", text=f"note {number}")
        control.stop(world.project)
        shutil.rmtree(world.project.data / backup.FOLDER)
        database_log(world).write_bytes(damaged := damage(database_log(world).read_bytes()))

        assert texts(world)[:15] == [f"note {number}" for number in range(15)]
        assert damaged in [
            log.read_bytes() for log in world.project.data.glob(f"{repair.COPIES}/*")
        ]
    found = world.run("doctor", check=False).stdout
    assert found.count("bytes were dropped") == found.count("The last record kept is m") == 3

    control.stop(world.project)
    for snapshot in world.project.data.rglob("*.base.rdb"):  # the backup's too
        snapshot.write_bytes(b"REDIS0011" + b"?" * 50)
    assert "every record was lost" in world.json("status")["repairs"][-1]
    world.run("send", "backend", "a fresh start")
    assert texts(world) == ["a fresh start"]


def test_a_database_that_cannot_write_says_so_and_recovers(world):
    world.run("send", "backend", "before")
    database = psutil.Process(world.hub.call("status")["database_pid"])
    limits = database.rlimit(psutil.RLIMIT_FSIZE)
    # A file size limit fails writes as a full disk does, and needs no mount.
    database.rlimit(psutil.RLIMIT_FSIZE, (database_log(world).stat().st_size, limits[1]))

    refused = until(lambda: world.run("send", "backend", "during", check=False).stderr)
    assert "disk is full" in refused
    assert world.session("backend").reply == {}
    database.rlimit(psutil.RLIMIT_FSIZE, limits)
    until(lambda: not world.run("send", "backend", "after", check=False).returncode)
    assert {"before", "after"} <= set(texts(world))


def test_a_clock_that_jumps_loses_and_repeats_no_news(world):
    frontend, backend = world.session("frontend"), world.session("backend")
    backend.prompt("Look")
    backend.read("README.md")
    for hours, request in ((30, "from the future"), (-30, "from the past")):
        clock = (
            f"import time; t = time.time_ns; time.time_ns = lambda: t() + {hours} * 3600 * 10**9"
        )
        code = f"{clock}; from handoff_hooks.main import main; main()"
        edit = {
            "tool_name": "Write",
            "tool_input": {"file_path": "README.md"},
            "tool_use_id": request,
        }
        for event, fields in (("UserPromptSubmit", {"prompt": request}), ("PostToolUse", edit)):
            payload = {
                "hook_event_name": event,
                "session_id": frontend.id,
                "prompt_id": request,
            } | fields
            env = os.environ | frontend.variables
            subprocess.run(
                [sys.executable, "-c", code],
                input=json.dumps(payload).encode(),
                env=env,
                check=True,
            )
        assert request in backend.prompt("Next")
        assert backend.prompt("Next") == ""
    assert {"from the future", "from the past"} <= set(texts(world))


def test_a_newer_caller_replaces_the_hub_while_sessions_run(world):
    session = world.session("backend")
    waiter, old = session.wait(), world.hub.call("status")["hub_pid"]
    newer = wire.Connection(str(world.project.sockets / wire.SOCKET), 20)
    newer.send("call/999.0.0", b"{}")
    until(lambda: gone(old))
    newer.close()

    world.run("send", "backend", "after the upgrade")
    assert waiter.wait(30) == 2
    assert "after the upgrade" in session.wake()


def test_data_from_a_newer_version_is_refused_and_untouched(world):
    with opened_store(world) as store:
        store.set_meta(schema_version=len(schema.MIGRATIONS) + 1)
    before = database_log(world).read_bytes()

    assert "from a newer handoff" in world.run("send", "backend", "hello", check=False).stderr
    assert world.session("backend").briefing == ""
    control.stop(world.project)
    assert database_log(world).read_bytes() == before


def test_only_the_owner_can_reach_a_socket_or_a_file(world):
    world.session("backend").prompt("Private")
    project = world.project
    for path in (
        project.data,
        project.sockets,
        *project.data.rglob("*"),
        *project.sockets.glob("*"),
    ):
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077, path
    status = world.hub.call("status")
    for pid in (status["hub_pid"], status["database_pid"]):
        assert not [c for c in psutil.Process(pid).net_connections("inet") if c.status == "LISTEN"]


def test_a_record_is_in_the_log_file_by_the_time_it_is_acknowledged(world):
    world.hub.call("status")
    with redis.Redis(unix_socket_path=str(world.project.sockets / "db.sock")) as server:
        # Only under this policy does the server put a write off, and too rarely to catch here.
        assert server.config_get("appendfsync") != {"appendfsync": "everysec"}
    for number in range(20):
        world.hub.call("send", role="backend", text=f"number {number}.")
        assert f"number {number}.".encode() in database_log(world).read_bytes()


def test_a_database_that_has_lost_its_socket_is_replaced(world):
    world.run("send", "backend", "before")
    status = world.json("status")
    (world.project.sockets / "db.sock").unlink()
    os.kill(status["hub_pid"], signal.SIGKILL)

    assert texts(world) == ["before"]
    assert gone(status["database_pid"])


def test_writes_during_a_rewrite_of_the_log_do_not_pass_for_a_hole(world):
    with opened_store(world) as store:
        db = store.db
        db.write("UNWIND range(1, 20) AS n CREATE (:Filler)")
        db.redis.config_set("rdb-key-save-delay", 200_000)
        db.rewrite_log(wait=False)
        db.write("CREATE (:Filler)")
        until(lambda: not db.redis.info("persistence")["aof_rewrite_in_progress"])
        db.tidy()
        assert db.server.launches == 1
