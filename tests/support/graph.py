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


def play_history(world):
    """A small, finished history with every kind of record and edge."""
    frontend, backend = world.session("frontend"), world.session("backend")
    frontend.prompt("Choose the API style")
    old = frontend.decide("Use REST", "it is simple", "api")
    backend.prompt("Build the orders service")
    frontend.write("api.proto", "service Orders {}\n")
    frontend.decide("Use gRPC", "we need streaming", "api", files=["api.proto"], replaces=old)
    frontend.call("need", role="backend", text="Serve `OrderStream`")
    backend.read("api.proto")
    backend.call("resolve", ref="n1", how="Served")
    backend.decide("Run the tests first", "", convention=True)
    backend.call("send", role="deploy", text="Waiting in the queue")
    backend.write("server.py", "serve()\n")
    for session in (frontend, backend):
        session.stop()
        session.hook("SessionEnd", reason="other")
