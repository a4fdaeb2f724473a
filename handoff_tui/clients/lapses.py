"""Putting back installed files that were lost, and telling the person of the gap."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from handoff_tui.clients import known
from handoff_tui.clients.interface import Client
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project


def renew(client: Client, project: Project) -> None:
    if client.is_installed(project):
        was_lost = not client.setup.is_intact()
        client.setup.renew(project)
        if was_lost and client.setup.is_intact():
            _note(project, client).touch()


def warnings(project: Project) -> Iterator[str]:
    """Quick when all is well."""
    for client in known.CLIENTS:
        with contextlib.suppress(HandoffError, OSError):  # `doctor` explains a broken file
            if client.is_installed(project) and not client.setup.is_intact():
                renew(client, project)
                if not client.setup.is_intact():
                    yield (
                        f"handoff's hooks for {client.title} are gone, so its sessions are not "
                        f"recorded: `handoff init --client {client.name}`"
                    )
        if _note(project, client).exists():
            yield (
                f"handoff's plugin for {client.title} was deleted, and is now back. Sessions that "
                "started meanwhile are not recorded: restart them, and run `handoff import`"
            )


def clear(project: Project) -> None:
    """The person has seen to it."""
    for client in known.CLIENTS:
        _note(project, client).unlink(missing_ok=True)


def _note(project: Project, client: Client) -> Path:
    return project.data / f"{client.name}-was-lost"
