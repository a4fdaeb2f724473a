import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from handoff_mcp import workers
from tests.support.client import Claude, Tmux, client_environment
from tests.support.endpoint import Endpoint
from tests.support.world import BIN, World, make_repository

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_FOREIGN = (
    "CLAUDE",
    "ANTHROPIC",
    "CODEX",
    "OPENAI",
    "GEMINI",
    "OPENCODE",
    "COPILOT",
    "HANDOFF_",
    "TMUX",
    "NO_COLOR",
    "TEXTUAL_THEME",
    "GIT_DIR",
)
# Here each hub is started by whatever needs it, as it is for a person.
_ABOUT_PROCESSES = {
    f"test_{name}"
    for name in (
        *("demo", "faults", "full_disk", "hook_safety", "install", "limits", "real_client"),
        *("releases", "shared_server", "starting", "together"),
    )
}
MODEL_CACHE = os.environ.get("HF_HOME") or str(Path.home() / ".cache" / "huggingface")


def pytest_xdist_auto_num_workers():
    """Tests with real clients spend much of their time waiting."""
    return os.cpu_count() + 1


def pytest_addoption(parser):
    parser.addoption("--install-as", choices=["git", "wheel"], help="also run the installed demo")
    parser.addoption("--install-python", default=sys.executable, help="the Python to install on")


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No test sees the person's own handoff data, clients' logins or tmux."""
    for name in [name for name in os.environ if name.startswith(_FOREIGN)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HANDOFF_HOME", str(tmp_path / "handoff home"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "user home" / ".claude"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "user home" / ".codex"))
    monkeypatch.setenv("GEMINI_CLI_HOME", str(tmp_path / "user home"))
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path / "user home" / ".copilot"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "user home" / ".config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user home" / ".local" / "share"))
    monkeypatch.setenv("TMUX_TMPDIR", str(tmp_path))
    monkeypatch.setenv("HF_HOME", MODEL_CACHE)
    monkeypatch.setenv("HANDOFF_HOOK_SECONDS", "30")  # only tests of the deadline depend on time


@pytest.fixture(autouse=True)
def forked_hubs(request, monkeypatch):
    monkeypatch.setattr(World, "forks_hubs", request.path.stem not in _ABOUT_PROCESSES)


@pytest.fixture(scope="session")
def shared_tools():
    """Keeps the SDK's process running between tests, each of which would pay for its imports."""
    with workers.connect(workers.address()):
        yield


@pytest.fixture
def world(tmp_path, shared_tools):
    world = World(make_repository(tmp_path / "my shop"))
    yield world
    world.close()


@pytest.fixture
def endpoint():
    endpoint = Endpoint()
    yield endpoint
    endpoint.close()


@pytest.fixture
def client_env(tmp_path, world, endpoint):
    """The whole environment for the real client, and for commands that start it."""
    env = client_environment(tmp_path / "user home", endpoint, world.root)
    shared = {
        name: os.environ[name] for name in ("HANDOFF_HOME", "HANDOFF_HOOK_SECONDS", "HF_HOME")
    }
    return env | shared | {"PATH": f"{BIN}:{env['PATH']}", "HF_HUB_OFFLINE": "1"}


@pytest.fixture
def tmux(client_env):
    tmux = Tmux(client_env)
    yield tmux
    tmux.close()


@pytest.fixture
def claude(world, client_env, tmux):
    subprocess.run([BIN / "handoff", "init"], cwd=world.root, env=client_env, input=b"", check=True)
    return Claude(world.root, client_env, tmux)
