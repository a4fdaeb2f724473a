"""What was said, and the passages that it comes to."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from handoff_tui import events
from handoff_tui.events import derive_id
from handoff_tui.notes import comments
from handoff_tui.notes.commit_messages import commit_messages
from handoff_tui.prose import cues
from handoff_tui.prose.cutting import cut
from handoff_tui.records import Edit, Passage, Request

_MOST_PASSAGES = 60  # of one saying; a pasted document is not a conversation
_FEW_FILES = 3
_LEAD_MILLISECONDS = 120_000  # how long before an edit a remark may be about it


class Saying(NamedTuple):
    source: str
    text: str
    at: int
    request: str
    edit: Edit | None = None
    """The one that added a comment."""


def may_say(event: events.Event) -> bool:
    """Whether it holds words that no other record keeps. Quick, since a hook asks."""
    if isinstance(event, events.ToolFinished):
        return "commit" in event.command and "git" in event.command and not event.failed
    return isinstance(event, events.Remarked) and not event.agent


def in_event(event: events.Event, request: str) -> list[Saying]:
    """Not yet redacted."""
    if isinstance(event, events.Remarked):
        return [Saying("plan" if event.is_plan else "remark", event.text, event.at, request)]
    command = event.command if isinstance(event, events.ToolFinished) else ""
    return [Saying("commit", text, event.at, request) for text in commit_messages(command)]


def in_record(record: Request | Edit) -> list[Saying]:
    if record.kind == "edit":
        added = comments.added(record.path, record.patch)
        return [Saying("comment", text, record.at, record.request, record) for text in added]
    typed = record.text if record.origin in ("person", "command") else ""
    said = (("prompt", typed), ("closing", record.outcome))
    return [Saying(source, text, record.at, record.id) for source, text in said if text]


def passage_id(session: str, text: str) -> str:
    return derive_id("passage", session, text)


def passages_of(
    saying: Saying, request: Request, edits: Sequence[tuple[int, str]]
) -> Iterator[tuple[Passage, int]]:
    """Each with its position in the saying. `edits` are the request's, as times and paths."""
    source, at = saying.source, saying.at
    if source == "closing":  # its own time is not stored
        at = max([at, *(when for when, _ in edits)]) + 1
    edited = list(dict.fromkeys(path for _, path in edits))
    usual = edited if len(edited) <= _FEW_FILES else []
    if source == "remark":
        usual = [path for when, path in edits if 0 <= when - at < _LEAD_MILLISECONDS][:1]
    texts = cut(saying.text, narrated=source in ("remark", "closing"))[:_MOST_PASSAGES]
    for position, text in enumerate(texts):
        if source == "remark" and not usual and not cues.reasons_in(text):
            continue
        if source in ("prompt", "closing") and cues.is_bare_task(text):
            continue
        named = [path for path in edited if PurePosixPath(path).name in text]
        passage = Passage(
            id=passage_id(request.session, text),
            at=at,
            text=text,
            source=source,
            author=request.author,
            session=request.session,
            request=request.id,
            person=request.person,
            files=(saying.edit.path,) if saying.edit else tuple(named or usual),
            cites=(saying.edit.id,) if saying.edit else (),
        )
        yield passage, position
