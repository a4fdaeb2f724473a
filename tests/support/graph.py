"""Writing to a project's graph directly, for what would take too long through hooks."""

import contextlib

from handoff_tui.database.connection import Database
from handoff_tui.graph.store import Store
from handoff_tui.hub import control


@contextlib.contextmanager
def opened_store(world):
    """The hub is stopped meanwhile, and starts again when it is next needed."""
    control.stop(world.project)
    db = Database(world.project)
    try:
        yield Store(db, world.project.id)
    finally:
        db.close()
