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
from handoff_tui.protocol.archiving_calls import Found
from handoff_tui.recording.former_checkouts import FormerCheckouts
from handoff_tui.recording.provenance import Provenance, Traces

_EVENTS_COMPARED = 400
_SESSIONS_COMPARED = 10


def find(client: Client, folder: Path, project: Project, store: Store) -> Found:
    former = FormerCheckouts(project, store)
    found = set(client.transcripts.past_sessions(folder, project, [*map(Path, former.roots)]))
    gone: dict[str, list[Path]] = defaultdict(list)
    for file in set(client.transcripts.past_sessions(folder, project, [Path(os.sep)])) - found:
        began = _beginning(client, file).cwd
        if project.checkout_at(began):  # through a link, or in a folder that the client renames
            found.add(file)
        elif os.path.isabs(began) and not os.path.exists(began):
            gone[began].append(file)
    unproven = _of_a_predecessor(client, found, former.provenance)
    found.difference_update(*unproven.values())
    for event in _events(client, filter(_made_a_worktree, found), None) if gone else ():
        former.learn_worktrees(event)
    for began, files in sorted(gone.items()):
        largest = sorted(files, key=client.transcripts.size)[-_SESSIONS_COMPARED:]
        traces = [] if former.holds(began) else [_traces(client, file) for file in largest]
        if not traces or any(map(former.provenance.is_proven, traces)):
            former.roots.add(began)
            found.update(files)
        elif _is_beside(began, project.root) or any(map(former.provenance.shares_files, traces)):
            unproven[began] = files
    left_out = {began: sorted(map(str, files)) for began, files in unproven.items()}
    return {"files": sorted(map(str, found)), "unproven": left_out}


def _of_a_predecessor(
    client: Client, files: Iterable[Path], provenance: Provenance
) -> dict[str, list[Path]]:
    """Sessions from before this clone was made may be of another repository that had its path."""
    earlier = [file for file in files if _beginning(client, file).at < provenance.cloned_at]
    traces = {file: _traces(client, file) for file in earlier}
    foreign = {f for f in earlier if provenance.is_foreign(traces[f])}
    proven = {f for f in earlier if provenance.is_proven(traces[f])} if foreign else set()
    unproven: dict[str, list[Path]] = defaultdict(list)
    for file in earlier if foreign - proven else ():
        # One that touched nothing goes with the others of its time.
        if file not in proven and (
            file in foreign or not (proven or provenance.is_familiar(traces[file]))
        ):
            unproven[traces[file].folder].append(file)
    return unproven


def _beginning(client: Client, file: Path) -> events.Event:
    unknown = events.Event(session="", at=events.FAR_FUTURE)
    return next((event for event in _events(client, [file]) if event.cwd), unknown)


def _traces(client: Client, file: Path) -> Traces:
    return Traces.of(file, [*_events(client, [file])])


def _is_beside(folder: str, root: Path) -> bool:
    return Path(folder).parent == root.parent or folder.startswith(str(root))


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
