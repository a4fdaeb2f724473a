"""The names that Copilot CLI uses towards its hooks, shells and MCP servers."""

NAME = "copilot"
TITLE = "Copilot CLI"
EXAMPLE = "copilot -n web"
SESSION = "COPILOT_AGENT_SESSION_ID"
OF_A_SESSION = (
    SESSION,
    "COPILOT_CLI",
    "COPILOT_HOOK_DIR",
    "COPILOT_PROJECT_DIR",
    "COPILOT_LOADER_PID",
)
PROVIDER = "COPILOT_PROVIDER_BASE_URL"
