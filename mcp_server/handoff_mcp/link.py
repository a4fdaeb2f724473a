"""The way from a tool to the hub."""

import os
from pathlib import Path
from typing import TypeVar

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from handoff_tui.clients import surroundings
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project
from handoff_tui.protocol.calls import Call
from handoff_tui.protocol.client import HubClient

R = TypeVar("R")


def client_for(context: Context) -> HubClient:
    """A client whose calls the hub credits to the session, and the request, that made this one."""
    meta = context.request_context.meta or {}
    client, server = surroundings.server_pids()
    caller = {
        "is_tool": True,
        "tool_call": surroundings.tool_call(meta),
        "session": surroundings.session_id(os.environ, meta),
        "role": os.environ.get("HANDOFF_ROLE", ""),
        "pid": client,
        "server": server,
    }
    return HubClient(Project.find(Path(surroundings.project_folder(os.environ) or ".")), caller)


def run(context: Context, request: Call[R]) -> R:
    try:
        return client_for(context).run(request)
    except HandoffError as error:
        raise ToolError(str(error)) from error
