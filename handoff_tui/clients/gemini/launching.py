"""The command that opens Gemini CLI for a role."""

from collections.abc import Sequence

from handoff_tui.clients.gemini import chats
from handoff_tui.clients.gemini.variables import NAME
from handoff_tui.clients.interface import Launcher
from handoff_tui.clients.programs import as_text


def command(role: str, arguments: Sequence[str], resume: str, prompt: str) -> list[str]:
    reopening = ["--resume", resume] if resume and chats.was_prompted(resume) else []
    first = [f"--prompt-interactive={as_text(prompt)}"] if prompt else []
    return [NAME, *reopening, *arguments, *first]


LAUNCHER = Launcher(
    command=command,
    login_variables=("GEMINI_API_KEY", "GEMINI_CLI_HOME", "GEMINI_MODEL", "GOOGLE_"),
    opening_options=("-i", "--prompt-interactive", "-r", "--resume"),
    input_mark="[>*]",  # `!` would be its shell mode
)
