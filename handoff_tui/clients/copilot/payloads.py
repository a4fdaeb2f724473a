"""Copilot CLI's hook protocol: payloads in, replies out."""

import json
from dataclasses import replace
from typing import Any

from handoff_tui import events
from handoff_tui.clients import hook_protocol, surroundings
from handoff_tui.clients.copilot import contents, sessions
from handoff_tui.clients.copilot.variables import NAME
from handoff_tui.clients.fields import dict_of, id_in, object_in, pid_in, text_of
from handoff_tui.clients.hook_protocol import GREETED
from handoff_tui.clients.interface import (
    GREETING,
    JOINED,
    WAKE_MARK,
    Hooks,
    Process,
    Reply,
    Variables,
)
from handoff_tui.clients.numbering import Numbering
from handoff_tui.clients.terminals import is_headless
from handoff_tui.redaction.redact import redact

_TAKE_CONTEXT = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
)
_sessions_of_subagents: dict[str, str] = {}
"""A subagent's payload names only its parent, which may be another subagent."""


def process_of(variables: Variables) -> Process:
    pid = pid_in(variables.get(surroundings.PARENT, ""))
    return replace(Process.having(variables, NAME, pid, headless=is_headless(pid)), shows_one=True)


def parse(payload: bytes, at: int) -> tuple[str, events.Event | None]:
    """Prompts and calls have keys for ids, which `Numbering` completes."""
    data = object_in(payload)
    name, agent = text_of(data.get("hook_event_name")), id_in(data.get("agent_id"))
    session = id_in(data.get("session_id") or data.get("sessionId"))
    if parent := id_in(data.get("parent_agent_id")):
        _sessions_of_subagents[agent] = _sessions_of_subagents.get(parent, parent)
    if session in _sessions_of_subagents:
        session, agent = _sessions_of_subagents[session], session
    common = hook_protocol.common_in(data, at) | {"session": session, "agent": agent}
    if agent:
        common["transcript"] = ""
    if name in ("SessionStart", "UserPromptSubmit"):
        common["title"] = redact(id_in(sessions.given_name(common["transcript"])))
    if name == "UserPromptSubmit" and data.get("prompt") == GREETING:
        name = GREETED
    return name, _event(name, data, common) if session else None


def render(name: str, reply: Reply) -> str:
    if name == GREETED:
        return json.dumps({"handled": True, "responseContent": JOINED})
    if reply.hold:
        return json.dumps({"permissionDecision": "deny", "permissionDecisionReason": reply.context})
    # The reason becomes a prompt, as if the person's. Mail is worth that; a reminder is not.
    if name == "Stop" and reply.context.startswith(WAKE_MARK):
        return json.dumps({"decision": "block", "reason": reply.context})
    is_heard = reply.context and name in _TAKE_CONTEXT
    return json.dumps({"additionalContext": reply.context}) if is_heard else ""


def _event(name: str, data: dict[str, Any], common: dict[str, Any]) -> events.Event | None:
    given = data.get("tool_input")
    call = contents.about_call(id_in(data.get("tool_name")), given, common)
    match name:
        case "PreToolUse" if call["tool"] == "AskUserQuestion":
            asked = dict_of(given).get("message") or dict_of(given).get("question")
            return events.Waiting(question=text_of(asked) or "It has a question for you", **common)
        case "PreToolUse":
            return events.ToolStarting(intended=contents.intended(given, call), **call)
        case "PostToolUse":
            output = dict_of(data.get("tool_result")).get("text_result_for_llm")
            return contents.finished(given, output, call)
        case "PostToolUseFailure":
            return events.ToolFinished(failed=True, **call)
        case "Notification" if data.get("notification_type") == "permission_prompt":
            return events.Waiting(question=text_of(data.get("message")), **common)
        # A subagent's prompts are a machine's, and its end is not the session's.
        case _ if common["agent"] or name == GREETED:
            return events.Event(**common)
        case "SessionStart":
            source = "resume" if data.get("source") == "resume" else "startup"
            return events.Started(source=source, **common)
        case "PreCompact":  # no hook follows it, so the briefing comes with the next event
            return events.Started(source="compact", **common)
        case "UserPromptSubmit":
            return contents.prompted(text_of(data.get("prompt")), common)
        case "Stop":
            outcome = sessions.last_words(common["transcript"]).strip()
            return hook_protocol.stopped(outcome, data, common)
    return hook_protocol.usual_event(name, data, common)


HOOKS = Hooks(
    parse=parse,
    render=render,
    process_of=process_of,
    context_limit=30_000,  # it took twice this, which holds the longest message
    waking="never",
    completer=Numbering,
    before_the_lane={"Stop": sessions.await_last_words},
    keeps_interrupted_prompts=False,
)
