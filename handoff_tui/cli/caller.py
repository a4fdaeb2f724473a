"""A command's way to the hub."""

import os

from handoff_tui import settings
from handoff_tui.hub.client import HubClient
from handoff_tui.project import Project


def hub() -> HubClient:
    """Calls come from the person, unless this runs inside a session's shell."""
    settings.load()  # a running hub ignores a broken file, so say it here
    session = os.environ.get("CLAUDE_CODE_SESSION_ID", "")
    inside = session or os.environ.get("CLAUDECODE")
    return HubClient(Project.find(), {"session": session, "pid": os.getppid()} if inside else {})
