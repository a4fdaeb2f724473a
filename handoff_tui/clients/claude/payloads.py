"""Claude Code's hook protocol: payloads and variables in, replies out."""

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import psutil

from handoff_tui import events
from handoff_tui.clients import hook_protocol, surroundings
from handoff_tui.clients.claude import prompts, tools
from handoff_tui.clients.claude.variables import FOLDER, PID, STORED_AS, is_headless
from handoff_tui.clients.fields import (
    ID_LIMIT,
    dict_of,
    id_in,
    object_in,
    pid_in,
    text_of,
)
from handoff_tui.clients.hook_protocol import made_up_id
from handoff_tui.clients.interface import Completer, Hooks, Process, Stored
from handoff_tui.clients.numbering import first_free, prompt_key
from handoff_tui.redaction.redact import redact

_ASKS_THE_PERSON = ("AskUserQuestion", "ExitPlanMode")


def process_of(variables: Mapping[str, str]) -> Process:
    pid = pid_in(variables.get(PID, "")) or _parent(variables)
    process = Process.having(variables, STORED_AS, pid, headless=is_headless(variables))
    return replace(process, folder=variables.get(FOLDER, ""))


class OlderPrompts(Completer):
    """The hooks of 2.1.191 give a prompt no id, though its transcript does."""

    def complete(self, event: events.Event, turn: str, stored: Stored) -> events.Event:
        if isinstance(event, events.Prompted) and event.turn == f"{event.session}-{event.at}":
            return replace(event, id=first_free(event.session, prompt_key(event.text), stored))
        return event


def parse(payload: bytes, at: int) -> tuple[str, events.Event | None]:
    """The client's name for the event, and the event unless it is unreadable or of no use."""
    data = object_in(payload)
    name = text_of(data.get("hook_event_name"))
    common = hook_protocol.common_in(data, at)
    common["turn"] = id_in(data.get("prompt_id"))
    common["title"] = redact(text_of(data.get("session_title"))[:ID_LIMIT])
    return name, _event(name, data, common) if common["session"] else None


def width(text: str) -> int:
    """It counts UTF-16 units."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _parent(variables: Mapping[str, str]) -> int:
    """Older versions do not name their process."""
    with contextlib.suppress(psutil.Error):
        if pid := pid_in(variables.get(surroundings.PARENT, "")):
            return pid if "claude" in psutil.Process(pid).name() else 0
    return 0


def _event(name: str, data: dict[str, Any], common: dict[str, Any]) -> events.Event | None:
    match name:
        case "UserPromptSubmit":
            common["turn"] = turn = common["turn"] or made_up_id(common)
            prompt = prompts.classify(text_of(data.get("prompt")))
            return events.Prompted(
                id=prompts.request_id(turn, prompt), **prompt._asdict(), **common
            )
        case "StopFailure":
            why = text_of(data.get("last_assistant_message")) or "the model failed"
            if data.get("error") in ("rate_limit", "billing_error"):
                why = f"{why} (usage limit)" if "limit" not in why else why
            return events.Paused(interrupted=False, why=why, **common)
        case "PermissionRequest":
            return events.Waiting(question=_question(data), **common)
        case "Notification" if data.get("notification_type") == "permission_prompt":
            return events.Waiting(question="", **common)
        case "PreToolUse" if data.get("tool_name") in _ASKS_THE_PERSON:
            return events.Waiting(question=_question(data), **common)
        case "PreToolUse" | "PostToolUse" | "PostToolUseFailure":
            return _tool_event(name, data, common)
    return hook_protocol.usual_event(name, data, common)


def _tool_event(name: str, data: dict[str, Any], common: dict[str, Any]) -> events.Event:
    tool, arguments = id_in(data.get("tool_name")), dict_of(data.get("tool_input"))
    common |= tools.about_call(
        tool, id_in(data.get("tool_use_id")) or made_up_id(common), arguments
    )
    if name == "PreToolUse":
        return events.ToolStarting(intended=tools.intended(tool, arguments), **common)
    if name == "PostToolUseFailure":
        return events.ToolFinished(failed=True, **common)
    return tools.finished(arguments, dict_of(data.get("tool_response")), common)


def _question(data: dict[str, Any]) -> str:
    tool, arguments = text_of(data.get("tool_name")), dict_of(data.get("tool_input"))
    if tool in _ASKS_THE_PERSON:
        return hook_protocol.questions_in(arguments) or "It has a question or a plan for you"
    subject = text_of(arguments.get("command")) or tools.path_of(arguments)
    return hook_protocol.permission_question(tool, subject)


HOOKS = Hooks(
    parse=parse,
    render=hook_protocol.render,
    process_of=process_of,
    context_limit=10_000,  # past this the client swaps the text for a preview and a file path
    waking="waiter",
    width=width,
    completer=OlderPrompts,
    keeps_interrupted_prompts=False,
)
