"""What a process can tell of the session around it. Hooks import this, so it stays light."""

import os

from handoff_tui.clients.claude import variables as claude

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

FOR_THE_HUB = ("HANDOFF_", "TMUX", *claude.FOR_THE_HUB)
"""How the variables start that a hook passes on."""
OF_THE_LOGIN = claude.OF_THE_LOGIN
IN_SESSION = "HANDOFF_IN_SESSION"
"""Hooks and the MCP server set this for a hub that they start."""


def project_folder(variables: "Mapping[str, str]") -> str:
    return variables.get(claude.FOLDER, "")


def session_id(variables: "Mapping[str, str]") -> str:
    return variables.get(claude.SESSION, "")


def client_pid(variables: "Mapping[str, str]") -> str:
    return variables.get(claude.PID, "")


def is_headless(variables: "Mapping[str, str]") -> bool:
    return claude.is_headless(variables)


def is_in_session(variables: "Mapping[str, str]") -> bool:
    return any(variables.get(name) for name in (IN_SESSION, claude.SESSION, claude.SHELL))


def of_server() -> dict[str, str]:
    """The MCP server's variables as a hook would have them: the client is its parent."""
    return os.environ | {claude.PID: str(os.getppid())}


def tool_call(meta: "Mapping[str, object]") -> str:
    """The client's id for a call to the MCP server."""
    return str(meta.get(claude.TOOL_CALL, ""))


def tool_meta(*, always_loaded: bool) -> dict[str, bool] | None:
    return {claude.ALWAYS_LOAD: True} if always_loaded else None
