"""Codex, in the parts that `clients/interface.py` describes."""

from functools import partial

from handoff_tui.clients import home_settings
from handoff_tui.clients.codex import (
    installing,
    launching,
    one_shot,
    payloads,
    processes,
    rollouts,
    transcripts,
    wakes,
)
from handoff_tui.clients.codex.variables import NAME, OF_A_SESSION, TITLE
from handoff_tui.clients.interface import Client, Hooks, Launcher, Models, Setup, Transcripts
from handoff_tui.clients.json_lines import JsonLines, last_count

CODEX = Client(
    name=NAME,
    title=TITLE,
    stored_as=NAME,
    hooks=Hooks(
        parse=payloads.parse,
        render=payloads.render,
        process_of=processes.process_of,
        context_limit=9_800,  # it cuts at 10,000 bytes, and a heading may not be ASCII
        waking="queue",
        wake=wakes.wake,
        width=lambda text: len(text.encode(errors="replace")),
        completer=payloads.ShellPatches,
        before_the_lane={"SessionStart": processes.starters_variables},
    ),
    transcripts=Transcripts(
        folder=rollouts.folder,
        past_sessions=rollouts.past_sessions,
        wrote=rollouts.is_rollout,
        with_subagents=rollouts.with_subagents,
        open=JsonLines,
        read=transcripts.read,
        unreported_end=rollouts.unreported_end,
        context_used=partial(
            last_count, under=("payload", "info", "last_token_usage"), of=("input_tokens",)
        ),
    ),
    setup=Setup(
        install=installing.install,
        uninstall=installing.uninstall,
        is_installed=lambda project: home_settings.is_enrolled(project, NAME),
        is_intact=installing.is_intact,
        examine=installing.examine,
        probe=installing.probe,
        renew=installing.renew,
        home_changes=installing.home_changes,
    ),
    model=Models(
        ask=one_shot.ask, small_model=one_shot.small_model, is_of_session=OF_A_SESSION.__contains__
    ),
    launcher=Launcher(
        command=launching.command,
        example="HANDOFF_ROLE=api codex",
        login_variables=("CODEX_HOME", "CODEX_API_KEY", "OPENAI_", "AZURE_OPENAI_"),
        input_mark="›",
    ),
)
