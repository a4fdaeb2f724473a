"""How the last team was started, so that `up` can bring it back. It is this machine's alone."""

import json
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, field, replace

from handoff_tui import locate
from handoff_tui.project import Project
from handoff_tui.tasks import runs

_FILE = "team.json"


@dataclass(frozen=True)
class Seat:
    role: str
    client: str
    folder: str
    arguments: list[str] = field(default_factory=list)
    own_worktree: bool = False
    dismissed: bool = False
    """The person ended it while the rest went on."""


def load(project: Project) -> list[Seat]:
    try:
        return [Seat(**seat) for seat in json.loads(locate.read(str(project.data / _FILE)))]
    except (ValueError, TypeError):
        return []


def save(project: Project, seats: Iterable[Seat]) -> None:
    """Of two seats for one role, the later counts."""
    latest = {seat.role: seat for seat in seats}.values()
    locate.write(project.data / _FILE, json.dumps([asdict(seat) for seat in latest]))


def forget(project: Project, text: str, role: str) -> None:
    """Drop the arguments that have the text, of one role or of all."""

    def has_it(seat: Seat) -> bool:
        return role in ("", seat.role) and text.lower() in " ".join(seat.arguments).lower()

    runs.forget(project)  # a check's output may have it too
    if seats := load(project):
        save(project, [replace(seat, arguments=[]) if has_it(seat) else seat for seat in seats])


def drop(project: Project, roles: Collection[str]) -> None:
    if seats := load(project):
        save(project, [seat for seat in seats if seat.role not in roles])
