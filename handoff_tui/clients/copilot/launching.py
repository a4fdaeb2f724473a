"""The command that opens Copilot CLI for a role."""

from collections.abc import Sequence

from handoff_tui.clients.copilot import sessions
from handoff_tui.clients.copilot.variables import NAME
from handoff_tui.clients.interface import GREETING, Launcher
from handoff_tui.clients.programs import as_text

_PROMPTING = ("-i", "--interactive")


def command(role: str, arguments: Sequence[str], resume: str, prompt: str) -> list[str]:
    can_resume = resume and sessions.transcript_of(resume).exists()
    has_prompt = any(word.partition("=")[0] in _PROMPTING for word in arguments)
    first = [] if has_prompt else [f"--interactive={as_text(prompt or GREETING)}"]
    return [NAME, *([f"--resume={resume}"] if can_resume else []), *arguments, *first]


LAUNCHER = Launcher(
    command=command,
    login_variables=(
        *("COPILOT_HOME", "COPILOT_MODEL", "COPILOT_OFFLINE", "COPILOT_PROVIDER_"),
        *("COPILOT_GITHUB_TOKEN", "COPILOT_GH_HOST", "GH_TOKEN", "GH_HOST", "GITHUB_TOKEN"),
    ),
    opening_options=(*_PROMPTING, "-r", "--resume", "--continue", "--session-id"),
    input_mark="❯",
)
