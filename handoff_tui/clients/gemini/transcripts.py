"""A Gemini CLI transcript as the events that its hooks would have given."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from handoff_tui import events
from handoff_tui.clients import conversations
from handoff_tui.clients.fields import dict_of, dicts_of, id_in, text_of
from handoff_tui.clients.gemini import chats, contents, ids
from handoff_tui.clients.interface import Transcripts
from handoff_tui.clients.json_lines import JsonLines, Row, first_row, last_count, time_in
from handoff_tui.clients.numbering import in_turns

_MESSAGES = ("user", "gemini", "info", "warning", "error")
# These change what the model is shown from then on. What was asked and done stays true.
_AMENDMENTS = ("$set", "$patch", "$rewindTo", "sessionId")
_NEVER_SENT = re.compile(r"/[\w:-]+(\s|$)|Please continue\.$")
_WORKSPACE = re.compile(r"\*\*Workspace Directories:\*\*\n +- (.+)")


def read(lines: JsonLines) -> Iterator[events.Event]:
    """A message is written again at each change, so the whole file is read before any is given."""
    reader = _Reader(lines)
    messages: dict[str, list[events.Event]] = {}
    for row in lines:
        if "id" in row and row.get("type") in _MESSAGES:
            messages[text_of(row["id"])] = list(reader.events_in(row))
        elif row.keys().isdisjoint(_AMENDMENTS):
            lines.unknown += 1
        for message in dicts_of(dict_of(row.get("$set")).get("messages")):
            messages.setdefault(text_of(message.get("id")), list(reader.events_in(message)))
    return in_turns([event for each in messages.values() for event in each])


class _Reader:
    def __init__(self, lines: JsonLines) -> None:
        head, path = first_row(lines.path), lines.path
        own = id_in(head.get("sessionId"))
        self._agent = own if head.get("kind") == "subagent" else ""
        self._common: dict[str, Any] = {
            "session": id_in(path.parent.name) if self._agent else own,
            "at": time_in(head.get("startTime")),
            "agent": self._agent,
            "cwd": chats.root_of(path),
            "transcript": "" if self._agent else str(path),
        }

    def events_in(self, message: Row) -> Iterator[events.Event]:
        common = self._common
        common["at"] = time_in(message.get("timestamp")) or common["at"]
        words, calls = contents.words_in(message.get("content")), dicts_of(message.get("toolCalls"))
        if message.get("type") == "user" and not self._agent:
            if not common["cwd"] and (workspace := _WORKSPACE.search(words)):
                common["cwd"] = workspace[1]
            is_result = any("functionResponse" in part for part in dicts_of(message.get("content")))
            event = None if is_result else contents.prompted(words, common)
            if event and not _NEVER_SENT.match(event.text):
                yield event
        elif message.get("type") == "gemini":
            if (said := words.strip()) and not self._agent:
                yield (
                    events.Remarked(text=said, **common)
                    if calls
                    else events.Stopped(outcome=said, **common)
                )
            for call in calls:
                yield from self._called(call) if call.get("status") == "success" else ()

    def _called(self, call: Row) -> Iterator[events.Event]:
        tool, arguments = id_in(call.get("name")), dict_of(call.get("args"))
        common = self._common.copy()
        common["at"] = time_in(call.get("timestamp")) or common["at"]
        responses = (dict_of(part.get("functionResponse")) for part in dicts_of(call.get("result")))
        output = "".join(text_of(dict_of(each.get("response")).get("output")) for each in responses)
        if tool.startswith(ids.OWN_TOOL):
            yield events.OwnToolCalled(
                tool=tool.removeprefix(ids.OWN_TOOL),
                call=ids.call_key(tool, arguments),
                arguments=arguments,
                reply=output,
                **common,
            )
        elif not contents.command_failed(tool, output):
            event = contents.succeeded(tool, arguments, call.get("resultDisplay"), common)
            yield from conversations.if_of_use(event)


TRANSCRIPTS = Transcripts(
    folder=chats.folder,
    past_sessions=chats.past_sessions,
    wrote=chats.is_chat,
    with_subagents=chats.with_subagents,
    open=JsonLines,
    read=read,
    worktrees=".gemini/worktrees",
    unreported_end=chats.unreported_end,
    context_used=partial(last_count, under=("tokens",), of=("input",)),
)
