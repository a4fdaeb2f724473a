"""A second server with a copy of the graph, for a query that must not hold up the first."""

import contextlib
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil
import redis

from handoff_tui.database.connection import Database
from handoff_tui.database.embedded import client_of, server_command
from handoff_tui.errors import HandoffError

# The shell ends the server when its stdin closes, so also when the hub is killed.
_TIED_TO_US = '"$@" & echo $! >&2; read _; kill -9 $!; wait'


class Copy(NamedTuple):
    connections: redis.ConnectionPool
    process: psutil.Process


@contextlib.contextmanager
def copy_of(db: Database) -> Iterator[Copy]:
    """One at a time. The copy is on disk only until it has been loaded."""
    assert db.server
    folder, socket = db.server.data / "query-copy", db.server.socket.with_name("copy.sock")
    command = server_command(socket, {}, "THREAD_COUNT", "1", "IMPORT_FOLDER", str(folder / "none"))
    with contextlib.ExitStack() as stack:
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        folder.mkdir(exist_ok=True)
        _saved(db).replace(folder / "dump.rdb")
        socket.unlink(missing_ok=True)
        shell = subprocess.Popen(
            ["/bin/sh", "-c", _TIED_TO_US, "sh", *command],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        assert stack.enter_context(shell).stderr and shell.stderr
        process = psutil.Process(int(shell.stderr.readline()))
        client = stack.enter_context(client_of(socket))
        _await_loaded(client, process)
        (folder / "dump.rdb").unlink()
        yield Copy(client.connection_pool, process)


def _saved(db: Database) -> Path:
    assert db.server
    file = db.server.folder / "dump.rdb"
    file.unlink(missing_ok=True)
    while True:
        try:
            db.redis.bgsave(schedule=False)
            break
        except redis.ResponseError:  # the log is being rewritten
            time.sleep(0.01)
    while dict(db.redis.info("persistence"))["rdb_bgsave_in_progress"]:
        time.sleep(0.01)
    if not file.exists():
        raise HandoffError(
            "This query needs a copy of the graph, which could not be written. "
            f"Free some space at {db.server.data}, or narrow the query."
        )
    return file


def _await_loaded(client: redis.Redis, process: psutil.Process) -> None:
    with contextlib.suppress(psutil.Error):
        while process.status() != psutil.STATUS_ZOMBIE:
            with contextlib.suppress(redis.RedisError, OSError):
                if client.ping():
                    return
            time.sleep(0.01)
    raise HandoffError("A copy of the graph could not be loaded. Is the machine short of memory?")
