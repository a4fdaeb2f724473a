"""The way from a tool to the hub."""

import os
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from handoff_tui.errors import HandoffError
from handoff_tui.hub.client import HubClient
from handoff_tui.project import Project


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
