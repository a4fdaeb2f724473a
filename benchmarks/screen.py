"""The screen in a real pseudo-terminal: first frame, idling, key to paint, and scrolling."""

import asyncio
import contextlib
import fcntl
import multiprocessing
import os
import pty
import random
import re
import select
import statistics
import struct
import subprocess
import sys
import tarfile
import tempfile
import termios
import time
from pathlib import Path

import psutil

from benchmarks import against_release, big_graph, hooks
from benchmarks.scratch import scratch_world
from benchmarks.table import Row, median_ms, p99_ms
from handoff_tui.clients.claude import installing
from handoff_tui.tasks import worktrees
from tests.support.world import BIN
from tests.ui.driver import opened as piloted

TRIVIAL = """
from textual.app import App
from textual.widgets import Static
class Trivial(App):
    def compose(self): yield Static("Team")
Trivial().run()
"""
_ESCAPES = re.compile(rb"\x1b\[[0-9;?<>$]*[a-zA-Z]")


class Terminal:
    def __init__(self, world, command):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 48, 160, 0, 0))
        env = os.environ | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"}
        self.started = time.perf_counter()
        self.process = psutil.Popen(
            command, cwd=world.root, env=env, stdin=slave, stdout=slave, stderr=slave
        )
        os.close(slave)

    def await_text(self, text):
        """The time at which the text has been painted."""
        seen = b""
        while text.encode() not in _ESCAPES.sub(b"", seen):
            if not select.select([self.master], [], [], 60)[0]:
                raise TimeoutError(f"{text!r} was never painted")
            seen = seen[-4096:] + os.read(self.master, 1 << 16)
        return time.perf_counter()

    def read_for(self, seconds):
        written, end = b"", time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            if select.select([self.master], [], [], left)[0]:
                written += os.read(self.master, 1 << 16)
        return written

    def type(self, keys):
        os.write(self.master, keys.encode())
        return time.perf_counter()

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.master)


def opened(world, command=(BIN / "handoff",)):
    installing.install(world.project)
    return contextlib.closing(Terminal(world, command))


def first_frame(world, edges):
    trivial, first, filled = [], [], []
    for _ in range(7):
        with opened(world, [sys.executable, "-c", TRIVIAL]) as terminal:
            trivial.append(terminal.await_text("Team") - terminal.started)
        with opened(world) as terminal:
            first.append(terminal.await_text("Team") - terminal.started)
            filled.append(terminal.await_text("✎") - terminal.started)
    base, ours = median_ms(trivial), median_ms(first)
    figures = f"{ours:.0f} ms (log filled at {median_ms(filled):.0f}); trivial app {base:.0f}"
    return Row(f"First frame, {edges:,} edges", figures, ours / base, 2)


