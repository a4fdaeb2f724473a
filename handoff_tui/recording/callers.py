"""Who is calling: the person, or which session, for which request.

An MCP server keeps the session id that it started with, through `/clear` and for subagents too,
so the id of the tool call, which the PreToolUse hook also saw, is tried first.
"""

import contextlib
from collections import OrderedDict
from collections.abc import Mapping
from typing import Any

import psutil

from handoff_tui import events
from handoff_tui.clients import known, surroundings
from handoff_tui.clients.interface import Process
from handoff_tui.git.head import branch_of, commit_of
from handoff_tui.graph import sessions
from handoff_tui.mail.authoring import Author
from handoff_tui.recording.recorder import Recorder
from handoff_tui.records import PERSON
from handoff_tui.sessions import roles
from handoff_tui.sessions.roster import Member

_TOOL_CALLS_KEPT = 500


class Callers:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._store, self._team = recorder, recorder.store, recorder.roster
        self.tool_calls: OrderedDict[str, events.ToolStarting] = OrderedDict()

    def note(self, event: events.ToolStarting) -> None:
        self.tool_calls[event.call] = event
        if len(self.tool_calls) > _TOOL_CALLS_KEPT:
            self.tool_calls.popitem(last=False)

    def identify(self, clues: Mapping[str, Any]) -> tuple[Author, Member | None]:
        """On the lane. The clues are `tool_call`, `session`, `pid`, `role` and `is_tool`."""
        call_id = str(clues.get("tool_call") or clues.get("call"))
        started = self.tool_calls.get(call_id)
        member = self._team.find(started.session) if started else self._member(clues)
        folder = member.session.worktree if member else str(clues.get("folder", ""))
        checkout = self._recorder.project.checkout_at(folder)
        branch, head = (branch_of(checkout), commit_of(checkout)) if checkout else ("", "")
        if not member:
            return Author(
                roles.ensure(self._store, PERSON), call_id, branch=branch, head=head
            ), None
        session = member.session
        request = session.work.request
        if started and (request or started.turn):
            request = self._recorder.request_for(session, started)
        role = self._store.roles[session.role]
        agent = started.agent if started else ""
        return Author(role, call_id, session.id, request, agent, branch, head), member

    def _member(self, clues: Mapping[str, Any]) -> Member | None:
        team, named = self._team, str(clues.get("session") or "")
        if named in team.members:
            return team.members[named]
        later = sessions.latest_successor(self._store, named) if named else None
        if later and later.id in team.members:
            return team.members[later.id]
        process = _process_of(clues)
        role = roles.find(self._store, process.role) if process.role else None
        for pid in _ancestors(clues.get("pid")):
            same = [m for m in team.members.values() if m.session.process.pid == pid]
            if process.role:
                same = [m for m in same if role and m.name.startswith(role.name)]
            if same:
                return same[-1]
        if ended := team.find(later.id if later else named):
            return ended
        if not clues.get("is_tool"):
            return None
        # Its hooks have not reached us, but a tool call never comes from the person.
        if role and (holder := team.holding(role.id)):
            return holder
        event = events.Event(session=named or f"tools-{clues.get('server')}", at=events.now())
        client = Process(
            pid=int(clues.get("server") or 0), role=process.role, client=process.client
        )
        member = team.admit(event, client)
        member.session.worktree = str(clues.get("folder", ""))
        return member


def _process_of(clues: Mapping[str, Any]) -> Process:
    """A process that several sessions share has one of their roles, which is not to be believed."""
    given = {
        "HANDOFF_ROLE": str(clues.get("role") or ""),
        surroundings.PARENT: str(clues.get("pid")),
    }
    variables = {**clues.get("variables", {}), **given}
    return known.of_hook(variables).hooks.process_of(variables)


def _ancestors(pid: object) -> list[int]:
    with contextlib.suppress(psutil.Error):
        if isinstance(pid, int) and pid > 0:
            return [pid, *(parent.pid for parent in psutil.Process(pid).parents())]
    return []
