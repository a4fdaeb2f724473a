"""What all clients' hooks and transcripts have in common, whatever their format."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from handoff_tui import events
from handoff_tui.clients.interface import WAKE_MARK
from handoff_tui.project import Project


def prompted(
    id: str, text: str, common: dict[str, Any], origin: events.Origin = "person"
) -> events.Prompted:
    """In a client that gives handoff's own prompts no mark."""
    wake = text.startswith(WAKE_MARK)
    origin = "system" if wake else origin
    return events.Prompted(id=id, text=text, origin=origin, wake=wake, **common)


def words_of(prompt: str) -> list[str]:
    """For its id, on which a hook and a transcript must agree though their spacing differs."""
    return prompt[: 2 * events.STORED_TEXT_LIMIT].split()


def without_blocks(prompt: str, tags: Iterable[str]) -> str:
    """Less what the client or an editor has added between these tags."""
    for tag in tags:
        kept, *blocks = prompt.split(f"<{tag}>")
        end = f"</{tag}>"
        prompt = kept + "".join(b.partition(end)[2] if end in b else f"<{tag}>{b}" for b in blocks)
    return prompt


def if_of_use(call: events.ToolFinished) -> Iterator[events.ToolFinished]:
    """A transcript gives only the calls that succeeded and leave something to record."""
    if not call.failed and (call.read or call.changes or call.command or call.sent):
        yield call


def began_in(folder: str, project: Project, roots: Sequence[Path]) -> bool:
    """Whether a session that was started in the folder is the project's, with these worktrees."""
    return any(map(Path(folder).is_relative_to, roots)) or bool(project.checkout_at(folder))
