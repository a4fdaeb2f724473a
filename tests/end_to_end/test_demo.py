import contextlib
import os
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from handoff_tui.demo.shop import FILES
from handoff_tui.demo.story import Story
from handoff_tui.errors import HandoffError
from handoff_tui.panes import typing
from handoff_tui.panes.tmux import Place
from tests.support.client import Pane
from tests.support.waiting import gone, until
from tests.support.world import BIN


@pytest.fixture
def scratch():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Path(folder)


def processes_of(folder):
    found = []
    for process in psutil.process_iter(["environ"]):
        if (process.info["environ"] or {}).get("HANDOFF_HOME", "").startswith(str(folder)):
            found += [] if gone(process.pid) else [process.cmdline()]
    return found


def demos_in(folder):
    return list(folder.glob("handoff-demo-*"))


def test_without_a_terminal_it_plays_checks_the_graph_and_leaves_nothing(tmp_path, scratch):
    here = tmp_path / "here"
    here.mkdir()
    env = os.environ | {"TMPDIR": str(scratch)}
    done = subprocess.run(
        [BIN / "handoff", "demo"], cwd=here, env=env, input="", capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "ok     frontend was corrected" in done.stdout and "FAILED" not in done.stdout
    assert not demos_in(scratch) and not list(here.iterdir())
    assert not Path(os.environ["HANDOFF_HOME"]).exists()
    until(lambda: not processes_of(scratch), explain=lambda: processes_of(scratch))


def test_its_graph_answers_questions_with_no_model(world):
    for path, content in FILES.items():
        (world.root / path).parent.mkdir(exist_ok=True)
        (world.root / path).write_text(content)
    with contextlib.closing(Story(world.project, lambda caption: None, 0)) as story:
        story.play()
        waits = world.json("ask", "who waits on whom?")["rows"]
        assert waits == [{"role": "frontend", "waits_on": "deploy", "needs": ["n2"]}]
        assert "yen" in world.json("ask", "what was decided about prices?")["answer"]
        assert {"prices", "GET /cart"} <= {
            e["name"] for e in world.hub.call("knowledge")["entities"]
        }
        entangled = [i for i in world.hub.call("insights")["insights"] if i["kind"] == "entangled"]
        assert [sorted(insight["roles"]) for insight in entangled] == [["backend", "deploy"]]


@pytest.mark.parametrize("leave", ["quit", "hang up"])
def test_leaving_in_the_middle_leaves_nothing(tmp_path, scratch, tmux, leave):
    pane = tmux.open(tmp_path, f"TMPDIR={scratch}", BIN / "handoff", "demo")
    for text in ("scripted", "backend makes a choice", "› Give every product a price"):
        pane.shows(text)
    pid = pane.pid
    pane.press("q") if leave == "quit" else tmux.run("kill-pane", "-t", pane.id)
    until(lambda: gone(pid))
    until(lambda: not processes_of(scratch), explain=lambda: processes_of(scratch))
    assert not demos_in(scratch)


def test_live_starts_three_real_sessions_and_cleans_up(tmp_path, scratch, tmux, endpoint):
    pane = tmux.open(
        tmp_path, f"TMPDIR={scratch}", BIN / "handoff", "demo", "--live", size=(200, 60)
    )
    pane.shows("in a new window")
    rows = tmux.run("list-panes", "-a", "-F", "#{@handoff_role} #{pane_id}").splitlines()
    opened = {role: Pane(tmux, pane) for role, pane in (row.split(" ") for row in rows) if role}
    for role in ("backend", "frontend", "deploy"):
        opened[role].shows("trust")
        accept_trust(opened[role])
    for task in ("You own api/", "You own web/", "Write a Dockerfile"):
        until(lambda task=task: endpoint.sent(task), timeout=90)
    for text in ("3 live", "You own api/"):
        opened["(screen)"].shows(text)
    pid = pane.pid
    pane.press("C-c")
    until(lambda: gone(pid))
    until(lambda: not processes_of(scratch), explain=lambda: processes_of(scratch))
    assert not demos_in(scratch)


def accept_trust(pane):
    """The client asks about every folder that is new to it, and ignores keys that come fast."""

    place = Place(str(pane.tmux.socket), pane.id)

    def answered():
        if dialog := typing.dialog_in(place):
            yes = next(key for key, label in dialog.choices.items() if label.startswith("Yes"))
            with contextlib.suppress(HandoffError):
                typing.answer(place, dialog, yes)
            time.sleep(0.7)
        return "trust this folder" not in pane.screen()

    until(answered, explain=pane.screen)
