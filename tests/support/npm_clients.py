"""What the tests of the clients from npm share: their programs, and a scripted model for each."""

import json
import os
import shutil
import subprocess
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from tests.support.endpoint import Endpoint, failure

PROGRAMS = Path(__file__).parents[2] / ".clients" / "node_modules" / ".bin"
KEY = "made-up-key-for-the-scripted-endpoint"


def link(name, home):
    """Put the pinned client, and Node, on the PATH of `client_environment`."""
    node = shutil.which("node")
    if not node or not (PROGRAMS / name).exists():
        lack = f"`{name}` needs Node.js 20 and npm; with them, `make test` installs it"
        pytest.fail(lack) if os.environ.get("CI") else pytest.skip(lack)
    for program in (Path(node), PROGRAMS / name):
        if not (home / "bin" / program.name).exists():
            (home / "bin" / program.name).symlink_to(program.resolve())


class ScriptedModel(Endpoint):
    """An `Endpoint` for another vendor's API. A subclass reads its requests and words its steps."""

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _Handler


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        step = self.server.answer(body | self.server.conversation(body))
        self.server.headers.append(self.headers)
        if isinstance(step, int | tuple):
            status, kind, text = failure(step)
        elif "countTokens" in self.path or ":generateContent" in self.path:
            status, kind, text = 200, "application/json", json.dumps(*self.server.stream(step))
        else:
            status, kind = 200, "text/event-stream"
            text = "".join(f"data: {json.dumps(e)}\n\n" for e in self.server.stream(step))
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def run(command, cwd, env, stdin):
    done = subprocess.run(command, cwd=cwd, env=env, input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done
