"""For clients that load hooks only from the person's home folder, and so in every project.

A file beside the project's marker says that the hooks are to act there. A list in the client's
folder says which projects have one, so that the last `uninstall` takes the settings out.
"""

import contextlib
import os
import shlex
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from handoff_tui import locate
from handoff_tui.clients import programs, surroundings
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project

T = TypeVar("T")
PROJECTS = "handoff-projects.txt"
NO_STARTUP_FILES = {"SHLVL": "1", "BASH_ENV": ""}
"""Variables with which `bash -c` reads none, though its input is a socket."""


def is_enrolled(project: Project, client: str) -> bool:
    return os.path.exists(surroundings.enrolment(project.marker, client))


def enrol(project: Project, client: str, home: Path) -> None:
    mark = surroundings.enrolment(project.marker, client)
    _list(home, {*_enrolled(home), mark})
    write(Path(mark), str(home.absolute()))


def home_of(project: Project, client: str) -> Path | None:
    """The client's folder as `init` saw it, which the hub's own variables may not name."""
    home = locate.read(surroundings.enrolment(project.marker, client))
    return Path(home) if home else None


def is_last(project: Project, client: str, home: Path) -> bool:
    return not _enrolled(home) - {surroundings.enrolment(project.marker, client)}


def withdraw(project: Project, client: str, home: Path) -> None:
    Path(surroundings.enrolment(project.marker, client)).unlink(missing_ok=True)
    if others := _enrolled(home):
        _list(home, others)
    else:
        remove(home / PROJECTS)


def hook_line(client: str) -> str:
    """For a shell. Were handoff's Python deleted, exit status 127 would block a prompt."""
    command = programs.hook_command()
    run = f"{surroundings.CLIENT}={client} exec {shlex.join(command)}"
    return f"test -x {shlex.quote(command[0])} && {run}; exit 0"


def read(path: Path, parse: Callable[[str], T], language: str) -> T:
    """A missing file counts as an empty one."""
    try:
        return parse(path.read_bytes().decode("utf-8-sig") if path.exists() else "")
    except (OSError, ValueError) as error:
        raise HandoffError(
            f"Cannot read {path} as {language}: {error}. It was left untouched. "
            "Correct it and try again."
        ) from error


def write(path: Path, text: str, mode: int = 0o600) -> None:
    """All at once, since a client may be reading it. `mode` is for a new file."""
    target = path.resolve()  # a link into somebody's dotfiles stays a link
    draft = target.with_name(f"{target.name}.{os.getpid()}")
    content = text.encode(errors="surrogateescape")
    try:
        if target.exists() and target.read_bytes() == content:
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(mode)
        draft.write_bytes(content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise HandoffError(f"Cannot write {path}: {error}. Make it writable and retry.") from error


def remove(path: Path) -> None:
    """With its folder, if that held nothing else."""
    path.unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        path.parent.rmdir()


def _list(home: Path, marks: set[str]) -> None:
    write(home / PROJECTS, "".join(f"{mark}\n" for mark in sorted(marks)))


def _enrolled(home: Path) -> set[str]:
    return set(filter(os.path.exists, locate.read(str(home / PROJECTS)).split("\n")))
