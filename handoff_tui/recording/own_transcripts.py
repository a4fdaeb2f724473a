"""Which of a client's transcripts are this project's, wherever its checkouts are or were."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from handoff_tui import events
from handoff_tui.clients.interface import Client, Unreadable
from handoff_tui.graph.store import Store
from handoff_tui.project import Project
from handoff_tui.recording.former_checkouts import FormerCheckouts

_EVENTS_COMPARED = 400
_SESSIONS_COMPARED = 10


def find(client: Client, folder: Path, project: Project, store: Store) -> list[Path]:
    former = FormerCheckouts(project, store)
    found = set(client.transcripts.past_sessions(folder, project, [*map(Path, former.roots)]))
    gone: dict[str, list[Path]] = defaultdict(list)
    for file in set(client.transcripts.past_sessions(folder, project, [Path(os.sep)])) - found:
        began = next((event.cwd for event in _events(client, [file]) if event.cwd), "")
        if project.checkout_at(began):  # through a link, or in a folder that the client renames
            found.add(file)
        elif os.path.isabs(began) and not os.path.exists(began):
            gone[began].append(file)
    for began, files in sorted(gone.items()):
        largest = sorted(files, key=os.path.getsize)[-_SESSIONS_COMPARED:]
        if former.holds(began) or former.recognise(began, _events(client, largest)):
            former.roots.add(began)
            found.update(files)
    # Last, since it reads whole sessions: a worktree that one of them made may have had no edits.
    if strangers := {began: files for began, files in gone.items() if not former.holds(began)}:
        for event in _events(client, filter(_made_a_worktree, found), None):
            former.learn(event)
        found.update(f for began, files in strangers.items() if former.holds(began) for f in files)
    return sorted(found)


def _made_a_worktree(file: Path) -> bool:
    with contextlib.suppress(OSError), file.open("rb") as lines:
        return any(b"git worktree add" in line for line in lines)
    return False


def _events(
    client: Client, files: Iterable[Path], most: int | None = _EVENTS_COMPARED
) -> Iterator[events.Event]:
    for file in files:
        with contextlib.suppress(Unreadable):
            yield from islice(client.transcripts.read(client.transcripts.open(file)), most)
