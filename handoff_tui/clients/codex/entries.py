"""What handoff puts into Codex's settings: its hooks and its MCP server."""

from typing import Any

from handoff_tui import settings
from handoff_tui.clients import home_settings, programs, surroundings
from handoff_tui.clients.codex.variables import LOGINS, NAME

SERVER = "handoff"
GRACE = "mcp_optional_startup_grace_ms"
GRACE_MILLISECONDS = 10_000
"""Without it the first request goes out before the server has listed its tools."""

_BY_COMMAND = ("SessionStart", "UserPromptSubmit", "PermissionRequest", "SubagentStart", "Stop")
_AT_ONCE = ("Interrupt", "SessionEnd")  # the client allows these a second or so
_IDS = "hook_event_name session_id turn_id cwd transcript_path tool_name tool_use_id"
_FOLDERS = ("HANDOFF_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "HF_HOME")
_SWITCHES = (
    "HANDOFF_ROLE",
    "HANDOFF_NESTED",
    surroundings.PROBE,
    "HANDOFF_HOOK_SECONDS",
    "HF_HUB_OFFLINE",
)
_OF_A_TERMINAL = ("TMUX", "TMUX_PANE")


def hooks() -> dict[str, list[dict[str, Any]]]:
    command = {"type": "command", "command": home_settings.hook_line(NAME)}
    groups: dict[str, list[dict[str, Any]]] = {name: [{"hooks": [command]}] for name in _AT_ONCE}
    for name in _BY_COMMAND:
        groups[name] = [{"hooks": [command | {"timeout": 10}]}]
    before = f"^(Bash|apply_patch|request_user_input|mcp__{SERVER}__.*)$"
    groups["PreToolUse"] = [{"matcher": before, "hooks": [_through_server("tool_input")]}]
    groups["PostToolUse"] = [{"hooks": [_through_server("tool_input tool_response")]}]
    return groups


def is_ours(hook: dict[str, Any]) -> bool:
    """As the settings have it, or as the client lists it; from this install or any other."""
    through_server = (hook.get("server"), hook.get("tool")) == (SERVER, surroundings.EVENT_TOOL)
    return through_server or "from handoff_hooks.main import" in str(hook.get("command"))


def server(keys: list[str]) -> dict[str, Any]:
    """`keys` name the variables that hold the person's logins, which a stand-in needs."""
    program, *arguments = programs.lasting_server_command()
    chosen = [f"HANDOFF_{name.upper()}" for name in settings.Settings._fields]
    passed = [*_FOLDERS, *_SWITCHES, *_OF_A_TERMINAL, *chosen, *LOGINS, *keys]
    return {
        "command": program,
        "args": arguments,
        "env": {surroundings.CLIENT: NAME},
        "env_vars": list(dict.fromkeys(passed)),
        "startup_timeout_sec": 30,
        "tool_timeout_sec": 600,
        "default_tools_approval_mode": "approve",
        "omit_tools_from": ["deferred"],
    }


def _through_server(fields: str) -> dict[str, Any]:
    """No process starts for a tool call. A field that the payload lacks would fail the hook."""
    return {
        "type": "mcp_tool",
        "server": SERVER,
        "tool": surroundings.EVENT_TOOL,
        "input": {field: "${" + field + "}" for field in f"{_IDS} {fields}".split()},
        "timeout": 10,
    }
