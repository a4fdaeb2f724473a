"""Tools for working with the other sessions."""

from typing import Literal

from mcp.server.mcpserver import Context

from handoff_mcp.link import run
from handoff_tui.protocol import reading_calls, writing_calls


def record_decision(
    context: Context,
    decision: str,
    reason: str,
    topic: str,
    files: list[str] | None = None,
    replaces: str | None = None,
    passage: str = "",
    when: list[str] | None = None,
) -> str:
    """Record a choice others must follow (API shape, format, name, library) and why, at once.
    topic: 1-3 words. replaces: ref of the decision it overturns, like d12.
    passage: ref like p12, which fills an empty decision or reason.
    when: 2-4 requests that would need or undo it."""
    return run(
        context,
        writing_calls.decide(
            text=decision,
            reason=reason,
            topic=topic,
            files=files or [],
            replaces=replaces or "",
            passage=passage,
            when=when or [],
        ),
    )["note"]


def record_need(context: Context, role: str, need: str) -> str:
    """Ask a role (it is woken) or "anyone" for work you depend on. You are told when it is done."""
    return run(context, writing_calls.need(role=role, text=need))["note"]


def claim_need(context: Context, ref: str) -> str:
    """Take a need that is open to anyone. Only the first to claim it gets it."""
    return run(context, writing_calls.claim(ref=ref))["note"]


def resolve_need(
    context: Context,
    ref: str,
    how: str,
    status: Literal["resolved", "declined", "withdrawn"] = "resolved",
) -> str:
    """Close a need (ref like n7) and say how it was met."""
    return run(context, writing_calls.resolve(ref=ref, how=how, status=status))["note"]


def send_message(context: Context, role: str, text: str) -> str:
    """Message a role ("all": every session, "you": the person). It wakes them: send no thanks."""
    return run(context, writing_calls.send(role=role, text=text))["note"]


def catch_up(context: Context, role: str | None = None) -> str:
    """What you have not been told: mail, needs, decisions, changes. With role: that role's work."""
    return run(context, reading_calls.catch_up(role=role or ""))


def retract_decision(context: Context, ref: str, reason: str) -> str:
    """Withdraw a decision, convention or passage that was wrong."""
    return run(context, writing_calls.retract(ref=ref, why=reason))["note"]


def record_convention(
    context: Context, rule: str, reason: str = "", role: str = "", replaces: str = ""
) -> str:
    """Set a standing rule for every session, or for one role."""
    return run(
        context,
        writing_calls.decide(
            text=rule, reason=reason, convention=True, role=role, replaces=replaces
        ),
    )["note"]


TOOLS = [
    record_decision,
    record_need,
    claim_need,
    resolve_need,
    send_message,
    catch_up,
    retract_decision,
    record_convention,
]
