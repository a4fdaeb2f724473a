"""The clients that handoff works with."""

from collections.abc import Mapping
from pathlib import Path

from handoff_tui.clients.claude.adapter import ClaudeCode
from handoff_tui.clients.interface import Client

DEFAULT: Client = ClaudeCode()
CLIENTS: tuple[Client, ...] = (DEFAULT,)


def named(name: str) -> Client:
    """By its typed or its stored name. A session of an unknown one is treated as the default's."""
    return next((client for client in CLIENTS if name in (client.name, client.stored_as)), DEFAULT)


def of_hook(variables: Mapping[str, str]) -> Client:
    return named(variables.get("HANDOFF_CLIENT", ""))


def of_transcript(path: Path) -> Client:
    return DEFAULT
