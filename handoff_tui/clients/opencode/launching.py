"""The command that opens OpenCode for a role."""

from collections.abc import Sequence

from handoff_tui.clients.interface import Launcher
from handoff_tui.clients.opencode import history
from handoff_tui.clients.opencode.variables import NAME
from handoff_tui.clients.programs import as_text


def command(role: str, arguments: Sequence[str], resume: str, prompt: str) -> list[str]:
    reopening = ["--session", resume] if resume and history.exists(resume) else []
    first = [f"--prompt={as_text(prompt)}"] if prompt else []
    return [NAME, *reopening, *arguments, *first]


LAUNCHER = Launcher(
    command=command,
    login_variables=("OPENCODE_CONFIG", "OPENCODE_API_KEY", "OPENCODE_DB", "OPENROUTER_"),
    opening_options=("-c", "--continue", "-s", "--session", "--fork", "--prompt"),
)
