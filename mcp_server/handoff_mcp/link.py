"""The way from a tool to the hub."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from handoff_tui.errors import HandoffError
from handoff_tui.hub.client import HubClient
from handoff_tui.project import Project
from handoff_tui.records import DECISION_REF


def client_for(context: Context) -> HubClient:
    """A client whose calls the hub credits to the session, and the request, that made this one."""
    meta = context.request_context.meta or {}
    caller = {
        "is_tool": True,
        "tool_call": meta.get("claudecode/toolUseId", ""),
        "session": os.environ.get("CLAUDE_CODE_SESSION_ID", ""),
        "role": os.environ.get("HANDOFF_ROLE", ""),
        "pid": os.getppid(),
        "server": os.getpid(),
    }
    return HubClient(Project.find(Path(os.environ.get("CLAUDE_PROJECT_DIR") or ".")), caller)


def call(context: Context, method: str, /, **parameters: Any) -> Any:
    try:
        return client_for(context).call(method, **parameters)
    except HandoffError as error:
        raise ToolError(str(error)) from error


def noting_decisions(tool: Callable[..., str]) -> Callable[..., str]:
    """Let the hub know which decisions the tool's answer quotes, so that it can correct them."""

    @functools.wraps(tool)
    def noted(context: Context, **arguments: Any) -> str:
        answer = tool(context, **arguments)
        if DECISION_REF.search(answer):
            call(context, "looked_up", answer=answer)
        return answer

    return noted
