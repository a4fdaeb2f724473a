"""Gemini CLI behind the interface of `clients/interface.py`."""

import re
import signal
from collections.abc import Iterator, Sequence
from pathlib import Path

from handoff_tui import events
from handoff_tui.clients import home_settings
from handoff_tui.clients.gemini import chats, ids, installing, one_shot, payloads, transcripts
from handoff_tui.clients.gemini.variables import NAME, OF_A_SESSION, TITLE
from handoff_tui.clients.interface import Client, Completer, Waking
from handoff_tui.clients.json_lines import JsonLines
from handoff_tui.project import Project

_OWN_WORKTREE = re.compile(r"^\.gemini/worktrees/[^/]+/")


class GeminiCli(Client):
    name = stored_as = NAME
    title = TITLE
    naming_example = "HANDOFF_ROLE=web gemini"
    context_limit = 30_000  # it has none; this holds the longest message
    login_variables: tuple[str, ...] = (
        "GEMINI_API_KEY",
        "GEMINI_CLI_HOME",
        "GEMINI_MODEL",
        "GOOGLE_",
    )
    ends_on: int = signal.SIGTERM
    opening_options: tuple[str, ...] = ("-i", "--prompt-interactive", "-r", "--resume")
    waking: Waking = "never"
    keeps_interrupted_prompts = False

    process_of = staticmethod(payloads.process_of)
    parse = staticmethod(payloads.parse)
    bare_event = staticmethod(payloads.bare_event)
    render = staticmethod(payloads.render)
    unreported_end = staticmethod(chats.unreported_end)

    transcripts_folder = staticmethod(chats.folder)
    past_sessions = staticmethod(chats.past_sessions)
    with_subagents = staticmethod(chats.with_subagents)
    wrote = staticmethod(chats.is_chat)

    home_changes = staticmethod(installing.home_changes)
    install = staticmethod(installing.install)
    uninstall = staticmethod(installing.uninstall)
    is_intact = staticmethod(installing.is_intact)
    examine = staticmethod(installing.examine)
    renew = staticmethod(installing.renew)
    probe = staticmethod(installing.probe)

    ask = staticmethod(one_shot.ask)
    small_model = staticmethod(one_shot.small_model)

    def width(self, text: str) -> int:
        return len(text)

    def completer(self) -> Completer:
        return ids.Numbering()

    def open(self, path: Path) -> JsonLines:
        return JsonLines(path)

    def read(self, transcript: JsonLines) -> Iterator[events.Event]:
        return transcripts.read(transcript)

    def inside_checkout(self, path: str) -> str:
        return _OWN_WORKTREE.sub("", path)

    def is_of_session(self, variable: str) -> bool:
        return variable in OF_A_SESSION

    def is_installed(self, project: Project) -> bool:
        return home_settings.is_enrolled(project, NAME)

    def launch(self, role: str, arguments: Sequence[str] = (), resume: str = "") -> list[str]:
        reopening = ["--resume", resume] if resume and chats.was_prompted(resume) else []
        return [NAME, *reopening, *arguments]
