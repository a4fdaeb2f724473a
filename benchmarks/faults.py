"""Kill and freeze the hub and the database under writers: `python -m benchmarks.faults [ROUNDS]`.

Each writer is a scripted session with the hooks, MCP server and deadline that `init` installs. Half
call a tool, and a record is acknowledged when the call returns. The others send prompts and keep a
transcript as a client does, so each prompt must be stored, by its hook or by catching up.

Then the disk fails in each way of `DISK_FAULTS`, on a small tmpfs. Mounting that needs root.
"""

import contextlib
import itertools
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

import psutil

from benchmarks.scratch import scratch_world
from handoff_tui.errors import HandoffError
from handoff_tui.hub import control
from tests.support.transcripts import Transcript
from tests.support.waiting import gone, until
from tests.support.world import World, make_repository

FAULTS = list(itertools.product(("hub_pid", "database_pid"), (signal.SIGKILL, signal.SIGSTOP)))


@dataclass
class Result:
    acknowledged: int
    lost: int
    doubled: int
    longest_hook: float


def storm(world, rounds, writers, seed=0):
    chance, over = random.Random(seed), threading.Event()
    acknowledged, hook_seconds = [], [0.0]
    folder = world.root.with_name("transcripts")
    sessions = [world.session(f"writer-{n}", HANDOFF_HOOK_SECONDS="") for n in range(writers)]

    for session in sessions:
        session.request("tools/list")

    def call(number):
        for step in itertools.count():
            with contextlib.suppress(HandoffError):
                sessions[number].use("send_message", role="you", text=f"call {number} {step}")
                acknowledged.append(f"call {number} {step}")
            if over.wait(0.2):
                return

    def prompt(number):
        session = sessions[number]
        story = Transcript(world.root, session.id)
        for step in itertools.count():
            story.clock = datetime.now(UTC) - timedelta(seconds=1)
            known = {
                "transcript_path": str(story.prompt(text := f"prompt {number} {step}").save(folder))
            }
            session.turn, started = story.turn, time.perf_counter()
            session.hook("UserPromptSubmit", prompt=text, **known)
            hook_seconds.append(time.perf_counter() - started)
            acknowledged.append(text)
            if over.wait(0.2):
                return

    def stored():
        return Counter(record["text"] for record in world.hub.call("log", limit=1_000_000))

    threads = [threading.Thread(target=(call, prompt)[n % 2], args=(n,)) for n in range(writers)]
    for thread in threads:
        thread.start()
    try:
        for victim, fault in itertools.islice(itertools.cycle(FAULTS), rounds):
            time.sleep(chance.uniform(0.3, 0.9))
            pid = world.hub.call("health")[victim]
            os.kill(pid, fault)
            if fault == signal.SIGSTOP:
                time.sleep(chance.uniform(0.6, 1.2))
                os.kill(pid, chance.choice([signal.SIGCONT, signal.SIGKILL]))
    finally:
        over.set()
        for thread in threads:
            thread.join()
    with contextlib.suppress(AssertionError):  # what has not arrived by then is lost
        until(lambda: stored().keys() >= set(acknowledged))
    lost = len(set(acknowledged) - (copies := stored()).keys())
    doubled = sum(copies[text] > 1 for text in copies if text.startswith(("call ", "prompt ")))
    return Result(len(acknowledged), lost, doubled, max(hook_seconds))


class CannotMount(Exception):
    pass


