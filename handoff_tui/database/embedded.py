"""The embedded FalkorDB: one redis-server per project, on a private unix socket."""

import contextlib
import errno
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import psutil
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from handoff_tui import locate
from handoff_tui.database import log_files, repair, restoring, space
from handoff_tui.database.backup import Backup
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project

log = logging.getLogger(__name__)
LARGE_SNAPSHOT = 16 << 20
"""From this size, building the indexes takes seconds."""
_LAUNCHES = 3
_SOCKET_SECONDS = 5  # it listens before it loads, so this does not grow with the graph


def binaries() -> tuple[str, str]:
    """The server and the FalkorDB module."""
    try:
        import falkordb_bin
    except ImportError as error:
        raise HandoffError(
            "There is no embedded FalkorDB for this platform. Start one with the "
            "docker-compose.yml in handoff's repository and set HANDOFF_DB_URL."
        ) from error
    return str(falkordb_bin.get_redis_server()), str(falkordb_bin.get_falkordb_module())


def server_command(socket: Path, options: Mapping[str, str], *tuning: str) -> list[str]:
    """For a server that only this user can reach, and that keeps no copy of a query."""
    server, module = binaries()
    options = {
        "port": "0",
        "unixsocket": str(socket),
        "unixsocketperm": "600",
        "save": "",
        "locale-collate": "C",  # it gives up if the person's locale is not installed
        "slowlog-log-slower-than": "-1",
        "crash-log-enabled": "no",  # a crash report would quote queries
        **options,
    }
    arguments = [part for name, value in options.items() for part in (f"--{name}", value)]
    # CMD_INFO would copy every query's text into a stream of its own.
    return [server, *arguments, "--loadmodule", module, "CMD_INFO", "no", *tuning]


def client_of(socket: Path, **options: Any) -> redis.Redis:
    """It tries nothing twice."""
    return redis.Redis(unix_socket_path=str(socket), retry=Retry(NoBackoff(), 0), **options)


