"""Codex's hook protocol: payloads in, replies out."""

import json
from dataclasses import replace
from typing import Any

from handoff_tui import events
from handoff_tui.clients import patch_text
from handoff_tui.clients.codex import prompts, rollouts
from handoff_tui.clients.fields import dict_of, dicts_of, id_in, object_in, path_in, text_of
from handoff_tui.clients.interface import GREETING, JOINED, Completer, Reply, Stored

_TAKE_CONTEXT = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse")
_GREETED = "UserPromptSubmit, from handoff"
_ASKS_THE_PERSON = "request_user_input"


def parse(payload: bytes, at: int) -> tuple[str, events.Event | None]:
    data = object_in(payload)
    name, session = text_of(data.get("hook_event_name")), id_in(data.get("session_id"))
    transcript = path_in(data.get("transcript_path"))
    # Through the MCP server a subagent shows only by its transcript, which is not the session's.
    agent = id_in(data.get("agent_id")) or rollouts.thread_of(transcript).replace(session, "")
    common: dict[str, Any] = {"session": session, "at": at, "agent": agent, "turn": ""}
    common["cwd"] = path_in(data.get("cwd"))
    if not agent:  # a subagent has turns and a transcript of its own
        common["turn"] = id_in(data.get("turn_id"))
        common["transcript"] = transcript
    if name == "UserPromptSubmit" and data.get("prompt") == GREETING:
        name = _GREETED
    return name, _event(name, data, common) if session else None


def render(name: str, reply: Reply) -> str:
    """One key that the client does not know voids the whole reply."""
    shown = {"systemMessage": reply.shown} if reply.shown else {}
    if name == _GREETED:
        return json.dumps({"decision": "block", "reason": JOINED})
    if not reply.context:
        return ""
    if name == "Stop":
        return json.dumps({"decision": "block", "reason": reply.context})
    if name not in _TAKE_CONTEXT:
        return ""
    specific = (
        {"permissionDecision": "deny", "permissionDecisionReason": reply.context}
        if reply.hold
        else {"additionalContext": reply.context}
    )
    return json.dumps({"hookSpecificOutput": {"hookEventName": name, **specific}, **shown})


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


def _event(name: str, data: dict[str, Any], common: dict[str, Any]) -> events.Event | None:
    match name:
        case "PreToolUse" if data.get("tool_name") == _ASKS_THE_PERSON:
            asked = dicts_of(dict_of(data.get("tool_input")).get("questions"))
            question = " ".join(text_of(each.get("question")) for each in asked)
            return events.Waiting(question=question or "It has a question for you", **common)
        case "PreToolUse" | "PostToolUse":
            return _tool_event(name, data, common)
        case "PermissionRequest":
            return events.Waiting(question=_question(data), **common)
        # A subagent's prompts are a machine's, and its end is not the session's.
        case _ if common["agent"] or name == _GREETED:
            return events.Event(**common)
        case "SessionStart":
            return events.Started(source=id_in(data.get("source")) or "startup", **common)
        case "SessionEnd":
            return events.Ended(reason=id_in(data.get("reason")), **common)
        case "UserPromptSubmit":
            common["turn"] = common["turn"] or f"{common['session']}-{common['at']}"
            return prompts.prompted(text_of(data.get("prompt")), common)
        case "Stop":
            outcome = text_of(data.get("last_assistant_message"))
            continued = data.get("stop_hook_active") is True
            return events.Stopped(outcome=outcome, continued=continued, **common)
        case "Interrupt":
            return events.Paused(interrupted=True, why="interrupted", **common)
    return None


def _tool_event(name: str, data: dict[str, Any], common: dict[str, Any]) -> events.Event:
    tool = id_in(data.get("tool_name"))
    text = text_of(dict_of(data.get("tool_input")).get("command"))
    call = id_in(data.get("parent_tool_use_id") or data.get("tool_use_id"))
    common |= {"tool": tool, "call": call or f"{common['session']}-{common['at']}"}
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
    return f"Allow {tool}: {subject}" if subject else f"Allow {tool}?"
