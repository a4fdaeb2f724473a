"""A state folder that is full or read-only, on a real tmpfs, and logs with damage in the middle."""

import contextlib
import os
import re
import shutil
from datetime import UTC, datetime

import pytest

from benchmarks import faults
from handoff_hooks.relay import Event
from handoff_tui import locate
from handoff_tui.database import backup, log_files, repair
from handoff_tui.hub import control
from handoff_tui.protocol import wire
from tests.support.transcripts import Transcript
from tests.support.waiting import until
from tests.ui.driver import opened


@pytest.fixture
def disk():
    with contextlib.ExitStack() as stack:
        try:
            small = stack.enter_context(faults.small_disk())
        except faults.CannotMount as error:
            if os.environ.get("CI"):
                raise
            pytest.skip(f"cannot mount a tmpfs: {error}")
        yield small


def test_nothing_acknowledged_is_lost_to_a_failed_or_short_write(disk):
    # Short writes come first: only a log that was begun by a rewrite gets holes.
    for fault in (faults.short_writes, *faults.DISK_FAULTS):
        fault(disk)
        disk.resume()
    assert disk.lost() == 0
    assert disk.world.hub.call("status")["repairs"] == []


def test_a_full_disk_is_named_and_can_be_read_exported_and_cleared(disk):
    world = disk.world
    world.run("decide", "Use cents", "--reason", "Floats drift")
    world.run("send", "inbox", "a zeppelin")
    world.hub.call("await_index")
    control.stop(world.project)
    disk.fill()

    assert "Recording has stopped. The disk is full" in world.run("status").stdout
    assert "Floats drift" in world.run("export").stdout
    assert "Use cents" in world.run("search", "cents").stdout
    session = world.session("backend")
    assert (session.briefing, session.prompt("Anyone there?")) == ("", "")
    assert not disk.send()
    assert world.json("status")["records"] == 7  # a refused write uses up no number
    found = {finding["check"]: finding for finding in world.json("doctor", check=False)}
    assert "recording has stopped" in found["hub"]["text"]
    assert "handoff forget" in found["disk"]["remedy"]

    disk.fill()
    assert world.json("forget", "--text", "zeppelin", "--yes")["removed"] == 1
    files = [path for path in world.project.data.rglob("*") if path.is_file()]
    assert not [path for path in files if b"zeppelin" in path.read_bytes()]
    disk.free()
    until(lambda: not world.json("status")["recording_stopped"])
    disk.resume()
    assert disk.lost() == 0


async def test_the_screen_shows_the_gap_and_transcripts_fill_it_afterwards(disk, tmp_path):
    world = disk.world
    session = world.session("backend", start=False)
    story = Transcript(world.root, session.id, datetime.now(UTC))
    known = {"transcript_path": str(story.save(tmp_path))}
    session.hook("SessionStart", source="startup", **known)
    async with opened(world, frozen=False) as screen:
        assert "recording stopped" not in screen.lines[0]
        disk.fill()
        await screen.until(lambda: "recording stopped" in screen.lines[0])
        story.prompt("Build it on a full disk").write("full.py", "x = 1\n").save(tmp_path)
        session.turn = story.turn
        session.hook("UserPromptSubmit", prompt="Build it on a full disk", **known)
        assert not world.hub.call("log", kind="request")
        disk.free()
        await screen.hides("recording stopped")
        await screen.shows("Build it on a full disk")
    until(lambda: world.hub.call("log", kind="edit"))
    found = [(r["role"], r["text"]) for r in world.hub.call("log") if r["kind"] != "message"]
    assert found == [("backend", "Build it on a full disk"), ("backend", "full.py")]


def test_a_read_only_mount_is_named_and_no_hook_waits_for_a_hub(disk, monkeypatch):
    world = disk.world
    control.stop(world.project)
    monkeypatch.setattr(wire, "connect_or_start", lambda *_: pytest.fail("it waited"))
    disk.remount("ro")
    try:
        for command in (["status"], ["doctor"], ["export"], ["send", "inbox", "hello"]):
            assert f"{world.project.data} is read-only" in world.run(*command, check=False).stderr
        event = Event(b'{"hook_event_name": "Stop"}', {"CLAUDE_PROJECT_DIR": str(world.root)})
        assert not event.relay(print)
        assert locate.read_only(str(disk.mount / "new" / "project")) == str(disk.mount)
    finally:
        disk.remount("rw")


def test_modes_make_a_state_folder_read_only(tmp_path, monkeypatch):
    if not os.geteuid():  # modes do not bind root
        monkeypatch.setattr(
            os, "access", lambda p, _: os.path.exists(p) and os.stat(p).st_mode & 0o200
        )
    log = tmp_path / "database" / "appendonlydir" / "appendonly.aof.1.incr.aof"
    log.parent.mkdir(parents=True)
    log.touch()
    (tmp_path / wire.LOCK).touch()
    for path in (tmp_path, tmp_path / wire.LOCK, log.parent, log):
        path.chmod(0o500)
        assert locate.read_only(str(tmp_path)) == str(path)
        path.chmod(0o700)
    assert locate.read_only(str(tmp_path)) == ""


def command(*words):
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%b\r\n" % (len(w), w) for w in words)


def test_repair_keeps_the_records_beyond_each_kind_of_damage(world):
    for number in range(12):
        world.hub.call("send", role="backend", text=f"note {number}.")
    control.stop(world.project)
    shutil.rmtree(world.project.data / backup.FOLDER)
    (path,) = log_files.parts(world.project.data / "database" / "appendonlydir")
    log = path.read_bytes()
    graph = f"handoff_{world.project.id}".encode()
    damage = {
        b"1": lambda whole: bytes(300) + whole,
        b"3": lambda whole: whole[:-200],
        b"5": lambda whole: b"garbage\xff*3\r\n" + whole,
        b"7": lambda whole: whole[:100] + bytes(50) + whole[150:],
    }
    fatal = command(b"GRAPH.NONSENSE", graph)

    def spoil(whole):
        number = re.search(rb'"note (\d+)\."', whole)
        return damage.get(number and number[1], bytes)(whole) + (
            fatal if b'"note 9."' in whole else b""
        )

    path.write_bytes(b"".join(spoil(log[c.start : c.end]) for c in log_files.whole_commands(log)))
    kept = [(r["text"], r["to"]) for r in world.hub.call("log", limit=100)]
    assert kept == [(f"note {n}.", "backend") for n in range(12) if n not in (3, 7)]
    assert "bytes were dropped" in (world.project.data / repair.REPORT).read_text()


def test_stored_text_in_a_cut_command_is_not_taken_for_a_command():
    quoted = command(b"GRAPH.QUERY", b"graph", b"MATCH (n) DELETE n")
    cut = command(b"GRAPH.QUERY", b"graph", b"CREATE ({text: '" + quoted + b" and more'})")[:-6]
    log = cut + (after := command(b"SELECT", b"0"))
    assert [log[c.start : c.end] for c in log_files.whole_commands(log)] == [after]
