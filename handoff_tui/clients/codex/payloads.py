"""Codex's hook protocol: payloads in, replies out."""

import json
from dataclasses import replace
from typing import Any

from handoff_tui import events
from handoff_tui.clients import hook_protocol, patch_text
from handoff_tui.clients.codex import processes, prompts, rollouts, wakes
from handoff_tui.clients.fields import dict_of, id_in, object_in, text_of
from handoff_tui.clients.hook_protocol import GREETED, made_up_id
from handoff_tui.clients.interface import (
    GREETING,
    JOINED,
    Completer,
    Hooks,
    Reply,
    Stored,
    Variables,
)

_TAKE_CONTEXT = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse")
_ASKS_THE_PERSON = "request_user_input"


def parse(payload: bytes, at: int) -> tuple[str, events.Event | None]:
    data = object_in(payload)
    name, common = text_of(data.get("hook_event_name")), hook_protocol.common_in(data, at)
    # Through the MCP server a subagent shows only by its transcript, which is not the session's.
    thread = rollouts.thread_of(common["transcript"]).replace(common["session"], "")
    common |= {"agent": common["agent"] or thread, "turn": id_in(data.get("turn_id"))}
    if common["agent"]:  # a subagent has turns and a transcript of its own
        common |= {"turn": "", "transcript": ""}
    if name == "UserPromptSubmit" and data.get("prompt") == GREETING:
        name = GREETED
    return name, _event(name, data, common) if common["session"] else None


def render(name: str, reply: Reply) -> str:
    """One key that the client does not know voids the whole reply."""
    if name == GREETED:
        return json.dumps({"decision": "block", "reason": JOINED})
    if name == "Stop" and reply.context:
        return json.dumps({"decision": "block", "reason": reply.context})
    return hook_protocol.render(name, reply) if name in _TAKE_CONTEXT else ""


class ShellPatches(Completer):
    """A patch run through the shell has an id of its own in hooks, but the command's in the
    transcript, and the command never reports its end. So the patch takes the command's id."""

    def __init__(self) -> None:
        self._commands: dict[str, str] = {}
        """By subagent: the command that has just started, if it holds a patch."""
        self._patches: dict[str, str] = {}

    def complete(self, event: events.Event, turn: str, stored: Stored) -> events.Event:
        if isinstance(event, events.ToolStarting):
            command = self._commands.pop(event.agent, "")
            if event.will_edit and command:
                self._patches[event.call] = command
                return replace(event, call=command)
            if "apply_patch" in event.command and patch_text.BEGIN in event.command:
                self._commands[event.agent] = event.call
        elif isinstance(event, events.ToolFinished):
            self._commands.pop(event.agent, "")
            return replace(event, call=self._patches.pop(event.call, event.call))
        return event


def _starters_variables(variables: Variables, payload: bytes) -> Variables:
    return processes.starters_variables(variables, parse(payload, events.now())[1])


def _event(name: str, data: dict[str, Any], common: dict[str, Any]) -> events.Event | None:
    match name:
        case "PreToolUse" if data.get("tool_name") == _ASKS_THE_PERSON:
            question = hook_protocol.questions_in(dict_of(data.get("tool_input")))
            return events.Waiting(question=question or "It has a question for you", **common)
        case "PreToolUse" | "PostToolUse":
            return _tool_event(name, data, common)
        case "PermissionRequest":
            return events.Waiting(question=_question(data), **common)
        # A subagent's prompts are a machine's, and its end is not the session's.
        case _ if common["agent"] or name == GREETED:
            return events.Event(**common)
        case "UserPromptSubmit":
            common["turn"] = common["turn"] or made_up_id(common)
            return prompts.prompted(text_of(data.get("prompt")), common)
    return hook_protocol.usual_event(name, data, common)


def _tool_event(name: str, data: dict[str, Any], common: dict[str, Any]) -> events.Event:
    tool = id_in(data.get("tool_name"))
    text = text_of(dict_of(data.get("tool_input")).get("command"))
    call = id_in(data.get("parent_tool_use_id") or data.get("tool_use_id"))
    common |= {"tool": tool, "call": call or made_up_id(common)}
    common["command"] = text if tool == "Bash" else ""
    changes = patch_text.changes_in(text, common["cwd"]) if tool == "apply_patch" else ()
    if name == "PreToolUse":
        return events.ToolStarting(intended=changes, **common)
    applied = changes and patch_text.was_applied(text_of(data.get("tool_response")))
    return events.ToolFinished(changes=changes if applied else (), **common)


def _question(data: dict[str, Any]) -> str:
    tool = text_of(data.get("tool_name"))
    subject = text_of(dict_of(data.get("tool_input")).get("command"))
    if tool == "apply_patch":
        subject = ", ".join(change.path for change in patch_text.changes_in(subject, ""))
    return hook_protocol.permission_question(tool, subject)


HOOKS = Hooks(
    parse=parse,
    render=render,
    process_of=processes.process_of,
    context_limit=9_800,  # it cuts at 10,000 bytes, and a heading may not be ASCII
    waking="queue",
    wake=wakes.wake,
    width=lambda text: len(text.encode(errors="replace")),
    completer=ShellPatches,
    before_the_lane={"SessionStart": _starters_variables},
)
