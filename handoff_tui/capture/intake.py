"""The gate that text passes before it is stored: bounded, and cleared of secrets."""

from handoff_tui import events
from handoff_tui.capture.redact import redact
from handoff_tui.errors import HandoffError
from handoff_tui.events import STORED_TEXT_LIMIT, WRITTEN_TEXT_LIMIT, derive_id
from handoff_tui.records import Record

CUT_MARK = "\n[cut by handoff]"
_LOOKAHEAD = 8_000  # so that the redactor sees whole a secret that lies across the cut


def captured(text: str, limit: int = STORED_TEXT_LIMIT) -> str:
    """A prompt, outcome or patch: past the limit it is cut, and marked as cut."""
    clean = redact(text[: limit + _LOOKAHEAD])
    if len(clean) <= limit and len(text) <= limit + _LOOKAHEAD:
        return clean
    return clean[: limit - len(CUT_MARK)] + CUT_MARK


def written(text: str, what: str, limit: int = WRITTEN_TEXT_LIMIT) -> str:
    """A message, decision or need: it is stored whole or refused."""
    if len(text) > limit:
        raise HandoffError(
            f"The {what} has {len(text):,} characters and the limit is {limit:,}. "
            "Nothing was stored. Shorten it, or put the detail in a file and name that."
        )
    if not text.replace("\0", "").strip():
        raise HandoffError(f"The {what} is empty. Say it in a sentence or two.")
    return redact(text.replace("\0", "").strip())


def request_record(event: events.Prompted, author: str) -> Record:
    return Record(
        id=event.id,
        kind="request",
        at=event.at,
        text=captured(event.text),
        author=author,
        session=event.session,
        turn=event.turn,
        origin=event.origin,
    )


def edit_record(
    event: events.ToolEvent, change: events.Change, *, path: str, author: str, request: str
) -> Record:
    """`path` is the change's path as the graph has it."""
    return Record(
        id=derive_id("edit", event.call, change.path),
        kind="edit",
        at=event.at,
        text=path,
        author=author,
        session=event.session,
        request=request,
        path=path,
        tool=event.tool,
        op=change.op,
        patch=captured(change.patch),
        branch=event.branch,
    )


def native_message_record(
    event: events.ToolFinished, text: str, *, author: str, recipient: str, request: str
) -> Record:
    return Record(
        id=derive_id("message", event.call),
        kind="message",
        subkind="message",
        at=event.at,
        text=captured(text),
        author=author,
        session=event.session,
        request=request,
        recipient=recipient,
        status="delivered",
        via="native",
    )
