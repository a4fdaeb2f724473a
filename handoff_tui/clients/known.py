"""The clients that handoff works with."""

import contextlib
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from handoff_tui.clients import json_lines, surroundings
from handoff_tui.clients.claude.adapter import CLAUDE_CODE
from handoff_tui.clients.codex.adapter import CODEX
from handoff_tui.clients.copilot.adapter import COPILOT_CLI
from handoff_tui.clients.gemini.adapter import GEMINI_CLI
from handoff_tui.clients.interface import Client
from handoff_tui.clients.opencode.adapter import OPENCODE
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project

DEFAULT = CLAUDE_CODE
CLIENTS = (DEFAULT, CODEX, GEMINI_CLI, OPENCODE, COPILOT_CLI)


def named(name: str) -> Client:
    """By its typed or its stored name. A session of an unknown one is treated as the default's."""
    return next((client for client in CLIENTS if name in (client.name, client.stored_as)), DEFAULT)


def mistake_in_model_client(chosen: str) -> str:
    names = [client.name for client in CLIENTS]
    if chosen.lower() in ("", *names):
        return ""
    return f"The setting `model_client` must be one of {', '.join(names)}, or empty."


def installed(project: Project) -> list[Client]:
    return [client for client in CLIENTS if client.setup.is_installed(project)]


def usual(project: Project) -> Client:
    """For a person who names none: the first that is set up here, or else the first they have."""
    candidates = installed(project) or CLIENTS
    return next((client for client in candidates if shutil.which(client.name)), candidates[0])


def naming_example(project: Project) -> str:
    """How to start a session here, for a hint."""
    with contextlib.suppress(HandoffError):  # `doctor` names a broken settings file
        if installed(project):
            return usual(project).launcher.example
    return DEFAULT.launcher.example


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
