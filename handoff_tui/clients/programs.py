"""The commands that a client is told to run."""

import importlib.util
import sys
from pathlib import Path

EVENT_TOOL = "on_tool_event"
"""The MCP server's unlisted tool, through which a client may pass its tool events."""


def hook_command() -> list[str]:
    """`handoff-hook` without the cost of `site`."""
    specs = (importlib.util.find_spec(name) for name in ("handoff_tui", "handoff_hooks"))
    paths = list(dict.fromkeys(str(Path(s.origin).parents[1]) for s in specs if s and s.origin))
    code = f"import sys; sys.path += {paths!a}; from handoff_hooks.main import main; main()"
    return [sys.executable, "-I", "-S", "-c", code]


def server_command() -> list[str]:
    return [sys.executable, "-I", "-m", "handoff_mcp"]