class Disk:
    """A project whose state folder is on a tmpfs of its own, and what was acknowledged there."""

    def __init__(self, mount, world):
        self.mount, self.world, self.acknowledged = mount, world, []
        self._numbers = itertools.count()

    def send(self, size=700):
        text = f"note {next(self._numbers)} {os.urandom(size // 2).hex()}"
        try:
            self.world.hub.call("send", role="inbox", text=text)
        except HandoffError:
            return False
        self.acknowledged.append(text)
        return True

    def send_until_refused(self):
        assert not all(self.send() for _ in range(2000)), "no write was refused"

    def resume(self):
        until(self.send)
        assert all(self.send() for _ in range(4))

    def fill(self):
        with contextlib.suppress(OSError), open(self.mount / "filler", "ab", buffering=0) as file:
            while True:
                file.write(bytes(4096))

    def free(self):
        (self.mount / "filler").unlink()

    def remount(self, mode):
        subprocess.run(["mount", "-o", f"remount,{mode}", self.mount], check=True)

    def database(self):
        return psutil.Process(self.world.hub.call("status")["database_pid"])

    def kill(self):
        status = self.world.hub.call("status")
        for pid in (status["hub_pid"], status["database_pid"]):
            os.kill(pid, signal.SIGKILL)
            until(lambda pid=pid: gone(pid))

    def limit_files(self, size):
        self.database().rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    def cut_next_writes_short(self):
        """Free space gives no warning of this, as with a quota or a disk that fills mid-write."""
        logs = self.world.project.data.glob("database/appendonlydir/*.incr.aof")
        self.limit_files(max(logs, key=os.path.getmtime).stat().st_size + 3000)
        self.send_until_refused()

    def lost(self):
        """How many acknowledged records a restart does not bring back."""
        control.stop(self.world.project)
        stored = {record["text"] for record in self.world.hub.call("log", limit=1_000_000)}
        return len(set(self.acknowledged) - stored)


@contextlib.contextmanager
def small_disk():
    with tempfile.TemporaryDirectory(prefix="disk") as folder, contextlib.ExitStack() as stack:
        mount = Path(folder, "mount")
        mount.mkdir()
        command = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", mount]
        if (mounted := subprocess.run(command, capture_output=True, text=True)).returncode:
            raise CannotMount(mounted.stderr)
        stack.callback(subprocess.run, ["umount", "--lazy", mount], check=True)
        stack.enter_context(mock.patch.dict(os.environ, HANDOFF_HOME=str(mount / "home")))
        world = World(make_repository(Path(folder, "shop")))
        stack.callback(world.close)
        disk = Disk(mount, world)
        disk.resume()
        yield disk


def full_then_freed(disk):
    disk.fill()
    disk.send_until_refused()
    disk.free()


def killed_while_full(disk):
    disk.fill()
    disk.send_until_refused()
    disk.kill()
    assert disk.world.hub.call("status")["recording_stopped"]
    disk.free()


def stopped_while_full(disk):
    disk.fill()
    disk.send_until_refused()
    control.stop(disk.world.project)
    disk.free()


def short_writes(disk):
    for _ in range(3):
        disk.cut_next_writes_short()
        disk.limit_files(psutil.RLIM_INFINITY)
        disk.resume()


def killed_after_a_short_write(disk):
    disk.cut_next_writes_short()
    disk.kill()


def stopped_after_a_short_write(disk):
    disk.cut_next_writes_short()
    control.stop(disk.world.project)


def failed_rewrite(disk):
    disk.limit_files(1000)  # room for the manifest, and none for a snapshot
    refused = disk.world.run("forget", "--text", "no such text", "--yes", check=False)
    assert refused.returncode
    disk.limit_files(psutil.RLIM_INFINITY)


def read_only(disk):
    control.stop(disk.world.project)
    disk.remount("ro")
    try:
        assert "is read-only" in disk.world.run("status", check=False).stderr
    finally:
        disk.remount("rw")


DISK_FAULTS = (
    full_then_freed,
    killed_while_full,
    stopped_while_full,
    short_writes,
    killed_after_a_short_write,
    stopped_after_a_short_write,
    failed_rewrite,
    read_only,
)


if __name__ == "__main__":
    with scratch_world() as scratch:
        print(storm(scratch, rounds=int(sys.argv[1]) if sys.argv[1:] else 100, writers=20))
        for disk_fault in DISK_FAULTS:
            with small_disk() as small:
                disk_fault(small)
                small.resume()
                print(f"{disk_fault.__name__}: {small.lost()} of {len(small.acknowledged)} lost")