class EmbeddedServer:
    """Only the holder of the hub's lock may start one: Redis itself lets two share a folder."""

    def __init__(self, project: Project) -> None:
        self.folder = project.data / "database"
        self.data = project.data
        self._logs = self.folder / "appendonlydir"
        self.backup = Backup(self._logs)
        self.socket = project.sockets / "db.sock"
        self.log_file = project.data / "database.log"
        self._pid_file = project.data / "database.pid"
        self._lock = threading.RLock()
        self.was_repaired = False
        self.launches = 0
        self.delays_indexes = False
        """Whether the server that was last started answers before its indexes are built."""
        self._stopped = False
        self._known: psutil.Process | None = None
        self._child: subprocess.Popen[bytes] | None = None

    def process(self) -> psutil.Process | None:
        """The running server, also one that an earlier hub left behind."""
        if self._child:
            self._child.poll()
        with contextlib.suppress(ValueError, psutil.Error):
            # Once known it stays ours, even if its files are deleted under it.
            if self._known and self._known.is_running() and self._known.status() != "zombie":
                return self._known
            process = psutil.Process(int(locate.read(str(self._pid_file))))
            # A pid outlives its process, across reboots too; the folder shows that it is ours.
            if "redis" in process.name() and Path(process.cwd()) == self.folder.resolve():
                self._known = process
                return process
        return None

    def ensure(self) -> None:
        """Return once the server answers, starting it and repairing its log if need be."""
        with self._lock:
            if self._stopped:
                raise HandoffError("The hub is stopping. Try again.")
            if self._await_answer():
                return
            self.was_repaired |= restoring.restore(self._logs, self.backup.folder)
            self.was_repaired |= repair.drop_broken(self._logs)
            if self._start():
                return
            space.release_reserve(self.data)  # what looks like damage may be a want of room
            if self._start():
                return
            if repair.is_damage(locate.read(str(self.log_file))):
                restoring.mend_fatal(self._logs, self.backup.folder, self._loads)
                self.was_repaired = True
                if self._start():
                    return
            raise HandoffError(self._failure())

    def close_holes(self, written: int, *, with_snapshot: bool) -> None:
        """Restart the server if its log is longer than the bytes that it has `written` there.

        After a short write Redis cuts the file back, but not its offset in it, so the next write
        leaves a hole. After a second one it would cut by its own count, through whole commands.
        """
        with self._lock:
            files = (log_files.with_snapshot if with_snapshot else log_files.parts)(self._logs)
            if sum(file.stat().st_size for file in files) > written:
                log.warning("a short write left a hole in the database's log; closing it")
                self.kill()
                self.was_repaired |= repair.drop_broken(self._logs, expect_holes=True)
                self.ensure()

    def back_up(self) -> None:
        if self._lock.acquire(blocking=False):  # else a repair may be under way
            self._lock.release()
            self.backup.refresh()

    def has_lost_files(self) -> bool:
        with contextlib.suppress(FileNotFoundError):  # a rewrite has just ended
            return not log_files.is_complete(self._logs)
        return False

    def snapshot_size(self) -> int:
        return log_files.snapshot_size(self._logs)

    def keeps_old_logs(self) -> bool:
        """After a rewrite, the server removes the earlier files in the background."""
        return len(list(self.folder.glob("appendonlydir/*.base.*"))) > 1

    def sync_log(self) -> None:
        """The server writes its log before it answers. This makes that outlast a power cut."""
        for path in self.folder.glob("appendonlydir/*.incr.aof"):
            with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
                os.fsync(file)

    def kill(self) -> None:
        """End a frozen or runaway server. Every acknowledged write is already in its log."""
        if process := self.process():
            with contextlib.suppress(psutil.Error):
                for victim in (*process.children(), process):
                    victim.kill()
            self._await_exit(5)

    def kill_if_unresponsive(self) -> None:
        """A server that is loading a large graph still answers, so it is left alone."""
        with (
            client_of(self.socket, socket_timeout=1) as probe,
            contextlib.suppress(redis.RedisError),
        ):
            try:
                probe.ping()
            except redis.TimeoutError:
                log.warning("the database is frozen; replacing it")
                self.kill()

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            if process := self.process():
                process.terminate()
                if not self._await_exit(5):
                    self.kill()

    def _start(self) -> bool:
        """False if the server gave up by itself; being killed says nothing about its files."""
        for _ in range(_LAUNCHES):
            try:
                child = self._launch()
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                    raise HandoffError(space.complaint(self.data)) from error
                raise
            if self._await_answer():
                return True
            if child.wait() not in (-signal.SIGKILL, 0):
                return False
        raise HandoffError(
            "The database keeps being killed as it starts. Is the machine short of memory?"
        )

    def _loads(self) -> bool:
        if started := self._start():
            self.kill()
        return started

    def _launch(self) -> "subprocess.Popen[bytes]":
        self.folder.mkdir(mode=0o700, exist_ok=True)
        locate.private_folder(str(self.socket.parent))
        for unfinished in self.folder.glob("temp-*"):  # of a rewrite that was killed
            unfinished.unlink(missing_ok=True)
        log_files.blank_end_offset(self._logs)
        self.launches += 1
        self.backup.is_checked = False
        space.write_pid(self._pid_file, os.getpid())  # fail before there is a server to lose
        options = {
            "appendonly": "yes",
            # With `everysec` it answers before writing while a sync is under way. See `sync_log`.
            "appendfsync": "no",
            "auto-aof-rewrite-percentage": "0",  # `Database.tidy` knows better when
            "aof-load-truncated": "no",  # so that `repair` keeps a copy and reports the loss
        }
        tuning = ["THREAD_COUNT", "4", "NODE_CREATION_BUFFER", "1024"]
        tuning += ["CACHE_SIZE", "100", "IMPORT_FOLDER", str(self.folder / "none")]
        # Log queries, not their effects: only queries still hold after one before them is lost.
        tuning += ["EFFECTS_THRESHOLD", str(10**12)]
        # Only at a hub's start, and with nothing to replay: each logged query would scan.
        self.delays_indexes = (
            self.launches == 1
            and self.snapshot_size() >= LARGE_SNAPSHOT
            and not any(part.stat().st_size for part in log_files.parts(self._logs))
        )
        tuning += ["DELAY_INDEXING", "yes" if self.delays_indexes else "no"]
        with self.log_file.open("wb") as output:
            self._child = subprocess.Popen(
                server_command(self.socket, options, *tuning),
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                restore_signals=False,  # Python ignores SIGXFSZ; a quota should not kill it either
                umask=0o077,
            )
        self._known = psutil.Process(self._child.pid)
        space.write_pid(self._pid_file, self._child.pid)
        log.info("started the database as process %d", self._child.pid)
        return self._child

    def _await_answer(self) -> bool:
        socket_due = time.monotonic() + _SOCKET_SECONDS
        with client_of(self.socket) as probe:
            while self.process():
                try:
                    return bool(probe.ping())
                except redis.ResponseError:
                    return True  # it is up, and has a complaint such as a full disk
                except (redis.RedisError, OSError):
                    if time.monotonic() > socket_due and not self.socket.exists():
                        log.warning("the database has lost its socket; replacing it")
                        self.kill()
                    time.sleep(0.01)
        return False

    def _await_exit(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while self.process() and time.monotonic() < deadline:
            time.sleep(0.01)
        return not self.process()

    def _last_words(self) -> str:
        return "\n".join(locate.read(str(self.log_file)).splitlines()[-12:])

    def _failure(self) -> str:
        if space.free(self.data) < space.MARGIN:
            return space.complaint(self.data)
        libraries = (
            "`brew install libomp openssl@3`"
            if sys.platform == "darwin"
            else "glibc 2.35 or newer, libgomp1 and libssl3"
        )
        return (
            f"The embedded database did not start. It said:\n{self._last_words()}\n"
            f"It needs {libraries}, and free disk space. Or set HANDOFF_DB_URL to another FalkorDB."
        )
