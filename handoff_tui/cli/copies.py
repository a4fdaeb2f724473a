"""A copy of a checkout starts empty. This keeps a deleted original's history in reach."""

import shlex
import shutil
from pathlib import Path

from handoff_tui import locate, ownership
from handoff_tui.cli.common import warn
from handoff_tui.project import Project
from handoff_tui.protocol import reading_calls
from handoff_tui.protocol.client import HubClient


def after_its_original(copy: Project) -> Project:
    """A copy with no records of its own takes that history over. Any other is told where it is."""
    note = copy.data / ownership.COPIED_FROM
    if not (origin := locate.read(str(note))).isalnum() or not ownership.is_orphan(origin):
        return copy
    status = HubClient(copy).run(reading_calls.status())
    is_unused = not (status["records"] or status["roles"] or status["team"]["joined"])
    if is_unused and ownership.is_deleted(origin):
        from handoff_tui.hub import control

        control.stop(copy)
        ownership.hand_over(origin, copy.marker)
        shutil.rmtree(copy.data)
        warn("The folder that this one was copied from is deleted, so its history is now here.")
        return Project.find()
    store = Path(locate.data_folder(origin))
    marker = store / locate.FOLDER_MARKER
    marker.parent.mkdir(exist_ok=True)
    marker.write_text(f"{origin}\n{marker}")  # so that commands work in that folder
    export = f"(cd {shlex.quote(str(store))} && handoff export) > old.jsonl"
    warn(
        "The folder that this one was copied from is gone, and its history is not here. "
        f"To add it, run:\n  {export} && handoff import old.jsonl\nTo end this note, delete {note}."
    )
    return copy
