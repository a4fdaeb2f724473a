"""Interactive sessions of the real client: with handoff, with hcom, and with no hooks."""

import contextlib
import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

from benchmarks.scratch import scratch_world
from benchmarks.table import Row, median_ms
from handoff_mcp import workers
from handoff_tui.hub import control
from handoff_tui.protocol import writing_calls
from tests.conftest import MODEL_CACHE
from tests.support.client import CLAUDE, Tmux, client_environment
from tests.support.endpoint import Endpoint, say, use
from tests.support.waiting import until
from tests.support.world import BIN, make_repository

HCOM = "hcom==0.7.31"
_LAUNCHES = 6
_ROUNDS, _EDITS, _SENDS, _PROMPTS = 3, 15, 3, 5
"""In each launch."""


class Seat:
    """One interactive session with its own home, repository and scripted model."""

    def __init__(self, stack, folder, root, **variables):
        self.root, self.endpoint = root, Endpoint()
        self.env = client_environment(folder, self.endpoint, root) | variables
        self.tmux = Tmux(self.env)
        stack.callback(self.endpoint.close)
        stack.callback(self.tmux.close)
        self.seconds = defaultdict(list)

    def run(self, *command):
        done = subprocess.run(
            command, cwd=self.root, env=self.env, input="", capture_output=True, text=True
        )
        assert not done.returncode, done.stdout + done.stderr
        return done.stdout

    def open(self, *command):
        self.pane = self.tmux.open(self.root, *command, "--permission-mode", "acceptEdits")
        self.pane.shows("accept edits")
        time.sleep(3)

    def edit(self, number):
        """The gap between two requests to the model holds one edit and its hooks."""
        cue, first = f"round {number} go", len(self.endpoint.times)
        files = (str(self.root / f"f{number}-{n}.txt") for n in range(_EDITS))
        writes = [use("Write", file_path=file, content="text\n") for file in files]
        self.endpoint.script(cue, *writes, say(f"round {number} done"))
        self.pane.submit(cue)
        until(lambda: len(self.endpoint.times) > first + _EDITS, explain=self.pane.screen)
        times = self.endpoint.times[first : first + _EDITS + 1]
        self.seconds["edit"] += [
            later - earlier for earlier, later in itertools.pairwise(times[1:])
        ]
        time.sleep(2)

    def enter(self, number):
        self.pane.type(f"Why is the price of order {number} rounded in the cart?")
        time.sleep(0.3)
        first = len(self.endpoint.times)
        self.pane.press("Enter")
        started = time.perf_counter()
        until(lambda: len(self.endpoint.times) > first, explain=self.pane.screen)
        self.seconds["enter"].append(self.endpoint.times[first] - started)
        time.sleep(0.7)

    def wake(self, way, number, send):
        text, first, started = (
            f"{way} number {number}.",
            len(self.endpoint.times),
            time.perf_counter(),
        )
        send(text)
        until(lambda: len(self.endpoint.times) > first, explain=self.pane.screen)
        self.seconds[way].append(self.endpoint.times[first] - started)
        time.sleep(3)  # quicker wakes trip the client's guard against bursts
        assert self.endpoint.sent(text)


def compare():
    """One process of the client differs from the next by more than hooks cost, so several run."""
    seconds = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        uv = partial(subprocess.run, check=True)
        uv([BIN / "uv", "venv", "-q", "--python", sys.executable, folder])
        uv([BIN / "uv", "pip", "install", "-q", "--python", folder, HCOM])
        for order in itertools.permutations(("bare", "theirs", "ours")):
            for name, seat in _launch(Path(folder, "bin", "hcom"), order).items():
                for way, times in seat.seconds.items():
                    seconds[name, way] += times
    ms = {key: median_ms(times) for key, times in seconds.items()}
    for way, measure, target in (
        ("edit", "Time added to one edit", 0.65),
        ("enter", "Time added from Enter to the model's request", 1),
    ):
        plain = ms["bare", way]
        added, by_hcom = ms["ours", way] - plain, ms["theirs", way] - plain
        figures = f"{added:.1f} ms against {by_hcom:.1f} ms, over {plain:.0f} ms with no hooks"
        yield Row(f"{measure}, against hcom", figures, added / max(by_hcom, 1), target)
    for way in ("tool", "screen"):
        mine, other = ms["ours", way], ms["theirs", "send"]
        measure = f"A {way}'s message to the woken model's request, against hcom"
        yield Row(measure, f"{mine:.0f} ms against {other:.0f} ms", mine / other, 1)


def _launch(hcom, order):
    with scratch_world() as world, contextlib.ExitStack() as stack:
        base = world.root.parent
        bare = Seat(stack, base / "bare home", make_repository(base / "bare"))
        theirs = Seat(stack, base / "hcom-home", make_repository(base / "theirs"))
        theirs.env["PATH"] += f":{hcom.parent}"
        homes = {"HANDOFF_HOME": str(base / "home"), "HF_HOME": MODEL_CACHE, "HF_HUB_OFFLINE": "1"}
        ours = Seat(stack, base / "our home", world.root, HANDOFF_REMIND_DECISIONS="no", **homes)
        ours.run(BIN / "handoff", "init")
        ours.run(BIN / "handoff", "decide", "Prices are cents", "--reason", "floats lose refunds")
        bare.open(CLAUDE)
        theirs.open(hcom, "claude")
        ours.open(CLAUDE, "-n", "timed")
        seats = {"bare": bare, "theirs": theirs, "ours": ours}
        for number, name in itertools.product(range(_ROUNDS), order):
            seats[name].edit(number)
        assert len(world.hub.call("log", kind="edit", limit=1000)) == _ROUNDS * _EDITS
        for number, name in itertools.product(range(_PROMPTS), order):
            seats[name].enter(number)
        sender = world.session("sender")

        def by_tool(text):
            sender.use("send_message", role="timed", text=text)

        def by_screen(text):
            world.hub.run(writing_calls.send(role="timed", text=text))

        for number in range(_SENDS):
            theirs.wake("send", number, partial(theirs.run, hcom, "send", "-b", "--"))
            ours.wake("tool", number, by_tool)
            ours.wake("screen", number, by_screen)
    return seats


def first_request():
    """Each launch finds no process of the SDK's running, and every other one no hub."""
    with scratch_world() as world, contextlib.ExitStack() as stack:
        base, lacking = world.root.parent, 0
        homes = {"HANDOFF_HOME": str(base / "home"), "HF_HOME": MODEL_CACHE, "HF_HUB_OFFLINE": "1"}
        seat = Seat(stack, base / "our home", world.root, **homes)
        seat.run(BIN / "handoff", "init")
        for number in range(_LAUNCHES):
            until(lambda: not os.path.exists(workers.address()))
            if number % 2:
                control.stop(world.project)
            with contextlib.closing(Tmux(seat.env)) as tmux:
                first = len(seat.endpoint.requests)
                tmux.open(world.root, CLAUDE, "Begin")
                request = until(lambda first=first: seat.endpoint.requests[first:])[0]
            lacking += "handoff__record_decision" not in str(request["tools"])
    measure = "Started with a prompt, and no tools in the first request"
    yield Row(measure, f"{_LAUNCHES} launches", lacking, 0, "launches")
