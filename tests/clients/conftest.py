import subprocess

import pytest

from tests.support.codex import Codex
from tests.support.copilot import Copilot
from tests.support.gemini import Gemini
from tests.support.opencode import OpenCode
from tests.support.world import BIN, git


@pytest.fixture
def worktree(world, tmp_path):
    (world.root / "api").mkdir()
    for name in ("cart", "old", "dead"):
        (world.root / "api" / f"{name}.py").write_text(f"{name} = 1\n")
    git(world.root, "add", ".")
    git(world.root, "commit", "-qm", "Add the API")
    git(world.root, "worktree", "add", "-qb", "side", tmp_path / "side tree")
    return tmp_path / "side tree"


@pytest.fixture
def codex(world, worktree, client_env):
    client = Codex(client_env, world.root, worktree)
    yield client
    client.close()


@pytest.fixture
def gemini(world, worktree, client_env):
    client = Gemini(client_env, world.root, worktree)
    yield client
    client.close()


@pytest.fixture
def opencode(world, worktree, client_env):
    client = OpenCode(client_env, world.root)
    yield client
    client.model.close()


@pytest.fixture
def copilot(world, worktree, client_env):
    client = Copilot(client_env, world.root, worktree)
    yield client
    client.model.close()


@pytest.fixture
def handoff(world, client_env):
    """Runs a command with the clients' emptied environment, and returns what it printed."""

    def run(*arguments, check=True, cwd=None):
        done = subprocess.run(
            [BIN / "handoff", *arguments],
            cwd=cwd or world.root,
            env=client_env,
            input="",
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stdout + done.stderr

    return run
