"""Tools for asking what happened, and why."""

from typing import cast

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from handoff_mcp.link import run
from handoff_tui import moments
from handoff_tui.errors import HandoffError
from handoff_tui.history import answers
from handoff_tui.protocol import searching_calls
from handoff_tui.records import Kind


def why(context: Context, path: str) -> str:
    """Who wrote it and why: a file, file:line, file:a-b, file:function, folder, commit or a..b."""
    found = run(context, searching_calls.why(path=path, limit=8))
    more = " `handoff why` in a shell takes --limit." * (" not shown." in found["note"])
    return "\n".join(answers.why(found)) + more


def pr(context: Context, base: str = "") -> str:
    """Markdown for this branch's pull request."""
    return run(context, searching_calls.pull_request(base=base))["markdown"]


def search(
    context: Context,
    query: str,
    role: str = "",
    kind: str = "",
    file: str = "",
    since: str = "",
    until: str = "",
) -> str:
    """Search all sessions' history by meaning. kind: request, edit, decision, need, message or
    passage.
    Times: 2026-03-14 or 3d."""
    request = searching_calls.search(
        query=query,
        limit=8,
        role=role,
        kinds=[cast(Kind, kind)] if kind else [],  # the hub names the kinds if it is none
        file=file,
        since=_moment(since, end_of_day=False),
        until=_moment(until, end_of_day=True),
    )
    found = run(context, request)
    return "\n".join([*answers.search(found), found["note"]]).strip()


def timeline(context: Context, topic: str, at: str = "") -> str:
    """Decisions on a topic, what replaced them and why. at: what stood at that time."""
    moment = _moment(at, end_of_day=True)
    found = run(context, searching_calls.timeline(topic=topic, at=moment))
    left = f"{len(found) - 12} older ones are not shown. `handoff timeline` in a shell lists all."
    return "\n".join([left] * (len(found) > 12) + answers.timeline(found[-12:], moment))


def _moment(typed: str, *, end_of_day: bool) -> int:
    try:
        return moments.parse(typed, end_of_day=end_of_day)
    except HandoffError as error:
        raise ToolError(str(error)) from error


TOOLS = [why, search, timeline, pr]
