"""Gemini CLI, in the parts that `clients/interface.py` describes."""

from collections.abc import Sequence
from functools import partial

from handoff_tui.clients.gemini import chats, ids, installing, one_shot, payloads, transcripts
from handoff_tui.clients.gemini.variables import NAME, OF_A_SESSION, TITLE
from handoff_tui.clients.interface import Client, Hooks, Launcher, Models, Transcripts
from handoff_tui.clients.json_lines import JsonLines, last_count
from handoff_tui.clients.numbering import Numbering
from handoff_tui.clients.programs import as_text


def _command(
    role: str, arguments: Sequence[str] = (), resume: str = "", prompt: str = ""
) -> list[str]:
    reopening = ["--resume", resume] if resume and chats.was_prompted(resume) else []
    first = [f"--prompt-interactive={as_text(prompt)}"] if prompt else []
    return [NAME, *reopening, *arguments, *first]


GEMINI_CLI = Client(
    name=NAME,
    title=TITLE,
    stored_as=NAME,
    hooks=Hooks(
        parse=payloads.parse,
        render=payloads.render,
        process_of=payloads.process_of,
        context_limit=30_000,  # it has none; this holds the longest message
        waking="never",
        completer=lambda: Numbering(ids.DELEGATE),
        hears_before_tools=False,
        keeps_interrupted_prompts=False,
    ),
    transcripts=Transcripts(
        folder=chats.folder,
        past_sessions=chats.past_sessions,
        wrote=chats.is_chat,
        with_subagents=chats.with_subagents,
        open=JsonLines,
        read=transcripts.read,
        worktrees=".gemini/worktrees",
        unreported_end=chats.unreported_end,
        context_used=partial(last_count, under=("tokens",), of=("input",)),
    ),
    setup=installing.SETUP,
    model=Models(
        ask=one_shot.ask, small_model=one_shot.small_model, is_of_session=OF_A_SESSION.__contains__
    ),
    launcher=Launcher(
        command=_command,
        example="HANDOFF_ROLE=web gemini",
        login_variables=("GEMINI_API_KEY", "GEMINI_CLI_HOME", "GEMINI_MODEL", "GOOGLE_"),
        opening_options=("-i", "--prompt-interactive", "-r", "--resume"),
        input_mark="[>*]",  # `!` would be its shell mode
    ),
)
