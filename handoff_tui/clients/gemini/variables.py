"""The names that Gemini CLI uses towards its hooks, shells and MCP servers."""

NAME = "gemini"
TITLE = "Gemini CLI"
EXAMPLE = "HANDOFF_ROLE=web gemini"
SHELL = "GEMINI_CLI"
OF_A_SESSION = (SHELL, "GEMINI_SESSION_ID", "GEMINI_PROJECT_DIR", "GEMINI_CWD", "GEMINI_PLANS_DIR")
KEYS = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
