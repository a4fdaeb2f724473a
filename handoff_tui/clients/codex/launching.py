"""The command that opens Codex for a role."""

from collections.abc import Sequence

from handoff_tui.clients.codex import rollouts
from handoff_tui.clients.codex.variables import NAME

GREETING = "[handoff] This session is joining the team. There is nothing to do or say."
"""Before its first prompt a session runs no hook and has no queue. The hook stops this one, so it
does not reach the model."""

_TAKE_A_VALUE = """
-a -C -c -i -m -p -s --add-dir --ask-for-approval --cd --config --disable --enable --image
--local-provider --model --profile --sandbox
"""


def command(role: str, arguments: Sequence[str] = (), resume: str = "") -> list[str]:
    reopening = ["resume", resume] if resume and rollouts.exists(resume) else []
    greeting = [] if _has_prompt(arguments) else [GREETING]
    # In the shared background server it would have another terminal's role, pane and login.
    own = [] if "--no-daemon" in arguments else ["--no-daemon"]
    return [NAME, *reopening, *greeting, *own, *arguments]


def _has_prompt(arguments: Sequence[str]) -> bool:
    return any(
        not word.startswith("-") and before not in _TAKE_A_VALUE.split()
        for before, word in zip(["", *arguments], arguments, strict=False)
    )
