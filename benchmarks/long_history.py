"""An edit's hooks in a repository of 50,000 commits, against the last release."""

import contextlib
import tempfile
import time
from pathlib import Path

from benchmarks.against_release import RELEASE
from benchmarks.table import Row, median_ms
from benchmarks.why_speed import fill
from scripts.freezing.installation import Installation
from scripts.freezing.sandbox import Sandbox

_FILES, _EDITS = 12, 8
_THINKING_SECONDS = 1  # between a read and the first edit; no model is quicker


def _session(cleanup, folder, commit=None):
    installation = Installation(folder / "venv")
    installation.install_commit(commit) if commit else installation.install_tree()
    sandbox = cleanup.enter_context(Sandbox(folder, installation))
    del sandbox.environment["HANDOFF_HOOK_SECONDS"]
    fill(sandbox.root)
    sandbox.run("init", "--no-import")
    session = sandbox.session("api")
    session.start()
    session.prompt("Reset some values")
    return session


def _edits(session, number):
    """For each edit of one file, its seconds and what it was told."""
    path = f"src/{number % 10}/{number}.py"
    session.read(path)
    time.sleep(_THINKING_SECONDS)
    for line in (session.root / path).read_text().splitlines()[1 : 1 + _EDITS]:
        given = {"file_path": str(session.root / path), "old_string": line, "new_string": "pass"}
        call = {"tool_name": "Edit", "tool_use_id": f"{path}:{line}", "tool_input": given}
        began = time.perf_counter()
        told = session.fire("PreToolUse", **call) + session.fire("PostToolUse", **call)
        yield time.perf_counter() - began, told


def edit():
    with contextlib.ExitStack() as cleanup:
        base = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="bench")))
        sides = {_session(cleanup, base / "new"): [], _session(cleanup, base / "old", RELEASE): []}
        for number in range(_FILES):
            for session, results in sides.items():
                session.prompt(f"Reset the values of part {number}")
                results += _edits(session, number)
    ours, theirs = (median_ms([seconds for seconds, _ in results]) for results in sides.values())
    told = sum("commit" in text for _, text in next(iter(sides.values())))
    assert told, "no edit was told a commit's reason"
    figures = f"{ours:.1f} ms against {theirs:.1f} ms"
    yield Row(f"An edit's hooks in 50,000 commits, against {RELEASE}", figures, ours / theirs, 1.2)
