"""Stopping a team and bringing it back, with real tmux."""

import contextlib
import os
import shutil
import threading
from pathlib import Path

import psutil
import pytest

from handoff_tui.clients import known
from handoff_tui.clients.claude import installing
from handoff_tui.hub import control
from handoff_tui.panes import tmux as panes
from handoff_tui.tasks.arguments import without_opening
from tests.support.endpoint import say, use
from tests.support.tasks import commit, statuses
from tests.support.waiting import gone, until
from tests.support.world import git
from tests.tasks.test_tmux import HANDOFF, ours, run_in


@pytest.fixture
def stand_in(world, client_env):
    """Makes `claude` a shell script."""
    installing.install(world.project)
    program = Path(shutil.which("claude", path=client_env["PATH"]))
    assert program.is_relative_to(client_env["HOME"])
    program.unlink()

    def write(script):
        program.write_text(f'#!/bin/sh\n[ "$1" = --version ] && exit\n{script}\n')
        program.chmod(0o755)

    return write


def test_a_client_that_fails_is_reported_in_its_own_words(world, tmux, stand_in):
    own = tmux.open(world.root, "sleep", "600")
    # On a busy machine tmux can lose what a program writes in the instant that it ends.
    stand_in('echo "Please log in, $HANDOFF_ROLE" >&2; sleep 0.5; exit 1')
    failed = run_in(own, world, "up", "--detach", "a", "b", check=False)
    assert failed.returncode and "panes are open" not in failed.stdout
    assert "Please log in, a" in failed.stderr and "Please log in, b" in failed.stderr
    assert not ours(tmux) and not tmux.run("list-buffers")
    for typed, complaint in (("a:emacs", "no client 'emacs'"), ("anyone", "cannot name a role")):
        assert complaint in run_in(own, world, "up", typed, check=False).stderr
    stand_in("exit 1")
    assert "run the client in a terminal" in run_in(own, world, "up", "-d", "a", check=False).stderr


def test_panes_get_the_callers_login_and_a_dead_one_starts_again(world, tmux, stand_in, tmp_path):
    tmux.env |= {"ANTHROPIC_AUTH_TOKEN": "the server's"}
    own = tmux.open(world.root, "sleep", "600")
    tmux.run("set-option", "-g", "remain-on-exit", "on")
    given = {
        "AWS_PROFILE": "work",
        "HTTPS_PROXY": "http://me:hush-hush@127.0.0.1:9",
        "no_proxy": "a; b",
    }
    unset = ("CLAUDE_CONFIG_DIR", "ANTHROPIC_AUTH_TOKEN")
    tmux.env = {k: v for k, v in tmux.env.items() if k not in unset} | given | {"OTHER": "mine"}
    real, calls = shutil.which("tmux"), tmp_path / "calls"
    spy = Path(tmux.env["HOME"], "bin", "tmux")
    spy.write_text(f'#!/bin/sh\necho "$@" >> "{calls}"\nexec {real} "$@"\n')
    spy.chmod(0o755)
    stand_in('echo "got $5 $6"; exec sleep 600')
    run_in(own, world, "up", "--detach", "a", "--", "--model", "two words;")
    pane = ours(tmux)["a"]
    pane.shows("got --model two words;")
    has = psutil.Process(pane.pid).environ()
    assert given.items() <= has.items() and not has.keys() & {*unset, "OTHER"}
    assert "respawn-pane" in calls.read_text() and "hush-hush" not in calls.read_text()
    assert not tmux.run("list-buffers")

    psutil.Process(first := pane.pid).terminate()
    # Not the words "Pane is dead": a tmux that is built with utempter may miss the exit status.
    until(lambda: tmux.run("display-message", "-p", "-t", pane.id, "#{pane_dead}") == "1\n")
    assert "Started: a" in run_in(own, world, "up", "--detach", "a").stdout
    assert ours(tmux)["a"].id == pane.id and pane.pid != first and not gone(pane.pid)


