"""An OpenCode session as the events that its plugin would have given."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from handoff_tui import events
from handoff_tui.clients import conversations
from handoff_tui.clients.fields import dict_of, dicts_of, id_in, path_in, text_of
from handoff_tui.clients.interface import Transcripts
from handoff_tui.clients.json_lines import Row
from handoff_tui.clients.opencode import contents, history, places
from handoff_tui.clients.opencode.history import Conversation


def read(conversation: Conversation) -> Iterator[events.Event]:
    messages, about = conversation.messages(), conversation.info
    own, parent = id_in(about.get("id")), id_in(about.get("parentID"))
    began = _time(about, "created", 0)
    common: dict[str, Any] = {"session": parent or own, "agent": own if parent else "", "turn": ""}
    common |= {"cwd": path_in(about.get("directory")), "at": began}
    common["transcript"] = "" if parent else str(conversation.path)
    for number, message in enumerate(messages if own else ()):
        info, parts = dict_of(message.get("info")), dicts_of(message.get("parts"))
        common["at"] = _time(info, "created", common["at"])
        if common["at"] < began:  # a fork starts with copies of another session's messages
            continue
        if info.get("role") == "assistant" and not info.get("summary"):
            yield from _answer(info, parts, f"{number}", common)
        elif info.get("role") == "user" and not parent:
            turn = id_in(info.get("id")) or f"{own}-{number}"
            if prompt := contents.prompted(parts, common | {"turn": turn}):
                common["turn"] = turn
                yield prompt


def _answer(
    info: Row, parts: list[Row], place: str, common: dict[str, Any]
) -> Iterator[events.Event]:
    calls = [part for part in parts if part.get("type") == "tool"]
    if (words := contents.words_in(parts)) and not common["agent"]:
        if calls or info.get("error"):
            yield events.Remarked(text=words, **common)
        else:
            ended = _time(info, "completed", common["at"])
            yield replace(events.Stopped(outcome=words, **common), at=ended)
    for number, part in enumerate(calls):
        tool, state = id_in(part.get("tool")), dict_of(part.get("state"))
        if state.get("status") != "completed":
            continue
        # A tool that stores exports may have taken the ids for secrets.
        call = id_in(part.get("callID")).replace("REDACTED", "") or f"{place}.{number}"
        arguments, at = dict_of(state.get("input")), _time(state, "end", common["at"])
        fields = contents.about_call(tool, call, arguments, common | {"at": at})
        if tool.startswith(contents.OWN_TOOL):
            fields["tool"] = tool.removeprefix(contents.OWN_TOOL)
            reply = text_of(state.get("output"))
            yield events.OwnToolCalled(arguments=arguments, reply=reply, **fields)
            continue
        event = contents.finished(arguments, dict_of(state.get("metadata")), fields)
        yield from conversations.if_of_use(event)


def _time(thing: Row, name: str, otherwise: int) -> int:
    at = dict_of(thing.get("time")).get(name)
    return at if isinstance(at, int) and 0 < at < events.FAR_FUTURE else otherwise


TRANSCRIPTS = Transcripts(
    folder=lambda: places.database().parent,
    past_sessions=history.past_sessions,
    wrote=history.is_history,
    with_subagents=history.with_subagents,
    open=Conversation,
    read=read,
    size=history.size,
)
