"""What some events come to, between being taken and being written."""

from collections.abc import Callable
from dataclasses import dataclass, field

from handoff_tui import events
from handoff_tui.graph import past
from handoff_tui.recording.former_checkouts import FormerCheckouts
from handoff_tui.recording.withholding import Withholding
from handoff_tui.records import Record


@dataclass
class Batch:
    """What some events come to. Redacting is slow, so a draft is made only if its id is new."""

    live: bool
    former: FormerCheckouts | None = None
    """For a transcript, whose folders may be gone."""
    withholding: Withholding | None = None
    """A transcript's own, in place of that of the live sessions."""
    makers: dict[str, Callable[[], Record]] = field(default_factory=dict)
    reads: set[tuple[str, str]] = field(default_factory=set)
    """Pairs of a request's id and a path."""
    outcomes: dict[tuple[str, str], str] = field(default_factory=dict)
    """By session and turn."""
    closings: list[past.Closing] = field(default_factory=list)
    moves: list[tuple[str, str, int]] = field(default_factory=list)
    """From a transcript: each file or folder that a command moved, where to, and when."""
    drafts: list[Record] = field(default_factory=list)
    known: int = 0
    said: list[tuple[events.Event, str]] = field(default_factory=list)
    """Events with words for passages, each with its request."""