@pytest.mark.parametrize(
    ("client", "given", "kept"),
    [
        ("claude", ["Fix the  cart\n", "--model", "opus"], ["--model", "opus"]),
        ("claude", ["--continue", "--verbose", "Not sent yet"], ["--verbose", "Not sent yet"]),
        ("claude", ["--resume", "abc", "--session-id=def", "--ide"], ["--ide"]),
        ("gemini", ["-i", "Fix the cart", "--yolo"], ["--yolo"]),
        ("codex", ["-c", "a=b", "-i", "a.png", "Fix the cart"], ["-c", "a=b", "-i", "a.png"]),
    ],
)
def test_what_opens_a_conversation_is_not_given_again(client, given, kept):
    options = next(each for each in known.CLIENTS if each.name == client).launcher.opening_options
    assert without_opening(given, ["Fix the cart"], options) == kept


def test_without_tmux_a_session_is_ended_and_resumed_here(world, tmux, stand_in, tmp_path):
    stand_in('echo "$HANDOFF_ROLE got $5 $6"; read line')
    (programs := tmp_path / "no tmux").mkdir()
    for name in ("git", "claude"):
        (programs / name).symlink_to(shutil.which(name, path=tmux.env["PATH"]))
    session = world.session("backend")
    session.prompt("Add a cart")
    assert "Ended backend" in world.run("down", "backend", "-y", env={"PATH": str(programs)}).stdout
    assert "tmux is not" in world.run("up", "a", check=False, env={"PATH": str(programs)}).stderr
    pane = tmux.open(world.root, f"PATH={programs}", HANDOFF, "resume", session.id[:8])
    pane.shows(f"backend got --resume {session.id}")


def test_a_first_prompt_is_not_sent_again_when_the_team_comes_back(world, claude, tmux, endpoint):
    own = tmux.open(world.root, "sleep", "600")
    endpoint.script("Count the stock", say("There are nine."))
    run_in(own, world, "up", "-d", "a", "--", "--permission-mode", "default", "Count the stock")
    until(lambda: world.roles().get("a", {}).get("answer"), explain=ours(tmux)["a"].screen)
    run_in(own, world, "down")
    assert "Resumed: a" in run_in(own, world, "up", "-d").stdout
    ours(tmux)["a"].shows("There are nine.")
    assert psutil.Process(ours(tmux)["a"].pid).cmdline()[-2:] == ["--permission-mode", "default"]


def test_a_screen_that_was_set_up_notices_that_it_no_longer_is(world, tmux, stand_in):
    tmux.open(world.root, HANDOFF).shows("No session yet")
    installing.uninstall(world.project)
    (pane := tmux.open(world.root, HANDOFF)).shows("Set it up now?")
    pane.press("n", "Enter")
    pane.shows("not recorded until")


def test_a_real_team_is_ended_and_comes_back_with_its_conversations(world, claude, tmux, endpoint):
    def state(role):
        return world.roles().get(role, {}).get("state")

    own = tmux.open(world.root, "sleep", "600", size=(200, 50))
    run_in(own, world, "up", "-d", "-w", "backend", "quiet", "--", "--permission-mode", "default")
    until(lambda: state("backend") == state("quiet") == "idle", explain=ours(tmux)["quiet"].screen)
    before, pane = world.roles()["backend"], ours(tmux)["backend"]

    endpoint.script("Wipe it", use("Bash", command="rm README.md"))
    pane.submit("Wipe it")
    pane.asks("Do you want to proceed")
    until(lambda: state("backend") == "waiting", explain=pane.screen)
    pane.press("Escape")
    until(lambda: state("backend") == "paused", explain=world.roles)

    endpoint.script("Build the shop", use("Bash", command="touch begun && sleep 600"))
    pane.submit("Build the shop")
    until(lambda: state("backend") == "waiting", explain=pane.screen)
    pane.shows("Do you want to proceed")
    screen = ours(tmux)["(screen)"]
    screen.shows("m answer")
    assert state("backend") == "waiting"
    screen.press("V")
    screen.asks("Do you want to proceed")
    screen.press("1")
    until(lambda: state("backend") == "working", explain=pane.screen)  # while its tool still runs
    screen.press("C-]")
    screen.shows("^_^")

    refused = run_in(own, world, "down", check=False)
    assert refused.returncode and "backend" in refused.stderr and state("backend") == "working"
    assert "Ended" in run_in(own, world, "down", "--yes").stdout
    assert not ours(tmux) and gone(before["pid"]) and not gone(own.pid)
    assert world.roles()["backend"]["detail"] != "killed"
    assert Path(before["worktree"], "begun").exists()

    control.stop(world.project)
    said = run_in(own, world, "up", "-d").stdout
    assert "Resumed: backend" in said and "Started: quiet" in said
    until(lambda: state("backend") == state("quiet") == "idle", explain=ours(tmux)["quiet"].screen)
    after = world.roles()["backend"]
    assert (after["session"], after["worktree"]) == (before["session"], before["worktree"])
    assert psutil.Process(after["pid"]).cmdline()[-2:] == ["--permission-mode", "default"]
    ours(tmux)["backend"].shows("Build the shop")

    run_in(own, world, "down", "backend")
    assert set(ours(tmux)) == {"quiet", "(screen)"} and "handoff/backend" in git(
        world.root, "branch"
    )
    assert "backend" not in run_in(own, world, "up", "-d").stdout
    run_in(own, world, "resume", "-d", before["session"][:8])
    until(lambda: state("backend") == "idle")
    assert world.roles()["backend"]["session"] == before["session"]
    assert "is running" in run_in(own, world, "resume", before["session"], check=False).stderr


