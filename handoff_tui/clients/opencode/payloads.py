"""What `plugin.js` sends, what it is answered, and the prompts that it takes."""

import json
import socket
from dataclasses import asdict, replace
from typing import Any

from handoff_tui import events
from handoff_tui.clients import hook_protocol, surroundings
from handoff_tui.clients.fields import (
    dict_at,
    dict_of,
    id_in,
    object_in,
    pid_in,
    text_of,
)
from handoff_tui.clients.interface import Hooks, Process, Reply, Sleeper, Variables
from handoff_tui.clients.opencode import contents, places
from handoff_tui.clients.opencode.opening import CommandLine
from handoff_tui.clients.opencode.variables import NAME

_TAKE_CONTEXT = ("SessionStart", "UserPromptSubmit", "PostToolUse")
_WAKE_SECONDS = 30


def process_of(variables: Variables) -> Process:
    pid = pid_in(variables.get(surroundings.PARENT, ""))
    in_terminal = CommandLine.of(pid).in_terminal
    process = Process.having(variables, NAME, pid, headless=not in_terminal)
    return replace(process, shows_one=in_terminal)


def parse(payload: bytes, at: int) -> tuple[str, events.Event | None]:
    data = object_in(payload)
    name = text_of(data.get("hook_event_name"))
    common = hook_protocol.common_in(data, at) | {"turn": id_in(data.get("turn"))}
    return name, _event(name, data, common) if common["session"] else None


def render(name: str, reply: Reply) -> str:
    is_heard = reply.context and (reply.hold or name in _TAKE_CONTEXT)
    return json.dumps(asdict(reply)) if is_heard else ""


def wake(sleeper: Sleeper, text: str) -> str:
    """The plugin gives it to the client as a prompt, which leaves half-typed input alone."""
    try:
        with socket.socket(socket.AF_UNIX) as plugin:
            plugin.settimeout(_WAKE_SECONDS)
            plugin.connect(places.socket_of(sleeper.pid))
            plugin.sendall(json.dumps({"session": sleeper.session, "text": text}).encode() + b"\n")
            return plugin.recv(200).decode(errors="replace")
    except OSError:
        return "handoff's plugin in OpenCode does not answer"


def _event(name: str, data: dict[str, Any], common: dict[str, Any]) -> events.Event | None:
    tool, arguments = id_in(data.get("tool")), dict_of(data.get("input"))
    call = contents.about_call(tool, id_in(data.get("call")), arguments, common)
    match name:
        case "Opened":
            return hook_protocol.usual_event("SessionStart", data, common)
        case "SessionEnd":
            return events.Ended(reason="exit", **common)
        case "UserPromptSubmit":
            return contents.prompted(data.get("parts"), common)
        case "Stop":
            return events.Stopped(outcome=text_of(data.get("words")), **common)
        case "StopFailure":
            why = error_in(data.get("error")) or "the model failed"
            return events.Paused(interrupted=False, why=why, **common)
        case "Asked":
            return events.Waiting(question=_question(dict_of(data.get("asked"))), **common)
        case "PreToolUse" | "Answered":  # after an answer, its tool starts
            intended = contents.intended(tool, arguments, common["cwd"])
            return events.ToolStarting(intended=intended, **call)
        case "PostToolUse":
            return contents.finished(arguments, dict_of(data.get("metadata")), call)
        case "ToolFailed":
            return events.ToolFinished(failed=True, **call)
    return hook_protocol.usual_event(name, data, common)


def error_in(error: object) -> str:
    said = dict_at(error, "data")
    words = text_of(said.get("message")) or text_of(dict_of(error).get("name"))
    return f"{said['statusCode']} {words}" if "statusCode" in said else words


def _question(asked: dict[str, Any]) -> str:
    if questions := hook_protocol.questions_in(asked):
        return questions
    patterns = asked.get("patterns")
    subject = ", ".join(map(text_of, patterns)) if isinstance(patterns, list) else ""
    return f"Allow {text_of(asked.get('permission'))}: {subject}"


HOOKS = Hooks(
    parse=parse,
    render=render,
    process_of=process_of,
    context_limit=30_000,  # it has none; this holds the longest message
    waking="queue",
    wake=wake,
    hears_before_tools=False,
)
