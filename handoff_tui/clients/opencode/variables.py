"""The names that OpenCode uses towards its shells and MCP servers."""

NAME = "opencode"
TITLE = "OpenCode"
EXAMPLE = "HANDOFF_ROLE=api opencode"
OF_A_SESSION = ("OPENCODE", "OPENCODE_PID")
