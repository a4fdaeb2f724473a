"""A throwaway project to measure in."""

import contextlib
import os
import tempfile
from pathlib import Path

from tests.support.world import World, make_repository


@contextlib.contextmanager
def scratch_world():
    with tempfile.TemporaryDirectory() as folder:
        for name in ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "HANDOFF_DB_URL"):
            os.environ.pop(name, None)
        os.environ["HANDOFF_HOME"] = f"{folder}/home"
        world = World(make_repository(Path(folder, "project")))
        try:
            yield world
        finally:
            world.close()
