"""Importing real history, against the last release."""

import os
import statistics
import subprocess
import sys
import tarfile
import time
from pathlib import Path

from benchmarks.scratch import scratch_world
from benchmarks.table import Row
from tests.support.world import BIN, git, make_repository

RELEASE = "63361fb"
_REPOSITORY = Path(__file__).parents[1]
_HISTORY = _REPOSITORY.parent / "shared" / "data" / "recall" / "history.tar.gz"
_ROUNDS = 3


def _install(folder):
    git(_REPOSITORY, "archive", "-o", folder / "release.tar.gz", "--prefix=release/", RELEASE)
    subprocess.run(
        [BIN / "uv", "venv", "-q", "--python", sys.executable, folder / "old"], check=True
    )
    pinned = ["-c", _REPOSITORY / "constraints.txt", "--compile-bytecode"]
    command = [BIN / "uv", "pip", "install", "-q", "--python", folder / "old", *pinned]
    subprocess.run([*command, folder / "release.tar.gz"], check=True)
    return folder / "old" / "bin"


def _timed_import(tools, root, history):
    def run(*arguments):
        subprocess.run([tools / "handoff", *arguments], cwd=root, capture_output=True, check=True)

    try:
        run("decide", "Warm up", "--reason", "the model and the scanner of secrets load first")
        run("decide", "Warm0123456789abcdefghij", "--reason", "it looks like one")
        run("search", "warm")
        started = time.perf_counter()
        run("import", history)
        return time.perf_counter() - started
    finally:
        run("stop")


def importing():
    with scratch_world() as world:
        base = world.root.parent
        with tarfile.open(os.environ.get("HISTORY", _HISTORY)) as archive:
            archive.extractall(base / "history", filter="data")
        times = {BIN: [], _install(base): []}
        for number in range(_ROUNDS):
            for side, (tools, taken) in enumerate(times.items()):
                root = make_repository(base / f"project-{number}-{side}")
                taken.append(_timed_import(tools, root, base / "history"))
    ours, theirs = map(statistics.median, times.values())
    figures = f"{ours:.1f} s against {theirs:.1f} s"
    yield Row(f"Import of real history, against release {RELEASE}", figures, ours / theirs, 0.5)
