"""Which team this machine has joined. The file holds the password, so only the user can read it."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from handoff_tui.errors import HandoffError
from handoff_tui.git.commits import first_commit
from handoff_tui.project import Project
from handoff_tui.protocol.sharing_calls import Share
from handoff_tui.text import one_line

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
    draft = project.data / f"{_FILE}.new"
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        json.dump(membership._asdict(), file)
    draft.replace(project.data / _FILE)


def remove(project: Project) -> None:
    (project.data / _FILE).unlink(missing_ok=True)


def graph_name(checkout: Path, team: str) -> str:
    """Every clone of a repository has its first commit, whatever its remotes are called."""
    name = team.strip().lower() or first_commit(str(checkout))[:16]
    if not name:
        raise HandoffError(
            "A team is found by the repository's first commit, which this folder does not have: "
            "it has no commits, or is a shallow clone. Run `git fetch --unshallow`, or have "
            "everyone give the same --team NAME."
        )
    if not re.fullmatch(r"[\w.-]{1,60}", name):
        raise HandoffError(
            f"{one_line(team, 60)!r} cannot name a team. Use up to 60 letters, digits and - _ ."
        )
    return f"handoff_team_{name}"
