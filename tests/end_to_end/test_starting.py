"""Starting in surroundings that differ from a developer's."""

import hashlib
import os
import shutil
import subprocess
import sys
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest
from packaging.requirements import Requirement

from handoff_tui.recall import embeddings
from handoff_tui.sessions import roster
from tests.support.waiting import until
from tests.support.world import BIN

CHECKOUT = Path(__file__).parents[2]


def test_a_locale_that_is_not_installed_stops_neither_server_and_the_hub_has_no_terminal(world):
    missing = {"LANG": "xx_NZ.UTF-8", "LC_ALL": "xx_NZ.UTF-8"}
    on_a_copy = "UNWIND range(1, 3) AS n RETURN reduce(a = 0, b IN range(1, n) | a + b) AS sum"
    assert world.json("cypher", on_a_copy, env=missing)[-1] == {"sum": 6}
    assert os.getsid(hub := world.json("status")["hub_pid"]) == hub


@pytest.mark.parametrize(
    ("system", "machine", "darwin", "is_wanted"),
    [("linux", "x86_64", 0, True), ("darwin", "arm64", 23, False), ("darwin", "arm64", 25, True)],
)
def test_the_database_is_asked_for_only_where_it_has_a_wheel(system, machine, darwin, is_wanted):
    listed = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    (marker,) = (Requirement(line).marker for line in listed if line.startswith("falkordb-bin"))
    assert "platform_release" not in str(marker)  # pip 25 parses it as a version, and fails
    platform = {"sys_platform": system, "platform_machine": machine}
    platform["platform_version"] = f"Darwin Kernel Version {darwin}.1.0" if darwin else "#1 SMP"
    assert marker.evaluate(platform) == is_wanted


def test_pip_25_installs_it_on_conda_forges_python_where_the_demo_runs(tmp_path):
    if not (python := CHECKOUT / ".tools" / "python" / "bin" / "python").exists():
        lack = "conda-forge's Python is missing; .ci/run says how to get it"
        pytest.fail(lack) if os.environ.get("CI") else pytest.skip(lack)
    tools = tmp_path / "venv" / "bin"
    uv = [BIN / "uv", "-q", "pip", "install", "--python", tools / "python"]
    for command in (
        [BIN / "uv", "-q", "venv", "--python", python, tools.parent],
        [*uv, "-c", "constraints.txt", "-r", "pyproject.toml", "pip==25.3"],  # quicker than pip
        [tools / "pip", "install", "-q", "."],
        [tools / "handoff", "demo", "--headless"],
    ):
        subprocess.run(command, cwd=CHECKOUT, check=True)


def test_a_process_stays_itself_when_the_clock_steps(monkeypatch):
    before, real = roster._started(os.getpid()), psutil.Process.create_time
    monkeypatch.setattr(psutil.Process, "create_time", lambda process: real(process) + 3600)
    assert roster._started(os.getpid()) == before > 0


def test_a_passages_variable_of_the_session_that_starts_the_hub_is_its_own(world):
    off = world.session("off", HANDOFF_PASSAGES="0")
    for session in (off, world.session("on")):
        session.prompt("Pick a store")
        session.stop(f"I chose SQLite for {session.name}, because the host has no room for more.")
    world.hub.call("await_index")
    said = "MATCH (p:Passage) WHERE p.text CONTAINS 'SQLite' RETURN p.text CONTAINS 'for on'"
    assert until(lambda: world.query(said)) == [[True]]


def test_a_cut_model_is_fetched_again_at_its_revision_through_a_socks_proxy(tmp_path):
    whole = embeddings._fetch(embeddings.DEFAULT_MODEL, "tokenizer.json", local_only=True).parent
    cut = tmp_path / "hub" / whole.relative_to(whole.parents[2])
    (cut / "onnx").mkdir(parents=True)
    shutil.copy(whole / "onnx" / "model.onnx", cut / "onnx")
    (cut / "tokenizer.json").write_text('{"version": "1')

    class Models(BaseHTTPRequestHandler):
        """It is the proxy too: after the SOCKS greeting, the same connection speaks HTTP."""

        def handle(self):
            self.rfile.read(self.rfile.read(2)[1])
            self.wfile.write(b"\5\0")
            self.rfile.read(10)
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            super().handle()

        def do_HEAD(self):
            self.file = whole / self.path.partition(f"/resolve/{whole.name}/")[2]
            self.send_response(200 if self.file.is_file() else 404)
            self.send_header("X-Repo-Commit", whole.name)
            self.send_header("ETag", hashlib.sha256(self.path.encode()).hexdigest())
            self.send_header("Content-Length", self.file.stat().st_size * self.file.is_file())
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(self.file.read_bytes() if self.file.is_file() else b"")

    code = "from handoff_tui.recall.embeddings import *; assert load(DEFAULT_MODEL, download=True)"
    with ThreadingHTTPServer(("127.0.0.1", 0), Models) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"127.0.0.1:{server.server_port}"
        env = {"HF_HOME": tmp_path, "HF_ENDPOINT": f"http://{address}"}
        env |= {"ALL_PROXY": f"socks://{address}", "HF_ASSETS_CACHE": whole.parents[3] / "assets"}
        subprocess.run([sys.executable, "-c", code], env=env, check=True)
        server.shutdown()
    assert (cut / "tokenizer.json").read_bytes() == (whole / "tokenizer.json").read_bytes()
