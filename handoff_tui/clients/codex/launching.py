"""The command that opens Codex for a role."""

from collections.abc import Sequence

from handoff_tui.clients.codex import rollouts
from handoff_tui.clients.codex.variables import NAME
from handoff_tui.clients.interface import GREETING, Launcher
from handoff_tui.clients.programs import as_text

_TAKE_A_VALUE = """
-a -C -c -i -m -p -s --add-dir --ask-for-approval --cd --config --disable --enable --image
--local-provider --model --profile --sandbox
"""


def command(role: str, arguments: Sequence[str], resume: str, prompt: str) -> list[str]:
    reopening = ["resume", resume] if resume and rollouts.exists(resume) else []
    greeting = [] if prompt or first_word(arguments) else [GREETING]
    # In the shared background server it would have another terminal's role, pane and login.
    own = [] if "--no-daemon" in arguments else ["--no-daemon"]
    first = ["--", as_text(prompt)] if prompt else []
    return [NAME, *reopening, *greeting, *own, *arguments, *first]


def first_word(arguments: Sequence[str]) -> str:
    """The subcommand or the prompt: the first that is neither an option nor an option's value."""
    pairs = zip(["", *arguments], arguments, strict=False)
    valued = _TAKE_A_VALUE.split()
    return next((w for before, w in pairs if not w.startswith("-") and before not in valued), "")


LAUNCHER = Launcher(
    command=command,
    login_variables=("CODEX_HOME", "CODEX_API_KEY", "OPENAI_", "AZURE_OPENAI_"),
    input_mark="›",
)
