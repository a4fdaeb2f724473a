"""Copilot CLI, in the parts that `clients/interface.py` describes."""

from collections.abc import Sequence

from handoff_tui.clients.copilot import installing, one_shot, payloads, sessions, transcripts
from handoff_tui.clients.copilot.variables import NAME, OF_A_SESSION, TITLE
from handoff_tui.clients.interface import GREETING, Client, Hooks, Launcher, Models, Transcripts
from handoff_tui.clients.numbering import Numbering
from handoff_tui.clients.programs import as_text

_PROMPTING = ("-i", "--interactive")


def _command(
    role: str, arguments: Sequence[str] = (), resume: str = "", prompt: str = ""
) -> list[str]:
    can_resume = resume and sessions.transcript_of(resume).exists()
    has_prompt = any(word.partition("=")[0] in _PROMPTING for word in arguments)
    first = [] if has_prompt else [f"--interactive={as_text(prompt or GREETING)}"]
    return [NAME, *([f"--resume={resume}"] if can_resume else []), *arguments, *first]


COPILOT_CLI = Client(
    name=NAME,
    title=TITLE,
    stored_as=NAME,
    hooks=Hooks(
        parse=payloads.parse,
        render=payloads.render,
        process_of=payloads.process_of,
        context_limit=30_000,  # it took twice this, which holds the longest message
        waking="never",
        completer=Numbering,
        before_the_lane={"Stop": sessions.await_last_words},
        keeps_interrupted_prompts=False,
    ),
    transcripts=Transcripts(
        folder=sessions.folder,
        past_sessions=sessions.past_sessions,
        wrote=sessions.is_transcript,
        open=transcripts.Rows,
        read=transcripts.read,
        unreported_end=sessions.unreported_end,
    ),
    setup=installing.SETUP,
    model=Models(
        ask=one_shot.ask, small_model=one_shot.small_model, is_of_session=OF_A_SESSION.__contains__
    ),
    launcher=Launcher(
        command=_command,
        example=f"{NAME} -n web",
        login_variables=(
            *("COPILOT_HOME", "COPILOT_MODEL", "COPILOT_OFFLINE", "COPILOT_PROVIDER_"),
            *("COPILOT_GITHUB_TOKEN", "COPILOT_GH_HOST", "GH_TOKEN", "GH_HOST", "GITHUB_TOKEN"),
        ),
        opening_options=(*_PROMPTING, "-r", "--resume", "--continue", "--session-id"),
        input_mark="❯",
    ),
)
