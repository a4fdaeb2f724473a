"""A Copilot CLI transcript as the events that its hooks would have given."""

from collections.abc import Iterator
from typing import Any

from handoff_tui import events
from handoff_tui.clients import conversations
from handoff_tui.clients.copilot import contents, sessions
from handoff_tui.clients.fields import dict_of, id_in, path_in, text_of
from handoff_tui.clients.interface import JOINED, Transcripts
from handoff_tui.clients.json_lines import JsonLines, Row, time_in
from handoff_tui.clients.numbering import in_turns

_FAMILIES = """
abort agent assistant auto_mode_switch capabilities command commands elicitation exit_plan_mode
external_tool hook human_response mcp mcp_app model pending_messages permission sampling sandbox
session session_limits_exhausted skill subagent system tool tool_search ui user user_input workflow
"""
_IS_KNOWN = frozenset(_FAMILIES.split())


class Rows(JsonLines):
    def title(self) -> str:
        return sessions.given_name(str(self.path))


def read(rows: Rows) -> Iterator[events.Event]:
    return in_turns(list(_events(rows)))


def _events(rows: Rows) -> Iterator[events.Event]:
    common: dict[str, Any] = {"session": "", "at": 0, "cwd": "", "transcript": str(rows.path)}
    calls: dict[str, Row] = {}
    for row in rows:
        kind, data = text_of(row.get("type")), dict_of(row.get("data"))
        common["at"] = time_in(row.get("timestamp")) or common["at"]
        common["agent"] = id_in(row.get("agentId") or data.get("parentToolCallId"))
        if kind in ("session.start", "session.resume", "session.context_changed"):
            place = dict_of(data.get("context")) or data
            common["session"] = common["session"] or id_in(data.get("sessionId"))
            common["cwd"] = path_in(place.get("cwd")) or common["cwd"]
            common["branch"] = id_in(place.get("branch"))
        elif kind.partition(".")[0] not in _IS_KNOWN:
            rows.unknown += 1
        elif not common["session"]:
            continue
        elif kind == "tool.execution_start":
            calls[id_in(data.get("toolCallId"))] = data
        elif kind == "tool.execution_complete":
            started = calls.pop(id_in(data.get("toolCallId")), None)
            yield from _called(started, data, common) if started and data.get("success") else ()
        elif not common["agent"]:
            yield from _said(kind, data, common)


def _said(kind: str, data: Row, common: dict[str, Any]) -> Iterator[events.Event]:
    words = text_of(data.get("content")).strip()
    if kind == "user.message" and text_of(data.get("source")) in ("", "user"):
        yield from filter(None, [contents.prompted(words, common)])
    elif kind == "assistant.message" and words not in ("", JOINED):
        if data.get("toolRequests"):
            yield events.Remarked(text=words, **common)
        else:
            yield events.Stopped(outcome=words, **common)


def _called(started: Row, ended: Row, common: dict[str, Any]) -> Iterator[events.Event]:
    tool, given = id_in(started.get("toolName")), started.get("arguments")
    output = text_of(dict_of(ended.get("result")).get("content"))
    fields = contents.about_call(tool, given, common)
    if tool.startswith(contents.OWN_TOOL):
        fields["tool"] = tool.removeprefix(contents.OWN_TOOL)
        yield events.OwnToolCalled(arguments=dict_of(given), reply=output, **fields)
    else:
        yield from conversations.if_of_use(contents.finished(given, output, fields))


TRANSCRIPTS = Transcripts(
    folder=sessions.folder,
    past_sessions=sessions.past_sessions,
    wrote=sessions.is_transcript,
    open=Rows,
    read=read,
    unreported_end=sessions.unreported_end,
)
