"""The parts of Claude Code's hook protocol that the other clients have taken over."""

import json
from typing import Any

from handoff_tui import events
from handoff_tui.clients.fields import dicts_of, id_in, path_in, text_of
from handoff_tui.clients.interface import Reply

GREETED = "UserPromptSubmit, from handoff"
"""The name for the hook of the prompt `GREETING`."""


def common_in(data: dict[str, Any], at: int) -> dict[str, Any]:
    """The fields that every event has."""
    return {
        "session": id_in(data.get("session_id")),
        "at": at,
        "agent": id_in(data.get("agent_id")),
        "cwd": path_in(data.get("cwd")),
        "transcript": path_in(data.get("transcript_path")),
    }


def made_up_id(common: dict[str, Any]) -> str:
    """For a turn or a call to which the client gave none."""
    return f"{common['session']}-{common['at']}"


def usual_event(name: str, data: dict[str, Any], common: dict[str, Any]) -> events.Event | None:
    match name:
        case "SessionStart":
            return events.Started(source=id_in(data.get("source")) or "startup", **common)
        case "SessionEnd":
            return events.Ended(reason=id_in(data.get("reason")), **common)
        case "Stop":
            return stopped(text_of(data.get("last_assistant_message")), data, common)
        case "Interrupt":
            return events.Paused(interrupted=True, why="interrupted", **common)
        case "SubagentStart":
            return events.Event(**common)
    return None


def stopped(outcome: str, data: dict[str, Any], common: dict[str, Any]) -> events.Stopped:
    return events.Stopped(outcome=outcome, continued=data.get("stop_hook_active") is True, **common)


def questions_in(asked: dict[str, Any]) -> str:
    return " ".join(text_of(each.get("question")) for each in dicts_of(asked.get("questions")))


def permission_question(tool: str, subject: str) -> str:
    return f"Allow {tool}: {subject}" if subject else f"Allow {tool}?"


def render(name: str, reply: Reply) -> str:
    if not reply.context:
        return ""
    specific = (
        {"permissionDecision": "deny", "permissionDecisionReason": reply.context}
        if reply.hold
        else {"additionalContext": reply.context}
    )
    shown = {"systemMessage": reply.shown} if reply.shown else {}
    return json.dumps({"hookSpecificOutput": {"hookEventName": name, **specific}, **shown})