def scrolling(world, records=100_000):
    """In this process, so that each page can be awaited. The hub is a process of its own."""

    async def scroll():
        async with piloted(world, frozen=False) as screen:
            await screen.press("2")
            view, sizes = screen.page.main, []
            start = view.entries[-1].seq
            while view.entries[0].seq > 1 and start - view.entries[0].seq < records:
                view.action_move(-len(view.sheet.lines))
                await screen.until(lambda: not screen.app.desk.link.running)
                sizes.append(psutil.Process().memory_info().rss / 1e6)
            return start - view.entries[0].seq, sizes[len(sizes) // 20], sizes[-1]

    passed, early, late = asyncio.run(scroll())
    figures = f"{early:.0f} MB after a twentieth, {late:.0f} MB at the end"
    return Row(f"Memory while scrolling {passed:,} records", figures, late / early, 1.1)


def diff(lines=10_000):
    """From Enter until the diff is painted, against the same for a diff of ten lines."""
    with scratch_world() as world:
        for name, size in (("small", 10), ("large", lines)):
            session = world.session(name, worktrees.prepare(world.project, name).folder)
            session.prompt(f"Write the {name} table")
            session.write("table.py", "".join(f"{name.upper()}_{n} = {n}\n" for n in range(size)))
        times = {"small": [], "large": []}
        for name in [*times] * 5:
            with opened(world) as terminal:
                terminal.await_text("✎")
                terminal.type(f":review {name}")
                terminal.read_for(0.5)
                pressed = terminal.type("\r")
                times[name].append(terminal.await_text(f"{name.upper()}_3") - pressed)
    small, large = map(median_ms, times.values())
    yield Row(
        f"Opening a diff of {lines:,} lines",
        f"{large:.0f} ms; ten lines {small:.0f}",
        large / small,
        2,
    )


def idle(seconds=30):
    with scratch_world() as world:
        for name in ("frontend", "backend", "deploy"):
            world.session(name).prompt("Build the shop")
        with opened(world) as terminal:
            terminal.await_text("Build the shop")
            terminal.read_for(2)
            before = sum(terminal.process.cpu_times()[:2])
            written = terminal.read_for(seconds)
            share = (sum(terminal.process.cpu_times()[:2]) - before) / seconds
    yield Row(
        "Idle CPU just after activity, against 0.5% of a core",
        f"{share:.2%} over {seconds} s",
        share / 0.005,
        1,
    )
    yield Row("Written while idle", f"over {seconds} s", len(written), 0, "bytes")


def _send_events(world, stop, sent):
    chance, started = random.Random(5), time.monotonic()
    while not stop.wait(max(started + sent.value / 50 - time.monotonic(), 0)):
        session, turn = f"writer-{sent.value % 10}", f"turn-{sent.value % 10}-{sent.value // 100}"
        if sent.value % 100 < 10:
            prompt = big_graph.sentence(chance, 12)
            hooks.relay(world, session, "UserPromptSubmit", prompt=prompt, prompt_id=turn)
        else:
            path = str(world.root / big_graph.path(chance.randrange(3000)))
            call = {"tool_name": "Write", "tool_input": {"file_path": path, "content": "x = 1\n"}}
            call |= {"tool_use_id": f"call-{sent.value}", "tool_response": {"type": "create"}}
            hooks.relay(world, session, "PostToolUse", prompt_id=turn, **call)
        sent.value += 1


def typing(presses=600):
    """A character typed on the `:` line, until the terminal has it, while Home follows the log."""
    with scratch_world() as world:
        world.hub.call("status")
        stop, sent = multiprocessing.Event(), multiprocessing.Value("i", 0)
        fork = multiprocessing.get_context("fork")
        sender = fork.Process(target=_send_events, args=(world, stop, sent))
        with opened(world) as terminal:
            sender.start()
            try:
                terminal.await_text("10 live")
                terminal.type(":")
                terminal.read_for(10)
                chance, times, began, first = random.Random(7), [], time.monotonic(), sent.value
                for number in range(presses):
                    mark = chr(0x4E00 + number)  # appears nowhere else on the screen
                    pressed = terminal.type(mark)
                    times.append(terminal.await_text(mark) - pressed)
                    terminal.read_for(
                        chance.lognormvariate(-2.1, 0.6)
                    )  # a typist, who pauses now and then
                rate = (sent.value - first) / (time.monotonic() - began)
            finally:
                stop.set()
                sender.join()
    yield Row("Key to paint, p99", f"{rate:.0f} events a second", p99_ms(times), unit="ms")


def keys(rounds=3):
    """The release is timed by its own copy of `typing`, in turns with this checkout."""
    with tempfile.TemporaryDirectory(prefix="bench") as name:
        old = against_release._install(folder := Path(name))
        with tarfile.open(folder / "release.tar.gz") as archive:
            archive.extractall(folder, filter="data")
        sides = {
            (BIN, Path(__file__).parents[1], "typing"): [],
            (old, folder / "release", "keys"): [],
        }
        for (tools, source, function), figures in [*sides.items()] * rounds:
            script = f"from benchmarks import screen; print(next(screen.{function}()).value)"
            printed = subprocess.check_output([tools / "python", "-c", script], cwd=source)
            figures.append(float(printed.split()[-1]))
    ours, theirs = map(statistics.median, sides.values())
    measure = f"Key to paint, p99, against release {against_release.RELEASE}"
    yield Row(measure, f"{ours:.0f} ms against {theirs:.0f}; 10 busy sessions", ours / theirs, 0.5)
