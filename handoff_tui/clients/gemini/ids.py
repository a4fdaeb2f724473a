"""Ids for Gemini CLI's prompts and tool calls, to which its hooks give none."""

import json
import os
from dataclasses import replace
from typing import Any

from handoff_tui import events
from handoff_tui.clients.fields import text_of
from handoff_tui.clients.interface import Completer, Stored
from handoff_tui.clients.numbering import first_free, numbered
from handoff_tui.events import derive_id

OWN_TOOL = "mcp_handoff_"
DELEGATE = "invoke_agent"


def call_key(tool: str, arguments: dict[str, Any]) -> str:
    """Between a hook and the transcript, the client may complete a path or drop an argument."""
    name = os.path.basename(text_of(arguments.get("file_path")))
    same = arguments | {"file_path": name, "wait_for_previous": None}
    return derive_id(tool, json.dumps(same, sort_keys=True))


class Numbering(Completer):
    """Turns the keys in one live session's events into ids."""

    def __init__(self) -> None:
        self._running: dict[str, str] = {}
        self._subagents: set[str] = set()

    def complete(self, event: events.Event, turn: str, stored: Stored) -> events.Event:
        if isinstance(event, events.Prompted):
            self._running, self._subagents = {}, set()  # nothing reports the end of a refused call
            request = first_free(event.session, event.id, stored)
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
        return first_free(event.session, event.call, stored, lambda id: derive_id("edit", id, path))
    return numbered(event.session, event.call, event.at)  # it need not match a transcript's
