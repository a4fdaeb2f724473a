"""A scratch project with its own handoff home, driven through the real commands and hook."""

import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

from handoff_tui import locate
from handoff_tui.clients.claude.actor import Actor
from handoff_tui.clients.claude.plugin import TOOL_RULE
from handoff_tui.hub import control
from handoff_tui.project import Project
from handoff_tui.protocol.client import HubClient
from tests.support import hubs

BIN = Path(sys.executable).parent


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    # Packing in the background would outlive the scratch folder.
    command = ["git", "-c", "gc.auto=0", *identity, "-C", folder, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def make_repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init", "-q", "-b", "main")
    (folder / "README.md").write_text("A shop.\n")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Start")
    return folder


class World:
    """HANDOFF_HOME must already be set; the `world` fixture sees to that."""

    forks_hubs = False
    """Whether a hub is started ahead of whatever needs it, which saves most of a test's time."""

    def __init__(self, root):
        self.root = root
        self.project = Project.find(root)
        self.hub = _Client(self)
        self.sessions = []

    def start_hub(self):
        if self.forks_hubs and self.project.worktree.exists():
            hubs.start(self.project, dict(os.environ))

    def run(self, *arguments, check=True, stdin="", cwd=None, env=None):
        """Run `handoff` as the person."""
        if arguments and arguments[0] != "stop" and not (env or cwd):
            self.start_hub()
        done = subprocess.run(
            [BIN / "handoff", *map(str, arguments)],
            cwd=cwd or self.root,
            env=os.environ | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert not (check and done.returncode), done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def query(self, cypher, **parameters):
        """Rows straight from the embedded database, once the hub has caught up."""
        from falkordb import FalkorDB

        self.hub.call("log", limit=1)
        with FalkorDB(unix_socket_path=str(self.project.sockets / "db.sock")) as db:
            return (
                db.select_graph(f"handoff_{self.project.id}")
                .ro_query(cypher, parameters)
                .result_set
            )

    def session(self, name="", folder=None, start=True, **variables):
        """A scripted session. What it was told at its start is in `.briefing`."""
        if not variables:
            self.start_hub()
        session = Session(name, folder or self.root, variables)
        self.sessions.append(session)
        if start:
            session.briefing = session.start()
        return session

    def roles(self):
        return {role["name"]: role for role in self.hub.call("status")["roles"]}

    def configure(self, **values):
        """Write settings. Call it before the hub starts, or allow a second."""
        lines = [f"{name} = {json.dumps(value)}\n" for name, value in values.items()]
        Path(locate.home_folder(), "settings.toml").write_text("".join(lines))

    def close(self):
        for session in self.sessions:
            session.close()
        control.stop(self.project)


class _Client(HubClient):
    def __init__(self, world):
        super().__init__(world.project)
        self._world = world

    def call(self, method, /, **parameters):
        self._world.start_hub()
        return super().call(method, **parameters)


class Session(Actor):
    """Each event takes the route that `init` installs: a process, or the MCP server."""

    def __init__(self, name, folder, variables):
        super().__init__(name, folder, variables)
        self.variables.pop("HANDOFF_SCRIPTED")

    def call(self, method, agent="", **parameters):
        """Call a hub method as this session's tool would."""
        call = f"toolu_{uuid.uuid4().hex}"
        self.hook("PreToolUse", agent, tool_name=f"{TOOL_RULE}__tool", tool_use_id=call)
        caller = {"is_tool": True, "tool_call": call, "session": self.id}
        return HubClient(Project.find(self.folder), caller).call(method, **parameters)

    def decide(self, text, reason, topic="", **more):
        return self.call("decide", text=text, reason=reason, topic=topic, **more)["record"]["ref"]
