"""Gemini CLI's hook protocol: payloads in, replies out."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from handoff_tui import events
from handoff_tui.clients import hook_protocol, surroundings
from handoff_tui.clients.fields import dict_of, id_in, object_in, pid_in, text_of
from handoff_tui.clients.gemini import chats, contents, ids
from handoff_tui.clients.gemini.variables import NAME
from handoff_tui.clients.interface import WAKE_MARK, Hooks, Process, Reply
from handoff_tui.clients.numbering import Numbering
from handoff_tui.clients.terminals import is_headless

_TAKE_CONTEXT = ("SessionStart", "BeforeAgent", "AfterTool")
_FAILED_TOOL = "AfterTool, failed"
_NO_ANSWER = "[no response text]"


def process_of(variables: Mapping[str, str]) -> Process:
    pid = pid_in(variables.get(surroundings.PARENT, ""))
    return Process.having(variables, NAME, pid, headless=is_headless(pid))


def parse(payload: bytes, at: int) -> tuple[str, events.Event | None]:
    """Prompts and calls have keys for ids, which `Numbering` completes."""
    data = object_in(payload)
    name = text_of(data.get("hook_event_name"))
    if name == "AfterTool" and dict_of(data.get("tool_response")).get("error"):
        name = _FAILED_TOOL
    common = hook_protocol.common_in(data, at)
    return name, _event(name, data, common) if common["session"] else None


def render(name: str, reply: Reply) -> str:
    shown = {"systemMessage": reply.shown} if reply.shown else {}
    if not reply.context:
        return ""
    # The client shows a prolonged turn as a failure. Mail is worth that; a reminder is not.
    if reply.hold or (name == "AfterAgent" and reply.context.startswith(WAKE_MARK)):
        return json.dumps({"decision": "deny", "reason": reply.context, **shown})
    specific = {"hookEventName": name, "additionalContext": reply.context}
    return json.dumps({"hookSpecificOutput": specific, **shown}) if name in _TAKE_CONTEXT else ""


def _event(name: str, data: dict[str, Any], common: dict[str, Any]) -> events.Event | None:
    tool, arguments = id_in(data.get("tool_name")), dict_of(data.get("tool_input"))
    match name:
        case "SessionStart":
            common["transcript"] = chats.really_at(common["transcript"])
        case "PreCompress" if data.get("trigger") == "manual":  # the other precedes every request
            return events.Started(source="compact", **common)
        case "BeforeAgent":
            return contents.prompted(text_of(data.get("prompt")), common)
        case "AfterAgent":
            return _end_of_turn(data, common)
        case "Notification" if data.get("notification_type") == "ToolPermission":
            return events.Waiting(question=_question(dict_of(data.get("details"))), **common)
        case "BeforeTool":
            intended = contents.intended(tool, arguments, common["cwd"])
            return events.ToolStarting(
                intended=intended, **contents.about_call(tool, arguments, common)
            )
        case "AfterTool":
            response = dict_of(data.get("tool_response"))
            event = contents.succeeded(tool, arguments, response.get("returnDisplay"), common)
            return replace(event, failed=contents.command_failed(tool, response.get("llmContent")))
        case _ if name == _FAILED_TOOL:
            return events.ToolFinished(failed=True, **contents.about_call(tool, arguments, common))
    return hook_protocol.usual_event(name, data, common)


def _end_of_turn(data: dict[str, Any], common: dict[str, Any]) -> events.Event:
    said = text_of(data.get("prompt_response")).strip()
    if said == _NO_ANSWER:
        why = chats.last_error(common["transcript"]) or "the model gave no answer"
        return events.Paused(interrupted=False, why=why, **common)
    # The payload joins all that the model said since the person's prompt.
    closing = chats.last_words(common["transcript"])
    outcome = closing if closing and said.endswith(closing) else said
    return hook_protocol.stopped(outcome, data, common)


def _question(details: dict[str, Any]) -> str:
    if command := text_of(details.get("command")):
        return f"Allow shell: {command}"  # in this form the hub notices when it starts
    subjects = (text_of(details.get(key)) for key in ("fileName", "toolName"))
    subject = next(filter(None, subjects), "")
    return f"Allow {subject}?" if subject else text_of(details.get("title"))


HOOKS = Hooks(
    parse=parse,
    render=render,
    process_of=process_of,
    context_limit=30_000,  # it has none; this holds the longest message
    waking="never",
    completer=lambda: Numbering(ids.DELEGATE),
    hears_before_tools=False,
    keeps_interrupted_prompts=False,
)