def test_a_conversation_from_a_subfolder_is_resumed(world, claude, tmux, endpoint):
    (api := world.root / "api").mkdir()
    endpoint.script("Count the stock", say("There are nine."))
    claude.headless("Count the stock", name="a", cwd=api)
    own = tmux.open(world.root, "sleep", "600")
    (session,) = until(lambda: [s for s in world.hub.call("sessions") if s["state"] == "ended"])
    run_in(own, world, "resume", "-d", session["id"])
    ours(tmux)["a"].shows("There are nine.")


def test_a_notification_from_inside_tmux_reaches_the_terminal(world, tmux, stand_in, tmp_path):
    world.configure(alert="notification")
    session, seen = world.session("backend"), tmp_path / "seen"
    session.prompt("Add a cart")
    screen = tmux.open(world.root, HANDOFF)
    screen.shows("Add a cart")
    attach = f"read line; exec tmux -S {tmux.socket} attach -t {screen.id}"
    terminal = tmux.open(world.root, "-u", "TMUX", "sh", "-c", attach)
    tmux.run("pipe-pane", "-t", terminal.id, f"cat > '{seen}'")
    terminal.press("Enter")
    terminal.shows("Add a cart")
    session.stop()
    until(lambda: "\x1b]9;handoff · my shop: backend has finished".encode() in seen.read_bytes())


def test_a_notification_waits_for_a_busy_terminal(monkeypatch):
    ends = reader, writer = os.openpty()
    monkeypatch.setattr(panes.server, "run", lambda *_: [os.ttyname(writer)])
    for end in ends:
        os.set_blocking(end, False)
    shown = bytearray()

    def has_arrived():
        with contextlib.suppress(BlockingIOError):
            while True:
                shown.extend(os.read(reader, 1 << 16))
        return shown.endswith(b"finished")

    more_than_it_holds = "." * 200_000 + "finished"
    threading.Thread(target=panes.tell_terminals, args=[more_than_it_holds]).start()
    until(has_arrived)
    for end in ends:
        os.close(end)


def test_down_spares_a_session_of_the_persons_and_up_skips_what_has_landed(world, tmux, stand_in):
    own = tmux.open(world.root, "sleep", "600")
    stand_in("exec sleep 600")
    run_in(own, world, "up", "-d", "-w", "api", "web")
    run_in(own, world, "down")
    by_hand = world.session("api", folder := world.root.with_name("my shop-worktrees") / "api")
    assert (
        "left running: api" in run_in(own, world, "down").stdout and by_hand.process.poll() is None
    )

    commit(folder, new="work\n")
    world.run("land", "api", "--yes")
    by_hand.hook("SessionEnd", reason="other")
    assert statuses(world)["api"]["git"]["landed"]
    git(world.root, "worktree", "remove", folder)
    assert "api" not in statuses(world)
    assert "Started: web." in run_in(own, world, "up", "-d").stdout and not folder.exists()
