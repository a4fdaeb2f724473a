"""The names that Claude Code uses towards its hooks, shells and MCP servers."""

TYPE_CHECKING = False  # hooks import this
if TYPE_CHECKING:
    from collections.abc import Mapping

NAME = "claude"
TITLE = "Claude Code"
STORED_AS = "claude-code"

PID = "CLAUDE_PID"
FOLDER = "CLAUDE_PROJECT_DIR"
SESSION = "CLAUDE_CODE_SESSION_ID"
SHELL = "CLAUDECODE"
ENTRYPOINT = "CLAUDE_CODE_ENTRYPOINT"
ATTENDED = "CLAUDE_CODE_SESSION_ATTENDED"
FOR_THE_HUB = (PID, FOLDER, ENTRYPOINT, ATTENDED)
_OF_THE_PERSON = (
    *("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_USE_", "CLAUDE_CODE_SKIP_", "CLAUDE_CODE_CLIENT_"),
    *("CLAUDE_CODE_CERT_", "CLAUDE_CODE_PROXY_", "CLAUDE_CODE_DISABLE_", "CLAUDE_CODE_MAX_"),
)

TOOL_CALL = "claudecode/toolUseId"
ALWAYS_LOAD = "anthropic/alwaysLoad"


def is_headless(variables: "Mapping[str, str]") -> bool:
    return variables.get(ENTRYPOINT, "").startswith("sdk") or variables.get(ATTENDED) == "0"


def is_of_session(variable: str) -> bool:
    is_the_persons = variable.startswith(_OF_THE_PERSON) or variable == "CLAUDE_CODE_OAUTH_TOKEN"
    return variable.startswith("CLAUDE") and not is_the_persons
