"""The screen in a real terminal, and `up`, with real tmux and the real client."""

import shutil
import subprocess
from pathlib import Path

import pytest

from handoff_tui.errors import HandoffError
from handoff_tui.panes import tmux as panes
from tests.support.client import Pane, Tmux
from tests.support.waiting import gone, until
from tests.support.world import BIN, git

HANDOFF = BIN / "handoff"


def ours(tmux):
    rows = tmux.run("list-panes", "-a", "-F", "#{@handoff_role} #{pane_id}", check=False)
    pairs = (row.split(" ") for row in rows.splitlines())
    return {role: Pane(tmux, pane) for role, pane in pairs if role}


def run_in(pane, world, *arguments, check=True):
    """As if typed in that pane's shell."""
    inside = {"TMUX": f"{pane.tmux.socket},1,0", "TMUX_PANE": pane.id}
    env = pane.tmux.env | inside
    done = subprocess.run(
        [HANDOFF, *arguments], cwd=world.root, env=env, input="", capture_output=True, text=True
    )
    assert "Traceback" not in done.stderr and not (check and done.returncode), done.stderr
    return done


@pytest.fixture
def idle_claude(client_env):
    """For tests of the panes alone: a `claude` that only says how it was started."""
    program = Path(shutil.which("claude", path=client_env["PATH"]))
    assert program.is_relative_to(client_env["HOME"])
    program.unlink()
    program.write_text(
        '#!/bin/sh\n[ "$1" = --version ] && exit\n'
        'echo "$HANDOFF_ROLE: $3 $4"; pwd | tail -c 30; exec sleep 600\n'
    )
    program.chmod(0o755)


def test_up_opens_real_sessions_and_a_message_typed_on_the_screen_wakes_one(
    world, claude, tmux, endpoint
):
    own = tmux.open(world.root, "sleep", "600", size=(200, 50))
    layout = tmux.run("display-message", "-p", "-t", own.id, "#{window_layout}")
    run_in(own, world, "up", "frontend", "backend")
    opened = ours(tmux)
    screen = opened["(screen)"]
    assert set(opened) == {"frontend", "backend", "(screen)"}
    until(lambda: {"frontend", "backend"} <= set(world.roles()), explain=opened["backend"].screen)
    screen.shows("backend")

    # All in one write, as a slow link delivers it: no letter may act as a shortcut.
    screen.press("-l", ":msg backend quit using floats\r")
    until(lambda: endpoint.sent("quit using floats"), explain=screen.screen)
    opened["backend"].shows("quit using floats")
    assert endpoint.sent("quit using floats")[0].count("quit using floats") == 1
    assert "NOT USER INPUT" not in endpoint.sent("quit using floats")[0]

    screen.press("-l", ":filter @backend\r")
    screen.shows("/ @backend")
    screen.press("v")
    screen.shows(f"Pane {opened['backend'].id}")
    screen.shows("Claude Code")
    screen.press("q", "y")
    until(lambda: tmux.run("show-buffer", check=False) == "backend", explain=screen.screen)
    screen.press("g")
    active = ["display-message", "-p", "-t", opened["backend"].id, "#{pane_active}#{window_active}"]
    until(lambda: tmux.run(*active).strip() == "11")

    screen.press("-l", ":start deploy\r")
    until(lambda: "deploy" in world.roles(), explain=screen.screen)
    assert "Already running: frontend" in run_in(own, world, "up", "frontend").stdout
    assert len(ours(tmux)) == 4 and ours(tmux)["frontend"].id == opened["frontend"].id
    assert tmux.run("display-message", "-p", "-t", own.id, "#{window_layout}") == layout


def test_up_outside_tmux_makes_a_window_for_each_worktree_and_attaches(
    world, client_env, tmux, idle_claude
):
    default = Tmux(client_env)  # its folder stands in for the one of tmux's default socket
    names = ["a", "b", "c", "d", "E,"]
    variables = ["-u", "TMUX", "-u", "TMUX_PANE", f"TMUX_TMPDIR={default.folder}"]
    Path(client_env["HOME"], ".tmux.conf").write_text("set -g destroy-unattached on\n")
    try:
        terminal = tmux.open(world.root, *variables, HANDOFF, "up", "--worktrees", *names)
        default.socket = until(lambda: next(default.folder.glob("*/default"), None))
        terminal.shows("1 Home")
        for role in "abcde":
            ours(default)[role].shows(f"{role}: -n {role}")
            ours(default)[role].shows(f"my shop-worktrees/{role}")
        assert default.run("list-windows", "-F", "#{window_panes}").split() == ["1"] * 6
        assert "handoff/e" in git(world.root, "branch")
        assert git(world.root, "status", "--porcelain") == ""

        ours(default)["(screen)"].press("q")
        until(lambda: "(screen)" not in ours(default))
        again = tmux.open(world.root, *variables, HANDOFF, "up")
        again.shows("1 Home")
        assert len(ours(default)) == 6
    finally:
        default.close()


def test_bad_names_and_a_missing_tmux_are_explained(world):
    for name in ("a;b", "-n", "all", "two words", "x" * 41, ""):
        with pytest.raises(HandoffError, match="cannot name a role"):
            panes.role_name(name)
    no_tmux = world.run("up", "backend", env={"PATH": str(BIN)}, check=False)
    assert no_tmux.returncode and "claude -n ROLE" in no_tmux.stderr
    no_terminal = world.run(check=False)
    assert no_terminal.returncode and "ssh -t" in no_terminal.stderr


def test_declining_the_set_up_still_opens_the_screen_which_ends_with_its_terminal(world, tmux):
    world.session("backend")
    screen = tmux.open(world.root, "LC_ALL=C", HANDOFF, size=(80, 24))
    screen.shows("Set it up now?")
    screen.press("n", "Enter")
    screen.shows("-_-")
    screen.shows("handoff init")
    assert screen.screen().isascii() and not (world.root / ".claude").exists()
    pid = screen.pid
    tmux.run("kill-pane", "-t", screen.id)
    until(lambda: gone(pid))
