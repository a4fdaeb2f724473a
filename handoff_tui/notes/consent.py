"""Whether the person wants notes in this project. With no answer they are off."""

from collections.abc import Mapping

from handoff_tui.graph.store import Store
from handoff_tui.protocol import topics
from handoff_tui.settings import Settings

_ONLY_A_COMMAND = "command"


def answer(store: Store, chosen: Settings, variables: Mapping[str, str]) -> str:
    """`model`, `off` or nothing. A variable outranks the project's answer, and that the file's."""
    if variables.get("HANDOFF_NOTES") and chosen.notes:
        return chosen.notes
    stored = str(store.meta.get("notes", ""))
    if stored == _ONLY_A_COMMAND:  # yes to a local model is no yes to a vendor
        return "model" if chosen.model_command else ""
    return stored or chosen.notes


def give(store: Store, chosen: Settings, *, on: bool) -> None:
    yes = _ONLY_A_COMMAND if chosen.model_command else "model"
    store.set_meta(notes=yes if on else "off")
    store.touch(topics.NOTES)
