"""Finding Copilot CLI's transcripts, and what their first and last rows say."""

import os
import re
import time
from collections.abc import Sequence
from pathlib import Path

from handoff_tui import events, locate
from handoff_tui.clients import conversations, json_lines
from handoff_tui.clients.fields import dict_at, dict_of, object_in, path_in, text_of
from handoff_tui.clients.interface import Variables
from handoff_tui.project import Project

_NAMED = re.compile(r"^name: ['\"]?(.+?)['\"]?\nuser_named: true$", re.MULTILINE)
_IN_A_TURN = ("user.message", "assistant.turn_start", "assistant.message", "tool.execution_start")
_WRITING_SECONDS = 0.3
_WITHDRAWN_MILLISECONDS = 3_000


def home(variables: Variables = os.environ) -> Path:
    usual = Path(variables.get("HOME") or Path.home(), ".copilot")
    return Path(variables.get("COPILOT_HOME") or usual)


def folder(variables: Variables = os.environ) -> Path:
    return home(variables) / "session-state"


def transcript_of(session: str) -> Path:
    return folder() / session / "events.jsonl"


def is_transcript(first_row: json_lines.Row, path: Path) -> bool:
    return first_row.get("type") == "session.start"


def past_sessions(folder: Path, project: Project, roots: Sequence[Path]) -> list[Path]:
    files = sorted(folder.glob("*/events.jsonl"))
    return [file for file in files if conversations.began_in(started_in(file), project, roots)]


def started_in(transcript: Path) -> str:
    return path_in(dict_at(json_lines.first_row(transcript), "data", "context").get("cwd"))


def given_name(transcript: str) -> str:
    """From `-n` or `/rename`, and not one that the client made up."""
    about = locate.read(os.path.join(os.path.dirname(transcript), "workspace.yaml"))
    return named[1] if transcript and (named := _NAMED.search(about)) else ""


def await_last_words(variables: Variables, payload: bytes) -> Variables:
    """The end of a turn brings no words, and the client writes them a moment after it."""
    data, deadline = object_in(payload), time.monotonic() + _WRITING_SECONDS
    if data.get("hook_event_name") == "Stop" and not data.get("agent_id"):
        while not last_words(path_in(data.get("transcript_path"))) and time.monotonic() < deadline:
            time.sleep(0.01)
    return variables


def last_words(transcript: str) -> str:
    """Nothing until the turn's end is written, since they might be an earlier turn's."""
    is_ending = False
    for row in json_lines.last_rows(transcript):
        kind, data = text_of(row.get("type")), dict_of(row.get("data"))
        if row.get("agentId"):
            continue
        if data.get("hookType") == "agentStop" and not is_ending:
            if kind == "hook.end":
                break
            is_ending = True
        elif kind in ("assistant.message", "user.message"):
            return text_of(data.get("content")) if is_ending and kind != "user.message" else ""
    return ""


def unreported_end(session: str, transcript: str, since: int) -> events.Paused | None:
    """No hook follows Esc or a failure. An early Esc takes the prompt out of the transcript."""
    for place, row in enumerate(json_lines.last_rows(transcript)):
        kind, at = text_of(row.get("type")), json_lines.time_in(row.get("timestamp"))
        if row.get("agentId"):
            continue
        if kind in _IN_A_TURN or (kind == "hook.start" and not place):
            break
        if kind in ("abort", "session.error") and at >= since:
            why = text_of(dict_of(row.get("data")).get("message")) or "interrupted"
            return events.Paused(session=session, at=at, interrupted=kind == "abort", why=why)
        is_over = kind in ("abort", "session.error", "assistant.turn_end", "session.start")
        if is_over and at < since < events.now() - _WITHDRAWN_MILLISECONDS:
            return events.Paused(session=session, at=since + 1, interrupted=True, why="interrupted")
    return None
