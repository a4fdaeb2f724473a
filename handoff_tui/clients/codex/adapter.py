"""Codex behind the interface of `clients/interface.py`."""

import signal
from collections.abc import Iterator
from pathlib import Path

from handoff_tui import events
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
from handoff_tui.clients.interface import Client, Completer, Waking
from handoff_tui.clients.json_lines import JsonLines
from handoff_tui.project import Project


class Codex(Client):
    name = stored_as = NAME
    title = TITLE
    naming_example = "HANDOFF_ROLE=api codex"
    context_limit = 9_800  # it cuts at 10,000 bytes, and a heading may not be ASCII
    login_variables: tuple[str, ...] = ("CODEX_HOME", "CODEX_API_KEY", "OPENAI_", "AZURE_OPENAI_")
    ends_on: int = signal.SIGTERM
    waking: Waking = "queue"
    keeps_interrupted_prompts = True

    process_of = staticmethod(processes.process_of)
    parse = staticmethod(payloads.parse)
    bare_event = staticmethod(payloads.bare_event)
    render = staticmethod(payloads.render)
    unreported_end = staticmethod(rollouts.unreported_end)
    wake = staticmethod(wakes.wake)

    transcripts_folder = staticmethod(rollouts.folder)
    past_sessions = staticmethod(rollouts.past_sessions)
    with_subagents = staticmethod(rollouts.with_subagents)
    wrote = staticmethod(rollouts.is_rollout)

    home_changes = staticmethod(installing.home_changes)
    install = staticmethod(installing.install)
    uninstall = staticmethod(installing.uninstall)
    is_intact = staticmethod(installing.is_intact)
    examine = staticmethod(installing.examine)
    renew = staticmethod(installing.renew)
    probe = staticmethod(installing.probe)

    launch = staticmethod(launching.command)
    ask = staticmethod(one_shot.ask)
    small_model = staticmethod(one_shot.small_model)

    def width(self, text: str) -> int:
        return len(text.encode(errors="replace"))

    def completer(self) -> Completer:
        return payloads.ShellPatches()

    def open(self, path: Path) -> JsonLines:
        return JsonLines(path)

    def read(self, transcript: JsonLines) -> Iterator[events.Event]:
        return transcripts.read(transcript)

    def is_of_session(self, variable: str) -> bool:
        return variable in OF_A_SESSION

    def is_installed(self, project: Project) -> bool:
        return home_settings.is_enrolled(project, NAME)
