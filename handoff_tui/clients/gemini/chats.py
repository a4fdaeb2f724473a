"""Finding Gemini CLI's transcripts, which it calls chats, and what their last rows say."""

import glob
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from handoff_tui import events, locate
from handoff_tui.clients import conversations, json_lines
from handoff_tui.clients.fields import dicts_of, id_in
from handoff_tui.clients.gemini.contents import words_in
from handoff_tui.project import Project

_CANCELLED = ("Request cancelled", "User cancelled")


def home(variables: Mapping[str, str] = os.environ) -> Path:
    return Path(variables.get("GEMINI_CLI_HOME") or variables.get("HOME") or Path.home(), ".gemini")


def folder() -> Path:
    return home() / "tmp"


def is_chat(first_row: json_lines.Row, path: Path) -> bool:
    return "projectHash" in first_row


def root_of(path: Path) -> str:
    """The folder in which the session was started, if the file is where the client put it."""
    chats = next((folder for folder in path.parents if folder.name == "chats"), None)
    return locate.read(str(chats.with_name(".project_root"))) if chats else ""


def past_sessions(folder: Path, project: Project, roots: Sequence[Path]) -> list[Path]:
    found: list[Path] = []
    for marker in sorted(folder.glob("*/.project_root")):
        if conversations.began_in(locate.read(str(marker)), project, roots):
            found += sorted(marker.parent.glob("chats/session-*.jsonl"))
    return found


def with_subagents(paths: Iterable[Path]) -> list[Path]:
    found = dict.fromkeys(paths)
    for path in list(found):
        session = id_in(json_lines.first_row(path).get("sessionId"))
        if session.replace("-", "").isalnum():
            found |= dict.fromkeys(sorted((path.parent / session).glob("*.jsonl")))
    return sorted(found, key=lambda path: (not path.name.startswith("session-"), path.name))


def was_prompted(session: str) -> bool:
    """The client reopens no other."""
    files = folder().glob(f"*/chats/session-*-{glob.escape(session[:8])}.jsonl")
    return any(row.get("type") == "gemini" for f in files for row in json_lines.JsonLines(f))


def really_at(transcript: str) -> str:
    """A resumed session goes on in its old file, though its start names a new one."""
    path = Path(transcript)
    return str(
        min(path.parent.glob(f"session-*-{glob.escape(path.stem[-8:])}.jsonl"), default=transcript)
    )


def last_words(transcript: str) -> str:
    message = next((row for row in json_lines.last_rows(transcript) if "type" in row), {})
    return words_in(message.get("content")).strip() if message.get("type") == "gemini" else ""


def last_error(transcript: str) -> str:
    """Why the model failed, which no hook says."""
    rows = (row for row in json_lines.last_rows(transcript) if row.get("type", "info") != "info")
    message = next(rows, {})
    return words_in(message.get("content")) if message.get("type") == "error" else ""


def unreported_end(session: str, transcript: str, since: int) -> events.Paused | None:
    """No hook follows Esc, or a refusal in the permission dialog."""
    at = 0
    for message in (row for row in json_lines.last_rows(transcript) if "type" in row):
        at = max(at, json_lines.time_in(message.get("timestamp")))
        if message["type"] == "info" and words_in(message.get("content")).startswith(_CANCELLED):
            paused = events.Paused(session=session, at=at, interrupted=True, why="interrupted")
            return paused if at >= since else None
        if not _may_follow_a_cancel(message):
            break
    return None


def _may_follow_a_cancel(message: json_lines.Row) -> bool:
    """A command that was slow to end is written again, with its result, after the notice."""
    return any("functionResponse" in part for part in dicts_of(message.get("content"))) or any(
        call.get("status") == "cancelled" for call in dicts_of(message.get("toolCalls"))
    )
