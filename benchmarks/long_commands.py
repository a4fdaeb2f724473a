"""The commands that start or end programs, wait for git, or go through all that is stored.

Their work is not like that of `status`, so they have no target. Sessions are real Claude Code.
"""

import contextlib
import json
import os
import time
from collections import defaultdict

from benchmarks.hooks import settle
from tests.conftest import MODEL_CACHE
from tests.support.client import Tmux, client_environment
from tests.support.endpoint import Endpoint, say
from tests.support.falkordb import Server
from tests.support.tasks import reaches, statuses, write
from tests.support.world import BIN, World, git, make_repository
from tests.tasks.test_tmux import run_in

ROUNDS = 3


def measure(world):
    """The least time of each, in ms. It forgets records, so nothing can be measured after it."""
    times = defaultdict(list)
    with _terminal(world) as (pane, endpoint, server):

        def timed(name, *arguments, check=True, project=world):
            began = time.perf_counter()
            done = run_in(pane, project, *name.split(), *arguments, check=check)
            times[name].append((time.perf_counter() - began) * 1000)
            return done

        for number in range(ROUNDS):
            run_in(pane, world, "status")
            timed("stop")
            timed("init", "--no-import", "--no-notes")
            run_in(pane, world, "status")  # so that the hub has the scripted model's variables
            settle(world)
            timed("doctor", check=False)
            timed("mcp")
            _task(world, endpoint, timed, f"task{number}")
            _conversation(world, endpoint, timed, f"talk{number}")
            _data(world, server, timed, number)
            timed("uninstall")
            timed("demo", "--headless")
    return {name: min(each) for name, each in times.items()}


@contextlib.contextmanager
def _terminal(world):
    folder = world.root.parent
    # The repository's own hooks and servers are not ours to run.
    git(world.root, "rm", "-rq", "--ignore-unmatch", ".claude", ".mcp.json")
    git(world.root, "commit", "-qm", "Leave the clients' settings out", "--allow-empty")
    git(world.root, "config", "user.name", "test")
    git(world.root, "config", "user.email", "test@example.com")
    with contextlib.ExitStack() as stack:
        endpoint = stack.enter_context(contextlib.closing(Endpoint()))
        env = client_environment(folder / "user home", endpoint, world.root)
        env |= {
            "PATH": f"{BIN}:{env['PATH']}",
            "HANDOFF_HOME": os.environ["HANDOFF_HOME"],
            "HF_HOME": MODEL_CACHE,
            "HF_HUB_OFFLINE": "1",
        }
        tmux = stack.enter_context(contextlib.closing(Tmux(env)))
        (server := Server(folder / "server")).start()
        stack.callback(server.stop)
        yield tmux.open(world.root, "sleep", "3600"), endpoint, server


def _task(world, endpoint, timed, role):
    task = f"Write the page of {role}"
    endpoint.script(task, write(world, role, f"{role}.md", "A page.\n"), say("It is written."))
    timed("new", "-d", "--as", role, task, "--", "--permission-mode", "acceptEdits")
    reaches(world, role, attention="finished")
    git(statuses(world)[role]["worktree"], "add", f"{role}.md")
    git(statuses(world)[role]["worktree"], "commit", "-qm", task)
    git(world.root, "config", "handoff.check", "false")
    assert timed("check", role, check=False).returncode
    timed("send-back", role)
    reaches(world, role, answer="ok", state="idle")
    timed("switch", "-d", "-y", role, "claude")
    reaches(world, role, state="idle")
    git(world.root, "config", "handoff.check", "true")
    timed("land", role, "-y")
    timed("finish", role, "-y")


def _conversation(world, endpoint, timed, role):
    endpoint.script(f"Greet {role}", say("Hello."))
    timed("up", "-d", role, "--", f"Greet {role}")
    reaches(world, role, answer="Hello.")
    session = statuses(world)[role]["session"]
    timed("down", "-y")
    timed("resume", "-d", session)
    reaches(world, role, state="idle")
    timed("down", "-y")


def _data(world, server, timed, number):
    (backup := world.root.parent / "backup.jsonl").write_text(timed("export").stdout)
    with contextlib.closing(World(make_repository(backup.with_name(f"empty{number}")))) as empty:
        empty.run("status")
        assert json.loads(timed("import", backup, "--json", project=empty).stdout)["requests"]
    timed("team join", server.url, "--as", "one", "--team", f"team{number}", "--yes")
    timed("team status")
    timed("team leave")
    timed("forget", "--text", f"Greet talk{number}", "--yes")
