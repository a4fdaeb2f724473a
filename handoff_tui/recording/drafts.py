"""The record that each kind of event makes, with its text redacted and bounded."""

from handoff_tui import events
from handoff_tui.events import derive_id
from handoff_tui.graph import writes
from handoff_tui.records import Record
from handoff_tui.redaction.intake import captured, captured_prompt


def blank_request(event: events.Event, author: str) -> Record:
    """It holds a turn's edits while the prompt is unknown. Catching up fills it in."""
    return Record(
        id=writes.unseen_request_id(event.session, event.turn),
        kind="request",
        at=event.at,
        text="",
        author=author,
        session=event.session,
        turn=event.turn,
        origin="system",
    )


def request_record(event: events.Prompted, author: str) -> Record:
    return Record(
        id=event.id,
        kind="request",
        at=event.at,
        text=captured_prompt(event.text),
        author=author,
        session=event.session,
        turn=event.turn,
        origin=event.origin,
    )


def edit_record(
    event: events.ToolEvent, change: events.Change, *, path: str, author: str, request: str
) -> Record:
    """`path` is the change's path as the graph has it. Its patch must be redacted."""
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
        patch=change.patch,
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
