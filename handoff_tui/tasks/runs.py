"""Running a project's set-up or check. Both come from git's config, so no cloned file sets them."""

import contextlib
import os
import select
import signal
import subprocess
import threading
import time
from pathlib import Path
from typing import Literal

from handoff_tui import locate
from handoff_tui.errors import HandoffError
from handoff_tui.git import running
from handoff_tui.project import Project
from handoff_tui.text import one_line, printable

Kind = Literal["setup", "check"]
Outcome = Literal["passed", "failed", "timed_out", "cancelled"]

_DEFAULT_SECONDS = 900
_KEPT_BYTES = 64_000
_SAVED_EVERY_SECONDS = 0.5
# Its stdin is a pipe from us. If that closes with no word, as when we are killed, all of it ends.
_WATCHED = (
    'exec 3<&0 </dev/null; (read _ <&3 || kill -KILL 0) >/dev/null 2>&1 & exec sh -c "$1" 3<&-'
)
leaving = threading.Event()
"""Set it to cancel every run of this process."""


def command_for(root: str | Path, kind: Kind) -> str:
    return running.output(root, "config", f"handoff.{kind}").strip()


def time_limit(root: str | Path) -> int:
    typed = running.output(root, "config", "handoff.timeout").strip() or str(_DEFAULT_SECONDS)
    if not typed.isdecimal() or not int(typed):
        raise HandoffError(
            f"handoff.timeout is {one_line(typed, 40)!r}. Give it in seconds, "
            f"as in `git config handoff.timeout {_DEFAULT_SECONDS}`."
        )
    return int(typed)


def run(project: Project, role: str, kind: Kind, folder: str, commands: list[str]) -> Outcome:
    """One after the other, until one fails. `role` is an id, and `output` has what they print."""
    deadline, log = time.monotonic() + time_limit(project.root), _Log(project, role, kind)
    outcome: Outcome = "passed"
    try:
        for command in commands:
            log.add(f"$ {command}\n".encode())
            if (outcome := _run(project, command, folder, log, deadline, kind)) != "passed":
                break
    finally:
        log.save()
    return outcome


def cancel(project: Project, role: str, kind: Kind) -> None:
    """From any process."""
    _path(project, role, kind).with_suffix(".cancel").touch()


def output(project: Project, role: str, kind: Kind) -> str:
    """The end of it, also while it runs."""
    return locate.read(str(_path(project, role, kind)))


def forget(project: Project, role: str = "") -> None:
    for path in project.data.glob(f"runs/{role}-*" if role else "runs/*.log*"):
        path.unlink(missing_ok=True)


def _run(
    project: Project, command: str, folder: str, log: "_Log", deadline: float, kind: Kind
) -> Outcome:
    variables = {name: text for name, text in os.environ.items() if name not in running.PLACES}
    process = subprocess.Popen(
        ["sh", "-c", _WATCHED, "sh", command],
        cwd=folder,
        env=variables | {"HANDOFF_MAIN_CHECKOUT": str(project.root)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
        start_new_session=True,
    )
    assert process.stdin and process.stdout
    with process:
        try:
            while process.poll() is None:
                if log.cancel.exists() or leaving.is_set():
                    return "cancelled"
                if time.monotonic() > deadline:
                    return "timed_out"
                if select.select([process.stdout], [], [], 0.05)[0]:
                    log.add(printed := process.stdout.read(_KEPT_BYTES))
                    time.sleep(0 if printed else 0.01)
                log.save(when_due=True)
            if select.select([process.stdout], [], [], 0)[0]:
                log.add(process.stdout.read(1 << 20))
            if kind == "setup" and not process.returncode:  # it may have started a server
                with contextlib.suppress(OSError):
                    process.stdin.write(b"\n")
            return "failed" if process.returncode else "passed"
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(2)
                with contextlib.suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)


class _Log:
    def __init__(self, project: Project, role: str, kind: Kind) -> None:
        self._path = _path(project, role, kind)
        self.cancel = self._path.with_suffix(".cancel")
        self.cancel.unlink(missing_ok=True)
        self._tail, self._saved, self._due = b"", b"", 0.0

    def add(self, printed: bytes) -> None:
        self._tail += printed
        if len(self._tail) > _KEPT_BYTES:  # from a line's start, since half a secret is not found
            kept = self._tail[-_KEPT_BYTES:]
            self._tail = kept.partition(b"\n")[2] or kept

    def save(self, *, when_due: bool = False) -> None:
        from rich.text import Text

        from handoff_tui.redaction.redact import redact  # slow to load

        if self._tail != self._saved and not (when_due and time.monotonic() < self._due):
            lines = self._tail.decode(errors="replace").replace("\r\n", "\n")
            locate.write(self._path, redact(printable(Text.from_ansi(lines).plain)))
            self._saved, self._due = self._tail, time.monotonic() + _SAVED_EVERY_SECONDS


def folder_of(project: Project) -> Path:
    return Path(locate.private_folder(str(project.data / "runs")))


def _path(project: Project, role: str, kind: Kind) -> Path:
    return folder_of(project) / f"{role}-{kind}.log"
