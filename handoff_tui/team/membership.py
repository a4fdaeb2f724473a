"""Which team this machine has joined. The file holds the password, so only the user can read it."""

import json
from typing import NamedTuple

from handoff_tui import locate
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project
from handoff_tui.protocol.sharing_calls import Share

_FILE = "membership.json"


class Membership(NamedTuple):
    url: str
    person: str
    share: Share
    graph: str


def load(project: Project) -> Membership | None:
    path = project.data / _FILE
    try:
        return Membership(**json.loads(path.read_bytes()))
    except FileNotFoundError:
        return None
    except (OSError, ValueError, TypeError) as error:
        raise HandoffError(f"Cannot read {path}. Run `handoff team join` again.") from error


def save(project: Project, membership: Membership) -> None:
    locate.write(project.data / _FILE, json.dumps(membership._asdict()))


def remove(project: Project) -> None:
    (project.data / _FILE).unlink(missing_ok=True)
