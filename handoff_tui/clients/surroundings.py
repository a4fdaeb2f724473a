"""What a process can tell of the session around it. Hooks import this, so it stays light."""

import os

from handoff_tui.clients.claude import variables as claude

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

FOR_THE_HUB = ("HANDOFF_", "TMUX", *claude.FOR_THE_HUB)
"""How the variables start that a hook passes on."""
IN_SESSION = "HANDOFF_IN_SESSION"
"""Hooks and the MCP server set this for a hub that they start."""
CLIENT = "HANDOFF_CLIENT"
"""What `init` installs sets this for hooks and the MCP server, except for Claude Code's."""
PARENT = "HANDOFF_PARENT_PID"
"""The process that started a hook or the MCP server."""
PROBE = "HANDOFF_PROBE"
"""Marks a client that `doctor` has started. The hub notes its hooks' arrival, and nothing else."""
TRANSCRIPTS = "HANDOFF_TRANSCRIPTS"
"""For hooks whose payloads name no transcript: its path, with `{}` for the session's id."""
EVENT_TOOL = "on_tool_event"
"""The MCP server's unlisted tool, through which a client may pass its tool events."""
BESIDE_COMMAND = "beside_command"
"""An argument of that tool: a command hook has the same event, and only one of them is to act."""
_SERVER = "HANDOFF_SERVER_PID"
_SERVERS_FOLDER = "HANDOFF_SERVER_FOLDER"


def project_folder(variables: "Mapping[str, str]") -> str:
    """A client that was started from another's shell has that one's variables too."""
    return variables.get(_SERVERS_FOLDER if variables.get(CLIENT) else claude.FOLDER, "")


def enrolment(marker: str, client: str) -> str:
    """The file that lets hooks from a client's home settings act in the marker's project."""
    return f"{marker}.{client}"


def is_enrolled(variables: "Mapping[str, str]", marker: str) -> bool:
    client = variables.get(CLIENT)
    return not client or os.path.exists(enrolment(marker, client))


def is_set_up(variables: "Mapping[str, str]") -> bool:
    """Whether an MCP server with the variables of `of_server` is to offer its tools."""
    from handoff_tui import locate

    checkout = locate.find_checkout(project_folder(variables) or ".")
    return is_enrolled(variables, checkout.marker) if checkout else not variables.get(CLIENT)


def session_id(variables: "Mapping[str, str]", meta: "Mapping[str, object] | None" = None) -> str:
    """Of a session's shell or, with a call's `meta`, of its MCP server. Empty if none is named."""
    from handoff_tui.clients.codex import variables as codex
    from handoff_tui.clients.gemini import variables as gemini

    if meta is not None:
        given = meta.get(codex.CALLING_SESSION, "")
        return str(given if variables.get(CLIENT) else variables.get(claude.SESSION, ""))
    outermost = "" if variables.get(gemini.SHELL) else variables.get(claude.SESSION, "")
    return variables.get(codex.SESSION) or outermost


def client_pid(variables: "Mapping[str, str]") -> str:
    return variables.get(claude.PID, "")


def is_headless(variables: "Mapping[str, str]") -> bool:
    return claude.is_headless(variables)


def is_in_session(variables: "Mapping[str, str]") -> bool:
    from handoff_tui.clients.codex import variables as codex
    from handoff_tui.clients.copilot import variables as copilot
    from handoff_tui.clients.gemini import variables as gemini

    marks = (IN_SESSION, claude.SESSION, claude.SHELL, codex.SESSION, gemini.SHELL, copilot.SESSION)
    return any(variables.get(name) for name in marks)


def clues(variables: "Mapping[str, str]") -> dict[str, object]:
    """What tells the hub that a command runs in a session's shell."""
    if not is_in_session(variables):
        return {}
    return {"session": session_id(variables), "pid": os.getppid()}


def is_sandboxed(variables: "Mapping[str, str]") -> bool:
    from handoff_tui.clients.codex import variables as codex

    return bool(variables.get(codex.SANDBOX))


def become_server(client: int) -> None:
    """The server's workers get its variables, but neither its pid nor its parent."""
    os.environ.update({IN_SESSION: "1", PARENT: str(client), _SERVER: str(os.getpid())})


def server_pids() -> tuple[int, int]:
    """Of the client, and of the MCP server that it started."""
    if _SERVER in os.environ:
        return int(os.environ[PARENT]), int(os.environ[_SERVER])
    return os.getppid(), os.getpid()


def of_server() -> dict[str, str]:
    """The MCP server's variables as a hook would have them."""
    parent = str(server_pids()[0])
    return os.environ | {claude.PID: parent, PARENT: parent, _SERVERS_FOLDER: os.getcwd()}


def tool_call(meta: "Mapping[str, object]") -> str:
    """The client's id for a call to the MCP server."""
    from handoff_tui.clients.codex import variables as codex

    return str(meta.get(claude.TOOL_CALL) or meta.get(codex.TOOL_CALL, ""))


def tool_meta(*, always_loaded: bool) -> dict[str, bool] | None:
    return {claude.ALWAYS_LOAD: True} if always_loaded else None
