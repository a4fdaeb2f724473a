"""A command's way to the hub."""

import functools
import os

from handoff_tui import ownership, settings
from handoff_tui.cli.common import warn
from handoff_tui.clients import surroundings
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project
from handoff_tui.protocol.client import SANDBOXED, HubClient


def hub() -> HubClient:
    """Calls come from the person, unless this runs inside a session's shell."""
    _say_mistakes()
    try:
        project = Project.find()
    except HandoffError as error:  # from inside a sandbox, handoff's folder looks read-only
        raise HandoffError(SANDBOXED) if surroundings.is_sandboxed(os.environ) else error from None
    if (project.data / ownership.COPIED_FROM).exists():
        from handoff_tui.cli.copies import after_its_original

        project = after_its_original(project)
    return HubClient(project, surroundings.clues(os.environ))


@functools.cache
def _say_mistakes() -> None:
    for mistake in settings.read()[1]:
        warn(mistake)
