"""Ids for Gemini CLI's prompts and tool calls, to which its hooks give none.

An id is made of what was asked and of how often that has been done in the session. A transcript is
counted through, and a hook takes the first number that is not stored, so both arrive at one id.
"""

import itertools
import json
import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from handoff_tui import events
from handoff_tui.clients.fields import text_of
from handoff_tui.clients.interface import Completer, Stored
from handoff_tui.events import derive_id

OWN_TOOL = "mcp_handoff_"
DELEGATE = "invoke_agent"
_TRIED_AT_ONCE = 32


def prompt_key(text: str) -> str:
    return derive_id(" ".join(text[: 2 * events.STORED_TEXT_LIMIT].split()))


def call_key(tool: str, arguments: dict[str, Any]) -> str:
    """Between a hook and the transcript, the client may complete a path or drop an argument."""
    name = os.path.basename(text_of(arguments.get("file_path")))
    same = arguments | {"file_path": name, "wait_for_previous": None}
    return derive_id(tool, json.dumps(same, sort_keys=True))


def numbered(session: str, key: str, number: int) -> str:
    return derive_id(session, key, str(number))


class Numbering(Completer):
    """Turns the keys in one live session's events into ids."""

    def __init__(self) -> None:
        self._running: dict[str, str] = {}
        self._subagents: set[str] = set()

    def complete(self, event: events.Event, turn: str, stored: Stored) -> events.Event:
        if isinstance(event, events.Prompted):
            self._running, self._subagents = {}, set()  # nothing reports the end of a refused call
            request = _first_free(event.session, event.id, lambda id: id, stored)
            return replace(event, id=request, turn=request)
        if isinstance(event, events.ToolStarting):
            key, agent = event.call, min(self._subagents, default="")
            call = self._running[key] = _call(event, event.will_edit, stored)
            if event.tool == DELEGATE:
                self._subagents.add(call)
            return replace(event, call=call, turn=turn, agent=agent)
        if isinstance(event, events.ToolFinished):
            key = event.call
            call = self._running.pop(key, "")
            if event.changes or not call:
                call = _call(event, event.changes[0].path if event.changes else "", stored)
            self._subagents.discard(call)
            # A subagent's calls come unmarked, while the call that started it is running.
            agent = min(self._subagents, default="")
            return replace(event, call=call, turn=turn, agent=agent)
        return replace(event, turn=turn) if isinstance(event, events.Stopped) else event


def _call(event: events.ToolEvent, path: str, stored: Stored) -> str:
    if path:
        return _first_free(
            event.session, event.call, lambda id: derive_id("edit", id, path), stored
        )
    return numbered(event.session, event.call, event.at)  # it need not match a transcript's


def _first_free(session: str, key: str, record_id: Callable[[str], str], stored: Stored) -> str:
    for start in itertools.count(0, _TRIED_AT_ONCE):
        ids = [numbered(session, key, number) for number in range(start, start + _TRIED_AT_ONCE)]
        taken = stored([record_id(id) for id in ids])
        if free := next((id for id in ids if record_id(id) not in taken), ""):
            break
    return free
