"""A throwaway project, with a handoff home of its own, for one measurement."""

import contextlib
import os
import tempfile
from pathlib import Path
from unittest import mock

from tests.support.world import World, make_repository


@contextlib.contextmanager
def scratch_world():
    foreign = ("CLAUDE", "HANDOFF_", "TMUX")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    with (
        tempfile.TemporaryDirectory(prefix="bench") as folder,
        mock.patch.dict(os.environ, variables, clear=True, HANDOFF_HOME=f"{folder}/home"),
        contextlib.closing(World(make_repository(Path(folder, "shop")))) as world,
    ):
        yield world
