"""The clients that handoff works with."""

import contextlib
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from handoff_tui.clients import json_lines, surroundings
from handoff_tui.clients.claude import variables as claude
from handoff_tui.clients.codex import variables as codex
from handoff_tui.clients.copilot import variables as copilot
from handoff_tui.clients.gemini import variables as gemini
from handoff_tui.clients.interface import Client
from handoff_tui.clients.opencode import variables as opencode
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project

DEFAULT = Client(
    name=claude.NAME,
    title=claude.TITLE,
    stored_as=claude.STORED_AS,
    example="claude -n backend",
    is_of_session=claude.is_of_session,
    enrols=False,
)
CLIENTS = (
    DEFAULT,
    *(
        Client(
            name=names.NAME,
            title=names.TITLE,
            stored_as=names.NAME,
            example=names.EXAMPLE,
            is_of_session=names.OF_A_SESSION.__contains__,
        )
        for names in (codex, gemini, opencode, copilot)
    ),
)


def load() -> None:
    """For the hub: no hook is to wait for an import, or to meet the files of an upgrade."""
    for client in CLIENTS:
        for part in ("hooks", "transcripts", "setup", "model", "launcher"):
            getattr(client, part)


def named(name: str) -> Client:
    """By its typed or its stored name. A session of an unknown one is treated as the default's."""
    return next((client for client in CLIENTS if name in (client.name, client.stored_as)), DEFAULT)


def mistake_in_model_client(chosen: str) -> str:
    names = [client.name for client in CLIENTS]
    if chosen.lower() in ("", *names):
        return ""
    return f"The setting `model_client` must be one of {', '.join(names)}, or empty."


def installed(project: Project) -> list[Client]:
    return [client for client in CLIENTS if client.is_installed(project)]


def usual(project: Project) -> Client:
    """For a person who names none: the first that is set up here, or else the first they have."""
    candidates = installed(project) or CLIENTS
    return next((client for client in candidates if shutil.which(client.name)), candidates[0])


def naming_example(project: Project) -> str:
    """How to start a session here, for a hint."""
    with contextlib.suppress(HandoffError):  # `doctor` names a broken settings file
        if installed(project):
            return usual(project).example
    return DEFAULT.example


def of_hook(variables: Mapping[str, str]) -> Client:
    return named(variables.get(surroundings.CLIENT, ""))


def of_transcript(path: Path) -> Client:
    first = json_lines.first_row(path)
    return next((client for client in CLIENTS if client.transcripts.wrote(first, path)), DEFAULT)


def with_subagents(paths: Iterable[Path]) -> list[Path]:
    """Every transcript in or belonging to the paths, whichever client wrote it."""
    files = {file: of_transcript(file) for file in DEFAULT.transcripts.with_subagents(paths)}
    ordered = [file for file, writer in files.items() if writer is DEFAULT]
    for client in CLIENTS[1:]:
        ordered += client.transcripts.with_subagents(
            f for f, writer in files.items() if writer is client
        )
    return ordered


def environment(pid: int = 0) -> dict[str, str]:
    """A process's variables, less those of a session that it runs in. Never store them.

    Those of a session's own process hold its login, which its hooks may not have been given.
    """
    variables: Mapping[str, str] = os.environ
    if pid:
        import psutil  # slow to load

        with contextlib.suppress(psutil.Error):
            if theirs := psutil.Process(pid).environ():
                variables = theirs | {surroundings.CLIENT: variables.get(surroundings.CLIENT, "")}
    return {
        name: value
        for name, value in variables.items()
        if not (name == "HANDOFF_ROLE" or name.startswith("TMUX"))
        and not any(client.is_of_session(name) for client in CLIENTS)
    }
