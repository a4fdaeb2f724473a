"""A throwaway project, with a handoff home of its own, for one measurement."""

import contextlib
import os
import tempfile
from pathlib import Path

from tests.support.world import World, make_repository


@contextlib.contextmanager
def scratch_world():
    for name in [name for name in os.environ if name.startswith(("CLAUDE", "HANDOFF_", "TMUX"))]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="bench") as folder:
        os.environ["HANDOFF_HOME"] = f"{folder}/home"
        world = World(make_repository(Path(folder, "shop")))
        try:
            yield world
        finally:
            world.close()
