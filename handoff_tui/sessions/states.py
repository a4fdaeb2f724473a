"""How each event moves a live session between working, idle, waiting and paused."""

from handoff_tui import events
from handoff_tui.redaction.intake import captured
from handoff_tui.sessions.attention import CONTEXT_FULL
from handoff_tui.sessions.roster import Member
from handoff_tui.text import one_line


def follow(member: Member, event: events.Event) -> None:
    """On the lane, once the event is recorded. The roster ends a session."""
    session = member.session
    match event:
        case events.Started(source="compact"):
            session.context.epoch, session.context.compacted_at = (
                session.context.epoch + 1,
                event.at,
            )
            session.context.overflow = None
            member.forget_cached()
        case events.Started() if session.context.overflow:
            _set(member, "paused", event, session.context.overflow)
        case events.Prompted():
            session.work.in_turn, member.ringing_until = True, 0.0
            session.context.overflow = None
            if event.origin in ("person", "command"):
                session.context.wakes = 0
            _set(member, "working", event)
        case events.ToolEvent():
            # A background subagent may work on, or ask for permission, while its parent is idle.
            if not event.agent:
                session.work.in_turn, session.context.unconfirmed = True, []
            answered = session.state == "waiting" and isinstance(event, events.ToolFinished)
            if answered or not event.agent:
                _set(member, "working" if session.work.in_turn else "idle", event)
        case events.Waiting():
            earlier = session.detail if session.state == "waiting" else ""
            detail = _shown(event.question) or earlier or "It needs your permission"
            _set(member, "waiting", event, detail)
        case events.Stopped() if not event.agent:
            _end_turn(member)
            _set(member, "idle", event)
        case events.Paused():
            _end_turn(member)
            _set(member, "paused", event, why := _shown(event.why))
            session.context.overflow = why if CONTEXT_FULL.search(why) else None


def _end_turn(member: Member) -> None:
    member.session.work.in_turn, member.session.context.unconfirmed, member.ringing_until = (
        False,
        [],
        0.0,
    )


def _set(member: Member, state: events.State, event: events.Event, detail: str = "") -> None:
    if member.session.state != "ended":
        member.set_state(state, event.at, detail)


def _shown(text: str) -> str:
    return one_line(captured(text, 400), 200)
