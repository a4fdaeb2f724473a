"""Finding Codex's transcripts, which it calls rollouts, and what their first and last rows say."""

import glob
import os
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from handoff_tui import events
from handoff_tui.clients import conversations, json_lines
from handoff_tui.clients.fields import dict_at, dict_of, id_in, path_in, text_of
from handoff_tui.project import Project

_TIMED_ID = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}")
_DEEPEST = 8
_DAY = 86_400


class Head(NamedTuple):
    thread: str
    parent: str
    """The thread that started this one, if a machine did."""
    by_machine: bool
    forked: bool
    cwd: str
    branch: str


def home(variables: Mapping[str, str] = os.environ) -> Path:
    return Path(variables.get("CODEX_HOME") or Path(variables.get("HOME") or Path.home(), ".codex"))


def home_of(transcript: str) -> Path | None:
    return next((f.parent for f in Path(transcript).parents if f.name == "sessions"), None)


def folder() -> Path:
    return home() / "sessions"


def is_rollout(first_row: json_lines.Row, path: Path) -> bool:
    return first_row.get("type") == "session_meta" or path.name.startswith("rollout-")


def head_of(path: Path) -> Head:
    row = json_lines.first_row(path)
    meta = dict_of(row.get("payload")) if row.get("type") == "session_meta" else {}
    source = dict_of(meta.get("source"))
    spawn = dict_at(source, "subagent", "thread_spawn")
    thread = id_in(meta.get("id")) or id_in(path.stem[-36:])
    root = id_in(meta.get("session_id")).replace(thread, "")
    return Head(
        thread=thread,
        parent=root or id_in(spawn.get("parent_thread_id") or meta.get("parent_thread_id")),
        by_machine=bool(source.keys() & {"subagent", "internal"}),
        forked=bool(meta.get("forked_from_id")),
        cwd=path_in(meta.get("cwd")),
        branch=id_in(dict_of(meta.get("git")).get("branch")),
    )


def session_of(path: Path, head: Head) -> str:
    """The person's session: a subagent may be another subagent's. Empty if it names none."""
    for _ in range(_DEEPEST):
        if not head.by_machine:
            return head.thread
        if not head.parent or not (parent := _file_of(head.parent, path)):
            break
        head = head_of(parent)
    return head.parent


def with_subagents(paths: Iterable[Path]) -> list[Path]:
    """Sessions oldest first, then their subagents, whose files are not kept beside theirs."""
    heads = {path: head_of(path) for path in paths}
    sessions = {head.thread for head in heads.values() if not head.by_machine}
    first = min((path.name for path in heads), default="")
    for example in {home_of(str(path)) or path.parent: path for path in heads}.values():
        for file in _around(example):
            head = head_of(file) if file.name > first and file not in heads else None
            if head and head.by_machine and session_of(file, head) in sessions:
                heads[file] = head
    return sorted(heads, key=lambda path: (heads[path].by_machine, path.name))


def past_sessions(folder: Path, project: Project, roots: Sequence[Path]) -> list[Path]:
    found = []
    for file in [*folder.rglob("*.jsonl"), *folder.with_name("archived_sessions").glob("*.jsonl")]:
        head = head_of(file)
        if not head.by_machine and conversations.began_in(head.cwd, project, roots):
            found.append(file)
    return sorted(found)


def exists(session: str) -> bool:
    """A session has no transcript before its first prompt."""
    return any(file.stem.endswith(session) for file in folder().rglob("rollout-*.jsonl"))


def thread_of(transcript: str) -> str:
    named = _TIMED_ID.search(os.path.basename(transcript))
    return named[0] if named else ""


def made_at(thread_or_turn: str) -> int:
    """Epoch milliseconds: the client's ids begin with the time. 0 for any other id."""
    timed = _TIMED_ID.fullmatch(thread_or_turn)
    return int(timed[1] + timed[2], 16) if timed else 0


def unreported_end(session: str, transcript: str, since: int) -> events.Paused | None:
    """No hook follows a failure of the model."""
    for row in json_lines.last_rows(transcript):
        payload, at = dict_of(row.get("payload")), json_lines.time_in(row.get("timestamp"))
        if at < since or payload.get("type") == "task_started":
            break
        if payload.get("type") == "task_complete" and (error := dict_of(payload.get("error"))):
            why = text_of(error.get("message")) or "the model failed"
            return events.Paused(session=session, at=at, interrupted=False, why=why)
    return None


def _file_of(thread: str, near: Path) -> Path | None:
    """The client files each by the local day on which it began, and its id holds the time."""
    root, began = home_of(str(near)), made_at(thread) / 1000
    days = (time.strftime("%Y/%m/%d", time.gmtime(began + n * _DAY)) for n in (0, -1, 1))
    folders = [near.parent, *(root / "sessions" / day for day in days if root)]
    name = f"*{glob.escape(thread)}.jsonl"
    return next((file for folder in folders for file in folder.glob(name)), None)


def _around(path: Path) -> list[Path]:
    root = home_of(str(path))
    return sorted((root / "sessions").rglob("*.jsonl") if root else path.parent.glob("*.jsonl"))
