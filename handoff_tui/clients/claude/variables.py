"""The names that Claude Code uses towards its hooks, shells and MCP servers."""

TYPE_CHECKING = False  # hooks import this
if TYPE_CHECKING:
    from collections.abc import Mapping

PID = "CLAUDE_PID"
FOLDER = "CLAUDE_PROJECT_DIR"
SESSION = "CLAUDE_CODE_SESSION_ID"
SHELL = "CLAUDECODE"
ENTRYPOINT = "CLAUDE_CODE_ENTRYPOINT"
ATTENDED = "CLAUDE_CODE_SESSION_ATTENDED"
FOR_THE_HUB = (PID, FOLDER, ENTRYPOINT, ATTENDED)

TOOL_CALL = "claudecode/toolUseId"
ALWAYS_LOAD = "anthropic/alwaysLoad"


def is_headless(variables: "Mapping[str, str]") -> bool:
    return variables.get(ENTRYPOINT, "").startswith("sdk") or variables.get(ATTENDED) == "0"
