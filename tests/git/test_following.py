"""What a hook may wait for while git is read."""

import subprocess
import threading
from concurrent.futures import Future

from handoff_tui.events import now
from handoff_tui.git import commits
from handoff_tui.graph import writes
from handoff_tui.history import following
from handoff_tui.records import Decision
from tests.support.graph import opened_store
from tests.support.world import git


def add_commits(root, number):
    step = f"commit refs/heads/main\ncommitter t <t@example.com> {now() // 1000} +0000\ndata 0\n"
    stream = f"{step}from {git(root, 'rev-parse', 'HEAD')}" + step * (number - 1)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=stream.encode(), check=True)


def after_a_glance(follower):
    if wait := follower.glance("main", 3600):
        wait()
    return follower.branching


def test_a_hook_is_let_go_before_a_long_history_is_even_listed(world, monkeypatch):
    listing = commits.reachable
    with opened_store(world) as store:
        writes.add(store, [Decision(id="d", at=now(), text="Cents", branch="main")])
        follower = following.Follower(store, world.project, lambda: None, threading.Event())
        for _ in ("the first look", "a long pull"):
            add_commits(world.root, 1_100)
            answered = Future()

            def after_the_hook(*arguments, answered=answered):
                answered.result(timeout=30)
                return listing(*arguments)

            monkeypatch.setattr(commits, "reachable", after_the_hook)
            head = git(world.root, "rev-parse", "HEAD").strip()
            assert head not in after_a_glance(follower).in_base
            answered.set_result(None)
            assert head in follower.look(60).in_base

        add_commits(world.root, 3)
        head = git(world.root, "rev-parse", "HEAD").strip()
        assert head in after_a_glance(follower).in_base
