"""A throwaway project, with a handoff home of its own, for one measurement."""

import contextlib
import os
import tempfile
from pathlib import Path
from unittest import mock

from tests.support.world import World, git, make_repository


@contextlib.contextmanager
def scratch_world(clone_of=None):
    foreign = ("CLAUDE", "HANDOFF_", "TMUX")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    with (
        tempfile.TemporaryDirectory(prefix="bench", ignore_cleanup_errors=True) as folder,
        mock.patch.dict(os.environ, variables, clear=True, HANDOFF_HOME=f"{folder}/home"),
        contextlib.closing(World(_repository(Path(folder, "shop"), clone_of))) as world,
    ):
        yield world


def _repository(folder, clone_of):
    if not clone_of:
        return make_repository(folder)
    git(folder.parent, "clone", "-q", "--shared", Path(clone_of).resolve(), folder)
    return folder
