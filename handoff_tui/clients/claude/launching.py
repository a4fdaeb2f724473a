"""The command that opens Claude Code for a role."""

from collections.abc import Sequence

from handoff_tui.clients.claude import plugin
from handoff_tui.clients.claude.variables import NAME
from handoff_tui.clients.interface import Launcher
from handoff_tui.clients.programs import as_text


def command(role: str, arguments: Sequence[str], resume: str, prompt: str) -> list[str]:
    # Settings alone would not load the plugin in a folder that is only now being trusted.
    command = [NAME, "--plugin-dir", str(plugin.folder() / plugin.NAME), "-n", role]
    command += ["--resume", resume] if resume else []
    return [*command, *arguments, *(["--", as_text(prompt)] if prompt else [])]


LAUNCHER = Launcher(
    command=command,
    login_variables=(
        *("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_USE_", "CLAUDE_CODE_SKIP_", "CLAUDE_CODE_OAUTH_"),
        *("CLAUDE_CODE_CLIENT_", "CLAUDE_CODE_API_KEY_", "CLAUDE_CODE_PROXY_", "ANTHROPIC_"),
        *("AWS_", "AZURE_", "GOOGLE_", "GCLOUD_", "CLOUDSDK_", "CLOUD_ML_", "VERTEX_"),
    ),
    opening_options=(
        *("-c", "--continue", "-r", "--resume", "--session-id", "--fork-session", "--from-pr"),
    ),
    input_mark="❯",
)
