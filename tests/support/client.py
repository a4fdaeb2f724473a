"""The real Claude Code client in an emptied environment, and real tmux on a private socket."""

import importlib.util
import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from handoff_tui.panes.typing import DEAF_SECONDS
from tests.support.waiting import gone, until

CLAUDE = Path(importlib.util.find_spec("claude_agent_sdk").origin).parent / "_bundled" / "claude"
_KEY = "made-up-key-for-the-scripted-endpoint"


def client_environment(home, endpoint, *projects):
    """All the variables that the client gets. It shows no dialog in the given projects."""
    config, tools, scratch = home / ".claude", home / "bin", home / "tmp"
    for folder in (config, tools, scratch):
        folder.mkdir(parents=True, exist_ok=True)
    if not (tools / "claude").exists():
        (tools / "claude").symlink_to(CLAUDE)
    state = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [_KEY[-20:]], "rejected": []},
        "projects": {str(path): {"hasTrustDialogAccepted": True} for path in projects},
    }
    (config / ".claude.json").write_text(json.dumps(state))
    return {
        "HOME": str(home),
        "CLAUDE_CONFIG_DIR": str(config),
        "TMPDIR": str(scratch),
        "PATH": f"{tools}:{Path(shutil.which('tmux')).parent}:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "ANTHROPIC_API_KEY": _KEY,
        "ANTHROPIC_BASE_URL": endpoint.url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_ERROR_REPORTING": "1",
        "DISABLE_AUTOUPDATER": "1",
    }


class Tmux:
    def __init__(self, env):
        self.folder = Path(tempfile.mkdtemp(prefix="tmux", dir="/tmp"))  # sockets need short paths
        self.socket = self.folder / "socket"
        self.env = env

    def run(self, *arguments, stdin=None, check=True):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.socket, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, input=stdin, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done.stdout

    def open(self, folder, *command, size=(160, 48)):
        options = ["-d", "-P", "-F", "#{pane_id}", "-x", size[0], "-y", size[1], "-c", folder]
        return Pane(self, self.run("new-session", *options, "env", *command).strip())

    def close(self):
        panes = self.run("list-panes", "-a", "-F", "#{pane_pid}", check=False).split()
        self.run("kill-server", check=False)
        # A client that outlived the test would start a new hub with its last hook.
        until(lambda: all(gone(int(pid)) for pid in panes))
        shutil.rmtree(self.folder)


class Pane:
    def __init__(self, tmux, pane_id):
        self.tmux, self.id = tmux, pane_id

    @property
    def pid(self):
        return int(self.tmux.run("display-message", "-p", "-t", self.id, "#{pane_pid}"))

    def screen(self):
        return self.tmux.run("capture-pane", "-p", "-t", self.id)

    def shows(self, text):
        until(lambda: text in self.screen(), explain=self.screen)

    def asks(self, question):
        """Returns once the dialog takes keys."""
        self.shows(question)
        time.sleep(DEAF_SECONDS)

    def press(self, *keys):
        self.tmux.run("send-keys", "-t", self.id, *keys)

    def type(self, text):
        self.tmux.run("load-buffer", "-", stdin=text)
        self.tmux.run("paste-buffer", "-p", "-d", "-t", self.id)
        self.shows(text[-30:])

    def submit(self, text):
        self.type(text)
        self.press("Enter")


class Claude:
    """The real client, in a project where `handoff init` has run."""

    def __init__(self, root, env, tmux):
        self.root, self.env, self.tmux = root, env, tmux

    def headless(self, prompt, *options, name="", cwd=None):
        command = [CLAUDE, "-p", prompt, *self._options(name), *options]
        done = subprocess.run(
            command, cwd=cwd or self.root, env=self.env, input="", capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def open(self, name="", *options, cwd=None):
        pane = self.tmux.open(cwd or self.root, CLAUDE, *self._options(name), *options)
        pane.shows("accept edits")
        return pane

    def _options(self, name):
        return ["--permission-mode", "acceptEdits", *(["-n", name] if name else [])]
